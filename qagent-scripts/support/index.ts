// Written by `qagent compile`. All that a spec imports; it needs Playwright Test and nothing of QAgent.
import { test as base } from '@playwright/test';
import { Flow, escapeRegExp, sendHeaders } from './flow';
import { settings } from './settings';

export { env, secret } from './env';
export { expect } from './matchers';

/** Matches a text as whole words: "Chapter 1" is not in "Chapter 11". */
export const words = (text: string) =>
  new RegExp('(?<!\\w)(?<!\\w[-.@])' + escapeRegExp(text).replace(/\s+/g, '\\s+') + '(?!\\w|[-.@]\\w)', 'i');

export const test = base.extend<{ flow: Flow; flowTimeout: void }, { appHeaders: void }>({
  testIdAttribute: settings.testIdAttribute,
  launchOptions: [
    ({ launchOptions }, use) =>
      use({
        ...launchOptions,
        executablePath: process.env.QAGENT_BROWSER_PATH || launchOptions.executablePath,
        args: [...(launchOptions.args ?? []), ...settings.args],
      }),
    { scope: 'worker' },
  ],
  appHeaders: [async ({ browser }, use) => use(await sendHeaders(browser)), { scope: 'worker', auto: true }],
  flowTimeout: [({}, use, info) => use(info.setTimeout(settings.timeouts.flow)), { auto: true }],
  flow: async ({ browser }, use) => {
    const flow = new Flow();
    flow.browser = browser;
    await use(flow);
    await flow.close();
  },
});

/** One flow object for all the tests of a serial group, so that each goes on in the page of the one before. */
export function chain(): Flow {
  const flow = new Flow();
  test.beforeAll(({ browser }) => void (flow.browser = browser));
  test.afterAll(() => flow.close());
  return flow;
}
