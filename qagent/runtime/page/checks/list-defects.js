// @ts-check
// The oracles that hold a list to what the page says of it: its order, and how many records it has.

const LEAST_VALUES_IN_AN_ORDER = 3;
// "2 days ago" is sorted by a time that the page does not show.
const RELATIVE_TIME = /\bago\b|^in (\d|an? )|^(just )?now$|^(yester|to)day\b/i;
const ALPHABETICAL = /^(?:\S+ )?\(?([AZ]) ?(?:to|-|–|→) ?(?!\1)[AZ]\)?$/i;
const SPAN_OF_RECORDS = /^(?:\p{L}+ ){0,2}(\d+) ?(?:[-–]|to) ?(\d+) of (\d+)(?: \p{L}+)?$/u;
const NUMBER_OF_RECORDS = /^(\d+) (\p{L}[\p{L} ]{1,30})$/u;

/** The table's rows at each press of one of its headers. @type {{ name: string, rows: string[], started: number, look: string }} */
let sorting = { name: '', rows: [], started: 0, look: '' };
/** @param {Element} header */
const rowsUnder = (header) => Array.from(header.closest('table, [role=table], [role=grid]')?.querySelectorAll('td, [role=cell], [role=gridcell]') ?? [], (cell) => cell.textContent).join('\t');
addEventListener('pointerdown', ({ target }) => {
  const header = target instanceof Element && target.closest('th, [role=columnheader]');
  const name = header ? oneLine(header.textContent ?? '') : '';
  const rows = header ? [...(name === sorting.name ? sorting.rows.slice(-1) : []), rowsUnder(header)] : [];
  sorting = { name, rows, started: activity.requests.begun, look: header ? `${header.ariaSort} ${location.href}` : '' };
}, true);

/** Each record's value, if they all differ. Values that repeat are often sorted by a rank, as a status is. @param {View} view @param {Collection} list @param {string} [column] */
function distinctValues(view, list, column) {
  const cells = list.records.map((record) => (column ? underColumn(cellsOf(view, record), column) : record.parts[0]));
  const values = cells.map((cell) => (cell ? oneLine(tidy(view.text(cell)).split('\n')[0]) : ''));
  return new Set(values).size === values.length && values.every((one) => /[\p{L}\p{N}]/u.test(one) && !RELATIVE_TIME.test(one)) ? values : [];
}

/** Only the direction has changed, as from `order=asc` to `order=desc`, or from `o=name` to `o=-name`. @param {string} before @param {string} after */
function isTurnedRound(before, after) {
  const [one, other] = [before, after].map((look) => look.replace(/(?<![a-z])desc|(?<==)-/gi, (sign) => (sign === '-' ? '' : 'asc')).toLowerCase());
  return before !== after && one === other;
}

/** Some collations leave punctuation out. @param {string[]} values @param {'ascending' | 'descending'} sorted */
const areSorted = (values, sorted) =>
  [values, values.map((one) => one.replace(/[^\p{L}\p{N}]/gu, '')), values.map(folded)].some((texts) => judgeOrder(texts.map((text) => ({ text })), { sorted }).holds);

/** @param {View} view @param {Collection} list @returns {Generator<Defect>} */
function* againstItsHeaders(view, list) {
  for (const header of view.find(list.container, (one) => roleOf(one) === 'columnheader')) {
    const column = list.columns.find(({ name }) => hasWords(view.text(header), name))?.name;
    const values = column ? distinctValues(view, list, column) : [];
    const way = header.ariaSort ?? '';
    const look = `${header.ariaSort} ${location.href}`;
    const wasAsked = sorting.started < activity.requests.begun || sorting.look !== look;
    // A header may also have a state with no order, which can look like one of the two.
    const earlier = isTurnedRound(sorting.look, look) ? sorting.rows.slice(-1) : sorting.rows;
    const pressedTwice = sorting.rows.length > 1 && sorting.name === oneLine(header.textContent ?? '') && wasAsked;
    if (column && (way === 'ascending' || way === 'descending') && values.length >= LEAST_VALUES_IN_AN_ORDER && !areSorted(values, way)) {
      yield { subject: column, text: `${quoted(column)} is marked as ${way}, and has ${listed(values, 5)}` };
    } else if (column && pressedTwice && values.length > 1 && earlier.every((rows) => rows && rows === rowsUnder(header))) {
      yield { subject: column, text: `two clicks on ${quoted(column)} give the same order: ${listed(values, 5)}` };
    }
  }
}

/** @param {View} view @returns {Defect[]} */
function wrongOrders(view) {
  const lists = collectionsIn(view, view.root).filter(({ kind }) => kind !== 'options');
  const found = lists.flatMap((list) => [...againstItsHeaders(view, list)]);
  const choices = view.find(view.root, (one) => roleOf(one) === 'combobox' || (roleOf(one) === 'button' && !!one.ariaHasPopup));
  const chosen = choices.map((one) => ALPHABETICAL.exec(oneLine(isField(one) ? valueOf(view, one) : view.text(one)))).filter((one) => one !== null);
  if (chosen.length !== 1 || lists.length !== 1) return found;
  const [[[said, start]], [list]] = [chosen, lists];
  const readings = [undefined, ...list.columns.map(({ name }) => name)].map((column) => distinctValues(view, list, column));
  const way = start.toLowerCase() === 'a' ? 'ascending' : 'descending';
  const isWrong = readings[0].length >= LEAST_VALUES_IN_AN_ORDER && !areSorted(readings[0], way) && !readings.slice(1, 3).some((values) => areSorted(values, way));
  return isWrong ? [...found, { subject: 'A to Z', text: `the list is set to ${quoted(said)}, and has ${listed(readings[0], 5)}` }] : found;
}

/** @param {View} view */
function miscounts(view) {
  const lists = collectionsIn(view, view.root).filter(({ kind, records }) => kind !== 'options' && records.length);
  if (lists.length !== 1 || panesOf(view, lists[0])) return [];
  const shown = lists[0].records.length;
  const outside = tidy(view.textWithout(view.root, (one) => view.once(recordsByPart).get(one)?.collection === lists[0])).split('\n').map(oneLine);
  const titles = [document.title, location.pathname.replace(/[\W_]/g, ' '), 'results items records rows'].join(' ');
  const isWrong = (/** @type {string} */ line) => {
    const [from, to, all] = SPAN_OF_RECORDS.exec(line)?.slice(1).map(Number) ?? [];
    if (all !== undefined) return to > all || to - from + 1 !== shown;
    // A larger number may count those on later pages.
    const [, count, noun] = NUMBER_OF_RECORDS.exec(line) ?? [];
    return !!noun && Number(count) < shown && [noun, `${noun}s`].some((one) => hasWords(titles, one));
  };
  return outside.filter(isWrong).slice(0, 1).map((line) => `the page says ${quoted(line)}, and lists ${shown}`);
}
