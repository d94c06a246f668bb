// Written by `qagent compile`. Whole words, by the definition in shared.json.
import shared from './shared.json';

const { alphabets, prose, data } = shared.wholeWords;

export const escapeRegExp = (text: string) => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');

function whole(source: string, { start, end }: typeof prose, alphabet: Record<string, string>): string {
  const spelled = (edge: string) => edge.replace(/\{(\w+)\}/g, (_, name) => alphabet[name]);
  return spelled(start) + source + spelled(end);
}

/** Matches a text as whole words: "Chapter 1" is not in "Chapter 11". */
export const words = (text: string) => new RegExp(whole(text.trim().split(/\s+/).map(escapeRegExp).join('\\s+'), prose, alphabets.locator), 'i');

/** In the same case, and with every mark a separator: "1" is in "[1,2]". */
export const dataHasWords = (text: string, wanted: string) =>
  !!wanted && new RegExp(whole(escapeRegExp(wanted), data, alphabets.javascript), 'u').test(text);
