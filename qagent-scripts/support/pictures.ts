// Written by `qagent compile`. Compares a page with its baseline, which only QAgent writes.
import { type Locator, type Page, test } from '@playwright/test';
import { existsSync, readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { CouldNotTest, knownSecrets } from './env';
import { settings } from './settings';

export type Framing = { place?: Locator; masks?: Locator[]; tolerance?: number };

export async function looksLike(page: Page, file: string, { place, masks = [], tolerance = 0 }: Framing): Promise<void> {
  const path = resolve(__dirname, '..', `${file}.${page.context().browser()?.browserType().name()}-${process.platform}.png`);
  if (!existsSync(path)) throw new CouldNotTest(`There is no baseline ${basename(path)}. On this kind of system, run: qagent compile`);
  const [expected, compare] = [readFileSync(path), readFileSync(resolve(__dirname, 'compare-pictures.js'), 'utf8')];
  const options = { mask: [...masks, ...knownSecrets().map((secret) => page.getByText(secret))], animations: 'disabled' as const, scale: 'css' as const };
  for (const deadline = Date.now() + settings.timeouts.expect; ; await pause(200)) {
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
