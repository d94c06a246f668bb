// Written by `qagent compile`. Steps that give data: requests, commands and scripts.
import type { APIRequestContext, APIResponse, Page } from '@playwright/test';
import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve as resolvePath } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { CouldNotTest, projectFolder, redact } from './env';
import { isNavigating } from './errors';
import shared from './shared.json';
import { type Condition, type Values, concealSecrets, excerpt, firstBroken, flattened, parsed } from './values';

export type RequestOptions = { json?: unknown; text?: string; headers?: Values; expect?: Condition[]; saveAs?: string };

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

function broken(data: unknown, text: string, conditions: Condition[], what: string, more = {}): string | undefined {
  const found = firstBroken(Object.assign(concealSecrets(flattened(data)), { ':body': text }, more), conditions, what);
  return found && `Expected ${found[0]}, but ${found[1]}`;
}

/** With conditions, the command is run again until they hold. */
export async function run(argv: string[], conditions: Condition[], timeout: number): Promise<unknown> {
  for (const deadline = Date.now() + timeout; ; await pause(200)) {
    const output = await runCommand(argv, timeout);
    const problem = broken(resultOf(output), output.trim(), conditions, 'the output');
    if (!problem) return resultOf(output);
    if (Date.now() > deadline) throw new Error(problem);
  }
}

/** One of the team's JavaScript files. */
export function script(file: string): string {
  const path = resolvePath(projectFolder, file);
  if (!existsSync(path)) throw new CouldNotTest(`There is no file "${file}". Its path is relative to the config`);
  return new TextDecoder().decode(readFileSync(path));
}

export type EvaluateOptions = { argument?: unknown; expect?: Condition[]; saveAs?: string };

/** It runs once, since a second run of a function that changes something could make its conditions true. */
export async function evaluate(page: Page, file: string, { argument = null, expect = [], saveAs }: EvaluateOptions): Promise<unknown> {
  const code = shared.evaluation.replace('CODE', () => script(file).replace(new RegExp(shared.export, 'gm'), ''));
  const result = await page.evaluate<{ json: string; thrown?: string }>(`(${code})(${JSON.stringify(argument)})`).catch((error) => {
    if (isNavigating(error) && !expect.length && !saveAs) return { json: 'null', thrown: undefined };
    throw new CouldNotTest(redact(`${file} could not be run: ${error.message.split('\n')[0]}`));
  });
  if (result.thrown !== undefined) throw new Error(`Expected ${file} to give a result, but it threw ${excerpt(result.thrown)}`);
  const data = JSON.parse(result.json);
  const problem = broken(data, typeof data === 'string' ? data : result.json, expect, 'the result');
  if (problem) throw new Error(problem);
  return data;
}

function fault(status: number, text: string, conditions: Condition[]): string | undefined {
  const problem = broken(parsed(text), text, conditions, 'the reply', { ':status': String(status) });
  const isRefused = conditions.every(({ path }) => path !== ':status') && (status < 200 || status > 299);
  return isRefused ? `Expected a status of 2xx, but it is ${status}: ${excerpt(text)}` : problem;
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
