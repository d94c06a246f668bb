// @ts-check
// Whether a check that holds would turn false with its evidence hidden, or with what it denies planted. Only QAgent's own
// account of the page is changed, so the app notices nothing.

const SITE_FRAME = new Set(['navigation', 'banner', 'contentinfo', 'complementary']);

/** Of a text that is looked for anywhere: what the last action brought up, else what stands in the content. @param {View} view @param {string} text */
function evidenceFor(view, text) {
  const holders = new Set(holdersOf(view, text));
  const inContent = view.runs.filter(({ parent }) => holders.has(parent) && !closest(parent, (one) => SITE_FRAME.has(roleOf(one))));
  const broughtUp = inContent.filter(({ parent }) => activity.rewrote(parent));
  return broughtUp.length ? broughtUp : inContent;
}

/** Why the check cannot fail, or null. @param {Element[] | null} elements @param {Claim} claim */
function whyItCannotFail(elements, claim) {
  const view = new View();
  const { subject = 'page' } = claim;
  const wanted = [claim.has ?? claim.whole ?? claim.is ?? claim.starts ?? claim.ends ?? []].flat();
  if (subject === 'page' && !elements && !claim.not && claim.has !== undefined) {
    const evidence = wanted.flatMap((text) => evidenceFor(view, text));
    for (const run of evidence) view.rewrite(run, '');
    const staysTrue = evidence.length > 0 && passesTests(read(view, [view.root], claim), claim);
    return staysTrue ? `it still passes with ${quoted(wanted[0])} hidden where it counts, since the page has those words elsewhere too` : null;
  }
  const isOfTheTexts = !claim.order && !claim.sorted && !claim.state && !claim.sum && claim.property !== 'count' && !['alert', 'download'].includes(subject) && !(subject in BROWSER_STATE);
  if (!isOfTheTexts) return null;
  const roots = elements ? elements.filter((element) => view.shows(element)) : [view.root];
  /** @type {Reading[]} */
  const all = SUBJECTS[subject]({ view, roots, natives: { dialogs: [], downloads: [], faults: [] } }, claim);
  const readings = all.filter(({ other }) => !other);
  /** @param {string} text @returns {Reading} */
  const reading = (text) => ({ text, value: text, wholes: [text] });
  const others = ['', 'x', '-1e9', '999999999', '0'].map((text) => readings.map(() => reading(text)));
  const planted = reading(wanted.join(' ') || (claim.above ?? claim.below ?? claim.atLeast ?? claim.atMost ?? ''));
  const crowd = Array.from({ length: Math.min(boundsOf(claim).most, 10_000) + 1 }, () => planted);
  // That a thing which is there could go shows nothing about a test of it.
  const hidden = TESTS.some((test) => claim[test] !== undefined) && readings.length > 0 ? others : [[]];
  const spoiled = isDenial(claim) ? [readings.map(() => planted), crowd, ...others] : [...hidden, crowd];
  const cannotBePlanted = isDenial(claim) && !wanted.length && TESTS.some((test) => claim[test] !== undefined);
  // That there are suddenly two of one thing is no failure of its test.
  const isFair = (/** @type {Reading[]} */ instead) => instead.length <= readings.length || !!claim.quantifier || claim.count !== undefined;
  return cannotBePlanted || spoiled.some((instead) => isFair(instead) && !weigh(instead, claim).holds) ? null : 'it passes whatever the page shows there';
}
