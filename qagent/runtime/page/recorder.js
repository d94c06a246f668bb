// @ts-check
// Tells QAgent what a person does, with the page as it was just before. The app's own handlers have not yet run by then.

/** @typedef {{ page: string, places: Map<Element, number> }} Moment */

const LEAST_DRAG = 12;

/** @type {{ testId: string } | null} */
let recording = null;
/** At the last press of the pointer or a key. @type {Moment | null} */
let moment = null;
/** @type {{ element: Element, x: number, y: number } | null} */
let pressed = null;
/** @type {Element | null} */
let typedInto = null;
let momentsTaken = 0;

/** @param {{ testId: string } | null} options */
function record(options) {
  [recording, typedInto] = [options, null];
}

/** @returns {Moment} */
function takeMoment() {
  const page = JSON.stringify(snapshot({ testId: recording?.testId, since: `by hand ${++momentsTaken}` }));
  return (moment = { page, places });
}

/** The place of the element, or of the nearest around it that the snapshot has. @param {Map<Element, number>} known @param {Element | null} element */
const placeIn = (known, element) => known.get(closest(element, (one) => known.has(one)) ?? document.body) ?? 0;

/** @param {string} kind @param {Element} element @param {object} more @param {Moment} at */
function tell(kind, element, more = {}, at = moment ?? takeMoment()) {
  /** @type {any} */ (window).__qagentHeard(JSON.stringify({ kind, place: placeIn(at.places, element), ...more }), kind === 'retype' ? '' : at.page);
}

/** @param {Element} field */
const typedText = (field) => (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement ? field.value : valueOf(new View(), field));

/** @param {MouseEvent | KeyboardEvent} event */
const heldKeys = ({ ctrlKey, metaKey, altKey, shiftKey }) => [(ctrlKey || metaKey) && 'ControlOrMeta', altKey && 'Alt', shiftKey && 'Shift'].filter(Boolean).join('+');

/** @type {Record<string, (event: any, element: Element) => void>} */
const HEARD = {
  pointerdown(event, element) {
    pressed = { element, x: event.clientX, y: event.clientY };
    typedInto = typedInto && holds(typedInto, element) ? typedInto : null;
    takeMoment();
  },
  pointerup(event, element) {
    const from = pressed;
    if (!from || event.button) return;
    const hasMoved = Math.hypot(event.clientX - from.x, event.clientY - from.y) > LEAST_DRAG;
    const under = document.elementsFromPoint(event.clientX, event.clientY).find((one) => moment?.places.has(one) && !holds(from.element, one)) ?? element;
    if (hasMoved && !String(getSelection()) && !isField(from.element) && !holds(from.element, element)) HEARD.drop(event, under);
    // A menu may open, and a button may go, before there is a click to hear.
    else if (!hasMoved) tell('click', (!from.element.closest('a') && from.element.closest('label')?.control) || from.element, { holding: heldKeys(event) });
    pressed = null;
  },
  dblclick: (_, element) => tell('double-click', element),
  contextmenu: (event, element) => tell('right-click', element, { holding: heldKeys(event) }),
  drop(_, element) {
    if (pressed && moment) tell('drag', pressed.element, { onto: placeIn(moment.places, element) });
    pressed = null;
  },
  keydown(event, element) {
    const isText = takesText(element);
    const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !(isText && /^([acvxyz]|Arrow.*|Backspace|Delete|Home|End)$/i.test(event.key));
    const choosesFromAList = /^Arrow(Up|Down)$/.test(event.key) && element.localName !== 'select' && /combobox|listbox|menu|option|tree/.test(roleOf(element));
    const activates = !isText && element.localName !== 'select' && CONTROL_ROLES.has(roleOf(element)) && (event.key === ' ' ? roleOf(element) !== 'link' : event.key === 'Enter' && !isTickLike(element));
    const commits = event.key === 'Escape' || (event.key === 'Enter' && element.localName !== 'select' && (!isText || element.localName === 'input'));
    if (/^(Control|Meta|Alt|Shift)$/.test(event.key) || event.getModifierState('AltGraph') || event.isComposing) return;
    if (event.key === 'Tab') typedInto = null;
    if (!(activates || isShortcut || choosesFromAList || commits)) return;
    typedInto = null;
    takeMoment();
    if (activates) tell('click', element);
    else tell('press', element, { key: [heldKeys(event), event.key === ' ' ? 'Space' : event.key].filter(Boolean).join('+') });
  },
  input(_, element) {
    const field = closest(element, isRichText) ?? element;
    if (field instanceof HTMLSelectElement) return tell('select', field, { options: Array.from(field.selectedOptions, ({ label }) => label) }, takeMoment());
    if (!takesText(field) && roleOf(field) !== 'slider') return;
    const isFirst = field !== typedInto;
    typedInto = field;
    tell(isFirst ? 'type' : 'retype', field, { value: typedText(field) }, isFirst ? takeMoment() : undefined);
  },
};

if (settings.discovering) {
  for (const [type, hear] of Object.entries(HEARD)) {
    addEventListener(type, (event) => {
      const [element] = event.composedPath();
      if (recording && event.isTrusted && element instanceof Element) hear(event, element);
    }, true);
  }
}

/** What is drawn at a point of the window, as its place in the latest snapshot. In a frame, the point there. @param {[number, number]} point */
function placeAt([x, y]) {
  let element = document.elementFromPoint(x, y);
  for (let inner; (inner = element?.shadowRoot?.elementFromPoint(x, y)) && inner !== element; ) element = inner;
  const { left = 0, top = 0 } = element?.getBoundingClientRect() ?? {};
  return { place: placeIn(places, element), inner: [x - left - (element?.clientLeft ?? 0), y - top - (element?.clientTop ?? 0)] };
}

/** @param {[number, number]} point */
const isDropdownAt = ([x, y]) => [document.elementFromPoint(x, y)].some((one) => !!one && isDropdown(one) && !one.matches(':disabled'));
