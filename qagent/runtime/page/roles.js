// Roles and names, close to ARIA's. A locator built from them is always verified through Playwright before it is kept.

const TAG_ROLES = {
  article: 'article', aside: 'complementary', button: 'button', dialog: 'dialog', details: 'group', fieldset: 'group',
  figure: 'figure', form: 'form', h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading', h5: 'heading',
  h6: 'heading', img: 'img', li: 'listitem', main: 'main', menu: 'list', nav: 'navigation', ol: 'list',
  option: 'option', output: 'status', progress: 'progressbar', search: 'search', table: 'table', td: 'cell',
  textarea: 'textbox', tr: 'row', ul: 'list', iframe: 'iframe', dt: 'term', dd: 'definition',
};
const INPUT_ROLES = {
  button: 'button', submit: 'button', reset: 'button', image: 'button', file: 'button', checkbox: 'checkbox',
  radio: 'radio', range: 'slider', number: 'spinbutton', search: 'searchbox', hidden: '',
};
const CONTROL_ROLES = new Set([
  'button', 'link', 'checkbox', 'radio', 'switch', 'tab', 'menuitem', 'menuitemcheckbox', 'menuitemradio', 'option',
  'treeitem', 'textbox', 'searchbox', 'combobox', 'listbox', 'spinbutton', 'slider',
]);
const FIELD_ROLES = new Set(['textbox', 'searchbox', 'combobox', 'listbox', 'spinbutton', 'slider']);
const NAMED_BY_CONTENT = new Set(['heading', 'cell', 'gridcell', 'columnheader', 'rowheader', 'tooltip']);

function roleOf(element) {
  const stated = element.getAttribute('role')?.trim().split(/\s+/)[0];
  if (stated) return stated === 'none' || stated === 'presentation' ? '' : stated;
  const tag = element.localName;
  if (tag === 'a') return element.hasAttribute('href') ? 'link' : '';
  if (tag === 'input') return element.list ? 'combobox' : (INPUT_ROLES[element.type] ?? 'textbox');
  if (tag === 'select') return isDropdown(element) ? 'combobox' : 'listbox';
  if (tag === 'th') return element.scope === 'row' || element.parentElement?.querySelector('td') ? 'rowheader' : 'columnheader';
  if (tag === 'section') return element.matches('[aria-label], [aria-labelledby]') ? 'region' : '';
  if (tag === 'header' || tag === 'footer') {
    if (element.parentElement?.closest('article, aside, main, nav, section')) return '';
    return tag === 'header' ? 'banner' : 'contentinfo';
  }
  return TAG_ROLES[tag] ?? '';
}

function generatedText(element, pseudo) {
  const content = getComputedStyle(element, pseudo).content;
  return /^"[^"]*"$/.test(content) ? content.slice(1, -1) : '';
}

function contentName(element, named) {
  let text = generatedText(element, '::before');
  for (const child of childrenOf(element)) {
    if (child.nodeType === Node.TEXT_NODE) text += child.data;
    if (child.nodeType !== Node.ELEMENT_NODE || child === named || UNRENDERED.has(child.tagName)) continue;
    const style = getComputedStyle(child);
    const unseen = style.display === 'none' || style.visibility === 'hidden';
    if ((unseen && child.localName !== 'title') || child.ariaHidden === 'true') continue;
    if (['select', 'textarea'].includes(child.localName)) continue;
    const own = child.getAttribute('aria-label')?.trim() || child.getAttribute('alt') || contentName(child, named);
    const part = own.trim() ? own : (child.getAttribute('title') ?? own);
    text += style.display === 'inline' && child.localName !== 'br' ? part : ` ${part} `;
  }
  return text + generatedText(element, '::after');
}

function labelOf(element) {
  const ids = element.getAttribute('aria-labelledby')?.trim().split(/\s+/) ?? [];
  const sources = ids.map((id) => element.getRootNode().getElementById(id)).filter(Boolean);
  const read = (labels) => labels.map((label) => label.getAttribute('aria-label') ?? contentName(label, element));
  const label = read(sources).join(' ').trim() || element.getAttribute('aria-label')?.trim();
  return (label || read(Array.from(element.labels ?? [])).join(' ')).replace(/\s+/g, ' ').trim();
}

function nameOf(element, role = roleOf(element)) {
  const fromContent = NAMED_BY_CONTENT.has(role) || (CONTROL_ROLES.has(role) && !FIELD_ROLES.has(role));
  const caption = ['fieldset', 'table', 'figure'].includes(element.localName)
    ? element.querySelector(':scope > :is(legend, caption, figcaption)')
    : null;
  const name =
    labelOf(element) ||
    (element.localName === 'input' && BUTTON_INPUTS.has(element.type) && controlText(element)) ||
    element.getAttribute('alt') ||
    (caption && contentName(caption).trim()) ||
    (fromContent && contentName(element).trim()) ||
    element.getAttribute('title') ||
    element.getAttribute('placeholder');
  return (name || '').replace(/\s+/g, ' ').trim();
}

function valueOf(element) {
  if (element.localName === 'select') return Array.from(element.selectedOptions, (option) => option.label).join(', ');
  if (['input', 'textarea'].includes(element.localName)) return element.value;
  return element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow') ?? element.innerText?.trim() ?? '';
}
