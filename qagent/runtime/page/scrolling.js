// @ts-check
// Looks through lists and grids that draw only the rows and columns in view, or that load more at their end.

/** The boxes that scroll a collection down and across. @typedef {{ down?: Element, across?: Element }} Panes */

const PAGE_SCROLLED = 0.9;

/** Some lists hide their overflow, and scroll it themselves. @param {View} view */
function scrollers(view) {
  const scrolls = (/** @type {Element} */ box) => box.scrollHeight > box.clientHeight + 20;
  const inner = view.find(view.root, (one) => {
    const { overflowY } = view.entry(one).style;
    if (overflowY === 'visible' || one === view.root || one.matches('select, textarea') || !scrolls(one)) return false;
    return /auto|scroll/.test(overflowY) || (one.clientHeight > 60 && isVirtual(view, one));
  });
  return [...inner.reverse(), ...[document.scrollingElement ?? []].flat().filter(scrolls)];
}

/** @param {View} view @param {Element} box */
const contentOf = (view, box) => (box === document.scrollingElement ? view.root : box);

/** Most of its height is room that is kept for rows which are not there. @param {View} view @param {Element} box */
function isVirtual(view, box) {
  if (box.scrollHeight < 3 * box.clientHeight || !view.entries.has(contentOf(view, box))) return false;
  const { place, after } = view.entry(contentOf(view, box));
  const isDrawn = (/** @type {Element} */ one) => one.matches('img, video, canvas, iframe, svg, textarea') || (!one.firstElementChild && one.textContent?.trim()) || view.runsIn(one)[0]?.parent === one;
  const drawn = view.elements.slice(place, after).filter(isDrawn).map((one) => one.getBoundingClientRect()).sort((a, b) => a.top - b.top);
  const top = (box === document.scrollingElement ? 0 : box.getBoundingClientRect().top) - box.scrollTop;
  let [reached, empty] = [top, 0];
  for (const rect of [...drawn, { top: top + box.scrollHeight, bottom: 0 }]) {
    if (rect.top - reached > box.clientHeight) empty += rect.top - reached;
    reached = Math.max(reached, rect.bottom);
  }
  return drawn.length >= 5 && empty > box.scrollHeight / 2;
}

/** Null for a collection that is all there. @param {View} view @param {Collection} list @returns {Panes | null} */
function panesOf(view, { records, kind }) {
  const parts = records.flatMap((record) => record.parts);
  if (!parts.length) return null;
  const holders = [...new Set(records[0].parts.flatMap((part) => around(parentOf(part), 8)))].filter((one) => one !== view.root && view.entries.has(one));
  const tall = holders.find((one) => view.entry(one).style.overflowY !== 'visible' && one.clientHeight > 40 && one.scrollHeight > one.clientHeight + 20);
  const wide = kind === 'table' && holders.find((one) => view.entry(one).style.overflowX !== 'visible' && one.scrollWidth > one.clientWidth + 20);
  /** @type {Panes} */
  const panes = {};
  const rowHeight = heightOf(boxOf(parts[0]));
  const drawnIn = (/** @type {Element} */ box) => union([...view.runsIn(box).map((run) => run.box), ...view.find(box, (one) => !one.firstElementChild && (one.textContent || one.matches('img, input, path, canvas'))).map(boxOf)]);
  if (tall && tall.scrollHeight - heightOf(union([drawnIn(tall), ...parts.map(boxOf)])) > Math.max(3 * rowHeight, 120)) panes.down = tall;
  if (!tall && document.scrollingElement && records.length >= 5 && isVirtual(view, document.scrollingElement)) panes.down = document.scrollingElement;
  const cells = records[0].parts.flatMap((part) => (wide && holds(wide, part) ? cellsIn(view, part) : []));
  if (wide && cells.length && wide.scrollWidth - cells.reduce((sum, cell) => sum + widthOf(boxOf(cell)), 0) > 60 && !(parts[0] instanceof HTMLTableRowElement)) panes.across = wide;
  return panes.down || panes.across ? panes : null;
}

/** All that draws only a part of itself within these elements. @param {View} view @param {Element[]} roots @returns {Panes[]} */
function virtualPanes(view, roots) {
  const within = (/** @type {Element} */ one) => roots.some((root) => holds(root, one));
  if (!view.elements.some((one) => view.entry(one).style.overflow !== 'visible') && !document.scrollingElement) return [];
  const ofLists = view.once(collectionsOf).filter(({ container }) => within(container)).flatMap((list) => panesOf(view, list) ?? []);
  const others = scrollers(view).filter((box) => within(contentOf(view, box)) && !ofLists.some(({ down }) => down === box) && isVirtual(view, box));
  return [...ofLists, ...others.map((down) => ({ down }))];
}

/** @param {Element} box @param {ScrollToOptions} place @param {string} degree */
async function scrollBox(box, place, degree) {
  box.scrollTo({ ...place, behavior: 'instant' });
  await activity.scrolled();
  await activity.rest(degree, 2 * OVERDUE_MS);
}

/**
 * Scrolls from end to end until `look` finds something, and stays there.
 * @template T @param {Panes} panes @param {(view: View) => T} look @param {number} end
 */
async function scrollThrough({ down, across }, look, end = Infinity) {
  const lookAcross = async () => {
    if (!across) return look(new View());
    for (let left = 0; across.isConnected; left = across.scrollLeft + PAGE_SCROLLED * across.clientWidth) {
      const from = across.scrollLeft;
      await scrollBox(across, { left }, 'settled');
      const found = look(new View());
      if (found || across.scrollLeft + across.clientWidth >= across.scrollWidth - 2 || (left && across.scrollLeft === from)) return found;
    }
    return null;
  };
  if (!down) return lookAcross();
  const atEnd = () => down.scrollTop + down.clientHeight >= Math.min(end, down.scrollHeight) - 2;
  let before = null;
  for (let top = 0; down.isConnected; top = down.scrollTop + PAGE_SCROLLED * down.clientHeight) {
    const from = down.scrollTop;
    await scrollBox(down, { top }, 'ready');
    // Rows that are drawn or loaded late would otherwise be scrolled past.
    if (down.textContent === before || atEnd()) await scrollBox(down, {}, atEnd() ? 'certain' : 'settled');
    const found = await lookAcross();
    if (found || atEnd() || (top && down.scrollTop === from)) return found;
    before = down.textContent;
  }
  return null;
}

/** The same, and puts all back as it was. @template T @param {Panes} panes @param {(view: View) => T} look */
async function lookThrough(panes, look) {
  const { down, across } = panes;
  const [top, left] = [down?.scrollTop, across?.scrollLeft];
  const found = await scrollThrough(panes, look, down?.scrollHeight);
  if (across) await scrollBox(across, { left }, 'settled');
  if (down) await scrollBox(down, { top }, 'settled');
  return found;
}

/** @type {{ key: string, outcome: Promise<{ value: any }>, page?: string } | null} */
let search = null;

/**
 * A search outlasts one look at a check, so each look waits a little for the one that is under way, and gives null if
 * that has not ended. Its result stands for as long as the page stays the same.
 * @template T @param {string} key @param {() => Promise<T>} run @returns {Promise<{ value: T } | null>}
 */
async function searched(key, run) {
  const page = () => document.body?.textContent ?? '';
  if (search?.key !== key || (search.page !== undefined && search.page !== page())) search = { key, outcome: run().then((value) => ({ value })) };
  const current = search;
  const outcome = await Promise.race([current.outcome, activity.pause(300).then(() => null)]);
  if (outcome) current.page ??= page();
  return outcome;
}

/** @type {WeakSet<Element>} */
const scrolledTo = new WeakSet();

/** Brings into view a text that may fade in once it is there. @param {View} view @param {string[]} texts */
async function revealed(view, texts) {
  const place = view.fading.find((one) =>
    !scrolledTo.has(one) && texts.some((text) => hasWords(one.textContent ?? '', text)) && !overlaps(boxOf(one), viewport()) &&
    !closest(one, (outer) => getComputedStyle(outer).position === 'fixed'));
  if (!place) return false;
  scrolledTo.add(place);
  place.scrollIntoView({ block: 'center', behavior: 'instant' });
  await activity.scrolled();
  await activity.rest('settled', OVERDUE_MS);
  return true;
}
