// Written by `qagent compile`. What Playwright's errors and the page's reports mean for a step.
import type { Page } from '@playwright/test';
import { CouldNotTest } from './env';

export const isNavigating = (error: unknown) => /context was destroyed|navigat|detached|find context/i.test(String(error));

export function assertOnLimits(host?: string | null): void {
  if (host) throw new CouldNotTest(`${host} is not among app.allowed_hosts`);
}

/** Playwright may announce that a page has closed only after the error that comes of it. */
export async function awaitClosing(page: Page, error: unknown): Promise<void> {
  if (/has been closed/.test(String(error)) && !page.isClosed()) await page.waitForEvent('close', { timeout: 1000 }).catch(() => {});
}
