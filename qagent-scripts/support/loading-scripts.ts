// Written by `qagent compile`. The scripts that are on their way, which a page cannot know of an `import()`.
import type { BrowserContext, Request } from '@playwright/test';
import { setTimeout as pause } from 'node:timers/promises';
import shared from './shared.json';

// Each is given up on at a time of its own, since a third party's may never come.
const deadlines = new Map<Request, number>();

export function watchScripts(context: BrowserContext): void {
  context.on('request', (request) => request.resourceType() === 'script' && deadlines.set(request, Date.now() + shared.slowestScriptMs));
  context.on('requestfinished', (request) => deadlines.delete(request));
  context.on('requestfailed', (request) => deadlines.delete(request));
  context.on('close', () => deadlines.clear());
}

/** Waits a moment if there are any, and says whether there were. */
export async function waitedForScripts(): Promise<boolean> {
  for (const [request, at] of deadlines) if (at < Date.now()) deadlines.delete(request);
  return deadlines.size > 0 && pause(20, true);
}
