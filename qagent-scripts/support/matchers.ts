// Written by `qagent compile`. Web-first assertions that judge what a user can see. Their meaning is in page.js.
import { expect as base, type Locator, type Page } from '@playwright/test';
import { CouldNotTest, conceal, redact } from './env';
import { assertOnLimits, awaitClosing, isNavigating } from './errors';
import { flowLog } from './flow-log';
import { waitedForScripts } from './loading-scripts';
import { cookieValues } from './overrides';
import { pageEvents } from './page-events';
import { settings } from './settings';
import shared from './shared.json';

type Subject = Page | Locator;
type Options = Record<string, unknown>;

async function frameReports(page: Page, call: object) {
  const reports = page.frames().filter((frame) => frame.parentFrame()).map(async (frame) =>
    frame.url() && (await (await frame.frameElement()).isVisible()) ? frame.evaluate((asked) => (window as any).__qagent?.frameReport(asked), call) : null,
  );
  return (await Promise.all(reports)).filter(Boolean);
}

async function boxOf(element: Locator) {
  const shown = element.filter({ visible: true });
  const box = (await shown.count()) === 1 && (await shown.boundingBox());
  return box ? { left: box.x, top: box.y, right: box.x + box.width, bottom: box.y + box.height } : null;
}

/** What a claim needs and the page cannot know. */
async function outside(subject: Subject, about: unknown, claim: any) {
  if (claim.beside) return { boxes: [await boxOf(subject as Locator), await boxOf(claim.beside)] };
  if (about === 'cookie') return { cookies: await cookieValues(subject as Page, claim.name) };
  if (about === 'clipboard') return { clipboard: flowLog.clipboard };
  if (about === 'console') return { console: flowLog.console() };
  if (about === 'request') return flowLog.requests(claim);
  return ['alert', 'download', 'toRaiseDialog', 'toDownload', 'toBeFreeOf'].includes(about as string) ? pageEvents : {};
}

async function look(subject: Subject, matcher: string, given: unknown[], glimpsed: boolean) {
  const frame = 'mainFrame' in subject && subject.mainFrame();
  const claim = matcher === 'toMeet' ? (given[0] as Options) : {};
  const args = claim.beside ? [{ ...claim, beside: undefined }] : given;
  try {
    const call = { matcher, args, glimpsed, natives: await outside(subject, claim.subject ?? matcher, claim) };
    if ('evaluateAll' in subject) return await subject.evaluateAll((all, asked) => (window as any).__qagent?.judge(all, asked), { ...call, frames: [] });
    return await subject.evaluate((asked) => (window as any).__qagent?.judge(null, asked), { ...call, frames: await frameReports(subject, { matcher, args }) });
  } catch (error) {
    if (frame) await awaitClosing(frame.page(), error);
    // A pop-up may close itself, and the check is then about the page that opened it.
    if (isNavigating(error) || (frame && frame !== (subject as Page).mainFrame())) return { loading: true, unread: true, expected: 'the page to stay', seen: 'it keeps navigating' };
    throw error;
  }
}

/** Repeats a check until it has a verdict. The time for `expect` does not run while the page loads. */
export async function judge(subject: Subject, name: string, args: unknown[]) {
  const { timeout, waits, subject: about } = (args.at(-1) ?? {}) as Options;
  const limit = (timeout as number) ?? settings.timeouts.step;
  const patience = timeout || waits ? limit : settings.timeouts.expect;
  const began = Date.now();
  let loadedAt = began;
  let glimpsed = false;
  // Its evidence is gathered before the look at the page, so it must hold once more when the page is at rest.
  let looksOwed = shared.gatheredOutside.includes(about as string) ? 1 : 0;
  for (;;) {
    const verdict: Record<string, any> = (await look(subject, name, args, glimpsed)) ?? { expected: 'a page', seen: 'there is none' };
    assertOnLimits(verdict.offLimits);
    glimpsed = !!(verdict.glimpsed || (glimpsed && verdict.unread));
    if (verdict.glimpsed && Date.now() < began + limit) continue;
    const loadsCode = (verdict.atRest || !verdict.passed) && (await waitedForScripts());
    if (verdict.passed && loadsCode && Date.now() < began + limit) continue;
    if (verdict.passed && looksOwed-- > 0) continue;
    if (verdict.loading || loadsCode) loadedAt = Date.now();
    if (verdict.passed || verdict.final || Date.now() > Math.min(loadedAt + patience, began + limit)) {
      if (verdict.unable) throw new CouldNotTest(redact(`Could not check for ${verdict.expected}: ${verdict.seen}`));
      if (verdict.isToken) conceal(verdict.value);
      const message = () => redact(`Expected ${verdict.expected}, but ${verdict.seen}`);
      return { pass: !!verdict.passed, value: verdict.value as string, message };
    }
  }
}

const matcher = (name: string) =>
  async function (this: { isNot: boolean }, subject: Subject, ...args: unknown[]) {
    if (this.isNot) throw new Error(`not.${name} would pass on a page that is still loading. Use a toLack matcher.`);
    return judge(subject, name, args);
  };

export const expect = base.extend({
  toMeet: matcher('toMeet'),
  toShow: matcher('toShow'),
  toLack: matcher('toLack'),
  toShowMessage: matcher('toShowMessage'),
  toLackMessage: matcher('toLackMessage'),
  toShowAny: matcher('toShowAny'),
  toLackAny: matcher('toLackAny'),
  toBeShown: matcher('toBeShown'),
  toBeGone: matcher('toBeGone'),
  toNumber: matcher('toNumber'),
  toShowInOrder: matcher('toShowInOrder'),
  toHold: matcher('toHold'),
  toBeInState: matcher('toBeInState'),
  toBeAt: matcher('toBeAt'),
  toRaiseDialog: matcher('toRaiseDialog'),
  toDownload: matcher('toDownload'),
  toBeFreeOf: matcher('toBeFreeOf'),
  toBeAccessible: matcher('toBeAccessible'),
  toBeSignedIn: matcher('toBeSignedIn'),
});
