// @ts-check
// Roles and accessible names. A locator built from them is always verified through Playwright before it is kept.

/** @type {Record<string, string>} */
const TAG_ROLES = {
  article: 'article', aside: 'complementary', button: 'button', dialog: 'dialog', details: 'group', fieldset: 'group',
  figure: 'figure', form: 'form', h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading', h5: 'heading',
  h6: 'heading', img: 'img', li: 'listitem', main: 'main', menu: 'list', nav: 'navigation', ol: 'list',
  option: 'option', output: 'status', progress: 'progressbar', search: 'search', table: 'table', td: 'cell',
  textarea: 'textbox', tr: 'row', ul: 'list', iframe: 'iframe', dt: 'term', dd: 'definition',
};
/** @type {Record<string, string>} */
const INPUT_ROLES = {
  button: 'button', submit: 'button', reset: 'button', image: 'button', file: 'button', checkbox: 'checkbox',
  radio: 'radio', range: 'slider', number: 'spinbutton', search: 'searchbox', hidden: '',
};
const FIELD_ROLES = new Set(['textbox', 'searchbox', 'combobox', 'listbox', 'spinbutton', 'slider']);
const TICK_ROLES = new Set(['checkbox', 'radio', 'switch', 'menuitemcheckbox', 'menuitemradio']);
const CONTROL_ROLES = new Set([...FIELD_ROLES, ...TICK_ROLES, 'button', 'link', 'tab', 'menuitem', 'option', 'treeitem']);
const TABLE_ROLES = new Set(['table', 'grid', 'treegrid']);
const CELL_ROLES = new Set(['cell', 'gridcell', 'columnheader', 'rowheader']);

/** @param {Element} element @returns {string} */
function roleOf(element) {
  const stated = element.getAttribute('role')?.trim().split(/\s+/)[0];
  if (stated) return stated === 'none' || stated === 'presentation' ? '' : stated;
  const tag = element.localName;
  if (tag === 'a') return element.hasAttribute('href') ? 'link' : '';
  if (element instanceof HTMLInputElement) return element.list ? 'combobox' : (INPUT_ROLES[element.type] ?? 'textbox');
  if (tag === 'select') return isDropdown(element) ? 'combobox' : 'listbox';
  if (tag === 'th') {
    const scope = element.getAttribute('scope');
    const heads = scope === 'col' || element.closest('thead') || !element.parentElement?.querySelector(':scope > td:not(:empty)');
    return scope !== 'row' && heads ? 'columnheader' : 'rowheader';
  }
  if (tag === 'section') return element.matches('[aria-label], [aria-labelledby]') ? 'region' : '';
  if (tag === 'header' || tag === 'footer') {
    if (element.parentElement?.closest('article, aside, main, nav, section')) return '';
    return tag === 'header' ? 'banner' : 'contentinfo';
  }
  return TAG_ROLES[tag] ?? '';
}

/** Without icon glyphs, and once where a picture and a text both give it. @param {string} name */
const tidyName = (name) => name.replace(GLYPHS, '').replace(/\s+/g, ' ').trim().replace(/^(.{2,}) \1$/i, '$1');

/** @param {Element} element */
const computedName = (element) => accname.computeAccessibleName(element, { computedStyleSupportsPseudoElements: true });

/** The text of a label, without that of the control in it. @param {View} view @param {Element} label */
const labelText = (view, label) =>
  view.textWithout(label, (inner) => FIELD_ROLES.has(roleOf(inner))).trim() || label.getAttribute('aria-label') || label.textContent?.trim() || label.querySelector('img')?.alt || '';

/** The label that the markup gives it. @param {View} view @param {Element} element */
function statedLabel(view, element) {
  // A widget may list itself, so that its value is read out after its label.
  const sources = referredTo(element, 'aria-labelledby');
  const others = sources.filter((source) => !holds(element, source));
  const referred = (others.length ? others : sources).map((source) => labelText(view, source)).join(' ');
  // A second label is a hint, or was meant for another field.
  const [label] = view.labels.get(element) ?? [];
  return tidyName(referred) || tidyName(element.getAttribute('aria-label') ?? '') || (label ? tidyName(labelText(view, label)) : '');
}

/** @param {View} view @param {Element} element */
function nameOf(view, element, role = roleOf(element)) {
  const stated = statedLabel(view, element);
  if (stated) return stated;
  const hint = element.getAttribute('title') || element.getAttribute('placeholder') || '';
  if (element instanceof HTMLInputElement && BUTTON_INPUTS.has(element.type)) return tidyName(controlText(element) || hint);
  if (FIELD_ROLES.has(role) || element.matches('input:not([type=image])')) return tidyName(hint);
  if (CELL_ROLES.has(role)) return tidyName(view.text(element).replaceAll(JOINER, '')) || (role === 'columnheader' ? tidyName(element.textContent ?? '') : '');
  const byContent = CONTROL_ROLES.has(role) || role === 'heading' || role === 'tooltip';
  if (!byContent && !element.matches('img, svg, fieldset, table, figure')) return tidyName(hint);
  const plain = byContent && !element.firstElementChild && !element.shadowRoot && tidyName(element.textContent ?? '');
  if (plain) return plain;
  const [name, shown] = [tidyName(computedName(element)), tidyName(view.text(element))];
  // What an icon font draws as a picture is no part of a label that has words.
  const icons = shown ? view.find(element, (one) => !one.firstElementChild && ICON_FONT.test(view.entry(one).style.fontFamily.split(',')[0])) : [];
  return icons.some((icon) => icon.textContent?.trim()) ? shown : name || tidyName(hint);
}
