// Written by `qagent compile`. What Playwright's errors and the page's reports mean for a step.
import { CouldNotTest } from './env';

export const isNavigating = (error: unknown) => /context was destroyed|navigat|detached|find context/i.test(String(error));

export function assertOnLimits(host?: string | null): void {
  if (host) throw new CouldNotTest(`${host} is not among app.allowed_hosts`);
}
