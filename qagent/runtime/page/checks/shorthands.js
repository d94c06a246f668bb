// @ts-check
// The matchers of specs that a person has taken over, each as the claim that it makes. They are public, and stay.

/** @type {Record<string, Claim['subject']>} */
const AMONG = { items: 'records', controls: 'control', headings: 'heading', columns: 'column', placeholders: 'placeholder' };

/** The options that every matcher takes. @param {any} options @returns {Claim} */
const pick = (options) => (typeof options === 'object' ? { anchor: options?.anchor, passing: options?.passing } : {});

/** @param {boolean} scoped @param {string} text @param {any} options @param {boolean} lacks @returns {Claim} */
function textClaim(scoped, text, { match, among, column, many, every } = {}, lacks) {
  const test = match === 'exact' ? { whole: text } : { has: text };
  if (!among && !scoped) return { ...test, not: lacks };
  const quantifier = lacks ? 'no' : every ? 'every' : many || among ? 'some' : undefined;
  return { ...test, subject: among ? AMONG[among] : 'element', column, quantifier };
}

/** @param {any} options @param {Claim['quantifier']} quantifier @returns {Claim} */
const messageClaim = ({ tone, words, denies } = {}, quantifier) =>
  ({ subject: 'message', tone, worded: true, has: words, denies: denies === undefined ? undefined : denies ? 'yes' : 'no', quantifier });

/** @type {Record<string, (scoped: boolean, ...args: any[]) => Claim>} */
const SHORTHANDS = {
  toShow: (scoped, text, options) => textClaim(scoped, text, options, false),
  toLack: (scoped, text, options) => textClaim(scoped, text, options, true),
  toShowMessage: (_, options) => messageClaim(options, 'some'),
  toLackMessage: (_, options) => messageClaim(options, 'no'),
  toShowAny: (_, subject) => ({ subject, quantifier: 'some' }),
  toLackAny: (_, subject) => ({ subject, quantifier: 'no' }),
  toBeShown: () => ({ subject: 'element' }),
  toBeGone: () => ({ subject: 'element', quantifier: 'no' }),
  toNumber: (_, count, { inside } = {}) => ({ subject: inside ? 'records' : 'element', count }),
  toShowInOrder: (_, order) => ({ order }),
  toHold: (_, value, { partly, negated } = {}) => ({ subject: 'element', property: 'value', [partly ? 'has' : 'is']: value, not: negated }),
  toBeInState: (_, state, { negated, every, orGone } = {}) => ({ subject: 'element', state, not: negated, quantifier: every ? 'every' : undefined, orGone }),
  toBeAt: (_, subject, text, { relation = 'contains', negated } = {}) => ({ subject, [relation === 'contains' ? 'has' : relation]: text, not: negated }),
  toRaiseDialog: (_, text, { answered, negated } = {}) => ({ subject: 'alert', has: text || undefined, state: answered, quantifier: negated ? 'no' : 'some' }),
  toDownload: (_, name, { text, negated } = {}) =>
    ({ subject: 'download', name: name || undefined, has: text, not: !!text && negated, quantifier: negated ? (text ? 'every' : 'no') : 'some' }),
};
