// Written by `qagent compile`. What a flow needs around Playwright's own calls: its pages, roles and values.
import type { Browser, BrowserContext, Locator, Page, Response } from '@playwright/test';
import { randomInt } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { CouldNotTest, conceal, env, projectFolder, redact } from './env';
import { expect } from './matchers';
import { settings } from './settings';

export const escapeRegExp = (text: string) => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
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
  readonly values: Record<string, string> = {
    unique: Array.from({ length: 8 }, () => randomInt(36).toString(36)).join(''),
  };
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

  private async newContext(): Promise<BrowserContext> {
    const context = await this.browser.newContext(settings.context);
    const inPage = JSON.stringify({ hosts: hosts(), ignore: settings.ignore.map(wildcard) });
    await context.addInitScript(`(${readFileSync(resolve(__dirname, 'page.js'), 'utf8')})(${inPage})`);
    context.setDefaultTimeout(this.timeout);
    context.on('dialog', (dialog) => dialog.accept(dialog.defaultValue()).catch(() => {}));
    context.on('response', (response) => this.observe(response));
    context.on('requestfailed', (request) => {
      if (request.isNavigationRequest()) request.frame().evaluate('window.__qagent?.stay()').catch(() => {});
    });
    return context;
  }

  private observe(response: Response): void {
    if (!settings.network || response.status() < 500 || !isAllowed(response.url())) return;
    const request = response.request();
    const text = `${request.method()} ${response.url()} answered ${response.status()}`;
    if (settings.ignore.some((pattern: string) => new RegExp(wildcard(pattern)).test(text))) return;
    if (request.isNavigationRequest() || !['GET', 'HEAD', 'OPTIONS'].includes(request.method())) this.serverErrors.push(text);
  }

  /** Sets the time that an action may take, or puts it back. */
  allow(timeout = settings.timeouts.step): void {
    this.timeout = timeout;
    for (const [page] of this.pagesByRole.values()) page.context().setDefaultTimeout(timeout);
  }

  private async rest(degree: string): Promise<void> {
    const deadline = Date.now() + this.timeout;
    for (;;) {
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

  /** Waits until the navigation and the requests of the last action have ended. */
  ready = () => this.rest('ready');
  /** Waits for the page's short timers, animations and loading indicators too. */
  settled = () => this.rest('settled');
  /** A server error fails the flow even when its last action caused it. */
  finish = () => this.rest('ready');

  async goto(address: string): Promise<void> {
    const url = new URL(address, appUrl());
    if (!isAllowed(url.href)) assertOnLimits(url.host || url.protocol);
    await this.page.goto(url.href, { waitUntil: 'domcontentloaded' });
  }

  async opens(action: () => Promise<unknown>): Promise<void> {
    const [opened] = await Promise.all([this.current.context().waitForEvent('page'), action()]);
    await opened.waitForLoadState('domcontentloaded');
    this.pages.push(opened);
  }

  async fillSecret(field: Locator, value: string): Promise<void> {
    let frame = await (await field.elementHandle())!.ownerFrame();
    while (frame?.url().startsWith('about:') && frame.parentFrame()) frame = frame.parentFrame();
    if (!isAllowed(frame!.url())) assertOnLimits(new URL(frame!.url()).host || 'This page');
    await field.fill(conceal(value)).catch((error) => {
      throw new Error(redact(error.message));
    });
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

  async useCookies(header: string): Promise<void> {
    const cookies = header.split(';').filter((pair) => pair.includes('=')).map((pair) => {
      const [name, ...value] = pair.trim().split('=');
      return { name, value: conceal(value.join('=')), url: appUrl().origin };
    });
    if (!cookies.length) throw new CouldNotTest('The cookie to log in with is empty');
    await this.current.context().addCookies(cookies);
  }

  /** Whether the settled page shows the element of an optional step. */
  async offers(element: Locator): Promise<boolean> {
    await this.settled();
    return (await element.filter({ visible: true }).count()) > 0;
  }

  async optionally(step: () => Promise<void>): Promise<void> {
    await step().catch((error) => {
      if (error instanceof CouldNotTest) throw error;
    });
  }

  async close(): Promise<void> {
    await Promise.all([...this.pagesByRole.values()].map(([page]) => page.context().close()));
  }
}
