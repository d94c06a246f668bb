// Written by `qagent compile`. What a flow needs around Playwright's own calls: its pages, roles and values.
import { type Browser, type BrowserContext, type Locator, type Page, type Response, devices } from '@playwright/test';
import { randomInt } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { type RequestOptions, concealSecrets, resultOf, runCommand, send } from './beyond';
import { CouldNotTest, conceal, env, projectFolder, redact } from './env';
import { expect, judge } from './matchers';
import { forgetNatives, natives, watchNatives } from './natives';
import { settings } from './settings';
import { enterCode, useCookies, useState } from './signing-in';
import { type Values, escapeRegExp, flattened } from './values';

export { escapeRegExp };
const wildcard = (pattern: string) => pattern.split('*').map(escapeRegExp).join('.*');
const appUrl = () => new URL(env('QAGENT_APP_URL'));
const hosts = () => `^(${[appUrl().hostname, ...settings.allowedHosts].map(wildcard).join('|')})(:\\d+)?$`;
const isAllowed = (url: string) => new RegExp(hosts(), 'i').test(new URL(url).host);

export const isNavigating = (error: unknown) => /context was destroyed|navigat|detached|find context/i.test(String(error));

export function assertOnLimits(host?: string | null): void {
  if (host) throw new CouldNotTest(`${host} is not among app.allowed_hosts`);
}

/** Adds the configured headers to each request for the app's host, and to no redirect that leads elsewhere. */
export async function sendHeaders(browser: Browser): Promise<void> {
  if (!Object.keys(settings.headers).length) return;
  const session = await browser.newBrowserCDPSession();
  session.on('Fetch.requestPaused', ({ requestId, request }) => {
    const extra = new URL(request.url).host === appUrl().host ? settings.headers : {};
    const headers = Object.entries({ ...request.headers, ...extra }).map(([name, value]) => ({ name, value: String(value) }));
    session.send('Fetch.continueRequest', { requestId, headers }).catch(() => {});
  });
  await session.send('Fetch.enable', { patterns: [{ urlPattern: `*://${appUrl().host}/*` }] });
}

export class Flow {
  browser!: Browser;
  /** The running flow's own patterns of errors to leave out. */
  ignore: string[] = [];
  readonly values: Values = new Proxy(
    Object.assign(Object.create(null), { unique: Array.from({ length: 8 }, () => randomInt(36).toString(36)).join('') }),
    {
      get(values, name: string) {
        if (name in values) return values[name];
        throw new CouldNotTest(`The variable ${String(name)} has no value here`);
      },
    },
  );
  /** Always the page that the flow is on: it follows pop-ups, new tabs and changes of role. */
  readonly page = new Proxy({} as Page, {
    has: (_, name) => name in this.current,
    get: (_, name) => {
      const member = (this.current as any)[name];
      return typeof member === 'function' && name !== 'constructor' ? member.bind(this.current) : member;
    },
  });
  private readonly pagesByRole = new Map<string, Page[]>();
  private pages: Page[] = [];
  private serverErrors: string[] = [];
  private cleanups: { role: string; steps: (() => Promise<unknown>)[] }[] = [];
  private challengedAt = '';
  private timeout = settings.timeouts.step;

  private get current(): Page {
    return this.pages.findLast((page) => !page.isClosed()) ?? this.pages[0];
  }

  async start(role = ''): Promise<void> {
    await this.switchTo(role);
  }

  async switchTo(role: string): Promise<void> {
    const known = this.pagesByRole.get(role);
    this.pages = known ?? [await (await this.newContext()).newPage()];
    this.pagesByRole.set(role, this.pages);
    if (!known) await this.goto(appUrl().href);
  }

  private async newContext(options = {}): Promise<BrowserContext> {
    if (settings.device && !devices[settings.device]) throw new CouldNotTest(`Playwright knows no device "${settings.device}"`);
    const context = await this.browser.newContext({ ...devices[settings.device], ...settings.context, ...options });
    const inPage = JSON.stringify({ hosts: hosts(), ignore: settings.ignore.map(wildcard) });
    await context.addInitScript(`(${readFileSync(resolve(__dirname, 'page.js'), 'utf8')})(${inPage})`);
    context.setDefaultTimeout(this.timeout);
    watchNatives(context);
    context.on('response', (response) => this.observe(response));
    context.on('requestfailed', (request) => {
      // A new tab's first request has no frame, and asking for it throws.
      const stay = async () => request.frame().evaluate('window.__qagent?.stay()');
      if (request.isNavigationRequest()) stay().catch(() => {});
    });
    return context;
  }

  private observe(response: Response): void {
    if (response.request().isNavigationRequest()) this.challengedAt = response.status() === 401 ? response.url() : '';
    if (!settings.network || response.status() < 500 || !isAllowed(response.url())) return;
    const request = response.request();
    const text = `${request.method()} ${response.url()} answered ${response.status()}`;
    if ([...settings.ignore, ...this.ignore].some((pattern: string) => new RegExp(wildcard(pattern)).test(text))) return;
    if (request.isNavigationRequest() || !['GET', 'HEAD', 'OPTIONS'].includes(request.method())) this.serverErrors.push(text);
  }

  /** Sets the time that an action may take, or puts it back. */
  allow(timeout = settings.timeouts.step): void {
    this.timeout = timeout;
    for (const [page] of this.pagesByRole.values()) page.context().setDefaultTimeout(timeout);
  }

  private async rest(degree: string): Promise<void> {
    const deadline = Date.now() + this.timeout;
    while (this.current) {
      const page = this.current;
      const state = await page
        .evaluate((call) => (window as any).__qagent?.rest(call), { degree, ms: 1000 })
        .catch((error) => {
          if (isNavigating(error) || this.current !== page) return { busy: 'a navigation is under way' };
          throw error;
        });
      assertOnLimits(state?.offLimits);
      if (this.serverErrors.length) throw new Error(redact(`Expected no server error, but ${this.serverErrors[0]}`));
      if (!state?.busy) return;
      if (Date.now() > deadline) throw new Error(redact(`Expected the page to come to rest, but ${state.busy}`));
    }
  }

  /** Comes before an action. Waits until the navigation and the requests of the last one have ended. */
  ready = () => this.rest('ready').then(forgetNatives);
  /** The same, and waits for the page's short timers, animations and loading indicators too. */
  settled = () => this.wait().then(forgetNatives);
  wait = () => this.rest('settled');
  /** A server error fails the flow even when its last action caused it. */
  finish = () => this.rest('ready');

  async goto(address: string): Promise<void> {
    const url = new URL(address, appUrl());
    if (!isAllowed(url.href)) assertOnLimits(url.host || url.protocol);
    await this.page.goto(url.href, { waitUntil: 'domcontentloaded' }).catch((error) => {
      if (error.message.includes('ERR_INVALID_AUTH_CREDENTIALS')) this.challengedAt = url.href;
      else if (!error.message.includes('Download is starting')) throw error;
    });
  }

  /** Waits for the page to listen to a button that it draws sooner. */
  wired = (button: Locator) => button.evaluate((one, ms) => (window as any).__qagent?.wired(one, ms), settings.timeouts.expect);

  answerDialogs = ({ accept = true, text }: { accept?: boolean; text?: string }) => Object.assign(natives, { accept, answer: text });

  async scrollTo(text: string): Promise<void> {
    const { pass, message } = await judge(this.page, 'toReach', [text]);
    if (!pass) throw new Error(message());
  }

  async tabThrough(): Promise<void> {
    const next = (begin: boolean) => this.page.evaluate((first) => (window as any).__qagent?.nextKey(first), begin);
    for (let key = await next(true); key; key = await next(false)) await this.page.keyboard.press(key);
  }

  async loadAxe(): Promise<void> {
    await this.wait();
    await this.page.evaluate(`${readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8')};0`);
  }

  async askModel(claim: string): Promise<never> {
    throw new CouldNotTest(redact(`Only qagent test can have a model judge this, from a spec that is not edited: ${claim}`));
  }

  async opens(action: () => Promise<unknown>): Promise<void> {
    const [opened] = await Promise.all([this.current.context().waitForEvent('page'), action()]);
    // A tab that turns out to be a download never gets an address.
    if (!opened.url()) return;
    await opened.waitForLoadState('domcontentloaded').catch(() => {});
    this.pages.push(opened);
  }

  async assertAllowed(field: Locator): Promise<void> {
    let frame = await (await field.elementHandle())!.ownerFrame();
    while (frame?.url().startsWith('about:') && frame.parentFrame()) frame = frame.parentFrame();
    if (!isAllowed(frame!.url())) assertOnLimits(new URL(frame!.url()).host || 'This page');
  }

  async fillSecret(field: Locator, value: string, keys = ''): Promise<void> {
    await this.assertAllowed(field);
    await this.type(field, conceal(value), keys).catch((error) => {
      throw new Error(redact(error.message));
    });
  }

  /** Really presses all the keys, or the last. A line break is never pressed, since Enter may send the form. */
  async type(field: Locator, value: string, keys: string): Promise<void> {
    const pressed = value.includes('\n') ? '' : ({ all: value, last: [...value].at(-1) }[keys] ?? '');
    await field.fill(value.slice(0, value.length - pressed.length));
    if (pressed) await field.pressSequentially(pressed);
  }

  /** Unlike Playwright's own, these allow for a box that changes only after a request, or leaves with its row. */
  check = (box: Locator) => this.setChecked(box, true);
  uncheck = (box: Locator) => this.setChecked(box, false);

  private async setChecked(box: Locator, checked: boolean): Promise<void> {
    if ((await box.isChecked()) === checked) return;
    await box.click();
    await expect(box).toBeInState('checked', { negated: !checked, orGone: true });
  }

  async upload(control: Locator, file: string): Promise<void> {
    const path = resolve(projectFolder, file);
    if (!existsSync(path)) throw new CouldNotTest(`There is no file "${file}" to upload`);
    if (await control.evaluate((element) => element.matches('input[type=file]'))) return control.setInputFiles(path);
    const [chooser] = await Promise.all([this.current.waitForEvent('filechooser'), control.click()]);
    await chooser.setFiles(path);
  }

  useCookies = (header: string) => useCookies(this, appUrl(), header);
  useState = (file: string) => useState(this, appUrl(), file);
  enterCode = (boxes: Locator, secret: string, submit: Locator | null, submits: boolean) =>
    enterCode(this, boxes, secret, submit, submits);

  async useHttpAuth(username: string, password: string): Promise<void> {
    const [spent, url] = [this.current.context(), new URL(this.challengedAt, appUrl())];
    const context = await this.newContext({ httpCredentials: { username, password, origin: url.origin } });
    this.pages.splice(0, Infinity, await context.newPage());
    await spent.close();
    await this.goto(url.href);
  }

  /** Whether the settled page shows the element of an optional step. */
  async offers(element: Locator): Promise<boolean> {
    await this.wait();
    return (await element.filter({ visible: true }).count()) > 0;
  }

  async optionally(step: () => Promise<void>): Promise<void> {
    await step().catch((error) => {
      if (error instanceof CouldNotTest) throw error;
    });
  }

  credential(name: string): string {
    const value = env(name).replace(/\{\{\s*unique\s*\}\}/g, this.values.unique);
    return name.endsWith('_USERNAME') ? value : conceal(value);
  }

  private save(name: string, data: unknown): void {
    const { '': _, unique, ...values } = concealSecrets(flattened(data, name));
    const names = new Set(Object.keys(values).map((path) => path.split('.')[0]));
    for (const path of Object.keys(this.values)) if (names.has(path.split('.')[0])) delete this.values[path];
    Object.assign(this.values, values);
  }

  async remember(name: string, source: Locator | null, pattern: string): Promise<void> {
    const { pass, value, message } = await judge(source ?? this.current, 'toRead', [pattern]);
    if (!pass) throw new Error(message());
    this.save(name, value);
  }

  async request(method: string, address: string, options: RequestOptions = {}): Promise<void> {
    const url = new URL(address, appUrl());
    if (!isAllowed(url.href)) assertOnLimits(url.host || url.protocol);
    const headers = { ...(url.host === appUrl().host && settings.headers), ...options.headers };
    const data = await send(this.current.context().request, method, url.href, { ...options, headers }, this.timeout);
    if (options.saveAs) this.save(options.saveAs, data);
  }

  async run(argv: string[], name = ''): Promise<void> {
    const data = resultOf(await runCommand(argv, this.timeout));
    if (name || (data && typeof data === 'object' && !Array.isArray(data))) this.save(name, data);
  }

  /** Steps that run when the flow and its children have ended, however they ended. */
  after(role: string, steps: (() => Promise<unknown>)[]): void {
    this.cleanups.unshift({ role, steps });
  }

  async close(): Promise<void> {
    const failures: Error[] = [];
    for (const { role, steps } of this.cleanups.splice(0)) {
      this.serverErrors = [];
      this.pages = this.pagesByRole.get(role) ?? this.pages;
      await this.current?.context().newPage().then((page) => this.pages.push(page), () => (this.pages = []));
      for (const step of steps) await step().then(this.finish).catch((error) => failures.push(error));
    }
    await Promise.all([...this.pagesByRole.values()].map(([page]) => page.context().close()));
    if (failures.length) throw new CouldNotTest(`An after step did not pass: ${failures[0].message}`);
  }
}
