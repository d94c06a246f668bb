// @ts-check
// What a check can read of an element besides its text and its value.

const SIDES = /** @type {Record<string, (one: Box, other: Box) => boolean>} */ ({
  'left of': (one, other) => one.right <= other.left + 1,
  'right of': (one, other) => one.left >= other.right - 1,
  above: (one, other) => one.bottom <= other.top + 1,
  below: (one, other) => one.top >= other.bottom - 1,
});

/** Whether some of it is on the screen now, with nothing scrolled. @param {Element} element */
function isInView(element) {
  let box = boxOf(element);
  const clips = [viewport()];
  for (const outer of around(element)) {
    const style = getComputedStyle(outer);
    if (outer !== element && style.overflow !== 'visible' && !outer.matches('html, body') && style.display !== 'contents') clips.push(boxOf(outer));
    if (style.position === 'fixed') break;
  }
  for (const clip of clips) {
    if (!overlaps(box, clip)) return false;
    box = { left: Math.max(box.left, clip.left), top: Math.max(box.top, clip.top), right: Math.min(box.right, clip.right), bottom: Math.min(box.bottom, clip.bottom) };
  }
  return true;
}

/** @param {Element} element */
function hasLoaded(element) {
  if (!(element instanceof HTMLImageElement)) return element instanceof SVGElement || element instanceof HTMLCanvasElement || undefined;
  // A person would scroll to it, and only then would it be fetched.
  element.loading = 'eager';
  return element.complete ? element.naturalWidth > 0 : undefined;
}

Object.assign(STATES, { 'in view': isInView, loaded: hasLoaded });

/** The boxes that belong to a field alone: what it says describes it, what is wrapped up with it, and what follows it. @param {View} view @param {Element} field */
function surroundingsOf(view, field) {
  const others = view.once(fieldsOf).filter((one) => one !== field && !(isTick(one) && isTick(field) && one.name && one.name === field.name));
  const isAnothers = (/** @type {Element} */ box) => others.some((one) => holds(box, one) || view.labels.get(one)?.some((label) => holds(box, label)));
  const wrapper = around(field, 5).filter((box) => !box.matches('html, body, main, form') && !box.querySelector('form') && !isAnothers(box)).at(-1) ?? field;
  /** @type {Element[]} */
  const labels = view.labels.get(field) ?? [];
  /** @type {Element[]} */
  const following = [];
  const isWhole = wrapper !== field && wrapper.localName !== 'label' && labels.every((label) => holds(wrapper, label));
  for (let next = wrapper.nextElementSibling; !isWhole && next && !isAnothers(next) && roleOf(next) !== 'button'; next = next.nextElementSibling) following.push(next);
  const describes = (/** @type {Element} */ one) => [...referredTo(one, 'aria-errormessage'), ...referredTo(one, 'aria-describedby')];
  /** @type {Element[]} */
  const taken = others.flatMap(describes);
  return [...describes(field), ...[wrapper, ...following].filter((box) => !taken.includes(box))].filter((box) => view.entries.has(box));
}

/** A hint stands in the same place, so a text counts only if it is marked as an error or came later than its field. @param {View} view @param {Element} field */
function errorOf(view, field) {
  /** @type {Set<Element>} */
  const labels = new Set(view.labels.get(field));
  const isInvalid = !!STATES.invalid(field, view);
  const stated = referredTo(field, 'aria-errormessage');
  const errors = [...new Set(surroundingsOf(view, field).flatMap((box) => view.runsIn(box)))].filter((run) => {
    const isItsLabel = bare(run.text) === bare(labelOf(view, field)) || labels.has(run.parent);
    if (isItsLabel || !/\p{L}/u.test(run.text) || closest(run.parent, (one) => isField(one) || roleOf(one) === 'button')) return false;
    const tone = toneOf(view, run.parent);
    const isNewer = Array.from(run.parent.childNodes).some((node) => node instanceof Text && activity.cameAt(node) > activity.cameAt(field));
    return tone === 'error' || (isInvalid && stated.some((box) => holds(box, run.parent))) || (tone === undefined && (isNewer || (isInvalid && !!run.parent.closest(LIVE_REGION))));
  });
  const native = field.matches(':user-invalid') && !field.closest('form[novalidate]') ? [/** @type {HTMLInputElement} */ (field).validationMessage] : [];
  return [...errors.map(({ text }) => text), ...native].join('\n');
}

/** A style as the browser would compute it, so that "red" is "rgb(255, 0, 0)". @param {string} name @param {string} value */
function asComputed(name, value) {
  if (/color$|^(fill|stroke)$/.test(name) && CSS.supports('color', value)) return colourOf(value).map((part) => +part.toFixed(2)).join();
  return folded((name === 'font-weight' && { normal: '400', bold: '700' }[value]) || value).replace(/,\s*/g, ',').replace(/^0$/, '0px');
}

/** What a reading is of, where that is not its text. @param {View} view @param {Element} element @param {Claim} claim @returns {Partial<Reading>} */
function propertyOf(view, element, { property, named = '' }) {
  if (property === 'error') {
    const text = errorOf(view, element);
    return { text, value: text, wholes: text.split('\n'), secret: false, state: !!text };
  }
  if (property === 'attribute') {
    const value = element.getAttribute(named);
    return { text: value ?? '', value: value ?? '', wholes: value?.split(/\s+/), absent: value === null, state: value !== null };
  }
  const value = property === 'style' ? getComputedStyle(element).getPropertyValue(named).trim() : null;
  return value === null ? {} : { text: value, value, unread: !value, secret: false };
}

/** The number that "41 + 1" comes to, where each part may be an amount such as "$1,020.00". @param {string} sum */
function sumOf(sum) {
  const parts = sum.split(/ ([-+*×]) /);
  const numbers = parts.filter((_, at) => at % 2 === 0).map((part) => amountOf(part)?.number ?? measures([part])?.[0] ?? NaN);
  const terms = [numbers[0]];
  for (const [at, number] of numbers.slice(1).entries()) {
    const sign = parts[2 * at + 1];
    terms.push(sign === '+' ? number : sign === '-' ? -number : (terms.pop() ?? NaN) * number);
  }
  return Number(terms.reduce((total, term) => total + term).toFixed(9));
}

/** One between slashes has flags. In an address, "/orders/" is just those signs. @param {string} pattern @param {boolean} ofAnAddress */
function regExpOf(pattern, ofAnAddress) {
  const slashed = /^\/(.+)\/([imsu]*)$/s.exec(pattern);
  const [source, flags] = slashed && !(ofAnAddress && /^[\w/-]+\/$/.test(pattern)) ? [slashed[1], slashed[2].replace('u', '')] : [pattern, ''];
  try {
    return new RegExp(source, `${flags}u`);
  } catch {
    // Needless escapes, such as "\-", are allowed only without that flag.
    return new RegExp(source, flags);
  }
}
