// Written by `qagent compile`. API steps: requests and commands.
import type { APIRequestContext, APIResponse } from '@playwright/test';
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { CouldNotTest, conceal, projectFolder, redact, soundsSecret } from './env';
import shared from './shared.json';
import { type Condition, type Values, flattened, holds, parsed } from './values';

export type RequestOptions = { json?: unknown; text?: string; headers?: Values; expect?: Condition[]; saveAs?: string };

export function concealSecrets(values: Values): Values {
  for (const [path, text] of Object.entries(values)) {
    if (soundsSecret(path.split('.').at(-1)!) && !['true', 'false', 'null'].includes(text)) conceal(text);
  }
  return values;
}

/** Windows finds only an .exe by its bare name, and has cmd.exe read the arguments of a batch file. */
export function onWindows([program, ...args]: string[], { PATH = '', PATHEXT = '.COM;.EXE;.BAT;.CMD' }: NodeJS.ProcessEnv): string[] {
  const folders = /[\\/.]/.test(program) ? [] : PATH.split(';').filter(Boolean);
  const found = folders.flatMap((folder) => PATHEXT.toLowerCase().split(';').map((ending) => join(folder, program + ending))).find(existsSync) ?? program;
  if (isBatchFile(found) && new RegExp(shared.batchSyntax).test(args.join(''))) {
    throw new CouldNotTest(redact(`${program} is a batch file, whose arguments cannot hold any of & | < > ^ % ! " or a line break`));
  }
  return [found, ...args];
}

const isBatchFile = (file: string) => /\.(cmd|bat)$/i.test(file);

/** Node starts a batch file only through a shell. */
export function startable(argv: string[]) {
  const found = process.platform === 'win32' ? onWindows(argv, process.env) : argv;
  const shell = process.platform === 'win32' && isBatchFile(found[0]);
  const [file, ...args] = shell ? [found.map((word) => `"${word}"`).join(' ')] : found;
  return { file, args, shell };
}

/** Runs an argument list, with no shell, and gives what it printed. */
export function runCommand(argv: string[], timeout: number): Promise<string> {
  return new Promise((resolve, reject) => {
    const [[program], { file, args, shell }] = [argv, startable(argv)];
    const options = { cwd: projectFolder, shell, timeout, killSignal: 'SIGKILL' as const, maxBuffer: Infinity };
    execFile(file, args, options, (error, output, errors) => {
      if (!error) return resolve(output);
      const ending = error.killed ? 'had not ended in time' : typeof error.code === 'number' ? `exited with ${error.code}` : 'could not be started';
      reject(new CouldNotTest(redact(`${program} ${ending}: `) + redact(output + errors).slice(-600)));
    }).stdin?.end();
  });
}

/** Many commands log before they print their result. */
export function resultOf(output: string): unknown {
  const [whole, last] = [output, output.trim().split('\n').at(-1)!].map(parsed);
  return typeof whole === 'string' && last && typeof last === 'object' ? last : whole;
}

function fault(status: number, text: string, conditions: Condition[]): string | undefined {
  const values = Object.assign(concealSecrets(flattened(parsed(text))), { ':status': String(status), ':body': text });
  const quoted = (long: string) => redact(long).slice(0, 200);
  if (conditions.every(({ path }) => path !== ':status') && (status < 200 || status > 299)) {
    return `Expected a status of 2xx, but it is ${status}: ${quoted(text)}`;
  }
  const broken = conditions.find((condition) => !holds(values, condition));
  if (!broken) return;
  const { path, relation, value = '', negated } = broken;
  const seen = path in values ? `it is ${quoted(values[path])}` : `the reply has none: ${quoted(text)}`;
  return redact(`Expected ${path.replace(/^:/, '') || 'the reply'} ${negated ? 'not ' : ''}${relation} ${value}`.trimEnd()) + `, but ${seen}`;
}

async function textOf(reply: APIResponse): Promise<string> {
  const body = await reply.body();
  await reply.dispose();
  if (body.length <= shared.largestReply) return body.toString();
  const [size, limit] = [body.length, shared.largestReply].map((bytes) => bytes.toLocaleString('en-US'));
  throw new CouldNotTest(`The reply has ${size} bytes, and QAgent reads at most ${limit}`);
}

/** Repeats a GET until its conditions hold. Redirects are not followed: one to a login page would answer 200. */
export async function send(api: APIRequestContext, method: string, url: string, options: RequestOptions, timeout: number) {
  const json = 'json' in options;
  const given = Object.entries({ ...(json && { 'content-type': 'application/json' }), ...options.headers });
  const headers = Object.fromEntries(given.map(([name, value]) => [name.toLowerCase(), value]));
  const data = json || options.text ? Buffer.from(json ? JSON.stringify(options.json) : options.text!) : undefined;
  const deadline = Date.now() + timeout;
  for (;;) {
    let text = '';
    const problem = await api.fetch(url, { method, headers, data, maxRedirects: 0, timeout }).then(
      async (reply) => fault(reply.status(), (text = await textOf(reply)), options.expect ?? []),
      (error) => redact(`Expected an answer to ${method} ${url}, but ${error.message.split('\n')[0]}`),
    );
    if (!problem) return parsed(text);
    if (method !== 'GET' || Date.now() > deadline) throw new Error(problem);
    await pause(200);
  }
}
