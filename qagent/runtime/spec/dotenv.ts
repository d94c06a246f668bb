// Written by `qagent compile`. Reads a .env file as QAgent does. Node's own parser ends a value at any "#", and knows no escapes.
const BLANK = String.raw`[^\S\r\n]*`;
const VALUE = String.raw`'(?<single>(?:\\[^]|[^'\\])*)'|"(?<double>(?:\\[^]|[^"\\])*)"|(?![\s'"])(?<plain>[^\r\n]*)|`;
const BINDING = String.raw`(?:export[^\S\r\n]+)?(?:'(?<quotedKey>[^']+)'|(?<key>[^=#\s]+))${BLANK}=(?<gap>${BLANK})(?:${VALUE})`;
// A line that is no binding is skipped.
const STATEMENT = new RegExp(String.raw`\s*(?:${BINDING}(?:${BLANK}#[^\r\n]*)?${BLANK}(?![^\r\n])|[^\r\n]*)`, 'g');
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

export function parseEnv(text: string): Record<string, string> {
  const values: Record<string, string> = {};
  for (const match of text.replace(/\r\n?/g, '\n').matchAll(STATEMENT)) {
    const { quotedKey, key = quotedKey, gap, single, double, plain = '' } = match.groups!;
    if (!key) continue;
    values[key] =
      single?.replace(/\\([\\'])/g, '$1') ??
      double?.replace(/\\([\\'"abfnrtv])/g, (_, letter) => ESCAPES[letter] ?? letter) ??
      (gap + plain).replace(/\s+#.*/, '').trim();
  }
  return values;
}
