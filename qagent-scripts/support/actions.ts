// Written by `qagent compile`. The `flow` of a spec: a session, and the actions that are more than one call of Playwright's.
import type { Locator } from '@playwright/test';
import { readFileSync } from 'node:fs';
import { type RequestOptions, concealSecrets, resultOf, runCommand, send } from './api-steps';
import { type FillOptions, drag, fill, operate, setChecked, typeInto, upload } from './controls';
import { CouldNotTest, conceal, env, redact } from './env';
import { judge } from './matchers';
import { pageEvents } from './page-events';
import { Session } from './session';
import { settings } from './settings';
import { enterCode, useCookies, useState } from './signing-in';
import { address, appUrl } from './site';
import { flattened } from './values';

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
  select = (field: Locator, option: string) => operate(field, 'choose', option);
  clickThrough = (element: Locator, times = 1) => operate(element, 'clickThrough', String(times));
  drag = drag;
  type = typeInto;
  check = (box: Locator) => setChecked(box, true);
  uncheck = (box: Locator) => setChecked(box, false);
  upload = upload;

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

  async remember(name: string, source: Locator | null, pattern: string): Promise<void> {
    const { pass, value, message } = await judge(source ?? this.current, 'toRead', [pattern]);
    if (!pass) throw new Error(message());
    this.save(name, value);
  }

  async request(method: string, link: string, options: RequestOptions = {}): Promise<void> {
    const url = address(link);
    const headers = { ...(url.host === appUrl().host && settings.headers), ...options.headers };
    const data = await send(this.current.context().request, method, url.href, { ...options, headers }, this.timeout);
    if (options.saveAs) this.save(options.saveAs, data);
  }

  async run(argv: string[], name = ''): Promise<void> {
    const data = resultOf(await runCommand(argv, this.timeout));
    if (name || (data && typeof data === 'object' && !Array.isArray(data))) this.save(name, data);
  }
}
