// Written by `qagent compile`. Values come from the environment, or from a .env here or beside qagent.json.
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseEnv } from './dotenv';
import { patternOf } from './redaction';
import shared from './shared.json';

export const projectFolder = resolve(__dirname, '../..');
for (const file of [resolve(__dirname, '../.env'), resolve(projectFolder, '.env')]) {
  // Unlike process.loadEnvFile, a TextDecoder drops a byte-order mark.
  const values = existsSync(file) ? parseEnv(new TextDecoder().decode(readFileSync(file))) : {};
  for (const [name, value] of Object.entries(values)) process.env[name] ??= value;
}

// On a failure Playwright would save a snapshot of the page, with the text of its password fields.
process.env.PLAYWRIGHT_NO_COPY_PROMPT = '1';

/** The step could not be tested, which says nothing about the app. Being optional does not excuse it. */
export class CouldNotTest extends Error {
  override name = 'CouldNotTest';
}

const secrets = new Map<string, RegExp>();
// QAgent knows these by their place in the config, which a spec does not have.
const SECRET_BY_PLACE = /cookie|totp/i;

/** Whole words count, so that API_KEY is a secret and KEYWORD is not. */
export function soundsSecret(name: string): boolean {
  const { wordOfName, secretWord } = shared.secrets;
  return (name.match(new RegExp(wordOfName, 'g')) ?? []).some((word) => new RegExp(secretWord).test(word.toLowerCase()));
}

export function env(name: string, fallback?: string): string {
  const value = process.env[name] || (fallback ?? process.env[name]);
  if (value === undefined) throw new CouldNotTest(`${name} is not set. See .env.example.`);
  return soundsSecret(name) || SECRET_BY_PLACE.test(name) ? conceal(value) : value;
}

export const secret = (name: string): string => conceal(env(name));

export function conceal(value: string): string {
  if (value.trim() && !secrets.has(value)) secrets.set(value, patternOf(value));
  return value;
}

export const knownSecrets = () => [...secrets.keys()];

export const redact = (text: string): string => [...secrets].sort(([one], [other]) => other.length - one.length).reduce((all, [, pattern]) => all.replace(pattern, '[secret]'), text);
