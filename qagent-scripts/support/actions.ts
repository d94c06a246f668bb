// Written by `qagent compile`. The `flow` of a spec: a session, and the actions that are more than one call of Playwright's.
import type { Locator } from '@playwright/test';
import { readFileSync } from 'node:fs';
import { type EvaluateOptions, type RequestOptions, evaluate, run, send } from './api-steps';
import { type FillOptions, click, drag, fill, hover, operate, setChecked, typeInto, upload } from './controls';
import { CouldNotTest, conceal, env, redact } from './env';
import { flowLog } from './flow-log';
import { judge } from './matchers';
import { type MockOptions, store } from './overrides';
import { pageEvents } from './page-events';
import { type Framing, looksLike } from './pictures';
import { Session } from './session';
import { settings } from './settings';
import { enterCode, useCookies, useState } from './signing-in';
import { address, appUrl } from './site';
import { type Condition, concealSecrets, flattened } from './values';

export class Flow extends Session {
  /** Waits for the page to listen to a button that it draws sooner. */
  wired = (button: Locator) => button.evaluate((one, ms) => (window as any).__qagent?.wired(one, ms), settings.timeouts.expect);

  answerDialogs = ({ accept = true, text }: { accept?: boolean; text?: string }) => Object.assign(pageEvents, { accept, answer: text });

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
    try {
      require.resolve('axe-core');
    } catch {
      throw new CouldNotTest('axe-core was not found. Run: npm install --save-dev axe-core');
    }
    await this.page.evaluate(`${readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8')};0`);
  }

  async askModel(claim: string): Promise<never> {
    throw new CouldNotTest(redact(`Only qagent test can have a model judge this, from a spec that is not edited: ${claim}`));
  }

  async fill(field: Locator, value: string, options: FillOptions = {}): Promise<void> {
    if (options.secret) await this.assertAllowed(field);
    await fill(field, options.secret ? conceal(value) : value, options).catch((error) => {
      throw options.secret && !(error instanceof CouldNotTest) ? new Error(redact(error.message)) : error;
    });
  }

  fillSecret = (field: Locator, value: string, keys = '') => this.fill(field, value, { keys, secret: true });
  select = (field: Locator, option: string | string[]) => (typeof option === 'string' ? operate(field, 'choose', option) : operate(field, 'chooseAll', JSON.stringify(option)));
  click = click;
  hover = hover;
  focus = (element: Locator) => operate(element, 'takeFocus');
  append = (field: Locator, text: string) => operate(field, 'append', text);
  typeKeys = (text: string) => operate(this.current.locator('html'), 'typeAtCursor', text);
  paste = (field: Locator) => operate(field, 'paste', flowLog.clipboard);
  scrollBy = (x: number, y: number, place = this.current.locator('html')) => operate(place, 'scrollRegion', JSON.stringify([x, y]));
  clickThrough = (element: Locator, times = 1) => operate(element, 'clickThrough', String(times));
  drag = drag;
  type = typeInto;
  check = (box: Locator) => setChecked(box, true);
  uncheck = (box: Locator) => setChecked(box, false);
  upload = upload;

  mock = (method: string, url: string, options: MockOptions) => this.overrides.mock(method, url, options);
  setOffline = (offline: boolean) => this.overrides.setOffline(offline);
  setClock = (time: string) => this.overrides.setClock(this.current, time);
  advanceClock = (seconds: number) => this.overrides.advanceClock(seconds);
  resize = (width: number, height: number) => this.overrides.resize(this.current, width, height);
  store = (kind: string, name: string | null, value: string | null) => store(this.current, kind, name, value);
  looksLike = (file: string, framing: Framing = {}) => looksLike(this.current, file, framing);

  useCookies = (header: string) => useCookies(this, appUrl(), header);
  useState = (file: string) => useState(this, appUrl(), file);
  enterCode = (boxes: Locator, secret: string, submit: Locator | null, submits: boolean) =>
    enterCode(this, boxes, secret, submit, submits);

  async useHttpAuth(username: string, password: string): Promise<void> {
    const url = new URL(this.challengedAt, appUrl());
    await this.startOver(url.href, { httpCredentials: { username, password, origin: url.origin } });
  }

  /** Whether it happened. */
  async optionally(step: () => Promise<void>): Promise<boolean> {
    return step().then(() => true, (error) => (error instanceof CouldNotTest ? Promise.reject(error) : false));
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

  /** `what` is the words around the value, or a claim about it with no test. */
  async remember(name: string, source: Locator | null, what: string | object): Promise<void> {
    const [matcher, given] = typeof what === 'string' ? ['toRead', what] : ['toMeet', { ...what, read: true }];
    const { pass, value, message } = await judge(source ?? this.current, matcher, [given]);
    if (!pass) throw new Error(message());
    this.save(name, value);
  }

  async request(method: string, link: string, options: RequestOptions = {}): Promise<void> {
    const url = address(link);
    const headers = { ...(url.host === appUrl().host && settings.headers), ...options.headers };
    const data = await send(this.current.context().request, method, url.href, { ...options, headers }, this.timeout);
    if (options.saveAs) this.save(options.saveAs, data);
  }

  async evaluate(file: string, options: EvaluateOptions = {}): Promise<void> {
    const data = await evaluate(this.current, file, options);
    if (options.saveAs) this.save(options.saveAs, data);
  }

  async run(argv: string[], name = '', { expect = [] as Condition[] } = {}): Promise<void> {
    const data = await run(argv, expect, this.timeout);
    if (name || (data && typeof data === 'object' && !Array.isArray(data))) this.save(name, data);
  }
}
