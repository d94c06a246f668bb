// @ts-check
// Whether an absence was judged in the right place, and whether something that is there may be judged before rest.

/**
 * The page on which an absence was compiled.
 * @typedef {object} KnownPage
 * @property {string} [path] with a `*` for each part that has a digit
 * @property {string[]} [texts] its own, besides the anchor
 * @property {string[]} [looks] of its lists
 * @property {number} [status] of a refusal that the flow expects
 */

const documentStatus = () => /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType('navigation')[0])?.responseStatus ?? 0;

/** @param {View} view @param {number} [expected] */
function errorPage(view, expected) {
  const status = documentStatus();
  if (status >= 400 && status !== expected) return `the page is an error page (${status})`;
  return view.text().trim() ? null : 'the page is blank';
}

/** @param {View} view */
const showsAnError = (view) => view.once(messagesOf).some(({ tone }) => tone === 'error');

/** An anchor may be a greeting or a date. Then the address has to be the same, and most of the rest. @param {View} view @param {KnownPage} known */
function isKnownPage(view, { path, texts = [], looks = [] }) {
  const here = (location.pathname + location.hash.replace(/\?.*/, '')).replace(/[^/#]*\d[^/#]*/g, '*');
  const text = view.text(view.root, { doubtfulToo: true });
  const signs = [...texts.map((one) => hasWords(text, one)), ...looks.map((look) => view.once(collectionsOf).some((list) => list.look === look))];
  return here === path?.replace(/[^/#]*\d[^/#]*/g, '*') && signs.filter(Boolean).length > signs.length / 2 && !showsAnError(view);
}

/** A read that failed, unless the place plainly has its records all the same. @param {Scene} scene @param {Claim} claim */
function missingData({ view, roots }, { subject = 'page' }) {
  const failure = [...activity.requests.failed.values()].find(({ page }) => page === location.pathname);
  if (!failure || !['page', 'records', 'element', 'control', 'heading', 'image'].includes(subject)) return null;
  const places = roots.length ? roots : [view.root];
  const isIn = (/** @type {Element} */ one) => places.some((place) => holds(place, one) || holds(one, place));
  const hasRecords = view.once(collectionsOf).some(({ aside, records, container }) => !aside && records.length > 0 && isIn(container));
  const hasEmptyList = places.some((place) => Array.from(place.querySelectorAll('ul, ol, tbody, [role=list]')).some((one) => !one.firstElementChild && one.checkVisibility()));
  return hasRecords && !hasEmptyList && !(places[0] === view.root && showsAnError(view)) ? null : `the page lacks some of its data: ${failure.told}`;
}

/** Why it proves nothing that a claim holds here. @param {Scene} scene @param {Claim} claim @returns {Partial<Verdict> | null} */
function lackOfEvidence(scene, claim) {
  const { view } = scene;
  const { anchor, page = {} } = claim;
  const broken = errorPage(view, page.status) ?? (isDenial(claim) ? missingData(scene, claim) : null);
  if (broken) return { seen: broken };
  if (!anchor || hasWords(view.text(view.root, { doubtfulToo: true }), anchor) || isKnownPage(view, page)) return null;
  return { seen: `the page is not the one expected: it does not show ${quoted(anchor)}`, elsewhere: true };
}

/** The elements that have a text as a run of their own. @param {View} view @param {string} text */
function holdersOf(view, text) {
  const [word] = folded(text).match(/[a-z\d]+/) ?? [''];
  return view.runs.filter((run) => run.text.toLowerCase().includes(word) && hasWords(run.text, text)).map(({ parent }) => parent);
}

/** Like the "Copied" of a button, it came after the action and after all answers, and is no part of the data. @param {View} view @param {Element} holder */
function isFeedback(view, holder) {
  const records = view.once(recordsByPart);
  const isData = closest(holder, (one) => records.has(one) && !records.get(one)?.collection.aside) && !closest(holder, (one) => roleOf(one) === 'button');
  return activity.cameLast(holder) && !isData;
}
