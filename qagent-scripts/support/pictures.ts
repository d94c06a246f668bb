// Written by `qagent compile`. Compares a page with its baseline, which only QAgent writes.
import { type Locator, type Page, test } from '@playwright/test';
import { existsSync, readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { CouldNotTest, knownSecrets, redact } from './env';
import { settings } from './settings';

export type Framing = { place?: Locator; masks?: Locator[]; tolerance?: number };

/** Values are read out of the page and compared here, because a secret handed to a page's script is a leak. */
async function showingSecrets(page: Page): Promise<Locator[]> {
  const masked: Locator[] = [];
  for (const frame of page.frames().filter((one) => one.url())) {
    const fields = frame.locator('input:not([type=password]), textarea');
    const values = await fields.evaluateAll((all) => all.map((field) => (field as HTMLInputElement).value));
    masked.push(...values.flatMap((value, at) => (redact(value) === value ? [] : [fields.nth(at)])), ...knownSecrets().map((secret) => frame.getByText(secret)));
  }
  return masked;
}

export async function looksLike(page: Page, file: string, { place, masks = [], tolerance = 0 }: Framing): Promise<void> {
  const path = resolve(__dirname, '..', `${file}.${page.context().browser()?.browserType().name()}-${process.platform}.png`);
  if (!existsSync(path)) throw new CouldNotTest(`There is no baseline ${basename(path)}. On this kind of system, run: qagent compile`);
  const [expected, compare] = [readFileSync(path), readFileSync(resolve(__dirname, 'compare-pictures.js'), 'utf8')];
  for (const deadline = Date.now() + settings.timeouts.expect; ; await pause(200)) {
    const options = { mask: [...masks, ...(await showingSecrets(page))], animations: 'disabled' as const, scale: 'css' as const };
    const seen = await (place ? place.screenshot(options) : page.screenshot({ ...options, fullPage: true }));
    const given = JSON.stringify([expected.toString('base64'), seen.toString('base64'), tolerance]);
    const found = !seen.equals(expected) && (await page.evaluate<{ seen: string; difference?: string } | null>(`(${compare})(${given})`));
    if (!found) return;
    if (Date.now() < deadline) continue;
    // By these endings, Playwright's report shows the three side by side.
    for (const [kind, body] of Object.entries({ expected, actual: seen, diff: found.difference && Buffer.from(found.difference, 'base64') })) {
      if (body) await test.info().attach(`${basename(file)}-${kind}.png`, { body, contentType: 'image/png' });
    }
    throw new Error(`Expected it to look like ${basename(path)}, but ${found.seen}`);
  }
}
