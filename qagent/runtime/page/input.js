// @ts-check
// Tasks of `controls.js` that go by the caret, the focus and the scroll position.

/** @param {Element} field @returns {HTMLElement} */
const controlOf = (field) => /** @type {HTMLElement} */ (field instanceof HTMLLabelElement ? (field.control ?? field) : field);

/** Whether the text arrived, in a field that has a value to read. @param {Element | null} field @param {string} text */
const tookIn = (field, text) => !field || !takesText(field) || !field.isConnected || holdsTyped(field, text) || folded(valueOf(new View(), field)).includes(folded(text));

/** @param {Element} element @returns {Task} */
async function* takeFocus(element) {
  const control = controlOf(element);
  activity.act();
  control.focus();
  const now = focused();
  // The page may hand the focus on, as a date field does to its calendar.
  if (!now || now === document.body || (!holds(control, now) && control.tabIndex < 0) || control.matches(':disabled')) return { expected: 'it to take the focus', seen: 'it does not' };
  yield* [];
}

/** @param {Element} element @param {string} text @returns {Task} */
async function* append(element, text) {
  const field = controlOf(element);
  const before = valueOf(new View(), field);
  const exact = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement ? field.value : null;
  field.focus();
  // Only a key reaches the end of a field for numbers or addresses.
  yield { do: 'press', text: 'ControlOrMeta+a' };
  yield { do: 'press', text: 'ArrowRight' };
  yield { do: text.includes('\n') ? 'insert' : 'type', text };
  const whole = (exact ?? before) + text;
  return (await until(() => holdsTyped(field, whole), 300)) ? undefined : notTaken(field, whole);
}

/** With no field in focus, the keys are for the page itself. @param {Element} _ @param {string} text @returns {Task} */
async function* typeAtCursor(_, text) {
  const field = focused();
  yield { do: 'type', text };
  return /[\n\t]/.test(text) || (await until(() => tookIn(field, text), 300)) || !field ? undefined : notTaken(field, text);
}

/** @param {Element} element @param {string} text @returns {Task} */
async function* paste(element, text) {
  if (!text) return { expected: 'something to paste', seen: 'the clipboard is empty' };
  const field = controlOf(element);
  yield { do: 'click', on: standIn(new View(), field) };
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  const isLeftToUs = (focused() ?? field).dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true }));
  if (!isLeftToUs) return;
  yield { do: 'insert', text };
  return (await until(() => tookIn(field, text), 300)) ? undefined : notTaken(field, text);
}

/** @param {Element} element @param {string} options as JSON @returns {Task} */
async function* chooseAll(element, options) {
  const field = controlOf(element);
  /** @type {string[]} */
  const wanted = JSON.parse(options);
  if (!(field instanceof HTMLSelectElement)) {
    for (const option of wanted) {
      const ending = yield* choose(field, option);
      if (ending) return ending;
    }
    const holdsAll = (/** @type {View} */ view) => wanted.every((option) => hasWords(`${valueOf(view, field)}\n${view.text(parentOf(fieldBox(view, field)))}`, option));
    return !field.isConnected || (await until(holdsAll)) ? undefined : notTaken(field, wanted.join(', '));
  }
  if (!field.multiple) return { expected: `to select ${listed(wanted)}`, seen: 'it takes only one option' };
  const optionFor = (/** @type {string} */ label) => Array.from(field.options).find((one) => bare(one.label) === bare(label) || one.value === label);
  await until(() => wanted.every(optionFor));
  const lacking = wanted.find((label) => !optionFor(label));
  if (lacking !== undefined) return { expected: `to select ${quoted(lacking)}`, seen: 'it lacks the option' };
  yield { do: 'select', on: field, places: wanted.map((label) => optionFor(label)?.index ?? -1) };
  return wanted.every((label) => optionFor(label)?.selected) ? undefined : notTaken(field, wanted.join(', '));
}

/** @param {Element} place @param {string} amount pixels to the right and down, as JSON @returns {Task} */
async function* scrollRegion(place, amount) {
  const [left, top] = JSON.parse(amount);
  const view = new View();
  const overflows = (/** @type {Element} */ one) => (left ? one.scrollWidth > one.clientWidth + 1 : one.scrollHeight > one.clientHeight + 1);
  const scrolls = (/** @type {Element} */ one) => overflows(one) && (one === document.scrollingElement || /auto|scroll/.test(getComputedStyle(one)[left ? 'overflowX' : 'overflowY']));
  const isPage = place === document.documentElement;
  const inside = view.find(isPage ? view.root : place, scrolls).sort((one, other) => other.clientHeight * other.clientWidth - one.clientHeight * one.clientWidth);
  const outside = around(place).filter((one) => scrolls(one) && (isPage || one !== document.scrollingElement));
  const [box] = isPage || scrolls(place) ? [...outside, ...inside] : [...inside, ...outside];
  if (!box) return { expected: 'to scroll it', seen: 'nothing there scrolls that way' };
  await scrollBox(box, { left: box.scrollLeft + left, top: box.scrollTop + top }, 'ready');
  yield* [];
}

Object.assign(TASKS, { takeFocus, append, typeAtCursor, paste, chooseAll, scrollRegion });
