// Written by `qagent compile`. What a flow's pages sent, logged and copied.
import type { BrowserContext, ConsoleMessage, Request, Response } from '@playwright/test';
import { setTimeout as pause } from 'node:timers/promises';
import { CouldNotTest } from './env';
import { sourceOf } from './page-events';
import shared from './shared.json';
import { routeSource, wildcard } from './site';
import { type Condition, type Values, firstBroken, flattened, parsed } from './values';

type RequestClaim = { name: string; fresh?: boolean; count?: unknown; quantifier?: string; conditions?: Condition[] };

const MOST_MESSAGES = 1000;

/** Those of its query, and over them those of its body, be that JSON or a form. */
async function fieldsOf(request: Request): Promise<Values> {
  const [headers, body] = [request.headers(), request.postDataBuffer() ?? Buffer.alloc(0)];
  let data = parsed(body.toString());
  if (/multipart\/form-data|urlencoded/.test(headers['content-type'] ?? '') && typeof data === 'string') {
    const form = await new globalThis.Response(new Uint8Array(body), { headers: { 'content-type': headers['content-type'] } }).formData().catch(() => []);
    data = Object.fromEntries(Array.from(form, ([name, value]) => [name, typeof value === 'string' ? value : value.name]));
  }
  const values = flattened(data, '', Object.assign(Object.create(null), Object.fromEntries(new URL(request.url()).searchParams)));
  for (const [name, value] of Object.entries(headers)) values[`:header.${name}`] = value;
  return Object.assign(values, { ':body': body.toString() });
}

class FlowLog {
  clipboard = '';
  /** Patterns of the console's messages to leave out. */
  ignored: string[] = [];
  private actions = 0;
  /** Each with the number of actions that came before it. */
  private sent = new Map<Request, number>();
  private responses = new WeakMap<Request, Response>();
  private messages: { type: string; text: string; source?: string }[] = [];
  /** For each route, the number of actions at its last check, and where what was checked before that ends. */
  private checked = new Map<string, { at: number; since: number }>();

  beginFlow(): void {
    this.actions = 0;
    this.clear();
  }

  private clear(): void {
    [this.sent, this.messages, this.checked] = [new Map(), [], new Map()];
  }

  noteAction = () => void this.actions++;

  /** A flow that begins by going somewhere did not ask for the page that it was opened on. */
  noteNavigation(): void {
    if (this.actions === 1) this.clear();
  }

  watch(context: BrowserContext): void {
    context.on('request', (request) => void this.sent.set(request, this.actions));
    context.on('response', (response) => void this.responses.set(response.request(), response));
    context.on('console', (message) => this.onConsole(message));
    context.on('weberror', (event) => this.log('error', event.error().message, sourceOf(event)));
  }

  private log(type: string, text: string, source?: string): void {
    if (type === 'error' || this.messages.length < MOST_MESSAGES) this.messages.push({ type, text, source });
  }

  private onConsole(message: ConsoleMessage): void {
    const [type, text] = [message.type(), message.text()];
    if (type === 'debug' && text.startsWith(shared.clipboardMark)) this.clipboard = text.slice(shared.clipboardMark.length);
    // That is the browser's own word on a request, and not the page's.
    else if (!text.startsWith('Failed to load resource')) this.log(type === 'assert' ? 'error' : type, text, message.location().url);
  }

  console() {
    const isIgnored = (text?: string) => !!text && this.ignored.some((pattern) => new RegExp(wildcard(pattern)).test(text));
    return this.messages.filter(({ text, source }) => !isIgnored(text) && !isIgnored(source)).slice(0, MOST_MESSAGES);
  }

  /** A request that an earlier step has checked is no evidence that a later action sent another. */
  private since({ name, fresh, count, quantifier }: RequestClaim): number {
    const last = this.checked.get(name);
    const since = !last ? 0 : last.at < this.actions ? last.at + 1 : last.since;
    this.checked.set(name, { at: this.actions, since });
    return fresh ? this.actions : count !== undefined || quantifier === 'every' ? 0 : since;
  }

  private async fault(request: Request, conditions: Condition[]): Promise<string | undefined> {
    const [values, response] = [await fieldsOf(request), this.responses.get(request)];
    if (response) values[':status'] = String(response.status());
    if (response && conditions.some(({ path }) => path.startsWith(':answer'))) {
      const text = await Promise.race([response.text().catch(() => null), pause(shared.slowestScriptMs, null, { ref: false })]);
      if (text === null) throw new CouldNotTest(shared.answerNotKept);
      flattened(parsed(text), ':answer', values);
    }
    const broken = firstBroken(values, conditions, 'the request');
    return broken && `for ${broken[0]}, ${broken[1]}`;
  }

  async requests(claim: RequestClaim) {
    const [address, method = ''] = claim.name.split(' ').reverse();
    const [pattern, since] = [new RegExp(routeSource(address)), this.since(claim)];
    const sent = [...this.sent].filter(([one, at]) => at >= since && !one.failure()?.errorText.includes('DISCONNECTED')).map(([one]) => one);
    const own = sent.filter((one) => ['', one.method()].includes(method) && pattern.test(one.url()));
    const others = sent.reverse().filter((one) => ['fetch', 'xhr'].includes(one.resourceType()) || !['GET', 'HEAD', 'OPTIONS'].includes(one.method()));
    return {
      requests: await Promise.all(own.map(async (one) => ({ text: one.method(), fault: claim.conditions && (await this.fault(one, claim.conditions)) }))),
      otherRequests: [...new Set(others.map((one) => `${one.method()} ${new URL(one.url()).pathname}`))].slice(0, 5),
    };
  }
}

/** A worker runs one flow at a time, so this is that flow's. */
export const flowLog = new FlowLog();
