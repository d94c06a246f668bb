// @ts-check
// Works a control as a person would, from its roles, geometry and behaviour, and reads back what it then holds.
//
// Real input can come only from outside the page. So each task yields commands, which QAgent and the specs carry out alike.

/** @typedef {{ do: 'click' | 'fill' | 'press' | 'type' | 'insert' | 'select' | 'files' | 'chooser', on?: Element, text?: string, times?: number, places?: number[] }} Command */
/** The app did not do it, or with `unable`, the control is of no kind that QAgent can work. @typedef {{ expected?: string, seen?: string, unable?: string }} Ending */
/** @typedef {AsyncGenerator<Command, Ending | void>} Task */

const MOST_PRESSES = 1000;

/** @type {Element | null} */
let pointed = null;
/** @type {Task | null} */
let task = null;
let patience = 0;

const settle = () => activity.rest('settled', OVERDUE_MS);

/** Waits for something to turn up. The clock stands while the page is at work. @template T @param {(view: View) => T} look */
async function until(look, ms = patience) {
  const began = performance.now();
  for (let deadline = began + ms; ; await activity.change(50)) {
    const found = look(new View());
    if (activity.busy('settled') && performance.now() - began < 2 * OVERDUE_MS) deadline = performance.now() + ms;
    if (found || performance.now() > deadline) return found;
  }
}

/** What takes the click that a person aims at an element: its label, the box drawn for it, or its own card's link. @param {View} view @param {Element} element */
function standIn(view, element) {
  const label = view.labels.get(element)?.find((one) => view.shows(one));
  const entry = view.entries.get(element);
  const drawn = entry && entry.style.visibility === 'visible' && overlaps(boxOf(element), entry.clip) ? element : ((isTick(element) && label) || fieldBox(view, element));
  drawn.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  const box = boxOf(drawn);
  const top = /** @type {Document} */ (drawn.getRootNode()).elementFromPoint((box.left + box.right) / 2, (box.top + box.bottom) / 2);
  if (!top || holds(drawn, top)) return drawn;
  if (isTick(element)) return label ?? (around(element, 3).some((one) => one !== view.root && holds(one, top)) ? top : drawn);
  if (isField(element)) return holds(fieldBox(view, element), top) ? fieldBox(view, element) : drawn;
  // A caption that lets the pointer through belongs to the shape behind it.
  const isCaption = entry?.style.pointerEvents === 'none' && !CONTROL_ROLES.has(roleOf(element));
  if (isCaption && encloses(boxOf(top), box) && around(element, 4).some((one) => one !== view.root && holds(one, top))) return top;
  const link = closest(top, (one) => ['link', 'button'].includes(roleOf(one)));
  const card = link instanceof HTMLElement && closest(parentOf(link), (one) => getComputedStyle(one).position !== 'static');
  return card && card !== view.root && holds(card, element) && heightOf(boxOf(card)) < innerHeight && !CONTROL_ROLES.has(roleOf(element)) ? link : drawn;
}

/** Whether a field holds a typed text, as the field formats it. @param {string} held @param {string} typed */
function isFormOf(held, typed) {
  const core = (/** @type {string} */ text) => folded(text).normalize('NFD').replace(/[^\p{L}\p{N}]/gu, '');
  const [ours, theirs] = [core(typed), core(held)];
  if (ours === theirs) return true;
  const number = (/** @type {string} */ text) => amountOf(text.replace(/^[^\d-]+|\D+$/g, ''))?.number;
  if (amountOf(typed) && number(held) === number(typed)) return true;
  // A mask may put a country's code in front, or take no letters or no digits.
  const coded = /^\d+$/.test(ours) && /^\+/.test(held) && theirs.endsWith(ours) && theirs.length - ours.length <= 3;
  return coded || (!!theirs && [/\p{L}/gu, /\p{N}/gu].some((kind) => ours.replace(kind, '') === theirs));
}

/** @param {Element} field @param {string} text */
function holdsTyped(field, text) {
  if (field instanceof HTMLLabelElement) field = field.control ?? field;
  if (!field.isConnected) return true;
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return isFormOf(valueOf(new View(), field), text);
  if (isFormOf(field.value, text) || isFormOf(field.value, text.slice(0, field.maxLength < 0 ? Infinity : field.maxLength))) return true;
  // A tag input turns what was typed into tags, and the first of a row of boxes hands a code on to the others.
  const view = new View();
  const box = fieldBox(view, field);
  const spread = Array.from(box.parentElement?.parentElement?.querySelectorAll('input') ?? [], (one) => one.value).join('');
  return isFormOf(spread, text) || (box !== field && text.split(/[,;\s]+/).every((word) => !word || hasWords(`${view.text(box)} ${field.value}`, word)));
}

/** @param {Element} field @param {string} text @returns {Ending} */
const notTaken = (field, text) =>
  field.matches('[type=password]') ? { expected: 'the field to hold what was typed', seen: 'it holds something else' }
  : { expected: `the field to hold ${quoted(text)}`, seen: `it holds ${quoted(valueOf(new View(), field))}` };

/** @param {Element} slider @param {string} text @returns {Task} */
async function* slide(slider, text) {
  const wanted = amountOf(text.replace(/\D+$/, ''))?.number;
  const now = () => Number(slider instanceof HTMLInputElement ? slider.value : slider.ariaValueNow);
  if (wanted === undefined) return { unable: `a slider takes a number, and not ${quoted(text)}` };
  /** @type {HTMLElement} */ (slider).focus();
  for (let round = 0, step = 0; round < 6 && Math.abs(now() - wanted) > 1e-9; round++) {
    const from = now();
    const times = step ? Math.round(Math.abs(wanted - from) / step) : 1;
    if (times > MOST_PRESSES && slider instanceof HTMLInputElement) {
      yield { do: 'fill', on: slider, text: String(wanted) };
      break;
    }
    if (!times || times > MOST_PRESSES) break;
    yield { do: 'press', text: wanted > from ? 'ArrowUp' : 'ArrowDown', times };
    await until(() => now() !== from, 200);
    step ||= Math.abs(now() - from);
  }
  return Math.abs(now() - wanted) > 1e-9 ? notTaken(slider, text) : undefined;
}

/** Each part of a date tells what it is by the largest number that it takes. @param {Element} field @param {Element[]} parts @param {string} text @returns {Task} */
async function* typeInParts(field, parts, text) {
  const [, year, month, day, time = ''] = /^(\d{4})-(\d\d)-(\d\d)(?:[T ](.*))?$/.exec(text) ?? [];
  const rest = (year ? time : text).split(/[^\p{L}\p{N}]+/u).filter(Boolean);
  const taken = new Set();
  const values = parts.map((part) => {
    const most = Number(part.ariaValueMax);
    const unit = !year ? '' : most >= 999 ? 'year' : most >= 28 && most <= 31 ? 'day' : most === 12 ? 'month' : '';
    return unit && !taken.has(unit) && taken.add(unit) ? { year, month, day }[unit] : rest.shift();
  });
  if (rest.length || values.includes(undefined)) return { unable: `the field has ${parts.length} parts, and ${quoted(text)} does not fit them` };
  for (const [at, part] of parts.entries()) {
    yield { do: 'click', on: at ? part : standIn(new View(), field) };
    if (!at) yield { do: 'click', on: part };
    yield { do: 'type', text: values[at] };
  }
  const holdsAll = () => parts.every((part, at) => Number(part.ariaValueNow) === Number(values[at]) || isFormOf(part.textContent ?? '', values[at] ?? ''));
  return (await until(holdsAll, 300)) ? undefined : notTaken(field, text);
}

/** An editor closes brackets and indents as one types, so the text is pasted. @param {Element} field @param {string} text @returns {Task} */
async function* replaceCode(field, text) {
  const holdsCode = (/** @type {View} */ view) => {
    const [shown, wanted] = [valueOf(view, field), text].map((code) => code.replace(/\s/g, ''));
    // It draws only the lines in view.
    return shown === wanted || (shown.length > 200 && wanted.includes(shown));
  };
  for (const way of ['paste', 'insert']) {
    yield { do: 'click', on: fieldBox(new View(), field) };
    /** @type {HTMLElement} */ (field).focus();
    yield { do: 'press', text: 'ControlOrMeta+a' };
    yield { do: 'press', text: 'Backspace' };
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', text);
    if (way === 'paste') focused()?.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
    else yield { do: 'insert', text };
    if (await until(holdsCode, 300)) return;
  }
  return notTaken(field, text);
}

/** A field that asks for "DD/MM/YYYY" gets a date in that form. @param {Element} field @param {string} text */
function inItsForm(field, text) {
  const [, year, month, day] = /^(\d{4})-(\d\d)-(\d\d)$/.exec(text) ?? [];
  const form = field.getAttribute('placeholder') ?? '';
  return year && !field.matches('[type=date]') && /^(dd|mm|yyyy)\W(dd|mm)\W(dd|mm|yyyy)$/i.test(form) ? form.replace(/yyyy/i, year).replace(/mm/i, month).replace(/dd/i, day) : text;
}

/** @param {Element} field @param {string} text @returns {Task} */
async function* fill(field, text) {
  if (field instanceof HTMLLabelElement) field = field.control ?? field;
  if (roleOf(field) === 'slider') return yield* slide(field, text);
  if (partsOf(field).length) return yield* typeInParts(field, partsOf(field), text);
  if (isEditorInput(new View(), field)) return yield* replaceCode(field, text);
  if (!takesText(field) || (roleOf(field) === 'combobox' && field.matches('[readonly]'))) return yield* choose(field, text);
  text = inItsForm(field, text);
  // The field has the focus by now, so what a handler puts there on getting it is replaced too.
  /** @type {HTMLElement} */ (field).focus();
  await settle();
  yield { do: 'fill', on: field, text };
  if (await until(() => holdsTyped(field, text), 100)) return;
  yield { do: 'press', text: 'ControlOrMeta+a' };
  yield { do: 'press', text: 'Backspace' };
  yield { do: text.includes('\n') ? 'insert' : 'type', text };
  return (await until(() => holdsTyped(field, text), 300)) ? undefined : notTaken(field, text);
}

/** @param {HTMLSelectElement} list @param {string} option @returns {Task} */
async function* chooseNative(list, option) {
  /** @type {((one: HTMLOptionElement) => boolean)[]} */
  const ways = [(one) => one.label === option, (one) => bare(one.label) === bare(option), (one) => one.value === option];
  const found = await until(() => ways.map((way) => Array.from(list.options).find(way)).find(Boolean));
  if (!found) return { expected: `to select ${quoted(option)}`, seen: 'it lacks the option' };
  /** @type {boolean | undefined} */
  let taken;
  // A list that is a menu acts on the choice and goes back to its first option, so this reads it before the page does.
  addEventListener('input', () => (taken = found.selected), { capture: true, once: true });
  yield { do: 'select', on: list, places: [found.index] };
  return (taken ?? found.selected) ? undefined : notTaken(list, option);
}

/** Where a field's options are drawn. @param {View} view @param {Element} field @param {Set<Element> | null} before what was shown before it opened */
function popupsOf(view, field, before) {
  if (['listbox', 'radiogroup'].includes(roleOf(field))) return [field];
  const box = boxOf(fieldBox(view, field));
  const touches = (/** @type {Box} */ other) => sharedWidth(box, other) > 0 && sharedHeight(box, other) > -24 && !encloses(box, other) && heightOf(other) < innerHeight;
  const stated = [...referredTo(field, 'aria-controls'), ...referredTo(field, 'aria-owns')];
  const beside = view.positioned.filter((one) => !holds(one, field) && (!before || !before.has(one)) && touches(boxOf(one)));
  const fresh = before ? view.elements.filter((one) => !before.has(one) && !holds(one, field)) : view.children(field).slice(1);
  return outermost([...stated, ...beside, ...fresh].filter((one) => view.hasText(one)));
}

/** @param {View} view @param {Element[]} popups @param {string} option @param {boolean} partly */
function optionIn(view, popups, option, partly = false) {
  const isOption = (/** @type {Element} */ one) => /^(option|treeitem|menuitem|radio)/.test(roleOf(one));
  const among = (/** @type {(one: Element) => unknown} */ test) => innermost(popups.flatMap((popup) => view.find(popup, test)));
  const named = among((one) => view.runsIn(one).length < 8 && bare(isTick(one) ? labelOf(view, one) : view.text(one)) === bare(option));
  const found = named.length ? named : among((one) => [one.getAttribute('data-value'), isOption(one) && one.getAttribute('value')].includes(option));
  const near = partly && !found.length ? among((one) => isOption(one) && hasWords(view.text(one), option)) : [];
  return found.find((one) => closest(one, isOption)) ?? found.at(-1) ?? (near.length === 1 ? near[0] : null);
}

/** @param {Element} field @param {string} option @returns {Task} */
async function* choose(field, option) {
  if (field instanceof HTMLLabelElement) field = field.control ?? field;
  if (field instanceof HTMLSelectElement) return yield* chooseNative(field, option);
  const first = new View();
  const box = fieldBox(first, field);
  const isOpen = aria(field, 'expanded') || ['listbox', 'radiogroup'].includes(roleOf(field));
  const before = isOpen ? null : new Set(first.elements.filter((one) => first.hasText(one)));
  if (!isOpen) yield { do: 'click', on: standIn(first, field) };
  await settle();
  const popups = (/** @type {View} */ view) => popupsOf(view, field, before);
  const look = (/** @type {View} */ view) => optionIn(view, popups(view), option);
  const searchBox = [focused(), field].find((one) => one instanceof HTMLInputElement && takesText(one) && !one.readOnly);
  let found = await until(look, searchBox ? 0 : Math.min(patience, 300));
  if (!found && searchBox) {
    yield { do: 'fill', on: searchBox, text: option.slice(0, -1) };
    yield { do: 'type', text: option.slice(-1) };
    found = await until(look, 600);
    const view = new View();
    // A tag input offers nothing, or offers to make a tag of what was typed.
    if (!found && (!popups(view).length || popups(view).some((popup) => view.runsIn(popup).length < 4 && hasWords(view.text(popup), option))) && !optionIn(view, popups(view), option, true) && box !== field) {
      yield { do: 'press', text: 'Enter' };
      return (await until((now) => hasWords(now.text(box), option), 300)) ? undefined : notTaken(field, option);
    }
  }
  for (let depth = 0; !found && depth < 30; depth++) {
    const view = new View();
    const [down] = scrollers(view).filter((one) => popups(view).some((popup) => holds(popup, one)));
    found = down ? await scrollThrough({ down }, look) : look(view);
    const [closed] = found ? [] : popups(view).flatMap((popup) => view.find(popup, (one) => roleOf(one) === 'treeitem' && aria(one, 'expanded') === false));
    const [arrow] = closed ? view.find(closed, (one) => one !== closed && !view.hasText(one) && !isTickLike(one) && getComputedStyle(one).cursor === 'pointer' && boxOf(one).right > boxOf(one).left + 6) : [];
    if (!arrow) break;
    yield { do: 'click', on: arrow };
    await settle();
  }
  found ??= await until((view) => optionIn(view, popups(view), option, true));
  if (!found && !popups(new View()).length && !searchBox) return { unable: 'no options came up when the field was clicked' };
  if (!found) return { expected: `to select ${quoted(option)}`, seen: 'it lacks the option' };
  const label = tidy(new View().text(found)).split('\n')[0] || option;
  const item = closest(found, (one) => one.matches('[aria-selected], [aria-checked], input')) ?? found;
  const isChosen = () => !!(isTick(item) ? item.checked : (aria(item, 'selected') ?? aria(item, 'checked')));
  if (!(isChosen() && item.closest('[aria-multiselectable=true]'))) yield { do: 'click', on: standIn(new View(), found) };
  await settle();
  const wasChosen = item.isConnected && isChosen();
  // One that takes several options stays open, over whatever comes next.
  if (field.isConnected && aria(field, 'expanded') && popupsOf(new View(), field, null).length) yield { do: 'press', text: 'Escape' };
  if (roleOf(field) !== 'combobox' || wasChosen) return;
  const shows = (/** @type {View} */ view) => {
    const held = `${valueOf(view, field)}\n${view.text(parentOf(fieldBox(view, field)))}`;
    // It may show the option in a shorter form, or act on it and hold nothing.
    return !view.shows(field) || !valueOf(view, field) || hasWords(held, label) || hasWords(label, valueOf(view, field));
  };
  return (await until(shows)) ? undefined : notTaken(field, option);
}

/** @param {Element} control @returns {Task} */
async function* upload(control) {
  const input = control instanceof HTMLLabelElement ? control.control : control;
  const [own, ...others] = input?.matches('input[type=file]') ? [input] : Array.from(control.querySelectorAll('input[type=file]'));
  if (own && !others.length) return yield { do: 'files', on: own };
  if (!['button', 'link'].includes(roleOf(control))) {
    const carrier = document.documentElement.appendChild(Object.assign(document.createElement('input'), { type: 'file', hidden: true }));
    for (const type of ['input', 'change']) carrier.addEventListener(type, (event) => event.stopPropagation());
    yield { do: 'files', on: carrier };
    const dataTransfer = new DataTransfer();
    for (const file of Array.from(carrier.files ?? [])) dataTransfer.items.add(file);
    carrier.remove();
    // A place that takes files says so by cancelling the event.
    const refuses = (/** @type {string} */ type) => control.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true, composed: true }));
    refuses('dragenter');
    if (!refuses('dragover')) return void refuses('drop');
    refuses('dragleave');
  }
  yield { do: 'chooser', on: control };
}

/** @param {Element} element @param {string} times @returns {Task} */
async function* clickThrough(element, times) {
  yield { do: 'click', times: Number(times), on: standIn(new View(), element) };
}

/** @param {Element} element @param {string} state @returns {Task} */
async function* setChecked(element, state) {
  const view = new View();
  const now = STATES.checked(element, view);
  if (now === undefined) return { unable: 'it is no tick box, radio button or switch' };
  if (now !== (state === 'checked')) yield { do: 'click', on: standIn(view, element.localName === 'label' ? element : tickOf(element, view)) };
}

/** @type {Record<string, (element: Element, text: string) => Task>} */
const TASKS = { fill, choose, upload, clickThrough, setChecked };

/** Begins a task when it is given one, and gives the next command or the task's ending. @param {[Element, keyof typeof TASKS, string, number]} [given] */
async function operate(given) {
  if (given) [task, patience] = [TASKS[given[1]](given[0], given[2]), given[3]];
  const { value, done } = (await task?.next()) ?? { done: true };
  if (done) return value ?? {};
  const { on = null, ...command } = /** @type {Command} */ (value);
  pointed = on;
  return command;
}

/** @param {Element} element */
const needsStandIn = (element) => standIn(new View(), element) !== element;
