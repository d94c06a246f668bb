// @ts-check
// Tables, grids, lists, cards and options, whatever they are made of, with their records in the order of the screen.

/** @typedef {{ name: string, box: Box }} Column */
/**
 * @typedef {object} Collection
 * @property {'table' | 'list' | 'cards' | 'options'} kind
 * @property {Element} container
 * @property {Column[]} columns
 * @property {Item[]} records
 * @property {Element[]} fillers headers, and rows that only say that there are none
 * @property {boolean} aside it is navigation, a message or a form's layout, and so never "the list"
 * @property {string} look what its records are made of
 */
/** A record. One that is drawn in several panes has a part in each. @typedef {{ parts: Element[], collection: Collection }} Item */

const ASIDE_ROLES = new Set(['navigation', 'banner', 'contentinfo', 'complementary', 'tablist', 'menu', 'menubar', 'toolbar']);
const ASIDE_MARKUP = /\b(nav|navbar|sidebar|breadcrumbs?|pagination|paginator|pager|toolbar|tabs|footer)\b/;
/** @type {Record<string, string>} */
const HOLDER_ROLES = { option: 'listbox', treeitem: 'tree' };
const ITEM_ROLES = new Set(['row', 'listitem', 'article', 'option', 'treeitem']);

/** The looks of cards that a locator has asked for. One card alone can be told from any other box only by that. @type {Set<string>} */
const cardLooks = new Set();

/** @param {Element} element */
const lookOf = (element) => `${element.localName}.${element.getAttribute('data-testid')?.replace(/[\d-_]+$/, '') || element.classList[0] || ''}`;

/** @param {Element} container @param {Element} record */
function digestOfLook(container, record) {
  const look = [container, record, record.firstElementChild ?? record].map(lookOf).join(' ') + around(container).length;
  return [...look].reduce((hash, char) => (hash * 31 + char.charCodeAt(0)) % 1_679_609, 7).toString(36);
}

/** Keeps the document's order wherever that is a way to read the screen, as in a list of two columns. @template T @param {T[]} items @param {(item: T) => Box} box */
function inScreenOrder(items, box) {
  const boxes = new Map(items.map((item) => [item, box(item)]));
  const onward = document.dir === 'rtl' ? -1 : 1;
  /** @type {(one: T, other: T) => number} */
  const compare = (one, other) => {
    const [a, b] = /** @type {Box[]} */ ([boxes.get(one), boxes.get(other)]);
    return encloses(a, b) ? -1 : onOneLine(a, b) ? (a.left - b.left) * onward : a.top - b.top;
  };
  const newColumn = (/** @type {T} */ one, /** @type {T} */ next) => ((boxes.get(next)?.left ?? 0) - (boxes.get(one)?.left ?? 0)) * onward > 20;
  return items.every((item, at) => !at || compare(items[at - 1], item) <= 0 || newColumn(items[at - 1], item)) ? items : [...items].sort(compare);
}

/** @param {View} view @param {Element} element @returns {Element[]} */
const cellsIn = (view, element) => view.children(element).flatMap((child) => (CELL_ROLES.has(roleOf(child)) ? [child] : roleOf(child) ? [] : cellsIn(view, child)));

/** @param {View} view @param {Element} item */
const saysThereAreNone = (view, item) =>
  view.runsIn(item).length <= 3 && /^(no|nothing|0)\b.{0,40}\b(results?|found|match\w*|yet|available|options|items|data)\b/.test(folded(view.text(item)));

/** @param {View} view @param {Element[]} rows @returns {Element[][]} */
function joinedPanes(view, rows) {
  if (new Set(rows.map(parentOf)).size < 2) return rows.map((row) => [row]);
  const bands = grouped(rows, (row) => row.ariaRowIndex ?? Math.round(boxOf(row).top));
  const weight = (/** @type {Element} */ row) => (view.hasText(row) ? boxOf(row).left : Infinity);
  return [...bands.values()].map((parts) => parts.sort((one, other) => weight(one) - weight(other) || 0));
}

/** @param {View} view @param {Element} element */
const isBold = (view, element) => view.runsIn(element).every((run) => Number(view.entry(run.parent).style.fontWeight) >= 600);

/** @param {View} view @param {Element} row @param {Element | undefined} next @param {boolean} first */
function isHeaderRow(view, row, next, first) {
  const cells = cellsIn(view, row);
  if (row.parentElement?.localName === 'thead' || (cells.some((cell) => roleOf(cell) === 'columnheader') && cells.every((cell) => roleOf(cell) === 'columnheader' || !view.hasText(cell)))) return true;
  // An old table has no header cells, and sets its first row in bold.
  return first && !!next && cells.length > 1 && cells.every((cell) => view.hasText(cell) && cell.localName === 'td') && !row.querySelector('h1, h2, h3') && isBold(view, row) && !isBold(view, next);
}

/** A table may be drawn as several: a header above its body, or pinned columns beside the rest. @param {View} view @param {Map<Element, Element[]>} tables */
function joinTables(view, tables) {
  const onlyHeads = (/** @type {Element[]} */ rows) => rows.every((row) => isHeaderRow(view, row, undefined, false));
  const all = [...tables.keys()];
  for (const [at, table] of all.entries()) {
    const earlier = all.slice(Math.max(0, at - 3), at).findLast((other) => {
      const [ours, theirs] = [tables.get(table), tables.get(other)];
      if (!ours || !theirs || holds(other, table)) return false;
      const [box, last] = [boxOf(ours[0]), boxOf(/** @type {Element} */ (theirs.at(-1)))];
      const below = onlyHeads(theirs) && !onlyHeads(ours.slice(0, 1)) && Math.abs(box.top - last.bottom) < 20 && sharedWidth(box, last) > 0.8 * widthOf(last);
      const beside = ours.length > 1 && ours.length === theirs.length && sharedWidth(box, last) > -3 && ours.every((row, place) => Math.abs(boxOf(row).top - boxOf(theirs[place]).top) < 2);
      return below || beside;
    });
    if (!earlier) continue;
    const both = /** @type {Element} */ (closest(earlier, (one) => holds(one, table)));
    const rows = [...(tables.get(earlier) ?? []), ...(tables.get(table) ?? [])];
    tables.delete(earlier);
    tables.delete(table);
    tables.set((all[at] = both), rows);
  }
}

/** @param {View} view @param {Element} container @param {Element[]} rows @returns {Collection | null} */
function asTable(view, container, rows) {
  const heads = new Set(rows.filter((row, at) => isHeaderRow(view, row, rows[at + 1], at === 0)));
  const spans = (/** @type {Element} */ row) => row instanceof HTMLTableRowElement && row.cells.length === 1 && row.cells[0].colSpan > 1;
  // A row of one wide cell is the title of the table or of a group of its rows.
  const headers = [...heads].filter((row) => !spans(row)).flatMap((row) => cellsIn(view, row));
  // Of two rows of headers, the lower names the columns.
  const lowest = headers.filter((cell) => !headers.some((other) => boxOf(other).top >= boxOf(cell).bottom - 1 && sharedWidth(boxOf(other), boxOf(cell)) > 2 && other.textContent?.trim() && roleOf(other) === 'columnheader' && rows.indexOf(/** @type {Element} */ (other.parentElement)) < heads.size));
  const columns = lowest
    .map((cell) => ({ name: tidyName(tidy(view.text(cell)).split('\n').find((line) => /[\p{L}\p{N}#]/u.test(line)) ?? '') || nameOf(view, cell, 'columnheader'), box: boxOf(cell) }))
    .filter(({ name }) => name)
    .sort((one, other) => one.box.left - other.box.left);
  const body = rows.filter((row) => !heads.has(row) && row.parentElement?.localName !== 'tfoot');
  const drawn = (/** @type {Element} */ row) => view.text(row).trim() || row.querySelector('input, select, textarea, img, svg, button');
  const records = joinedPanes(view, body).filter((parts) => parts.some(drawn) && !spans(parts[0]) && !(body.length < 2 && saysThereAreNone(view, parts[0])));
  if (headers.length < 2 && container.localName === 'table' && !container.hasAttribute('role')) {
    const frames = container.querySelector('table, h1, nav, main, iframe') || rows.some((row) => heightOf(boxOf(row)) > 200);
    if (frames || !records.length) return null;
  }
  const fields = records.filter(([row]) => view.find(row, isField).length).length;
  const isForm = columns.length < 2 && fields * 2 > records.length;
  const kept = new Set(records.flat());
  return collection(view, 'table', container, records, { columns, fillers: rows.filter((row) => !kept.has(row)), aside: isForm });
}

/** @param {View} view @param {Element} container @param {boolean} isData */
function standsAside(view, container, isData) {
  const size = (/** @type {Element} */ one) => view.entry(one).end - view.entry(one).start;
  for (const one of around(container)) {
    const role = roleOf(one);
    if (role === 'main' || role === 'listbox' || isDialog(one) || one === view.root || !view.entries.has(one)) return false;
    if (ASIDE_ROLES.has(role) || one.localName === 'footer') return true;
    if (!isData && size(one) * 2 < size(view.root) && ASIDE_MARKUP.test(markupWords(one).replaceAll('_', ' '))) return true;
  }
  return false;
}

/** @param {View} view @param {Collection['kind']} kind @param {Element} container @param {Element[][]} records @param {Partial<Collection>} more @returns {Collection} */
function collection(view, kind, container, records, { columns = [], fillers = [], aside = false } = {}) {
  const first = records[0]?.[0];
  const isLinkBar = kind !== 'table' && records.length > 1 && records.every(([one]) => boxOf(one).top === boxOf(first).top && !tidy(view.text(one)).includes('\n'));
  const look = first ? digestOfLook(container, first) : '';
  aside ||= isLinkBar || standsAside(view, container, columns.length > 0 || cardLooks.has(look)) || (!!first && isInMessage(view, first));
  /** @type {Collection} */
  const made = { kind, container, columns, fillers, aside, records: [], look };
  made.records = inScreenOrder(records, ([one]) => boxOf(one)).map((parts) => ({ parts, collection: made }));
  return made;
}

/** Plain boxes whose parts line up under those of a box that is set as a header. @param {View} view @param {Element} head @returns {Collection | null} */
function tableOfBoxes(view, head) {
  const { start, end } = view.entry(head);
  const isSetOff = (/** @type {Element} */ one) =>
    isBold(view, one) || /\bt?head(er)?\b/.test(markupWords(one)) || view.runsIn(one).every((run) => view.entry(run.parent).style.textTransform === 'uppercase');
  if (end - start > 150 || roleOf(head) || view.runsIn(head).length < 2 || !isSetOff(head)) return null;
  const titles = view.children(head);
  const columns = titles.map((cell) => ({ name: tidyName(oneLine(view.text(cell))), box: boxOf(cell) }));
  const named = columns.filter(({ name }) => name);
  const isHeader = named.length > 1 && named.every(({ name, box }) => !/\p{Sc}\s*\d|^[\d.,]+%?$/u.test(name.replace(/^20\d\d$/, '')) && onOneLine(box, named[0].box));
  const parent = parentOf(head);
  if (!isHeader || !parent) return null;
  const linesUp = (/** @type {Element} */ row) => {
    const boxes = view.children(row).map(boxOf);
    const isUnder = (/** @type {Box} */ box, /** @type {number} */ at) => Math.min(Math.abs(box.left - columns[at].box.left), Math.abs(box.right - columns[at].box.right)) < 6;
    return boxes.length === columns.length && boxes.every(isUnder) && boxes[0].top >= columns[0].box.bottom - 1;
  };
  const following = view.children(parent).filter((one) => view.entry(one).place > view.entry(head).place);
  // The rows may have a wrapper of their own.
  const candidates = following.length && !linesUp(following[0]) ? view.children(following[0]) : following;
  const stop = candidates.findIndex((row) => !linesUp(row));
  const rows = stop < 0 ? candidates : candidates.slice(0, stop);
  if (!rows.length || isSetOff(rows[0]) || roleOf(rows[0]) === 'row' || columns.some((_, at) => titles[at].querySelector('h1, h2, h3'))) return null;
  // A last row that is set as the header is holds the totals.
  const records = rows.filter((row) => row !== rows.at(-1) || !isSetOff(row));
  return collection(view, 'table', parent, records.map((row) => [row]), { columns: named, fillers: [head, ...rows.slice(records.length)] });
}

/** A card with one line of text is told from a paragraph by its frame. @param {View} view @param {Element} box */
const isPlainCard = (view, box) => !roleOf(box) && box.classList.length > 0 && isFramed(view.entry(box).style) && !isMarkedAsMessage(view, box);

/** Siblings with no role that are built alike. @param {View} view @param {Element} parent */
function* cardsIn(view, parent) {
  const children = view.children(parent).filter((child) => ['', 'link', 'button', 'figure', 'group'].includes(roleOf(child)) && !view.entry(child).inline && (child.firstElementChild || isPlainCard(view, child)) && child.localName !== 'p' && view.hasText(child));
  const shape = (/** @type {Element} */ one) => {
    const { place, after } = view.entry(one);
    return view.elements.slice(place + 1, Math.min(after, place + 30)).filter((inner) => view.hasText(inner)).slice(0, 2).map(lookOf).join(' ');
  };
  for (const group of grouped(children, lookOf).values()) {
    if (cardLooks.has(digestOfLook(parent, group[0]))) {
      yield group;
      continue;
    }
    if (group.length < 2 || group[0].matches('thead, tbody, tfoot')) continue;
    const commonest = Math.max(...Array.from(grouped(group, shape).values(), (alike) => alike.length));
    const isForm = view.find(group[0], (one) => isField(one) && roleOf(one) !== 'spinbutton').length > 0;
    // A bar of the same buttons above and below the content is no list.
    const differ = group.some((one) => view.text(one) !== view.text(group[0]));
    if (commonest >= Math.max(2, 0.75 * group.length) && differ && !isForm) yield group;
  }
}

/** @param {View} view @returns {Collection[]} */
function collectionsOf(view) {
  const items = view.find(view.root, (one) => ITEM_ROLES.has(roleOf(one)));
  const rows = items.filter((one) => roleOf(one) === 'row' && !/^(none|presentation)$/.test((one.localName === 'tr' && !one.role && one.closest('table')?.role) || ''));
  const tables = grouped(rows, (row) => closest(row, (one) => TABLE_ROLES.has(roleOf(one))) ?? parentOf(row) ?? view.root);
  joinTables(view, tables);
  const found = [...tables].flatMap(([container, own]) => asTable(view, container, own) ?? []);
  for (const head of view.elements.filter((one) => one.childElementCount > 1)) {
    const table = tableOfBoxes(view, head);
    if (table && !found.some(({ container }) => container === table.container)) found.push(table);
  }
  const inTables = new Set(found.flatMap(({ records }) => records.flatMap(({ parts }) => parts)));
  const holderOf = (/** @type {Element} */ one) => closest(one, (outer) => roleOf(outer) === HOLDER_ROLES[roleOf(one)]) ?? parentOf(one) ?? view.root;
  for (const [holder, own] of grouped(items.filter((one) => roleOf(one) !== 'row' && !inTables.has(one) && view.text(one).trim()), holderOf)) {
    const fillers = own.length < 2 ? own.filter((one) => saysThereAreNone(view, one)) : [];
    const records = own.filter((one) => !fillers.includes(one)).map((one) => [one]);
    found.push(collection(view, roleOf(own[0]) === 'option' ? 'options' : 'list', holder, records, { fillers }));
  }
  const taken = new Set(found.map(({ container }) => container));
  for (const parent of view.elements) {
    if (taken.has(parent) || inTables.has(parent) || ITEM_ROLES.has(roleOf(parent)) || (parent.childElementCount < 2 && !cardLooks.size && !parent.shadowRoot)) continue;
    const [cards] = [...cardsIn(view, parent)].sort((one, other) => other.length - one.length);
    if (cards && !inTables.has(cards[0])) found.push(collection(view, 'cards', parent, cards.map((one) => [one])));
  }
  // Boxes that are alike and hold a table, or the page's own title, are its layout. So are a few around a real list.
  const holdersOf = (/** @type {Element[]} */ inner) => new Set(inner.flatMap((one) => around(one)));
  const framing = holdersOf([...found.filter(({ kind }) => kind === 'table').flatMap(({ container, records }) => [container, ...(records[0]?.parts ?? [])]), ...view.find(view.root, (one) => one.localName === 'h1')]);
  const wrapping = holdersOf(found.filter(({ kind, records }) => kind !== 'cards' && records.length > 2).map(({ container }) => container));
  const isLayout = (/** @type {Collection} */ { kind, records }) =>
    ['cards', 'list'].includes(kind) && records.some(({ parts: [one] }) => roleOf(one) !== 'treeitem' && (framing.has(one) || (records.length < 4 && wrapping.has(one))));
  return found.filter((one) => !isLayout(one)).sort((one, other) => view.entry(one.container).place - view.entry(other.container).place);
}

/** @param {View} view @returns {Map<Element, Item>} */
const recordsByPart = (view) => new Map(view.once(collectionsOf).flatMap(({ records }) => records.flatMap((record) => record.parts.map((part) => /** @type {const} */ ([part, record])))));

/** The one that `root` is, or else the content's collections in it, without those inside a record. @param {View} view @param {Element} root */
function collectionsIn(view, root) {
  const all = view.once(collectionsOf);
  const own = all.filter(({ container }) => container === root);
  if (own.length && root !== view.root) return own;
  const inside = all.filter(({ container }) => holds(root, container));
  const content = inside.filter(({ aside }) => !aside);
  const nested = (/** @type {Collection} */ { container }) =>
    closest(container, (one) => one !== root && content.includes(/** @type {Collection} */ (view.once(recordsByPart).get(one)?.collection)));
  return (content.length || root === view.root ? content : inside).filter((one) => !nested(one));
}

/** @param {View} view */
const tallCells = (view) => view.find(view.root, (one) => one instanceof HTMLTableCellElement && one.rowSpan !== 1);

/** A row's own cells, and those that reach down into it. @param {View} view @param {Element} row */
function cellsAcross(view, row) {
  if (roleOf(row) !== 'row') return view.children(row);
  const reaches = (/** @type {Element} */ cell) => cell.parentElement !== row && cell.parentElement?.parentElement === row.parentElement && sharedHeight(boxOf(cell), boxOf(row)) > 2;
  return [...cellsIn(view, row), ...view.once(tallCells).filter(reaches)];
}

/** By the name of its column. @param {View} view @param {Item} record @returns {Map<string, Element>} */
function cellsOf(view, { parts, collection: { columns } }) {
  const cells = columns.length ? parts.flatMap((part) => cellsAcross(view, part)).map((cell) => ({ cell, box: boxOf(cell) })) : [];
  const under = new Map();
  for (const { name, box } of columns) {
    const middle = (box.left + box.right) / 2;
    const across = cells.filter((one) => one.box.left <= middle && one.box.right > middle);
    // A column that has scrolled under a pinned one has a cell of its own in the same place.
    const fit = (/** @type {Box} */ one) => Math.abs(one.left - box.left) + Math.abs(one.right - box.right);
    const [best] = across.sort((one, other) => fit(one.box) - fit(other.box));
    if (best && !under.has(name)) under.set(name, best.cell);
  }
  return under;
}

/** @template T @param {Iterable<[string, T]>} named @param {string} column @returns {T | undefined} */
function underColumn(named, column) {
  const all = [...named];
  return (all.find(([name]) => bare(name) === bare(column)) ?? all.find(([name]) => hasWords(name, column)))?.[1];
}
