// Written by `qagent compile`. What a flow changes of the world around its pages, and what the browser stores for them.
import type { BrowserContext, Page, Request, Route, ViewportSize } from '@playwright/test';
import { setTimeout as pause } from 'node:timers/promises';
import { CouldNotTest } from './env';
import { flowLog } from './flow-log';
import { isAllowed, routeSource } from './site';

export type MockOptions = { status?: number; json?: unknown; text?: string; headers?: Record<string, string>; delay?: number; drop?: boolean };

function answerOf({ status, json, text, headers }: MockOptions) {
  if ([status, json, text, headers].every((one) => one === undefined)) return;
  const kind = json !== undefined || /^\s*[{[]/.test(text ?? '') ? 'application/json' : text?.startsWith('<') ? 'text/html' : 'text/plain';
  const own = Object.fromEntries(Object.entries(headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]));
  return { status: status ?? 200, body: json === undefined ? (text ?? '') : JSON.stringify(json), headers: { 'content-type': `${kind}; charset=utf-8`, ...own } };
}

/** They last until the flow ends. */
export class Overrides {
  /** Newest first. */
  private mocks: { method: string; pattern: string; options: MockOptions }[] = [];
  private offline = false;
  private skew = 0;
  private sizes = new Map<Page, ViewportSize | null>();
  private readonly routed = new WeakSet<BrowserContext>();
  private readonly staged = new WeakSet<Request>();
  wereUsed = false;

  constructor(private readonly contexts: () => BrowserContext[]) {}

  /** Whether what became of it was the flow's doing, and not the app's. */
  answered = (request: Request) => this.staged.has(request);

  private async onRequest(route: Route): Promise<void> {
    const request = route.request();
    const mock = this.mocks.find(({ method, pattern }) => !this.offline && ['', request.method()].includes(method) && new RegExp(pattern).test(request.url()));
    if (mock?.options.delay) await pause(1000 * mock.options.delay);
    const answer = mock && answerOf(mock.options);
    if (!answer && !mock?.options.drop) return route.fallback();
    this.staged.add(request);
    return answer ? route.fulfill(answer) : route.abort('connectionreset');
  }

  /** For the documents that are to come, and with `now` or the same script, for those that are open. */
  async apply(context: BrowserContext, now?: string): Promise<void> {
    if (this.mocks.length && !this.routed.has(context)) {
      this.routed.add(context);
      // The page may close while a request waits here.
      await context.route('**/*', (route) => this.onRequest(route).catch(() => {}));
    }
    const mocks = this.mocks.map(({ method, pattern, options }) => ({ method, pattern, held: !!options.delay }));
    const script = `window.__qagent?.override(${JSON.stringify({ mocks, skew: this.skew })})`;
    await context.setOffline(this.offline);
    await context.addInitScript(script);
    // A timer that is run may lead to another page.
    for (const frame of context.pages().flatMap((page) => page.frames())) if (frame.url()) await frame.evaluate(now ?? script).catch(() => {});
  }

  private async changed(now?: string): Promise<void> {
    this.wereUsed = true;
    for (const context of this.contexts()) await this.apply(context, now);
  }

  async mock(method: string, url: string, options: MockOptions): Promise<void> {
    this.mocks.unshift({ method, pattern: routeSource(url), options });
    await this.changed();
  }

  async setOffline(offline: boolean): Promise<void> {
    this.offline = offline;
    await this.changed();
  }

  async setClock(page: Page, time: string): Promise<void> {
    const skew = await page.evaluate((text) => (window as any).__qagent?.skewFor(text), time);
    if (typeof skew !== 'number') throw new CouldNotTest(`"${time}" is not a time. Write it as in "2031-03-04 09:00"`);
    this.skew = skew;
    await this.changed();
  }

  async advanceClock(seconds: number): Promise<void> {
    this.skew += 1000 * seconds;
    await this.changed(`window.__qagent?.advanceClock(${1000 * seconds})`);
  }

  async resize(page: Page, width: number, height: number): Promise<void> {
    if (!this.sizes.has(page)) this.sizes.set(page, page.viewportSize());
    await page.setViewportSize({ width, height });
  }

  async undo(): Promise<void> {
    for (const [page, size] of this.sizes) if (size && !page.isClosed()) await page.setViewportSize(size);
    this.sizes.clear();
    if (!this.mocks.length && !this.offline && !this.skew) return;
    [this.mocks, this.offline, this.skew] = [[], false, 0];
    await this.changed();
  }
}

/** Whatever their paths, so that one which is kept for another part of the app is not taken to be gone. */
export async function cookieValues(page: Page, name?: string): Promise<string[]> {
  const host = `.${new URL(page.url()).hostname}`;
  const cookies = await page.context().cookies();
  return cookies.filter((one) => [undefined, one.name].includes(name) && host.endsWith(`.${one.domain.replace(/^\./, '')}`)).map(({ value }) => value);
}

export async function store(page: Page, kind: string, name: string | null, value: string | null): Promise<void> {
  if (kind === 'clipboard') flowLog.clipboard = value ?? '';
  else if (!isAllowed(page.url())) throw new CouldNotTest('No page of the app is open, and cookies and storage belong to one. Navigate first');
  else if (kind !== 'cookie') {
    await page.evaluate(([where, key, text]) => {
      const storage: Storage = (window as any)[where!];
      return key === null ? storage.clear() : text === null ? storage.removeItem(key) : storage.setItem(key, text);
    }, [kind, name, value]);
  } else if (name === null || value === null) await page.context().clearCookies({ name: name ?? undefined });
  else await page.context().addCookies([{ name, value, url: new URL(page.url()).origin }]);
}
