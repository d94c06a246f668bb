// @ts-check
// The tree as it is drawn, through slots and shadow roots, and the boxes and colours of what is in it.

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */
/** @typedef {[red: number, green: number, blue: number, alpha: number]} Colour */

/** @type {Box} */
const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
/** @type {Box} */
const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };
const UNRENDERED = new Set(['SCRIPT', 'STYLE', 'NOSCRIPT', 'TEMPLATE', 'HEAD', 'DATALIST']);
const BUTTON_INPUTS = new Set(['submit', 'button', 'reset']);

/** @param {Element} element @returns {Element | null} */
const parentOf = (element) =>
  element.assignedSlot ?? element.parentElement ?? /** @type {ShadowRoot} */ (element.getRootNode()).host ?? null;

/** @param {Element} element @returns {Iterable<Node>} */
function childrenOf(element) {
  if (element.shadowRoot) return element.shadowRoot.childNodes;
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : element.childNodes;
}

/** @param {Element | null} element @param {(element: Element) => unknown} test */
function closest(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return element;
}

/** The element and those around it, nearest first. @param {Element | null} element */
function around(element, most = Infinity) {
  const found = [];
  for (; element && found.length < most; element = parentOf(element)) found.push(element);
  return found;
}

/** @param {Element} outer @param {Element | null} inner */
const holds = (outer, inner) => !!closest(inner, (one) => one === outer);

/** @param {Element[]} elements */
function outermost(elements) {
  const all = new Set(elements);
  return [...all].filter((one) => !closest(parentOf(one), (other) => all.has(other)));
}

/** @param {Element[]} elements */
function innermost(elements) {
  const holders = new Set(elements.flatMap((one) => around(parentOf(one))));
  return elements.filter((one) => !holders.has(one));
}

/** @template T, K @param {Iterable<T>} items @param {(item: T) => K} keyOf @returns {Map<K, T[]>} */
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** @param {Element} element @returns {element is HTMLInputElement} */
const isTick = (element) => element instanceof HTMLInputElement && ['checkbox', 'radio'].includes(element.type);
/** @param {Element} element */
const isDropdown = (element) => element instanceof HTMLSelectElement && !element.multiple && element.size <= 1;

/** @param {Element} element @param {string} name */
const aria = (element, name) => ({ true: true, false: false })[element.getAttribute(`aria-${name}`) ?? ''];

/** The elements that an attribute such as `aria-controls` names. @param {Element} element @param {string} name */
const referredTo = (element, name) =>
  (element.getAttribute(name)?.trim().split(/\s+/) ?? []).flatMap(
    (id) => /** @type {Document} */ (element.getRootNode()).getElementById?.(id) ?? [],
  );

/** What its developer called it, in lower case with hyphens. @param {Element} element */
const markupWords = (element) =>
  `${element.getAttribute('class') ?? ''} ${element.getAttribute('id') ?? ''} ${element.getAttribute('data-testid') ?? ''}`
    .replace(/([a-z])([A-Z])/g, '$1-$2')
    .toLowerCase();

function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** @param {Box} box */
const widthOf = (box) => box.right - box.left;
/** @param {Box} box */
const heightOf = (box) => box.bottom - box.top;
/** @param {Box} one @param {Box} other */
const sharedWidth = (one, other) => Math.min(one.right, other.right) - Math.max(one.left, other.left);
/** @param {Box} one @param {Box} other */
const sharedHeight = (one, other) => Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
/** @param {Box} box @param {Box} clip */
const overlaps = (box, clip) => sharedWidth(box, clip) > 1 && sharedHeight(box, clip) > 1;
/** @param {Box} one @param {Box} other */
const onOneLine = (one, other) => sharedHeight(one, other) > Math.min(heightOf(one), heightOf(other)) / 2;
/** @param {Box} outer @param {Box} inner */
const encloses = (outer, inner) =>
  sharedWidth(outer, inner) >= widthOf(inner) - 2 && sharedHeight(outer, inner) >= heightOf(inner) - 2;
/** @returns {Box} */
const viewport = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

/** @param {Box[]} boxes @returns {Box} */
const union = (boxes) =>
  boxes.reduce(
    (all, one) => ({
      left: Math.min(all.left, one.left),
      top: Math.min(all.top, one.top),
      right: Math.max(all.right, one.right),
      bottom: Math.max(all.bottom, one.bottom),
    }),
    boxes[0] ?? NOWHERE,
  );

/** An element with `display: contents` has the box of its children. @param {Element} element @returns {Box} */
function boxOf(element) {
  const box = element.getBoundingClientRect();
  return box.width || box.height ? box : union(Array.from(element.children, boxOf).filter(widthOf));
}

/** @type {Map<string, Colour>} */
const colours = new Map();

/** A computed colour may be in any colour space, so the browser converts it. @param {string} css @returns {Colour} */
function colourOf(css) {
  let colour = colours.get(css);
  if (colour) return colour;
  if (css.startsWith('rgb')) {
    const [red, green, blue, alpha = 1] = (css.match(/[\d.]+/g) ?? []).map(Number);
    colour = [red, green, blue, alpha];
  } else {
    const canvas = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext('2d'));
    canvas.fillStyle = css;
    canvas.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = canvas.getImageData(0, 0, 1, 1).data;
    colour = [red, green, blue, alpha / 255];
  }
  colours.set(css, colour);
  return colour;
}
