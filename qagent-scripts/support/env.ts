// Written by `qagent compile`. Values come from the environment, or from a .env here or beside qagent.json.
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import * as util from 'node:util';

export const projectFolder = resolve(__dirname, '../..');
for (const file of [resolve(__dirname, '../.env'), resolve(projectFolder, '.env')]) {
  // Unlike process.loadEnvFile, a TextDecoder drops a byte-order mark.
  const values = existsSync(file) ? util.parseEnv?.(new TextDecoder().decode(readFileSync(file))) : {};
  for (const [name, value] of Object.entries(values ?? {})) process.env[name] ??= value;
}

// On a failure Playwright would save a snapshot of the page, with the text of its password fields.
process.env.PLAYWRIGHT_NO_COPY_PROMPT = '1';

/** The step could not be tested, which says nothing about the app. Being optional does not excuse it. */
export class CouldNotTest extends Error {
  override name = 'CouldNotTest';
}

const secrets = new Set<string>();

export function env(name: string, fallback?: string): string {
  const value = process.env[name] || (fallback ?? process.env[name]);
  if (value === undefined) throw new CouldNotTest(`${name} is not set. See .env.example.`);
  return /password|cookie|secret|token|key|totp/i.test(name) ? conceal(value) : value;
}

export const secret = (name: string): string => conceal(env(name));

export function conceal(value: string): string {
  if (value) secrets.add(value);
  return value;
}

export const redact = (text: string): string => [...secrets].reduce((all, one) => all.replaceAll(one, '[secret]'), text);
