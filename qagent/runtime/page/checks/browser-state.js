// @ts-check
// Subjects that no page shows: cookies, storage, the clipboard, the console and the page's own requests.

/** What may be a token is not put into a report. @param {string} text */
const withoutTokens = (text) => text.replace(/[\w%+/=.~-]{16,}/g, (run) => (/\d/.test(run) ? `[${run.length} characters]` : run));

/** @param {string | null | undefined} value @returns {Reading[]} */
const stored = (value) => (typeof value === 'string' ? [{ text: value, value }] : []);

/** A cookie's value is as often percent-encoded as not. @param {string} value */
function cookieText(value) {
  try {
    return decodeURIComponent(value).replace(/^"(.*)"$/, '$1');
  } catch {
    return value;
  }
}

/** @param {Storage} storage @param {string | undefined} name */
const itemsOf = (storage, name) => (name === undefined ? Object.values(storage).flatMap(stored) : stored(storage.getItem(name)));

/** @type {Record<string, (scene: Scene, claim: Claim) => Reading[]>} */
const BROWSER_STATE = {
  cookie: ({ natives }) => (natives.cookies ?? []).flatMap((value) => stored(cookieText(value))),
  localStorage: (_, { name }) => itemsOf(localStorage, name),
  sessionStorage: (_, { name }) => itemsOf(sessionStorage, name),
  clipboard: ({ natives }) => stored(natives.clipboard ?? ''),
  console: ({ natives }, { tone }) => (natives.console ?? []).map(({ text, type }) => ({ text, other: !!tone && type !== tone })),
  // Each is judged outside the page, which cannot see what its forms and workers send.
  request: ({ natives }) => (natives.requests ?? []).map(({ text, fault }) => ({ text: fault ?? text, state: !fault })),
};
Object.assign(SUBJECTS, BROWSER_STATE);

/** @param {Claim} claim */
function browserStateExpected(claim) {
  const { subject, name, tone, count, quantifier, not } = claim;
  const tests = testsInWords({ ...claim, state: undefined });
  const { least, most } = boundsOf(claim);
  const amount = least === most ? `${least}` : most === Infinity ? `at least ${least}` : least ? `${least} to ${most}` : `at most ${most}`;
  if (subject === 'request') {
    const wanted = claim.conditions?.length ? ' as described' : '';
    return quantifier === 'no' ? `no ${name}${wanted}` : `${name} to be sent${count === undefined ? wanted : ` ${amount} time${amount.endsWith('1') && (most === 1 || least === 1) ? '' : 's'} in this flow`}`;
  }
  if (subject === 'console') return `${count === undefined ? (quantifier === 'no' ? 'no' : 'some') : amount} ${tone ?? 'message'}${tests && ` with ${tests}`} on the console`;
  const what = subject === 'clipboard' ? 'the clipboard' : `${name ? 'the' : 'a'} ${subject === 'cookie' ? subject : `${subject?.replace('S', ' s')} item`}${name ? ` ${quoted(name)}` : ''}`;
  return tests ? `${what} ${not ? 'not ' : ''}to hold ${tests}` : `${what} ${quantifier === 'no' ? 'not ' : ''}to exist`;
}

/** @param {Scene} scene @param {Claim} claim @param {Reading[]} judged @param {Reading[]} passing */
function browserStateSeen({ natives }, { subject, quantifier, count }, judged, passing) {
  const texts = (quantifier === 'no' || count !== undefined ? passing : judged.filter((one) => !passing.includes(one))).map(({ text }) => withoutTokens(text));
  if (subject === 'request' && !judged.length) return `it was not${natives.otherRequests?.length ? `; the page sent ${listed(natives.otherRequests)}` : ''}`;
  if (subject === 'request') return count !== undefined ? `it was sent ${plural(passing.length, 'time')}` : quantifier === 'no' ? 'it was sent' : (texts.at(-1) ?? '');
  if (subject === 'console') return texts.length ? `it has ${plural(texts.length, 'message')}: ${texts.slice(0, 3).map((text) => quoted(text, 200)).join(', ')}` : 'it has none';
  return !judged.length ? 'there is none' : texts[0] ? `it holds ${listed(texts)}` : subject === 'clipboard' ? 'it is empty' : 'it is there';
}
