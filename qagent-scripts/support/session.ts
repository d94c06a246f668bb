// Written by `qagent compile`. One run through the app: its contexts and pages, and its values.
import { type Browser, type BrowserContext, type BrowserContextOptions, type Locator, type Page, type Response, chromium, devices, firefox, webkit } from '@playwright/test';
import { randomInt } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { script } from './api-steps';
import { CouldNotTest, redact } from './env';
import { assertOnLimits, awaitClosing, isNavigating } from './errors';
import { flowLog } from './flow-log';
import { waitedForScripts, watchScripts } from './loading-scripts';
import { Overrides } from './overrides';
import { forgetPageEvents, watchPageEvents } from './page-events';
import { type FlowSettings, settings } from './settings';
import { address, appUrl, hosts, isAllowed, isChallenge, wildcard } from './site';
import type { Values } from './values';

export class Session {
  browser!: Browser;
  /** The running flow's own patterns of errors to leave out. */
  ignore: string[] = [];
  /** Its own `browser`, if it has one. */
  emulation: FlowSettings['browser'];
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
  private ownBrowser?: Browser;
  private pages: Page[] = [];
  protected readonly overrides = new Overrides(() => [...this.pagesByRole.values()].map(([page]) => page.context()));
  private serverErrors: string[] = [];
  private cleanups: { role: string; steps: (() => Promise<unknown>)[] }[] = [];
  protected challengedAt = '';
  protected timeout = settings.timeouts.step;

  protected get current(): Page {
    return this.pages.findLast((page) => !page.isClosed()) ?? this.pages[0];
  }

  async start(role = ''): Promise<void> {
    flowLog.clipboard = '';
    await this.switchTo(role);
  }

  async switchTo(role: string): Promise<void> {
    const known = this.pagesByRole.get(role);
    this.pages = known ?? [await (await this.newContext()).newPage()];
    this.pagesByRole.set(role, this.pages);
    if (!known) await this.goto(appUrl().href);
  }

  private async newContext(options: BrowserContextOptions = {}): Promise<BrowserContext> {
    const { device, context: given } = this.emulation ?? settings;
    if (device && !devices[device]) throw new CouldNotTest(`Playwright knows no device "${device}"`);
    const engine = this.emulation?.engine;
    if (engine && engine !== settings.engine) this.ownBrowser ??= await { chromium, firefox, webkit }[engine]!.launch({ executablePath: undefined, args: [] });
    const context = await (this.ownBrowser ?? this.browser).newContext({ ...devices[device], ...(given as BrowserContextOptions), ...options });
    const inPage = JSON.stringify({ hosts: hosts(), ignore: settings.ignore.map(wildcard), stepMs: settings.timeouts.step });
    await context.addInitScript(`(${readFileSync(resolve(__dirname, 'page.js'), 'utf8')})(${inPage})`);
    if (settings.initScript) await context.addInitScript(script(settings.initScript));
    if (this.overrides.wereUsed) await this.overrides.apply(context);
    context.setDefaultTimeout(this.timeout);
    flowLog.watch(context);
    watchPageEvents(context);
    watchScripts(context);
    context.on('response', (response) => this.observe(response));
    context.on('requestfailed', (request) => {
      // A new tab's first request has no frame, and asking for it throws.
      const stay = async () => request.frame().evaluate('window.__qagent?.stay()');
      if (request.isNavigationRequest()) stay().catch(() => {});
    });
    return context;
  }

  private observe(response: Response): void {
    if (response.request().isNavigationRequest()) this.challengedAt = isChallenge(response.status(), response.headers()) ? response.url() : '';
    if (!settings.network || response.status() < 500 || !isAllowed(response.url()) || this.overrides.answered(response.request())) return;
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
        .evaluate((call) => (window as any).__qagent?.rest(call), { degree, ms: 1000, clipboard: flowLog.clipboard || undefined })
        .catch(async (error) => {
          await awaitClosing(page, error);
          if (isNavigating(error) || this.current !== page) return { busy: 'a navigation is under way' };
          throw error;
        });
      assertOnLimits(state?.offLimits);
      if (this.serverErrors.length) throw new Error(redact(`Expected no server error, but ${this.serverErrors[0]}`));
      if (!state?.busy && !(await waitedForScripts())) return;
      if (Date.now() > deadline && (state?.lively || !state?.busy)) return;
      if (Date.now() > deadline) throw new Error(redact(`Expected the page to come to rest, but ${state.busy}`));
    }
  }

  /** Comes before an action. Waits until the navigation and the requests of the last one have ended. */
  ready = () => this.rest('ready').then(forgetPageEvents).then(flowLog.noteAction);
  /** The same, and waits for the page's short timers, animations and loading indicators too. */
  settled = () => this.wait().then(forgetPageEvents).then(flowLog.noteAction);
  wait = () => this.rest('settled');
  /** A server error fails the flow even when its last action caused it. What it mocked or set ends with it. */
  finish = () => this.wait().then(() => this.overrides.undo());

  async goto(link: string): Promise<void> {
    const url = address(link);
    flowLog.noteNavigation();
    await this.page.goto(url.href, { waitUntil: 'domcontentloaded' }).catch((error) => {
      if (error.message.includes('ERR_INVALID_AUTH_CREDENTIALS')) this.challengedAt = url.href;
      else if (!error.message.includes('Download is starting')) throw error;
    });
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

  /** Gives the role a new context, for options that cannot change in an open one. */
  protected async startOver(link: string, options: BrowserContextOptions): Promise<void> {
    const spent = this.current.context();
    const context = await this.newContext(options);
    this.pages.splice(0, Infinity, await context.newPage());
    await spent.close();
    await this.goto(link);
  }

  /** Whether the settled page shows the element of an optional step. */
  async offers(element: Locator): Promise<boolean> {
    await this.wait();
    return (await element.filter({ visible: true }).count()) > 0;
  }

  /** Steps that run when the flow and its children have ended, however they ended. */
  after(role: string, steps: (() => Promise<unknown>)[]): void {
    this.cleanups.unshift({ role, steps });
  }

  async close(): Promise<void> {
    const failures: Error[] = [];
    for (const { role, steps } of this.cleanups.splice(0)) {
      this.serverErrors = [];
      flowLog.beginFlow();
      await this.overrides.undo().catch(() => {});
      this.pages = this.pagesByRole.get(role) ?? this.pages;
      await this.current?.context().newPage().then((page) => this.pages.push(page), () => (this.pages = []));
      for (const step of steps) await step().then(this.wait).catch((error) => failures.push(error));
    }
    await Promise.all([...this.pagesByRole.values()].map(([page]) => page.context().close()));
    await this.ownBrowser?.close();
    if (failures.length) throw new CouldNotTest(`An after step did not pass: ${failures[0].message}`);
  }
}
