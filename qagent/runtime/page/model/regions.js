// @ts-check
// The parts of a page that have a title. Where no element wraps one, it is the title and what follows it.

/** @typedef {{ title: string, heading: Element, parts: Element[] }} Region */

/** @param {Element} element */
const isDialog = (element) => ['dialog', 'alertdialog'].includes(roleOf(element)) || element.matches('.modal, .dialog, [aria-modal=true]');

/** @param {Element} element */
const levelOf = (element) => (roleOf(element) === 'heading' ? Number(element.ariaLevel ?? element.localName.slice(1)) || 2 : 7);

/** @param {View} view @returns {Region[]} */
function regionsOf(view) {
  const headings = view.find(view.root, (one) => (roleOf(one) === 'heading' || ['legend', 'summary', 'caption'].includes(one.localName)) && view.hasText(one));
  const places = headings.map((one) => view.entry(one).place);
  return headings.map((heading, at) => {
    let [end, start] = [at + 1, at - 1];
    while (end < headings.length && levelOf(headings[end]) > levelOf(heading)) end++;
    while (start >= 0 && levelOf(headings[start]) > levelOf(heading)) start--;
    const [before, next] = [places[start] ?? -1, places[end] ?? Infinity];
    const title = tidyName(oneLine(view.text(heading)));
    const startsWithIt = (/** @type {Element} */ one) => view.runFrom(view.entry(heading).start) - view.runFrom(view.entry(one).start) <= 1;
    let box = heading;
    for (const one of around(parentOf(heading))) {
      if (one === view.root || !view.entries.has(one) || view.entry(one).after > next || view.entry(one).place < before || !startsWithIt(one)) break;
      box = one;
      const isUnit = one.matches('section, article, aside, fieldset, details, dialog, form, table, li, [role]');
      if (isUnit && view.runsIn(one).length > view.runsIn(heading).length) break;
    }
    const parent = parentOf(box);
    const hasContent = view.runsIn(box).some((run) => !holds(heading, run.parent) && !closest(run.parent, (one) => roleOf(one) === 'button')) || box.matches('section, fieldset, details') || heightOf(boxOf(box)) > 3 * heightOf(boxOf(heading));
    const following = hasContent || !parent ? [] : view.children(parent).filter((one) => view.entry(one).place > view.entry(box).place && view.entry(one).after <= next);
    return { title, heading, parts: [box, ...following] };
  });
}

/** The heading that a collection stands under, when no other comes between. @param {View} view @param {Collection} list */
function titleOf(view, { container }) {
  const stated = statedLabel(view, container) || tidyName(container.querySelector(':scope > caption')?.textContent ?? '');
  if (stated) return stated;
  const first = view.once(recordsByPart);
  const region = view.once(regionsOf).findLast(({ heading, parts }) =>
    parts.some((part) => holds(part, container)) && !closest(heading, (one) => first.get(one)?.collection.container === container));
  return region?.title ?? '';
}
