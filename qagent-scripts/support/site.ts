// Written by `qagent compile`. The app's address, the hosts that a flow may visit, and the headers that the app gets.
import type { Browser } from '@playwright/test';
import { env } from './env';
import { assertOnLimits } from './errors';
import { settings } from './settings';
import shared from './shared.json';
import { escapeRegExp } from './words';

export const wildcard = (pattern: string) => pattern.split('*').map(escapeRegExp).join('.*');
export const appUrl = () => new URL(env('QAGENT_APP_URL'));
export const hosts = () => `^(${[appUrl().hostname, ...settings.allowedHosts].map(wildcard).join('|')})(:\\d+)?$`;
export const isAllowed = (url: string) => new RegExp(hosts(), 'i').test(new URL(url).host);

/** Whether the browser itself would ask a person for a name and a password. */
export const isChallenge = (status: number, headers: Record<string, string>) =>
  status === 401 && new RegExp(shared.challenge, 'i').test(headers['www-authenticate'] ?? '');

/** Resolves a link against the app's URL, and refuses one that leaves the allowed hosts. */
export function address(link: string): URL {
  const url = new URL(link, appUrl());
  if (!isAllowed(url.href)) assertOnLimits(url.host || url.protocol);
  return url;
}

/** Adds the configured headers to each request for the app's host, and to no redirect that leads elsewhere. */
export async function sendHeaders(browser: Browser): Promise<void> {
  if (!Object.keys(settings.headers).length) return;
  const session = await browser.newBrowserCDPSession();
  session.on('Fetch.requestPaused', ({ requestId, request }) => {
    const extra = new URL(request.url).host === appUrl().host ? settings.headers : {};
    const headers = Object.entries({ ...request.headers, ...extra }).map(([name, value]) => ({ name, value: String(value) }));
    session.send('Fetch.continueRequest', { requestId, headers }).catch(() => {});
  });
  await session.send('Fetch.enable', { patterns: [{ urlPattern: `*://${appUrl().host}/*` }] });
}

/** A regular expression for the URLs of a route. A path is on any host, and one with no query has any. */
export function routeSource(route: string): string {
  const [path, ...query] = route.split('?');
  const source = path.replace(/\/+$/, '').split('*').map(escapeRegExp).join('[^?]*');
  return `${path.startsWith('/') ? '^https?://[^/]+' : '^'}${source}/?${query.length ? `\\?${wildcard(query.join('?'))}$` : '(\\?.*)?$'}`;
}
