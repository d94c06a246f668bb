// @ts-check
// The links of a locator that only the page model can follow. Playwright asks here, through a selector engine.

/**
 * @typedef {object} Seen
 * @property {Collection['kind']} [collection] with its `title`, a `column` or its `look`
 * @property {string} [record] its key, under a `column` or as some of its words; empty for any record
 * @property {string} [cell] its column
 * @property {string} [region] its title
 * @property {string} [label] of a field or a tick box
 * @property {string} [near] a text: gives the elements of a `kind`, nearest first
 * @property {true} [pointed] the element that a control's next command is for
 * @property {string} [title]
 * @property {string} [column]
 * @property {string} [look]
 * @property {string} [kind] a role, or else a tag
 * @property {boolean} [loose]
 * @property {number} [nth]
 * @property {boolean} [panes] every part of a record, for the link that follows
 */

/** @param {Element} element */
const kindOf = (element) => roleOf(element) || element.localName;

/** @param {View} view @param {Element[]} places @param {string} key @param {boolean | undefined} loose */
const isKnownBy = (view, places, key, loose) =>
  places.some((place) => hasWords(view.text(place), key) && (loose || view.texts(place).some((text) => bare(text) === bare(key))));

/** A list's look is that of its first record, and one with another class may come above that. @param {Collection[]} lists @param {string | undefined} look */
const lookingLike = (lists, look) =>
  look ? lists.filter((list) => list.look === look || list.records.slice(0, 50).some(({ parts }) => digestOfLook(list.container, parts[0]) === look)) : [];

/** @param {View} view @param {Element} root @param {Seen} query */
function recordsSeen(view, root, { record: key, column, loose, nth, look }) {
  const all = view.once(collectionsOf).filter(({ container }) => holds(root, container));
  const own = all.filter(({ container }) => container === root);
  let lists = own.length && root !== view.root ? own : all;
  const alike = lookingLike(lists, look);
  // A restyled list has another look. But a table's rows are never given one, so they are not the list that has yet to open.
  if (look) lists = alike.length ? alike : lists.filter(({ kind }) => kind !== 'table');
  const places = (/** @type {Item} */ one) => (column ? [underColumn(cellsOf(view, one), column) ?? []].flat() : one.parts);
  const mentions = (/** @type {Item} */ one) => one.parts.some((part) => hasWords(view.text(part), key ?? ''));
  const found = lists.flatMap(({ records }) => records).filter((one) => !key || (mentions(one) && isKnownBy(view, places(one), key, loose)));
  // A branch of a tree shows the texts of its leaves.
  const inner = new Set(key ? innermost(found.map(({ parts }) => parts[0])) : []);
  const meant = key ? found.filter(({ parts }) => inner.has(parts[0])) : found;
  return nth === undefined ? meant : [meant.at(nth) ?? []].flat();
}

/** @param {View} view @param {Element} root @param {string} text @param {string} kind @param {boolean | undefined} loose */
function nearText(view, root, text, kind, loose) {
  const matches = (/** @type {Run} */ run) => (loose ? hasWords(run.text, text) : bare(run.text) === bare(text));
  const marks = text ? [...new Set(view.runsIn(root).filter(matches).map((run) => run.parent))] : [root];
  if (marks.length !== 1) return [];
  const steps = new Map(around(marks[0]).map((one, step) => [one, step]));
  const records = view.once(recordsByPart);
  // Rows come and go, so what is in one counts only from a text in the same row.
  const isInAnotherRow = (/** @type {Element} */ one) => closest(one, (outer) => steps.has(outer) || records.get(outer)?.collection.aside === false);
  const { place, after } = view.entry(root);
  const reachable = (/** @type {Element} */ one) => view.shows(one) || (view.entry(one).faded && view.entry(one).style.visibility === 'visible');
  return view.elements.slice(place, after)
    .filter((one) => kindOf(one) === kind && reachable(one))
    .map((one) => ({ one, step: steps.get(/** @type {Element} */ (isInAnotherRow(one))) }))
    .filter(({ step }) => step !== undefined)
    .sort((one, other) => (one.step ?? 0) - (other.step ?? 0))
    .map(({ one }) => one);
}

/** @param {Element | Document} from @param {string} body @returns {Element[]} */
function query(from, body) {
  /** @type {Seen} */
  const seen = JSON.parse(body);
  if (seen.pointed) return pointed ? [pointed] : [];
  if (seen.look && !cardLooks.has(seen.look)) {
    cardLooks.add(seen.look);
    latestView = null;
  }
  const view = currentView();
  const root = from instanceof Element && from !== document.documentElement ? from : view.root;
  if (!view.entries.has(root)) return [];
  if (seen.record !== undefined) return recordsSeen(view, root, seen).flatMap(({ parts }) => (seen.panes ? parts : parts.slice(0, 1)));
  if (seen.near !== undefined) return nearText(view, root, seen.near, seen.kind ?? '', seen.loose);
  const isCalled = (/** @type {string} */ text, /** @type {string} */ name) => (seen.loose ? hasWords(text, name) : bare(text) === bare(name));
  const { cell, region, label, title, column } = seen;
  if (cell) {
    const record = view.once(recordsByPart).get(root);
    return record ? [underColumn(cellsOf(view, record), cell) ?? []].flat() : [];
  }
  if (region) return view.once(regionsOf).filter((one) => isCalled(one.title, region) && holds(root, one.heading)).flatMap(({ parts }) => (seen.panes ? parts : parts.slice(0, 1)));
  if (label) return view.once(fieldsOf).filter((one) => kindOf(one) === seen.kind && holds(root, one) && [statedLabel(view, one), labelBeside(view, one)].some((text, at, both) => isCalled(text, label) && (!at || !both[0] || one.localName === 'iframe')));
  const lists = view.once(collectionsOf).filter((list) =>
    list.kind === seen.collection && holds(root, list.container) && (!title || isCalled(titleOf(view, list), title)) &&
    (!column || list.columns.some(({ name }) => bare(name) === bare(column))));
  const alike = lookingLike(lists, seen.look);
  return [...new Set((seen.look && (alike.length || !title) ? alike : lists).map(({ container }) => container))];
}
