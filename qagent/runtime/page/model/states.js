// @ts-check
// The states that an element can be in, and the signs that a page is still loading.

const LOADING_TEXT = /^(loading|please wait|saving|processing|searching|fetching)(\W*|\b.{0,30}(\.\.\.|…))$/i;

/** The same words are often the status of an order or a job, which stands as a value among others. @param {Element} element @param {string} text */
function saysItIsLoading(element, text) {
  const trailsOff = /\.\.\.|…/.test(text);
  const isOfThePage = /^(loading|please wait|fetching)/i.test(text);
  const row = element.closest('td, [role=cell], [role=gridcell]')?.parentElement;
  const isInALine = getComputedStyle(element).display.startsWith('inline') && element.parentElement?.textContent?.trim() !== text;
  const isValue = !!element.closest('dd') || (!!row && row.textContent?.trim() !== text) || isInALine;
  if (element.closest('button:disabled') || (trailsOff && (isOfThePage || !isValue))) return true;
  return isOfThePage && !isValue && !element.closest('td, li, a, h1, h2, h3, button, [role=tab]');
}

/** @param {Element} element */
function isSpinner(element) {
  if (element.matches('[aria-busy=true], progress:indeterminate, [role=progressbar]:not([aria-valuenow])')) return true;
  const text = element.firstElementChild ? '' : (element.textContent ?? '').trim();
  if (LOADING_TEXT.test(text)) return saysItIsLoading(element, text);
  if (!/\b(spinner|spin|loader|loading|skeleton|throbber)\b/.test(markupWords(element).replace(/_/g, ' '))) return false;
  return element.getAnimations({ subtree: true }).length > 0 || element.matches('img, .spinner, #spinner, .loader');
}

/** @typedef {(element: Element, view: View) => boolean | undefined} StateOf */

/** Whether every run of text in an element has a style. @param {(element: Element) => unknown} test @returns {StateOf} */
const styled = (test) => (element, view) => {
  const runs = view.runsIn(element);
  return runs.length ? runs.every(({ parent }) => test(parent)) : undefined;
};

/** The tick box that a label or a row stands for. @param {Element} element @param {View} view */
function tickOf(element, view) {
  if (isTickLike(element) || element.hasAttribute('aria-pressed')) return element;
  const label = element.closest('label');
  if (label?.control) return label.control;
  const inside = view.find(element, isTickLike);
  return inside.length === 1 ? inside[0] : element;
}

/** Each gives undefined for an element that has no such state, which fails a check either way. @type {Record<string, StateOf>} */
const STATES = {
  checked(element, view) {
    const tick = tickOf(element, view);
    return isTick(tick) ? tick.checked : (aria(tick, 'checked') ?? aria(tick, 'pressed'));
  },
  pressed: (element) => aria(element, 'pressed') ?? aria(element, 'checked'),
  enabled: (element) => !element.matches(':disabled, .disabled') && !element.closest('[aria-disabled=true]'),
  selected(element, view) {
    if (isTick(element)) return element.checked;
    if (element instanceof HTMLOptionElement) return element.selected;
    const own = aria(element, 'selected') ?? aria(element, 'checked') ?? aria(element, 'pressed');
    if (own !== undefined) return own;
    if (ITEM_ROLES.has(roleOf(element)) && tickOf(element, view) !== element) return STATES.checked(element, view);
    const current = (/** @type {Element | null} */ one) => !!one?.matches('[aria-current]:not([aria-current=false]), .active, .selected, .current, .is-active');
    return current(element) || (element.parentElement?.localName === 'li' && current(element.parentElement));
  },
  expanded: (element) => aria(element, 'expanded') ?? /** @type {any} */ (element.localName === 'summary' ? element.parentElement : element).open,
  focused: (element) => element === focused(),
  editable: (element) => element.matches(':read-write, select:enabled'),
  required: (element) => element.matches(':required, [aria-required=true]'),
  invalid: (element) => element.matches('[aria-invalid=true], :user-invalid, .is-invalid'),
  struck: styled((element) => closest(element, (one) => getComputedStyle(one).textDecorationLine.includes('line-through'))),
  bold: styled((element) => Number(getComputedStyle(element).fontWeight) >= 600),
  italic: styled((element) => getComputedStyle(element).fontStyle !== 'normal'),
};
