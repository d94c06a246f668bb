// Written by `qagent compile`. JSON as variables, and conditions on them.
import { conceal, redact, soundsSecret } from './env';
import { dataHasWords } from './words';

export type Values = Record<string, string>;
export type Condition = { path: string; relation: string; value?: string; negated?: boolean };

const LINK = /https?:\/\/[^\s"'<>]*[^\s"'<>.,;:!?)\]]/;
const NUMBER = /^-?\d+(\.\d+)?$/;
const DEEPEST = 12;

/** The JSON that a text holds, else the text. */
export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text.trim();
  }
}

/** Each value by its dotted path. A list also has a `length`, and a text its first `link`. */
export function flattened(data: unknown, path = '', values: Values = Object.create(null)): Values {
  const inside = path && `${path}.`;
  values[path] = typeof data === 'string' ? data : JSON.stringify(data);
  const link = typeof data === 'string' && LINK.exec(data);
  if (link) values[`${inside}link`] = link[0].replaceAll('&amp;', '&');
  if (Array.isArray(data)) values[`${inside}length`] = String(data.length);
  if (data && typeof data === 'object' && path.split('.').length <= DEEPEST) {
    for (const [key, item] of Object.entries(data)) flattened(item, inside + key, values);
  }
  return values;
}

/** Only `exists` can hold of a path that is missing, so that a renamed field never satisfies a denial. */
export function holds(values: Values, { path, relation, value = '', negated = false }: Condition): boolean {
  if (!(path in values)) return relation === 'exists' && negated;
  const actual = values[path];
  const numeric = NUMBER.test(actual) && NUMBER.test(value);
  if (/^at | than$/.test(relation) && !numeric) return false;
  const outcomes: Record<string, boolean> = {
    exists: true,
    is: actual === value || (numeric && Number(actual) === Number(value)),
    contains: dataHasWords(actual, value),
    'is empty': ['', '[]', '{}', 'null'].includes(actual),
    'at least': Number(actual) >= Number(value),
    'at most': Number(actual) <= Number(value),
    'more than': Number(actual) > Number(value),
    'less than': Number(actual) < Number(value),
  };
  return outcomes[relation] !== negated;
}

export function concealSecrets(values: Values): Values {
  for (const [path, text] of Object.entries(values)) {
    if (soundsSecret(path.split('.').at(-1)!) && !['true', 'false', 'null'].includes(text)) conceal(text);
  }
  return values;
}

export const excerpt = (long: string) => redact(long).slice(0, 200);

/** What was expected and what was seen. `what` is "the reply" or the like, and its text is under `:body`. */
export function firstBroken(values: Values, conditions: Condition[], what: string): [string, string] | undefined {
  const broken = conditions.find((condition) => !holds(concealSecrets(values), condition));
  if (!broken) return;
  const { path, relation, value = '', negated } = broken;
  const seen = path in values ? `it is ${excerpt(values[path])}` : `${what} has none: ${excerpt(values[':body'])}`;
  return [redact(`${path.replace(/^:/, '') || what} ${negated ? 'not ' : ''}${relation} ${value}`.trimEnd()), seen];
}
