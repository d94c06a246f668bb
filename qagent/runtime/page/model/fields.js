// @ts-check
// Fields as a person meets them: the box that is drawn for one, the text that labels it, and the value that it shows.

const TEXT_INPUTS = /^(text|search|email|url|tel|password|number|date|time|datetime-local|month|week|color|range)$/;
const LONGEST_LABEL = 80;
const OPTION_HOLDERS = new Set(['listbox', 'menu', 'tree', 'dialog', 'grid']);

/** @param {Element} element */
const isRichText = (element) => element instanceof HTMLElement && element.isContentEditable && !element.parentElement?.isContentEditable;

/** @param {Element} element */
const takesText = (element) =>
  (element instanceof HTMLInputElement && TEXT_INPUTS.test(element.type)) || element instanceof HTMLTextAreaElement ||
  isRichText(element) || !!(/** @type {any} */ (element).editContext);

/** The day, month and year of a date that is typed in parts. @param {Element} element */
function partsOf(element) {
  const parts = roleOf(element) === 'group' && element.localName !== 'fieldset' ? Array.from(element.querySelectorAll('[role=spinbutton]')) : [];
  return parts.length > 1 && parts.every((part) => part.closest('[role=group]') === element) ? parts : [];
}

/** @param {Element} element */
const isField = (element) => FIELD_ROLES.has(roleOf(element)) || takesText(element) || partsOf(element).length > 0;

/** @param {Element} element */
const isTickLike = (element) => TICK_ROLES.has(roleOf(element));

/** A code editor hears its keys in a field of no size, and draws its text itself. @param {View} view @param {Element} element */
function isEditorInput(view, element) {
  if (/** @type {any} */ (element).editContext) return true;
  const entry = element instanceof HTMLTextAreaElement && element.ariaHidden !== 'true' && view.entries.get(element);
  return !!entry && (entry.faded || element.offsetWidth < 20 || !overlaps(element.getBoundingClientRect(), entry.clip));
}

/** The element that a person sees in the place of a control which is itself invisible. @param {View} view @param {Element} element */
function drawnFor(view, element) {
  if (!element.matches('input, textarea, [role=textbox]') || element.ariaHidden === 'true') return null;
  if (view.entries.get(element)?.style.visibility !== 'visible') return null;
  const editor = isEditorInput(view, element);
  if (!editor && !['combobox', 'slider'].includes(roleOf(element)) && !isTick(element)) return null;
  const own = element.getBoundingClientRect();
  const fits = (/** @type {Element} */ one) => {
    const [box, entry] = [one.getBoundingClientRect(), view.entries.get(one)];
    const over = sharedWidth(box, own) >= -2 && sharedHeight(box, own) >= -2;
    return entry && !entry.faded && over && overlaps(box, entry.clip) && (editor ? box.width > 60 && box.height > 14 : box.height < 80);
  };
  return around(parentOf(element), 3).find((one) => one !== document.body && fits(one)) ?? null;
}

/** @param {CSSStyleDeclaration} style */
const isFramed = (style) => parseFloat(style.borderBottomWidth) > 0 || style.boxShadow !== 'none';

/** The box that a person takes for the field. That of a custom select or a tag input holds more than its input. @param {View} view @param {Element} field */
function fieldBox(view, field) {
  const entry = view.entries.get(field);
  if (entry && isTick(field) && !entry.faded && widthOf(boxOf(field)) > 4 && overlaps(boxOf(field), entry.clip)) return field;
  const drawn = drawnFor(view, field);
  if (!entry || !(field instanceof HTMLInputElement) || (isFramed(entry.style) && !entry.faded)) return drawn ?? field;
  const label = view.labels.get(field)?.[0];
  for (const holder of around(parentOf(field), 5)) {
    if (!view.entries.has(holder) || heightOf(boxOf(holder)) > 160 || view.find(holder, (one) => one !== field && takesText(one)).length) break;
    if (isFramed(view.entry(holder).style)) return holder;
    if (label && holds(holder, label)) break;
  }
  return drawn ?? field;
}

/** @param {View} view */
const fieldsOf = (view) => view.find(view.root, (one) => isField(one) || isTickLike(one) || one.localName === 'iframe');
/** @param {View} view */
const fieldPlaces = (view) => new Map(view.once(fieldsOf).map((field, place) => [field, place]));

/** The whole of the label that a run is part of. @param {View} view @param {Run} run @param {Element} field */
function textAround(view, run, field) {
  let label = null;
  for (const one of around(run.parent, 4)) {
    if (!view.entries.has(one) || holds(one, field) || view.find(one, (inner) => isField(inner) || isTickLike(inner)).length) break;
    label = one;
    if (!view.entry(one).inline) break;
  }
  const lines = label ? tidy(view.text(label)).split('\n') : [];
  return tidyName(lines.length === 1 ? lines[0] : run.text);
}

/** The text that a person would take for a field's label, by where it stands. @param {View} view @param {Element} field */
function labelBeside(view, field) {
  const [fields, place] = [view.once(fieldsOf), view.once(fieldPlaces).get(field)];
  const drawn = fieldBox(view, field);
  const entry = view.entries.get(drawn);
  if (place === undefined || !entry) return '';
  const box = boxOf(drawn);
  const others = fields.slice(Math.max(0, place - 6), place + 4).filter((one) => one !== field && !holds(drawn, one) && !holds(one, field));
  const blocked = (/** @type {Box} */ gap) => others.some((one) => overlaps(boxOf(one), gap));
  const usable = (/** @type {Run} */ run) => {
    const owner = closest(run.parent, (one) => one instanceof HTMLLabelElement && one.control);
    const theirs = owner instanceof HTMLLabelElement && owner.control !== field && view.labels.get(/** @type {Element} */ (owner.control))?.[0] === owner;
    const isAnothers = theirs && view.shows(/** @type {Element} */ (owner.control));
    const pane = closest(run.parent, (one) => holds(one, field) || /auto|scroll/.test(getComputedStyle(one).overflowY));
    return /[\p{L}\p{N}]/u.test(run.text) && (!pane || holds(pane, field)) && !isAnothers && !others.some((one) => holds(fieldBox(view, one), run.parent));
  };
  const [from, to] = [view.runFrom(entry.start), view.runFrom(entry.end)];
  const before = view.runs.slice(Math.max(0, from - 12), from).reverse();
  const band = (/** @type {number} */ left, /** @type {number} */ right) => ({ left, right, top: box.top, bottom: box.bottom });
  const sameRow = (/** @type {Run} */ run) => around(drawn, 5).some((one) => holds(one, run.parent) && heightOf(boxOf(one)) < heightOf(box) + 60);
  const left = before.find((run) =>
    onOneLine(run.box, box) && run.box.right <= box.left + 4 && (box.left - run.box.right < 120 || sameRow(run)) &&
    !blocked(band(run.box.right, box.left)) && usable(run));
  const right = () => view.runs.slice(to, to + 3).find((run) =>
    onOneLine(run.box, box) && run.box.left >= box.right - 4 && run.box.left - box.right < 80 && !blocked(band(box.right, run.box.left)) && usable(run));
  const above = () => {
    // A text that has a field of another line after it is that field's.
    const isPassed = (/** @type {Run} */ run) => others.some((one) => {
      const at = view.entries.get(one)?.start ?? -1;
      return run.at < at && at < entry.start && view.shows(one) && !onOneLine(boxOf(one), box);
    });
    const over = before.filter((run) =>
      !isPassed(run) && run.box.bottom <= box.top + 12 && box.top - run.box.bottom < (heightOf(box) > 60 ? 130 : 50) && sharedWidth(run.box, box) > 0 &&
      !blocked({ ...box, top: run.box.bottom, bottom: box.top }) && !closest(run.parent, (one) => CONTROL_ROLES.has(roleOf(one))) && usable(run));
    // Between a label and its field there may be a hint or a toolbar.
    return over.find((run) => closest(run.parent, (one) => one.localName === 'label')) ?? over.find((run) => box.top - run.box.bottom < 50);
  };
  const run = isTickLike(field) ? (right() ?? left) : (left ?? above());
  const label = run ? textAround(view, run, field) : '';
  return label.length <= LONGEST_LABEL ? label : '';
}

/** Its stated label, and else the text beside it. @param {View} view @param {Element} element */
const labelOf = (view, element) => statedLabel(view, element) || labelBeside(view, element);

/** Line numbers stand in a column to the left of all else. @param {View} view @param {Element} editor */
function codeIn(view, editor) {
  const runs = view.runsIn(editor);
  const isNumber = (/** @type {Run} */ run) => /^\d+$/.test(run.text.trim());
  const words = runs.filter((run) => !isNumber(run));
  // The whole text may be a number too. Only the lines' numbers count up from 1 in one column.
  const isEmpty = runs.every((run, at) => Number(run.text) === at + 1 && Math.abs(run.box.right - runs[0].box.right) < 4);
  const margin = words.length || isEmpty ? Math.min(...words.map((run) => run.box.left)) : Math.max(...runs.map((run) => run.box.left));
  const numbering = runs.filter((run) => isNumber(run) && run.box.right < margin - 4 && run.box.left - boxOf(editor).left < 50);
  const lines = grouped(runs.filter((run) => !numbering.includes(run)), (run) => Math.round(run.box.top));
  const written = (/** @type {Run[]} */ line) =>
    line.map((run, at) => (at && run.box.left - line[at - 1].box.right > 3 ? ' ' : '') + run.text).join('').replace(/\u00a0/g, ' ').replaceAll(JOINER, '');
  return [...lines].sort(([one], [other]) => one - other).map(([, line]) => written(line)).join('\n');
}

/** What a custom select or a tag input shows as chosen. @param {View} view @param {Element} field */
function chosenIn(view, field) {
  const box = fieldBox(view, field);
  /** @type {Element[]} */
  const beside = [...referredTo(field, 'aria-describedby'), ...referredTo(field, 'aria-labelledby').filter((one) => !holds(field, one)), ...(view.labels.get(field) ?? [])];
  const isNoValue = (/** @type {Element} */ one) =>
    one !== box && (OPTION_HOLDERS.has(roleOf(one)) || one.localName === 'legend' || (beside.includes(one) && !holds(one, field)) || /placeholder/.test(markupWords(one)));
  let runs = view.runsIn(box).filter((run) => /[\p{L}\p{N}]/u.test(run.text) && !around(run.parent).some((one) => holds(box, one) && isNoValue(one)));
  if (box.hasAttribute('data-placeholder')) runs = [];
  // Options that have no role of their own stand below the chosen one while it is open.
  if (aria(field, 'expanded')) runs = runs.filter((run) => onOneLine(run.box, runs[0].box));
  return [...grouped(runs, (run) => closest(run.parent, (one) => !view.entry(one).inline)).values()].map((line) => oneLine(line.map((run) => run.text).join('')));
}

/** @param {View} view @param {Element} field @returns {string} */
function valueOf(view, field) {
  if (field instanceof HTMLSelectElement) return Array.from(field.selectedOptions, (option) => option.label).join(', ');
  // What is typed into rich text is no text of the page, and so is not among the runs.
  if (isEditorInput(view, field) && !isRichText(field)) return codeIn(view, fieldBox(view, field));
  if (field instanceof HTMLIFrameElement) return field.contentDocument?.body?.innerText.trim() ?? '';
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    const typed = field.value;
    if (typed || !(field instanceof HTMLInputElement)) return typed;
    // Beside a plain field's input, the box may hold a unit or a prefix. A tag can be told by the control that removes it.
    // What stands below the input is a list that it adds to.
    const box = fieldBox(view, field);
    const near = box === field ? [] : view.runsIn(box).filter((run) => run.box.top < boxOf(field).bottom);
    const hasTags = near.some((run) => around(run.parent, 3).some((one) => one !== box && !holds(one, field) && one.querySelector('button, svg, [role=button]')));
    return roleOf(field) === 'combobox' || hasTags ? chosenIn(view, field).join(', ') : '';
  }
  const parts = partsOf(field);
  if (parts.length) return parts.some((part) => /\d/.test(part.textContent ?? '')) ? oneLine(/** @type {Element} */ (closest(parts[0], (one) => parts.every((part) => one.contains(part)))).textContent ?? '') : '';
  if (roleOf(field) === 'combobox' && !isRichText(field)) return field.querySelector('input')?.value || chosenIn(view, field).join(', ');
  if (roleOf(field) === 'listbox') return view.find(field, (one) => aria(one, 'selected')).map((one) => oneLine(view.text(one))).join(', ');
  return field.getAttribute('aria-valuenow') ?? field.getAttribute('aria-valuetext') ?? /** @type {HTMLElement} */ (field).innerText?.trim() ?? '';
}
