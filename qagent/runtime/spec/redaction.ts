// Written by `qagent compile`. Finds a secret in a text, also escaped, folded or cut short.
import shared from './shared.json';
import { escapeRegExp } from './words';

const MOST_WORDS_QUOTED = 60;
const hex = (code: number, digits = 2) => code.toString(16).padStart(digits, '0').replace(/[a-f]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);

function anySpelling(char: string): string {
  if (/[A-Za-z0-9]/.test(char)) return char;
  const code = char.codePointAt(0)!;
  const misread = Buffer.from(char).toString('latin1');
  const alike = [char, misread, ...(shared.secrets.folded.find((group) => group.includes(char)) ?? '')].flatMap((one) => [one, one.normalize('NFKC'), one.normalize('NFD')]);
  const encodings = [[...Buffer.from(char)], ...(code > 127 && code < 256 ? [[code]] : [])];
  const escapes = [
    ...encodings.flatMap((bytes) => ['%(?:25)?', '\\\\+x'].map((mark) => bytes.map((byte) => mark + hex(byte)).join(''))),
    char.split('').map((unit) => `\\\\+u${hex(unit.charCodeAt(0), 4)}`).join(''),
    `&(?:amp;)?(?:#0*${code}|#x0*${hex(code)}|[A-Za-z]{2,8});`,
  ];
  return `(?:${escapes.join('|')}|\\\\{0,7}(?:${[...new Set(alike)].map(escapeRegExp).join('|')}))${/\p{Cf}/u.test(char) ? '?' : ''}`;
}

export function patternOf(secret: string): RegExp {
  const words = secret.normalize('NFC').trim().split(/\s+/).map((word) => Array.from(word, anySpelling).join(''));
  const space = '(?:\\s|\\+|%(?:25)?(?:20|0[9ADad])|\\\\+[nrt])+';
  const more = words.slice(1, MOST_WORDS_QUOTED).reduceRight((rest, word) => `(?:${space}${word}${rest})?`, '');
  return new RegExp(words.join(space) + (more && `|${words[0]}${more}(?=\\s?…)`), 'g');
}
