// Written by `qagent compile`. It runs in the page, and knows what rest and each check mean.
(settings) => {
if (window.__qagent) return;
const WORD_EDGES = ["(?:(?!(?:(?<=(?:(?![\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\u30fc])[\\p{L}\\p{N}\\p{M}_]))|(?<=(?:(?![\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\u30fc])[\\p{L}\\p{N}\\p{M}_])[-.@]))(?:(?![\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\u30fc])[\\p{L}\\p{N}\\p{M}_])|(?<=\\p{N}[,:])\\p{N}|(?<=-)\\p{Sc}?[0-9])|(?<=(?<!(?:(?![\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\u30fc])[\\p{L}\\p{N}\\p{M}_]))(?<!(?:(?![\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\u30fc])[\\p{L}\\p{N}\\p{M}_])[-.@])v)(?=[0-9]+\\.[0-9]))", "(?!(?<=(?:(?![\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\u30fc])[\\p{L}\\p{N}\\p{M}_]))(?!@[0-9]+\\.[0-9])[-.@]?(?:(?![\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\u30fc])[\\p{L}\\p{N}\\p{M}_])|(?<=\\p{N})[,:]\\p{N})"];

// @ts-check
// What it means for words to be in a text.

/** @param {string} text */
const tidy = (text) =>
  text
    .normalize('NFKC')
    .replace(/[‘’‚‛“”„‟«»"]/g, "'")
    .replace(/[‐‑‒–—−]/g, '-')
    .replace(/[\u00ad\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]/g, '')
    .replace(/\s+/g, (space) => (space.includes('\n') ? '\n' : ' '))
    .trim();
/** @param {string} text */
const oneLine = (text) => tidy(text).replace(/\n/g, ' ');
/** @param {string} text */
const folded = (text) => oneLine(text).toLowerCase();
/** @param {string} text */
const quoted = (text, limit = 120) => {
  const line = text.replace(/\s+/g, ' ').trim();
  // Cut between words, since half a secret would escape redaction.
  return `"${line.length > limit ? line.slice(0, line.lastIndexOf(' ', limit) + 1) + '…' : line}"`;
};

const [WORD_START, WORD_END] = WORD_EDGES.map((source) => new RegExp(source, 'uy'));
const DENIAL = /(?:\b(?:not|no|never|cannot|unable|failed)|n't)\b/;
const DENIAL_JUST_BEFORE = /(?:\b(?:not|no|never|cannot)|n't)(?: (?:be|been|yet|longer))* $/;

/** @type {(edge: RegExp, text: string, at: number) => boolean} */
const isEdgeAt = (edge, text, at) => {
  edge.lastIndex = at;
  return edge.test(text);
};

/**
 * The first position from `from` on where `wanted` stands in `text` as whole words, or -1.
 * @param {string} text
 * @param {string} wanted
 */
function findWords(text, wanted, { from = 0, stated = false } = {}) {
  const lines = tidy(text).toLowerCase();
  const flat = lines.replace(/\n/g, ' ');
  const words = folded(wanted);
  if (!words) return -1;
  for (let at = flat.indexOf(words, from); at >= 0; at = flat.indexOf(words, at + 1)) {
    const end = at + words.length;
    if (!isEdgeAt(WORD_START, flat.slice(0, end), at) || !isEdgeAt(WORD_END, flat, end)) continue;
    if (stated && DENIAL_JUST_BEFORE.test(lines.slice(Math.max(0, at - 30), at))) continue;
    return at;
  }
  return -1;
}

/** @type {(...given: Parameters<typeof findWords>) => boolean} */
const hasWords = (text, wanted, options) => findWords(text, wanted, options) >= 0;

/**
 * The line of `text` that is most like `wanted`, to say what was there instead.
 * @param {string} text
 * @param {string} wanted
 */
function nearestLine(text, wanted) {
  /** @param {string} line */
  const pairs = (line) => new Set(Array.from(line.slice(1), (char, index) => line[index] + char));
  const mine = pairs(folded(wanted));
  /** @type {{ score: number, line: string | null }} */
  let best = { score: 0.3, line: null };
  for (const line of tidy(text).split('\n')) {
    const theirs = pairs(line.toLowerCase());
    const shared = [...mine].filter((pair) => theirs.has(pair)).length;
    const score = shared / (mine.size + 0.25 * (theirs.size - shared));
    if (score > best.score) best = { score, line };
  }
  return best.line;
}

// What a user can see: one walk over the page, through shadow roots, that knows what is clipped, faded or hidden.

const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };
const UNRENDERED = new Set(['SCRIPT', 'STYLE', 'NOSCRIPT', 'TEMPLATE', 'HEAD', 'DATALIST']);
const BUTTON_INPUTS = new Set(['submit', 'button', 'reset']);

const parentOf = (element) => element.assignedSlot ?? element.parentElement ?? element.getRootNode().host ?? null;

function childrenOf(element) {
  if (element.shadowRoot) return element.shadowRoot.childNodes;
  const assigned = element.localName === 'slot' ? element.assignedNodes() : [];
  return assigned.length ? assigned : element.childNodes;
}

function closest(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return element;
}

const isTick = (element) => element.localName === 'input' && ['checkbox', 'radio'].includes(element.type);
const isDropdown = (element) => element.localName === 'select' && !element.multiple && element.size <= 1;

const overlaps = (box, clip) =>
  Math.min(box.right, clip.right) - Math.max(box.left, clip.left) > 1 &&
  Math.min(box.bottom, clip.bottom) - Math.max(box.top, clip.top) > 1;

function clipInside(element, style, clip) {
  if (/^rect\([01]px,? [01]px,? [01]px/.test(style.clip) || /^inset\((50|100)%/.test(style.clipPath)) return NOWHERE;
  const isRoot = element === document.body || element === document.documentElement;
  if (style.overflow === 'visible' || ['inline', 'contents'].includes(style.display)) return clip;
  const scrolls = /auto|scroll/.test(style.overflow);
  if (isRoot) return scrolls && element.scrollTop ? EVERYWHERE : clip;
  const box = element.getBoundingClientRect();
  // Whatever a box can be scrolled to is within a user's reach.
  if (scrolls) return overlaps(box, clip) ? EVERYWHERE : NOWHERE;
  const inside = { ...clip };
  if (style.overflowX !== 'visible') {
    inside.left = Math.max(clip.left, box.left);
    inside.right = Math.min(clip.right, box.right);
  }
  if (style.overflowY !== 'visible') {
    inside.top = Math.max(clip.top, box.top);
    inside.bottom = Math.min(clip.bottom, box.bottom);
  }
  return inside;
}

// What a control displays by itself. A value that could have been typed is not "shown".
function controlText(element) {
  if (isDropdown(element)) return '';
  if (element.localName === 'select') return Array.from(element.options, (option) => option.label).join('\n');
  if (BUTTON_INPUTS.has(element.type)) return element.value || element.type.replace('button', '');
  if (isTick(element) || element.type === 'password') return '';
  return element.value ? (element.readOnly || element.disabled ? element.value : '') : element.placeholder;
}

class View {
  constructor() {
    this.entries = new Map();
    this.pieces = [];
    this.range = document.createRange();
    const page = { ...EVERYWHERE, top: -scrollY, left: document.dir === 'rtl' ? -Infinity : -scrollX };
    this.root = document.body ?? document.documentElement;
    if (this.root) this.visit(this.root, page, page, false);
  }

  visit(element, clip, absoluteClip, faded) {
    if (UNRENDERED.has(element.tagName)) return;
    const style = getComputedStyle(element);
    if (style.display === 'none' || (style.display !== 'contents' && !element.checkVisibility())) return;
    if (style.position === 'fixed') clip = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
    if (style.position === 'absolute') clip = absoluteClip;
    faded ||= Number(style.opacity) < 0.05;
    const inside = clipInside(element, style, clip);
    const inline = ['inline', 'contents'].includes(style.display) && element.localName !== 'br';
    const entry = { style, clip: inside === NOWHERE ? NOWHERE : clip, faded, inline, content: [] };
    const edge = inline ? '' : style.display.startsWith('inline') ? ' ' : '\n';
    this.entries.set(element, entry);
    entry.start = this.pieces.push(edge);
    const readable = !faded && style.visibility === 'visible' && !element.isContentEditable;
    if (['input', 'textarea', 'select'].includes(element.localName)) {
      if (this.shows(element)) this.addText(entry, controlText(element));
    } else if (element.localName !== 'iframe') {
      const nextAbsolute = style.position === 'static' && inside !== NOWHERE ? absoluteClip : inside;
      for (const child of childrenOf(element)) {
        if (child.nodeType === Node.ELEMENT_NODE) {
          this.visit(child, inside, nextAbsolute, faded);
          entry.content.push(child);
        } else if (child.nodeType === Node.TEXT_NODE && child.data && readable) {
          if (!child.data.trim()) this.addText(entry, ' ');
          else if (this.canRead(child, style, inside)) this.addText(entry, child.data.replace(/\s+/g, ' '));
        }
      }
    }
    entry.end = this.pieces.push(edge);
  }

  addText(entry, text) {
    this.pieces.push(text);
    entry.content.push(text);
  }

  canRead(node, style, clip) {
    if (style.color === 'rgba(0, 0, 0, 0)' && style.backgroundClip !== 'text') return false;
    if (style.contentVisibility === 'hidden' || node.parentElement?.matches('details:not([open])')) return false;
    this.range.selectNodeContents(node);
    return overlaps(this.range.getBoundingClientRect(), clip);
  }

  shows(element) {
    if (element.localName === 'option') return !!element.closest('select') && this.shows(element.closest('select'));
    // A styled tick box hides the input itself, and the user sees its label.
    if (isTick(element) && Array.from(element.labels).some((label) => this.shows(label))) return true;
    const entry = this.entries.get(element);
    if (!entry || entry.style.visibility !== 'visible' || (entry.faded && !isTick(element))) return false;
    if (overlaps(element.getBoundingClientRect(), entry.clip)) return true;
    return entry.content.some((child) => (typeof child === 'string' ? !!child.trim() : this.shows(child)));
  }

  text(element = this.root) {
    if (element?.localName === 'option') return element.label;
    const entry = this.entries.get(element);
    return entry ? this.pieces.slice(entry.start, entry.end).join('') : '';
  }

  // `root` and the shown elements inside it that pass `test`.
  find(root, test) {
    const outer = this.entries.get(root);
    const found = [];
    for (const [element, { start }] of outer ? this.entries : []) {
      if (start >= outer.start && start <= outer.end && test(element) && this.shows(element)) found.push(element);
    }
    return found;
  }

  // Each text that stands on its own inside `root`: an element's, or a run between two elements.
  texts(root) {
    return this.find(root, () => true).flatMap((element) => [
      this.text(element),
      ...(this.entries.get(element)?.content ?? []).flatMap((run) => (typeof run === 'string' ? run.split('\n') : [])),
    ]);
  }
}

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

// The kinds of thing that pages have, known by role or by the conventions of class names, and the states they are in.

const markupWords = (element) =>
  `${element.getAttribute('class') ?? ''} ${element.getAttribute('id') ?? ''} ${element.getAttribute('data-testid') ?? ''}`
    .replace(/([a-z])([A-Z])/g, '$1-$2')
    .toLowerCase();
const outermost = (elements) => elements.filter((one) => !elements.some((other) => other !== one && other.contains(one)));

const MESSAGE_MARKUP = /toast|snack|flash|alert|notif|notice|message|\bmsg|error|success|warning|danger|feedback/;
const NOT_MESSAGE_MARKUP = /\b(btn|button|badge|label|tag|chip|icon|progress)\b/;
const TONE_MARKUP = { error: /error|danger|invalid|fail|negative/, warning: /warn/, success: /success|positive/ };
const FAILURE_WORDING = /\b(errors?|failed|failure|invalid|unable|could ?n[o']t|can ?not|can't|went wrong|incorrect|denied)\b/;
const TONE_WORDING = {
  error: /\b(wrong|required|must|not|refused|rejected|declined|already|expired|missing)\b|n't\b/,
  success: /\b(success\w*|saved|created|added|updated|changed|deleted|removed|sent|submitted|published|placed|uploaded|thanks?|completed?|confirmed|done)\b/,
};

const LIVE_REGION = '[role=alert], [role=status], output';

// An inbox and a clickable toast look alike: each has a link of several lines. So such a message is `doubtful`.
function possibleMessagesIn(view, root) {
  const marked = view.find(root, (element) => {
    const words = markupWords(element);
    if (!element.matches(LIVE_REGION)) {
      if (!MESSAGE_MARKUP.test(words) || NOT_MESSAGE_MARKUP.test(words)) return false;
      if (element.closest('a, button, nav, td') || element.matches('body, main, label, input, textarea, select, tr')) return false;
    }
    const length = view.text(element).trim().length;
    return length > 0 && length < 800 && !element.querySelector('input:not([type=hidden]), textarea, select, table, h1');
  });
  // A list of messages is not one itself, or words from two of them would add up to a third.
  return marked.flatMap((element) => {
    const items = Array.from(element.querySelectorAll('li, [role=alert], [role=status]')).filter((item) => view.shows(item));
    const links = element.matches(LIVE_REGION) ? [] : Array.from(element.querySelectorAll('a[href]'));
    const doubtful = links.some((link) => view.text(link).trim().includes('\n'));
    return (items.length > 1 ? items : [element]).map((item) => ({ element: item, doubtful }));
  });
}

const messagesIn = (view, root) => possibleMessagesIn(view, root).flatMap(({ element, doubtful }) => (doubtful ? [] : [element]));

function toneOf(view, message) {
  const text = folded(view.text(message));
  const around = [message, ...message.querySelectorAll(':not(a, button, a *, button *)'), parentOf(message)];
  const marked = (element) => Object.keys(TONE_MARKUP).find((tone) => TONE_MARKUP[tone].test(markupWords(element)));
  const tone = around.filter((element) => element && element !== document.body).map(marked).find(Boolean);
  if (FAILURE_WORDING.test(text.replace(/\b(no|0|without) errors?\b/g, ''))) return 'error';
  return tone ?? Object.keys(TONE_WORDING).find((name) => TONE_WORDING[name].test(text)) ?? null;
}

const LOADING_TEXT = /^(loading|please wait|saving|processing|searching|fetching)(\W*|\b.{0,30}(\.\.\.|…))$/i;

function isSpinner(element) {
  if (element.matches('[aria-busy=true], progress:indeterminate, [role=progressbar]:not([aria-valuenow])')) return true;
  if (!element.firstElementChild && LOADING_TEXT.test(element.textContent.trim())) {
    return !element.closest('td, li, a, h1, h2, h3, button:enabled, [role=tab]') || /\.\.\.|…/.test(element.textContent);
  }
  if (!/\b(spinner|spin|loader|loading|skeleton|throbber)\b/.test(markupWords(element).replace(/_/g, ' '))) return false;
  const animated = element.getAnimations({ subtree: true }).length > 0;
  return animated || element.matches('img, .spinner, #spinner, .loader');
}

const isDialog = (element) =>
  ['dialog', 'alertdialog'].includes(roleOf(element)) || element.matches('.modal, .dialog, [aria-modal=true]');

const WIDGETS = {
  dialog: isDialog,
  spinner: isSpinner,
  menu: (element) => roleOf(element) === 'menu' || element.matches('.dropdown-menu'),
  table: (element) => ['table', 'grid', 'treegrid'].includes(roleOf(element)),
  form: (element) => roleOf(element) === 'form',
};

// A row that only says that there are no rows.
function isPlaceholder(view, item) {
  if (item.localName === 'tr' && item.cells.length === 1 && item.cells[0].colSpan > 1) return true;
  return /^(no|nothing|0)\b.{0,40}\b(results?|found|match\w*|yet|available|options|items|data)\b/.test(folded(view.text(item)));
}

function itemsIn(view, root) {
  const messages = messagesIn(view, root);
  return view.find(root, (element) => {
    if (!['row', 'listitem', 'option', 'article', 'treeitem', 'figure'].includes(roleOf(element))) return false;
    if (element.closest('nav, header, footer, thead, [role=navigation]') || element.querySelector('h1')) return false;
    return !isPlaceholder(view, element) && !messages.some((message) => message.contains(element));
  });
}

const cellsOf = (row) => Array.from(row.children).filter((cell) => /cell|header/.test(roleOf(cell)));

// The cell of `row` under the header that holds `column`.
function cellUnder(view, row, column) {
  const table = closest(row, WIDGETS.table);
  const headers = table ? view.find(table, (element) => roleOf(element) === 'columnheader') : [];
  const header =
    headers.find((cell) => folded(view.text(cell)) === folded(column)) ??
    headers.find((cell) => hasWords(view.text(cell), column));
  if (!header) return null;
  const { left, right } = header.getBoundingClientRect();
  return cellsOf(row).find((cell) => {
    const box = cell.getBoundingClientRect();
    return box.left < (left + right) / 2 && box.right > (left + right) / 2;
  });
}

const aria = (element, name) => ({ true: true, false: false })[element.getAttribute(`aria-${name}`)];

function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

// Whether every run of text in `element` has a style.
const styled = (test) => (element, view) => {
  const writers = view.find(element, (inner) =>
    Array.from(inner.childNodes).some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim()),
  );
  return writers.length ? writers.every(test) : undefined;
};

// Each gives true, false, or undefined for an element that has no such state, which fails a check either way.
const STATES = {
  checked: (element) => (isTick(element) ? element.checked : (aria(element, 'checked') ?? aria(element, 'pressed'))),
  enabled: (element) => !element.matches(':disabled, .disabled') && !element.closest('[aria-disabled=true]'),
  selected: (element) => {
    if (isTick(element)) return element.checked;
    if (element.localName === 'option') return element.selected;
    const current = (one) => one.matches('[aria-current]:not([aria-current=false]), .active, .selected, .current, .is-active');
    const own = aria(element, 'selected') ?? aria(element, 'checked') ?? aria(element, 'pressed');
    return own ?? (current(element) || (!!element.parentElement?.matches('li') && current(element.parentElement)));
  },
  expanded: (element) => aria(element, 'expanded') ?? (element.localName === 'summary' ? element.parentElement : element).open,
  focused: (element) => element === focused(),
  editable: (element) => element.matches(':read-write, select:enabled'),
  required: (element) => !!(element.required || aria(element, 'required')),
  invalid: (element) => !!aria(element, 'invalid') || element.matches(':user-invalid, .is-invalid'),
  struck: styled((element) => !!closest(element, (one) => getComputedStyle(one).textDecorationLine.includes('line-through'))),
  bold: styled((element) => Number(getComputedStyle(element).fontWeight) >= 600),
  italic: styled((element) => getComputedStyle(element).fontStyle !== 'normal'),
};

// Whether the page has finished what the last action started.
//
// There are four degrees of rest, each asking more than the one before:
//   saved    no navigation, and no request that changes state
//   ready    the document has loaded, and no request is open
//   settled  also no late frame, short timer, animation or loading indicator, and the DOM has been still for a moment
//   certain  the same, with no allowance for a request or an indicator that is taking long
const DEGREES = ['saved', 'ready', 'settled', 'certain'];

const INSTANT_TIMER_MS = 30;
const LONGEST_TIMER_MS = 1500;
const STILL_MS = 50;
// A page that never stops changing, such as a clock, gets this long after the last action or response.
const RESTLESS_MS = 500;
const OVERDUE_MS = 5000;
const LATEST_FRAME_MS = 2000;
// A timer or request that renews itself this often with no action in between is background work.
const TIMER_RENEWALS = 3;
const REQUEST_RENEWALS = 5;
const NEVER_ENDING = /poll|\bevents?-?stream\b|\bsse\b|socket|sockjs|signalr|comet|subscribe\b|heartbeat|_hmr/i;

const activity = (() => {
  const now = performance.now.bind(performance);
  const later = window.setTimeout.bind(window);
  const nextFrame = window.requestAnimationFrame.bind(window);
  const requests = new Set();
  const timers = new Map();
  const renewals = new Map();
  const background = new Set();
  const shadowRoots = new Set();
  const watchers = new Set();
  let stirredAt = 0;
  let changedAt = 0;
  let framesDue = 0;
  let framesUndrawn = 0;
  let leaving = false;
  let textBefore = null;
  let textReadAt = -1;
  let effects = 0;
  let stateAtFirstTimer = null;

  const wake = () => watchers.forEach((watcher) => watcher());

  // Frameworks draw on the next frame or task, so an action or a response is not over until one has passed.
  function stir() {
    stirredAt = now();
    framesDue++;
    framesUndrawn++;
    let done = false;
    const finish = () => {
      if (!done) framesDue--;
      done = true;
      wake();
    };
    nextFrame(() =>
      later(() => {
        finish();
        // One task more, since intersection observers hear of the frame only after it.
        later(() => (framesUndrawn--, wake()));
      }));
    later(finish, 50);
  }

  // A busy machine runs timers long before it draws. A hidden tab, or a frame out of view, may never draw.
  const frameIsLate = () => framesUndrawn > 0 && window === top && !document.hidden && now() - stirredAt < LATEST_FRAME_MS;

  function pageText() {
    const shadowed = [...shadowRoots].flatMap((root) => Array.from(root.childNodes, (node) => node.innerText ?? node.data));
    return [document.body?.innerText, ...shadowed].join('\n');
  }

  function noteAction() {
    renewals.clear();
    stateAtFirstTimer = null;
    for (const request of requests) if (now() - request.at > OVERDUE_MS && !request.writes) background.add(request.key);
    if (textBefore === null || changedAt >= textReadAt) {
      textBefore = pageText();
      textReadAt = now();
    }
    stir();
  }

  function open(method, address) {
    const url = URL.canParse(address, document.baseURI) ? new URL(address, document.baseURI) : location;
    const key = `${method.toUpperCase()} ${url.origin === location.origin ? '' : url.origin}${url.pathname}`;
    const round = (renewals.get(key) ?? 0) + 1;
    const ignored = settings.ignore.some((pattern) => new RegExp(pattern).test(url.href));
    // A poll may ask again before its last answer has come, and so never end a round.
    const asked = key.startsWith('GET ') ? (renewals.get(url.href) ?? 0) + 1 : 0;
    renewals.set(url.href, asked || renewals.get(url.href));
    if (Math.max(round, asked) > REQUEST_RENEWALS || ignored) return () => {};
    const request = { key, at: now(), writes: !/^(GET|HEAD|BODY) /.test(key), endless: NEVER_ENDING.test(url.pathname) };
    requests.add(request);
    effects++;
    return () => {
      renewals.set(key, round);
      if (requests.delete(request)) stir();
    };
  }

  function wrap(owner, name, apply) {
    owner[name] = new Proxy(owner[name], { apply });
  }

  wrap(window, 'fetch', (fetch, self, args) => {
    const [input, options] = args;
    const close = open(options?.method ?? input?.method ?? 'GET', String(input?.url ?? input));
    return Reflect.apply(fetch, self, args).finally(close);
  });
  for (const reader of ['json', 'text', 'blob', 'arrayBuffer']) {
    wrap(Response.prototype, reader, (read, self, args) => Reflect.apply(read, self, args).finally(open('BODY', self.url)));
  }
  const opened = new WeakMap();
  wrap(XMLHttpRequest.prototype, 'open', (start, self, args) => {
    opened.set(self, args);
    return Reflect.apply(start, self, args);
  });
  wrap(XMLHttpRequest.prototype, 'send', (send, self, args) => {
    const [method, url] = opened.get(self) ?? [];
    if (method && self.readyState === XMLHttpRequest.OPENED) self.addEventListener('loadend', open(method, String(url)));
    return Reflect.apply(send, self, args);
  });

  const pageState = () =>
    JSON.stringify([effects, pageText(), Array.from(document.querySelectorAll('input, textarea'), (field) => field.value)]);

  wrap(window, 'setTimeout', (setTimer, self, [callback, delay, ...rest]) => {
    const ms = Number(delay) || 0;
    if (typeof callback !== 'function' || ms > LONGEST_TIMER_MS) return setTimer(callback, delay, ...rest);
    const key = `${ms} ${callback}`;
    const round = (renewals.get(key) ?? 0) + 1;
    if (round > TIMER_RENEWALS && ms > INSTANT_TIMER_MS) background.add(key);
    if (round > TIMER_RENEWALS || background.has(key)) return setTimer(callback, delay, ...rest);
    const id = setTimer(() => {
      timers.delete(id);
      renewals.set(key, round);
      if (settings.discovering && ms > INSTANT_TIMER_MS) stateAtFirstTimer ??= pageState();
      try {
        callback.apply(window, rest);
      } finally {
        changedAt = now();
        wake();
      }
    }, delay);
    timers.set(id, ms);
    return id;
  });
  for (const clear of ['clearTimeout', 'clearInterval']) {
    wrap(window, clear, (clearTimer, self, [id]) => {
      timers.delete(id);
      return clearTimer(id);
    });
  }

  const observer = new MutationObserver((records) => {
    changedAt = now();
    if (document.readyState !== 'loading') {
      for (const { addedNodes } of records) {
        for (const node of addedNodes) {
          if (node.localName !== 'script' || !node.src || !/^(|module|.*javascript)$/.test(node.type) || node.noModule) continue;
          // Markup set through innerHTML never loads its scripts, so this wait has an end of its own.
          const close = open('GET', node.src);
          node.addEventListener('load', close);
          node.addEventListener('error', close);
          later(close, OVERDUE_MS);
        }
      }
    }
    wake();
  });
  const watch = (root) => observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  watch(document);
  wrap(Element.prototype, 'attachShadow', (attach, self, args) => {
    const root = Reflect.apply(attach, self, args);
    shadowRoots.add(root);
    watch(root);
    return root;
  });

  for (const type of ['pointerdown', 'keydown', 'beforeinput', 'change', 'drop', 'hashchange', 'popstate']) {
    addEventListener(type, noteAction, true);
  }
  // An action inside a frame reaches the page around it only as a loss of focus.
  addEventListener('blur', (event) => event.target === window && noteAction());
  for (const type of ['click', 'input', 'submit', 'pointerover', 'DOMContentLoaded', 'load']) {
    addEventListener(type, (event) => (type !== 'load' || event.target === document) && stir(), true);
  }
  addEventListener('beforeunload', () => (leaving = true));
  addEventListener('pageshow', () => {
    leaving = false;
    stir();
  });
  if (settings.discovering) {
    // A page that is drawn before its handlers are attached changes in no other way that can be seen.
    wrap(EventTarget.prototype, 'addEventListener', (listen, self, args) => {
      if (/^(click|submit|input|change)$/.test(args[0])) effects++;
      return Reflect.apply(listen, self, args);
    });
  }

  function spinning() {
    const onScreen = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
    const view = new View();
    return view.find(view.root, isSpinner).some((element) => overlaps(element.getBoundingClientRect(), onScreen));
  }

  const animating = () =>
    document.getAnimations().some(({ playState, effect }) =>
      playState === 'running' && effect?.getComputedTiming().endTime <= LONGEST_TIMER_MS && effect.target?.textContent.trim());

  // Why the page is not at rest to this degree, or null.
  function busy(degree) {
    const level = DEGREES.indexOf(degree);
    const idle = now() - stirredAt;
    if (leaving) return 'a navigation is under way';
    if (level >= 1 && document.readyState === 'loading') return 'the document is loading';
    if (level >= 1 && document.readyState !== 'complete' && now() < OVERDUE_MS) return 'the document is loading';
    for (const { key, at, writes, endless } of requests) {
      const age = now() - at;
      if (background.has(key) || (endless && age > LONGEST_TIMER_MS)) continue;
      if (writes || (level >= 1 && (level === 3 || age < OVERDUE_MS))) return `${key.replace(/^BODY/, 'the body of')} has not ended`;
    }
    const longest = level >= 2 && idle < OVERDUE_MS ? LONGEST_TIMER_MS : idle < RESTLESS_MS ? INSTANT_TIMER_MS : -1;
    if (framesDue || [...timers.values()].some((ms) => ms <= longest)) return 'the page is still at work';
    if (level < 2) return null;
    if (frameIsLate()) return 'the page is still at work';
    if (idle < STILL_MS || (now() - changedAt < STILL_MS && idle < RESTLESS_MS + LONGEST_TIMER_MS)) return 'the page is changing';
    if (idle < OVERDUE_MS && animating()) return 'the page is changing';
    return (level === 3 || idle < OVERDUE_MS) && spinning() ? 'the page says that it is loading' : null;
  }

  // Resolves when something happens in the page, and after `ms` at the latest.
  function change(ms) {
    return new Promise((resolve) => {
      const watcher = () => {
        watchers.delete(watcher);
        later(resolve, 2);
      };
      watchers.add(watcher);
      later(watcher, ms);
    });
  }

  // Waits up to `ms` for rest, and gives the reason when there is none.
  async function rest(degree, ms) {
    const deadline = now() + ms;
    let reason;
    while ((reason = busy(degree)) && now() < deadline) await change(reason.includes('loading') ? 50 : 15);
    return reason;
  }

  return {
    busy,
    change,
    rest,
    pause: (ms) => new Promise((resolve) => later(resolve, ms)),
    // The page hears of QAgent's scrolling with the next frame. What it does then is an answer, and no background work.
    async scrolled() {
      renewals.clear();
      stir();
      while (frameIsLate()) await change(15);
    },
    // A navigation that ended as a download or an empty reply leaves this document in place.
    stay: () => void (leaving = false),
    // Counts the requests, and while discovering the handlers, that the page has added.
    started: () => effects,
    acted: () => textBefore !== null,
    wasShown: (text) => textBefore !== null && folded(textBefore).includes(folded(text)),
    timersMattered: () => stateAtFirstTimer !== null && stateAtFirstTimer !== pageState(),
  };
})();

// Keeps the page on the allowed hosts: a link or a form that leads elsewhere is stopped before its request is sent.

const isAllowed = (url) => !/^https?:$/.test(url.protocol) || new RegExp(settings.hosts, 'i').test(url.host);
let refusedHost = null;

function refuses(address) {
  const destination = URL.canParse(address, document.baseURI) ? new URL(address, document.baseURI) : location;
  if (isAllowed(destination)) return false;
  refusedHost = destination.host;
  return true;
}

function refusesForm(form, submitter) {
  const setting = (name) => submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name) ?? '';
  return /^(|_self|_top|_parent)$/.test(setting('target')) && setting('method') !== 'dialog' && refuses(setting('action'));
}

if (window === top) {
  window.navigation?.addEventListener('navigate', (event) => {
    if (event.cancelable && refuses(event.destination.url)) event.preventDefault();
  });
  // A form is stopped sooner, because Playwright waits for its navigation even after that has been cancelled.
  const stopForm = (event) => !event.defaultPrevented && refusesForm(event.target, event.submitter) && event.preventDefault();
  // Added anew at each submit, so that it runs after the page's own handlers, which may send the form themselves.
  const goLast = () => {
    removeEventListener('submit', stopForm);
    addEventListener('submit', stopForm);
  };
  addEventListener('submit', goLast, true);
  HTMLFormElement.prototype.submit = new Proxy(HTMLFormElement.prototype.submit, {
    apply: (submit, form) => (refusesForm(form) ? undefined : submit.call(form)),
  });
}

// The host that the flow tried to reach, or was redirected to, against `allowed_hosts`.
function offLimits() {
  const host = refusedHost ?? (window === top && !isAllowed(location) ? location.host : null);
  refusedHost = null;
  return host;
}

// What the page listens for, which tells whether a control is ready and how a field must be typed into.

const POINTER_EVENTS = /^(click|(pointer|mouse)(down|up)|touch(start|end))$/;
const KEY_EVENTS = /^key(down|press|up)$/;
const listeners = new WeakMap();

EventTarget.prototype.addEventListener = new Proxy(EventTarget.prototype.addEventListener, {
  apply(listen, target, args) {
    const [type, handler] = args;
    if (target instanceof Node && (POINTER_EVENTS.test(type) || (settings.discovering && KEY_EVENTS.test(type)))) {
      if (!listeners.has(target)) listeners.set(target, []);
      listeners.get(target).push([type, handler]);
    }
    return Reflect.apply(listen, target, args);
  },
});

function handlersOf(node, types) {
  const set = ['click', 'mousedown', 'pointerdown', 'keydown', 'keypress', 'keyup'].map((type) => [type, node[`on${type}`]]);
  return [...set, ...(listeners.get(node) ?? [])].filter(([type, handler]) => handler && types.test(type)).map(([, handler]) => handler);
}

function* outwards(node) {
  for (; node; node = node.assignedSlot ?? node.parentNode ?? node.host) yield node;
}

// A button that does nothing by itself, and that nothing listens to.
function isUnwired(element) {
  if (!element.matches('button, [role=button]') || element.matches('a[href], label, summary, input, [popovertarget], [commandfor]')) return false;
  if (element.form && element.type !== 'button') return false;
  return ![...outwards(element)].some((node) => handlersOf(node, POINTER_EVENTS).length || node.matches?.('a[href], label'));
}

async function wired(element, ms) {
  const deadline = performance.now() + ms;
  while (isUnwired(element) && element.isConnected && performance.now() < deadline) await activity.change(25);
  return !isUnwired(element) || !element.isConnected;
}

// 'all' for a field that may need a real press of every key, and 'last' where one press is enough to be noticed.
function keysNeeded(field) {
  if (!field.matches('textarea, input') || !/^(textarea|text|search|email|url|tel|password)$/.test(field.type)) return null;
  const keyStarting = (node, prefix) => Object.keys(node).find((key) => key.startsWith(prefix));
  // React listens for everything at its root, and keeps what a field itself handles in the field's props.
  const props = field[keyStarting(field, '__reactProps')] ?? {};
  const own = [...handlersOf(field, KEY_EVENTS), props.onKeyDown, props.onKeyPress, props.onKeyUp].filter(Boolean).map(String);
  const waitsForEnter = (source) => /enter|escape|\b(13|27)\b/i.test(source) && !/backspace|key\.length/i.test(source);
  if (!own.every(waitsForEnter)) return 'all';
  const around = [...outwards(field)].filter((node) => !keyStarting(node, '_reactListening'));
  return own.length || around.some((node) => handlersOf(node, /^key(press|up)$/).length) ? 'last' : null;
}

// Looks for a text in lists that draw only what is in view, or that load more at their end.

const PAGE_SCROLLED = 0.9;

function scrollers(view) {
  const scrolls = (box) => box.scrollHeight > box.clientHeight + 20;
  const inner = view.find(view.root, (one) => /auto|scroll/.test(view.entries.get(one).style.overflowY) && !one.matches('select, textarea'));
  return [...inner.reverse(), document.scrollingElement].filter((box) => box && scrolls(box));
}

const contentOf = (view, box) => (box === document.scrollingElement ? view.root : box);

// Most of its height is room that is kept for rows which are not there.
function isVirtual(view, box) {
  if (box.scrollHeight < 3 * box.clientHeight) return false;
  const isDrawn = (one) =>
    one.matches('img, video, canvas, iframe, svg, textarea') || view.entries.get(one).content.some((piece) => piece.trim?.());
  const drawn = view.find(contentOf(view, box), isDrawn).map((one) => one.getBoundingClientRect()).sort((a, b) => a.top - b.top);
  const top = (box === document.scrollingElement ? 0 : box.getBoundingClientRect().top) - box.scrollTop;
  let [reached, empty] = [top, 0];
  for (const rect of [...drawn, { top: top + box.scrollHeight, bottom: 0 }]) {
    if (rect.top - reached > box.clientHeight) empty += rect.top - reached;
    reached = Math.max(reached, rect.bottom);
  }
  return drawn.length >= 5 && empty > box.scrollHeight / 2;
}

async function scrollBox(box, top, degree) {
  box.scrollTo({ top, behavior: 'instant' });
  await activity.scrolled();
  await activity.rest(degree, 2 * OVERDUE_MS);
  const view = new View();
  return view.text(contentOf(view, box));
}

// Whether the text turned up between the box's top and `end`. The box is left where it did.
async function scrollThrough(box, text, end = Infinity) {
  const atEnd = () => box.scrollTop + box.clientHeight >= Math.min(end, box.scrollHeight) - 2;
  let before = null;
  for (let top = 0; box.isConnected; top = box.scrollTop + PAGE_SCROLLED * box.clientHeight) {
    const from = box.scrollTop;
    let shown = await scrollBox(box, top, 'ready');
    // Rows that are drawn or loaded late would otherwise be scrolled past.
    if (shown === before || atEnd()) shown = await scrollBox(box, box.scrollTop, atEnd() ? 'certain' : 'settled');
    if (hasWords(shown, text)) return true;
    if (atEnd() || (top && box.scrollTop === from)) break;
    before = shown;
  }
  return false;
}

// A search outlasts one look at a check, so each look waits a little for the one that is under way.
let search = null;

async function searched(key, boxes, text, { staying }) {
  const run = async () => {
    for (const box of boxes) {
      const from = box.scrollTop;
      const found = await scrollThrough(box, text, staying ? box.scrollHeight : Infinity);
      if (staying || !found) await scrollBox(box, from, 'ready');
      if (found) return 'found';
    }
    return 'missing';
  };
  if (search?.key !== key) search = { key, outcome: run() };
  return Promise.race([search.outcome, activity.pause(300).then(() => 'searching')]);
}

// The meaning of every check. QAgent's replay and the standalone specs both call `judge`, so they cannot disagree.
//
// A matcher gets the scene and its arguments, and gives { holds, expected, seen }. It may add `early`, when what it
// found cannot belong to the page that is being left, and `final`, when waiting would only let a fault disappear.

const plural = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;
const listed = (texts, limit = 4) =>
  texts.slice(0, limit).map((text) => quoted(text, 80)).join(', ') + (texts.length > limit ? ', …' : '');

const PLACES = {
  items: { words: ' in a list', find: itemsIn },
  controls: { words: ' on a control', find: (view, root) => view.find(root, (one) => CONTROL_ROLES.has(roleOf(one))) },
  headings: { words: ' in a heading', find: (view, root) => view.find(root, (one) => roleOf(one) === 'heading') },
  columns: { words: ' as a column', find: (view, root) => view.find(root, (one) => roleOf(one) === 'columnheader') },
  placeholders: { words: ' as a placeholder', find: (view, root) => view.find(root, (one) => !!one.placeholder) },
};

function searchText({ view, roots, frames }, text, { match = 'words', among, column } = {}) {
  // 'Nothing matches "x"' in the place of rows does not list "x".
  const standsIn = (root) => ['row', 'listitem', 'option'].includes(roleOf(root)) && isPlaceholder(view, root);
  let places = roots.filter((root) => !standsIn(root) || hasWords(text, view.text(root)));
  if (among) places = places.flatMap((root) => PLACES[among].find(view, root));
  if (column) places = places.map((row) => cellUnder(view, row, column)).filter(Boolean);
  const read = (place) =>
    among === 'placeholders' ? [place.placeholder] : among === 'controls' ? [view.text(place), nameOf(place)] : [view.text(place)];
  const texts = places.flatMap(read);
  if (!among) texts.push(...frames.map((frame) => frame.text));
  const bare = (line) => folded(line).replace(/^[\s'*:.!]+|[\s'*:.!]+$/g, '');
  const found =
    match === 'exact'
      ? [...texts, ...places.flatMap((place) => view.texts(place))].some((line) => bare(line) === bare(text))
      : texts.some((line) => hasWords(line, text, { stated: match === 'stated' }));
  const where = column ? ` under ${quoted(column)}` : (PLACES[among]?.words ?? '');
  return { found, texts, where };
}

function whatIsThere(scene, text, texts) {
  const { view, roots, scoped } = scene;
  const field = roots.flatMap((root) => view.find(root, (one) => FIELD_ROLES.has(roleOf(one)) && one.type !== 'password'));
  const typed = field.some((one) => hasWords(valueOf(one), text)) ? ' (it is only the value of a field)' : '';
  if (scoped && texts.length === 1) return `it shows ${quoted(texts[0], 200)}${typed}`;
  const nearest = nearestLine(texts.join('\n'), text);
  if (nearest) return `the nearest text is ${quoted(nearest)}${typed}`;
  const headlines = [...outermost(messagesIn(view, view.root)), ...PLACES.headings.find(view, view.root)];
  const instead = scoped ? texts : headlines.map((one) => view.text(one));
  return `it is not there${typed}${instead.length ? `; there is ${listed(instead)}` : ''}`;
}

function describeMessages(view, roots) {
  const all = roots.flatMap((root) => possibleMessagesIn(view, root));
  const outer = outermost(all.map(({ element }) => element));
  const warns = (message) => TONE_MARKUP.warning.test(markupWords(message));
  return all.map(({ element, doubtful }) => ({
    text: view.text(element),
    tone: toneOf(view, element),
    warns: warns(element),
    outer: outer.includes(element),
    doubtful,
  }));
}

// A doubtful message proves no claim that there is one, yet spoils a claim that there is none.
function searchMessages({ view, roots, frames }, { tone, words = [], denies } = {}, { doubtfulToo = false } = {}) {
  const own = describeMessages(view, roots);
  const all = [...own, ...frames.flatMap((frame) => frame.messages)];
  const found = all.filter(({ text, tone: actual, warns, doubtful }) => {
    if (doubtful && !doubtfulToo) return false;
    if (tone && actual !== tone && !(tone === 'warning' && warns)) return false;
    if (!words.every((word) => hasWords(text, word))) return false;
    if (denies === undefined || !words.length) return true;
    const matched = (part) => words.filter((word) => hasWords(part, word)).length;
    const parts = tidy(text).toLowerCase().split(/(?<=[.!?])\s|\n/);
    const sentences = parts.filter((part) => matched(part) === Math.max(...parts.map(matched)));
    return denies === sentences.some((part) => DENIAL.test(part)) && (denies || tone === 'error' || actual !== 'error');
  });
  const kind = `${tone ?? ''} message${words.length ? ` with ${listed(words, 9)}` : ''}${denies ? ' and a denial' : ''}`.trim();
  const said = [...new Set((found.length ? found : all.filter((message) => message.outer)).map((message) => tidy(message.text)))];
  const seen = all.length ? `the page says ${listed(said)}` : 'there is no message';
  return { found, inThisFrame: found.filter((message) => own.includes(message)), kind, seen };
}

// The lists within the check's place that draw only some of their rows.
function virtualLists({ view, roots, scoped }, ofRows) {
  const holds = (box, root) => root.contains(box) || (ofRows && box.contains(root));
  return scrollers(view).filter((box) => (!scoped || roots.some((root) => holds(box, root))) && isVirtual(view, box));
}

function everyOneShows(scene, text, options) {
  const items = scene.roots.filter((item) => !isPlaceholder(scene.view, item));
  const searches = items.map((item) => searchText({ ...scene, roots: [item], frames: [] }, text, options));
  const others = searches.filter(({ found }) => !found);
  const verdict = { holds: false, expected: `${quoted(text)}${searches[0]?.where ?? ''} in every item` };
  if (!items.length) return { ...verdict, seen: 'there are none' };
  if (virtualLists(scene, true).length) return { ...verdict, seen: 'the list draws only the rows in view' };
  return { ...verdict, holds: !others.length, seen: `${others.length} of ${items.length} lack it: ${listed(others.flatMap(({ texts }) => texts))}` };
}

const widgetsIn = ({ view, roots }, widget) => roots.flatMap((root) => view.find(root, WIDGETS[widget]));
// Something that an action has just brought up is a finding, even if it would go away by itself.
const broughtUp = (text) => activity.acted() && !activity.wasShown(text) && !activity.busy('ready');

const SIGN_IN = /^(sign|log) ?(in|on)$/;
const SIGN_OUT = /\b(sign|log) ?(out|off)\b/;
const REFUSAL = /\b(invalid|incorrect|wrong|bad|failed|unable)\b.{0,30}\b(password|credentials?|log ?in|sign ?in|user ?name)|\b(password|credentials?|log ?in|sign.?in|authentication)\b.{0,30}\b(invalid|incorrect|wrong|failed|refused)\b/;

const MATCHERS = {
  toShow(scene, text, options) {
    if (options?.every) return everyOneShows(scene, text, options);
    const { found, texts, where } = searchText(scene, text, options);
    const isMessage = () => messagesIn(scene.view, scene.view.root).some((one) => hasWords(scene.view.text(one), text));
    const inThisFrame = () => scene.scoped || hasWords(scene.view.text(), text);
    return {
      holds: found,
      early: found && inThisFrame() && (!activity.wasShown(text) || (!activity.busy('ready') && isMessage())),
      expected: `${quoted(text)}${where}`,
      seen: found ? 'it is shown' : whatIsThere(scene, text, texts),
    };
  },

  async toLack(scene, text, options = {}) {
    if (!text.trim()) return { holds: false, final: true, expected: 'a text to look for', seen: 'its variable is empty' };
    const { found, where } = searchText(scene, text, options);
    const final = found && !options.passing && broughtUp(text);
    const expected = `no ${quoted(text)}${where}`;
    const key = `lacks ${text}`;
    const lists = found || options.column || search?.key === key || activity.busy('certain') ? [] : virtualLists(scene, options.many);
    const outcome = lists.length || search?.key === key ? await searched(key, lists, text, { staying: true }) : null;
    if (outcome === 'searching') return { holds: false, loading: true, expected, seen: 'the list was too long to look through' };
    if (outcome === 'found') return { holds: false, final: true, expected, seen: 'scrolling brings it up' };
    return { holds: !found, final, expected, seen: 'it is shown' };
  },

  toShowMessage(scene, options) {
    const { found, inThisFrame, kind, seen } = searchMessages(scene, options);
    const article = kind.startsWith('e') ? 'an' : 'a';
    return { holds: found.length > 0, early: inThisFrame.length > 0 && !activity.busy('ready'), expected: `${article} ${kind}`, seen };
  },

  toLackMessage(scene, options = {}) {
    const { found, inThisFrame, kind, seen } = searchMessages(scene, options, { doubtfulToo: true });
    const final = !options.passing && inThisFrame.some((message) => broughtUp(message.text));
    return { holds: !found.length, final, expected: `no ${kind}`, seen };
  },

  toShowAny(scene, widget) {
    const holds = widgetsIn(scene, widget).length > 0;
    return { holds, fleeting: widget === 'spinner', expected: `a ${widget}`, seen: 'there is none' };
  },

  toLackAny(scene, widget) {
    const found = widgetsIn(scene, widget);
    const text = found.length ? scene.view.text(found[0]).trim() : '';
    return { holds: !found.length, expected: `no ${widget}`, seen: `there is one${text && `: ${quoted(text)}`}` };
  },

  toBeShown: ({ roots }) => ({ holds: roots.length > 0, expected: 'the element to be shown', seen: 'it is not' }),

  toBeGone: ({ roots }) => ({ holds: !roots.length, expected: 'the element to be gone', seen: 'it is shown' }),

  toNumber(scene, wanted, { inside } = {}) {
    let { view, roots } = scene;
    if (inside) roots = outermost(roots.flatMap((root) => itemsIn(view, root)));
    const { least = 0, most = Infinity } = typeof wanted === 'number' ? { least: wanted, most: wanted } : wanted;
    const items = roots.filter((item) => !isPlaceholder(view, item)).map((item) => view.text(item));
    const amount = least === most ? '' : most === Infinity ? 'at least ' : least ? `${least} to ` : 'at most ';
    const expected = amount + plural(most === Infinity ? least : most, 'item');
    if (most < Infinity && items.length >= 5 && virtualLists({ ...scene, roots }, true).length) {
      return { holds: false, expected, seen: 'the list draws only the rows in view, so they cannot be counted' };
    }
    return {
      holds: items.length >= least && items.length <= most,
      expected,
      seen: items.length ? `there ${items.length === 1 ? 'is' : 'are'} ${items.length}: ${listed(items)}` : 'there are none',
    };
  },

  toShowInOrder({ view, roots }, texts) {
    const all = roots.map((root) => view.text(root)).join('\n');
    const positions = texts.map((text) => findWords(all, text));
    const actual = texts.filter((_, index) => positions[index] >= 0).sort((a, b) => findWords(all, a) - findWords(all, b));
    return {
      holds: positions.every((at, index) => at > (positions[index - 1] ?? -1)),
      expected: `${listed(texts, 9)} in this order`,
      seen: actual.length ? `the page has ${listed(actual, 9)}` : 'none of them is shown',
    };
  },

  toHold({ roots: [field] }, value, { partly, negated } = {}) {
    const actual = field ? valueOf(field) : null;
    const same = (text) => text.replace(/\s+/g, ' ').trim() === value.replace(/\s+/g, ' ').trim();
    const matches = field && (partly ? hasWords(actual, value) : same(actual) || (field.localName === 'select' && same(field.value)));
    return {
      holds: !!field && !!matches !== !!negated,
      expected: `${negated ? 'a value other than' : partly ? 'a value with' : 'the value'} ${quoted(value)}`,
      seen: field?.type === 'password' ? 'it holds another' : `it holds ${quoted(actual ?? '')}`,
    };
  },

  toBeInState({ view, roots }, state, { negated, every, orGone } = {}) {
    const states = roots.map((element) => STATES[state](element.control ?? element, view));
    const wrong = states.filter((actual) => actual !== !negated);
    const opposite = wrong.includes(undefined) ? `cannot be ${state}` : negated ? `is ${state}` : `is not ${state}`;
    return {
      holds: (roots.length > 0 || !!orGone) && !wrong.length,
      early: orGone,
      expected: `${every ? 'every one' : 'it'} ${negated ? 'not ' : ''}to be ${state}`,
      seen: every ? `${wrong.length} of ${roots.length} ${opposite}` : `it ${opposite}`,
    };
  },

  toBeAt(scene, part, text, { relation = 'contains', negated } = {}) {
    let matches;
    let actual = document.title;
    if (part === 'title') {
      matches = { is: folded(actual) === folded(text), ends: folded(actual).endsWith(folded(text)) }[relation] ?? true;
      matches &&= hasWords(actual, text);
    } else {
      const decode = (address) => { try { return decodeURI(address); } catch { return address; } };
      const trimmed = (address) => decode(address).replace(/\/$/, '');
      const whole = /^https?:/.test(text);
      actual = decode(location.href.slice(whole ? 0 : location.origin.length));
      // The query often names another page, as in /login?next=/account, so it counts only when the step writes one.
      const compared = /[?=&]/.test(text) ? actual : actual.replace(/\?[^#]*/, '');
      const forms = [compared, compared.replace(/#.*/, ''), compared.replace(/^.*#!?(?=\/)/, '')].map(trimmed);
      if (relation === 'is') matches = forms.includes(trimmed(text));
      else if (relation === 'ends') matches = forms.some((form) => form.endsWith(trimmed(text))) && hasWords(compared, text.replace(/\/$/, '') || '/');
      else matches = hasWords(compared.replace(/[-._]/g, '/'), decode(text).replace(/[-._]/g, '/'));
    }
    const verb = { is: 'be', contains: 'contain', ends: 'end with' }[relation];
    return {
      holds: matches !== !!negated,
      expected: `the ${part === 'url' ? 'URL' : part} ${negated ? 'not ' : ''}to ${verb} ${quoted(text)}`,
      seen: `it is ${quoted(actual, 300)}`,
    };
  },

  // Not a check of a flow: it gives `remember` its value.
  toRead({ view, roots: [root], scoped }, pattern) {
    const isField = root && FIELD_ROLES.has(roleOf(root)) && root.type !== 'password';
    const text = !root ? '' : isField ? valueOf(root) : view.text(root);
    const escaped = (words) => words.replace(/[.*+?^${}()|[\]\\]/g, '\\$&').replace(/\s+/g, '\\s+');
    const [before, after = ''] = pattern.split('*').map(escaped);
    const source = `${before.replace(/^(?=\w)/, '(?<!\\w)')}(\\S.*?)${after || '(?=\\.?\\s*$|\\.\\s)'}`;
    const matches = pattern ? Array.from(text.matchAll(new RegExp(source, 'gim')), (match) => match[1]) : [text];
    const found = [...new Set(matches.map((value) => value.replace(/\s+/g, ' ').trim()).filter(Boolean))];
    return {
      holds: found.length === 1,
      value: found[0],
      expected: pattern ? `one text like ${quoted(pattern)}` : 'a text to remember',
      seen: found.length ? `there are ${listed(found)}` : scoped ? `it shows ${quoted(text)}` : 'there is none',
    };
  },

  // Not a check of a flow either: it scrolls until the text is shown, or with none to the end.
  async toReach({ view }, text) {
    const verdict = { expected: `to scroll to ${quoted(text)}`, seen: 'it is not in anything that scrolls' };
    if (!text) {
      // Rows that are still to come would move the end.
      await activity.rest('settled', OVERDUE_MS);
      for (const box of scrollers(new View())) await scrollBox(box, box.scrollHeight, 'ready');
      return { ...verdict, holds: true, early: true };
    }
    const place = view.find(view.root, (one) => hasWords(view.text(one), text)).at(-1);
    if (place && !search) {
      place.scrollIntoView({ block: 'center', behavior: 'instant' });
      return { ...verdict, holds: true };
    }
    if (!search && activity.busy('settled')) return { ...verdict, loading: true };
    const outcome = await searched(`reach ${text}`, scrollers(view), text, { staying: false });
    if (outcome === 'found') search = null;
    return { ...verdict, loading: outcome !== 'missing', final: outcome === 'missing', seen: outcome === 'missing' ? verdict.seen : 'the list went on' };
  },

  toRaiseDialog({ natives: { dialogs } }, text, { answered, negated } = {}) {
    const found = dialogs.some((one) => (!text || hasWords(one.text, text)) && (!answered || one.answered === answered));
    return {
      holds: found !== !!negated,
      early: found,
      final: found && negated,
      expected: `${negated ? 'no' : 'a'} native dialog${text && ` with ${quoted(text)}`}`,
      seen: dialogs.length ? `one said ${listed(dialogs.map((one) => one.text))}` : 'there was none',
    };
  },

  toDownload({ natives: { downloads } }, name, { text, negated } = {}) {
    const pattern = new RegExp(`^${name.split('*').map((part) => part.replace(/[^\w]/g, '\\$&')).join('.*') || '.*'}$`, 'i');
    const named = downloads.filter((file) => pattern.test(file.name));
    const whole = named.filter((file) => file.size);
    const readable = whole.filter((file) => typeof file.text === 'string');
    // A comma parts the cells of a CSV file, and does not group the digits of one number.
    const showing = readable.filter((file) => text && [file.text, file.text.replaceAll(',', ' , ')].some((one) => hasWords(one, text)));
    const holds = text ? readable.length > 0 && showing.length > 0 !== !!negated : negated ? !named.length : whole.length > 0;
    const content = readable.length ? `holds ${quoted(readable[0].text)}` : 'is not a text file of up to 5 MB';
    const fault = !whole.length ? 'is empty or broke off' : text ? content : 'came';
    return {
      holds,
      early: !negated,
      loading: downloads.some((file) => file.arriving),
      expected: `${negated && !text ? 'no' : 'a'} download${name && ` of ${quoted(name)}`}${text ? ` with${negated ? 'out' : ''} ${quoted(text)}` : ''}`,
      seen: named.length ? `${quoted(named[0].name)} ${fault}` : downloads.length ? `there came ${listed(downloads.map((file) => file.name))}` : 'there was none',
    };
  },

  toBeSignedIn({ view }) {
    const controls = view.find(view.root, (one) => ['button', 'link', 'menuitem'].includes(roleOf(one)));
    const names = controls.map((control) => folded(nameOf(control)));
    const messages = outermost(messagesIn(view, view.root)).map((message) => view.text(message));
    const refusal = tidy(view.text()).split('\n').find((line) => REFUSAL.test(line.toLowerCase()));
    const asks = view.find(view.root, (one) => one.type === 'password' || one.autocomplete === 'one-time-code').length > 0 || names.some((name) => SIGN_IN.test(name));
    const nearlyEmpty = view.text().length < 400;
    const problem =
      errorPage(view) ??
      (names.some((name) => SIGN_OUT.test(name)) ? null : asks || (refusal && nearlyEmpty) ? 'the page still asks to sign in' : null);
    const said = messages[0] ?? refusal;
    return {
      holds: !problem,
      early: !activity.busy('ready') && !view.find(view.root, isSpinner).length && (!activity.acted() || names.some((name) => SIGN_OUT.test(name))),
      expected: 'to be signed in',
      seen: `${problem}${said ? ` and says ${quoted(said)}` : ''}`,
    };
  },
};

// These judge any number of elements. The rest need a locator that names one.
const takesMany = (matcher, args) =>
  ['toNumber', 'toShowInOrder', 'toLack', 'toBeGone'].includes(matcher) || args.some((arg) => arg?.every === true || arg?.many);

function errorPage(view) {
  const status = performance.getEntriesByType('navigation')[0]?.responseStatus;
  if (status >= 400) return `the page is an error page (${status})`;
  return view.text().trim() ? null : 'the page is blank';
}

let heldLastTime = null;

// One look at a check. The caller repeats it until `passed`, `final`, or its time is up; `loading` stops its clock.
// `elements` is null for the whole page, and `frames` holds what the page's visible frames show.
async function judge(elements, { matcher, args, frames, natives }) {
  const view = new View();
  const roots = elements ? elements.filter((element) => view.shows(element)) : [view.root].filter(Boolean);
  const verdict = await MATCHERS[matcher]({ view, roots, frames, natives, scoped: !!elements }, ...args);
  // A frame does not see the actions on the page around it, so it cannot tell what is new.
  verdict.early &&= window === top;
  const anchor = args.find((arg) => typeof arg?.anchor === 'string')?.anchor;
  if (elements && roots.length > 1 && !takesMany(matcher, args)) {
    Object.assign(verdict, { holds: false, lost: true, seen: `its locator matches ${roots.length} elements` });
  } else if (elements && !roots.length && !verdict.holds && matcher !== 'toNumber') {
    Object.assign(verdict, { lost: true, seen: 'the element is not on the page' });
  } else if (anchor !== undefined && verdict.holds) {
    const reached = hasWords(view.text(), anchor) ? null : `the page is not the one expected: it does not show ${quoted(anchor)}`;
    const problem = errorPage(view) ?? reached;
    if (problem) Object.assign(verdict, { holds: false, seen: problem });
  }

  const degree = anchor !== undefined ? 'certain' : verdict.early ? 'saved' : 'settled';
  const framesBusy = verdict.early ? null : frames.find((frame) => frame.busy)?.busy;
  const waiting = verdict.holds && !verdict.fleeting ? (activity.busy(degree) ?? framesBusy) : null;
  // The locator was resolved a moment before this call, maybe before the page came to rest, so it must hold twice.
  const key = verdict.holds && !waiting ? JSON.stringify([matcher, args]) : null;
  const passed = key !== null && (!elements || !!verdict.early || heldLastTime === key);
  heldLastTime = passed ? null : key;
  if (passed || verdict.final) search = null;
  const result = { passed, offLimits: offLimits(), final: !!verdict.final, lost: !!verdict.lost, expected: verdict.expected, seen: verdict.seen, value: verdict.value };
  if (key !== null || verdict.final) return { ...result, loading: !passed };
  if (waiting) {
    await (waiting === framesBusy ? activity.change(50) : activity.rest(degree, 200));
    return { ...result, seen: `the page did not come to rest: ${waiting}`, loading: true, restless: true };
  }
  const loading = !!verdict.loading || /loading|navigation|ended/.test(activity.busy('certain') ?? '');
  await activity.change(100);
  return { ...result, loading };
}

const rest = async ({ degree, ms }) => ({ busy: await activity.rest(degree, ms), offLimits: offLimits() });
const stay = activity.stay;

function frameReport() {
  const view = new View();
  return { text: view.text(), messages: describeMessages(view, [view.root]), busy: activity.busy('settled') };
}

// The oracles of exploration. Each lists the defects of its kind as { subject, text }, where the subject stays the
// same whenever the defect is met again. The explorer and its reproduction specs both ask here.

const steadied = (text, unique) => oneLine(text).replaceAll(unique, '0').replace(/[\w-]*\d[\w-]*/g, '*').slice(0, 120);
const isIgnored = (...texts) => settings.ignore.some((pattern) => texts.some((text) => new RegExp(pattern).test(text)));
const isOwn = (address) => URL.canParse(address) && /^https?:/.test(address) && isAllowed(new URL(address)) && !isIgnored(address);
const outline = (element) => `${element.localName}${Array.from(element.classList).slice(0, 1).map((name) => `.${name}`)}`;
const called = (element) => (nameOf(element) ? quoted(nameOf(element), 40) : outline(element));

const JUNK = /(?:^|[\s:(,$€£])(undefined|NaN|\[object Object\]|Invalid Date)(?=$|[\s.,:;!)%])/;
const ERROR_HEADING =
  /^(\d{3}\W*)?(internal server error|server error|application error|something went wrong|(an )?unexpected error|an error (has )?occurred|bad gateway|service unavailable|(page )?not found|traceback \(most recent)/;

// Whether anything came of the last press of the pointer. A ripple inside the control is no effect.
let press = null;
const noteEffect = () => void (press &&= (effectWatcher.disconnect(), { ...press, effect: true }));
const effectWatcher = new MutationObserver((records) => {
  const isOwnLook = ({ target, attributeName }) => press.control.contains(target) && !/^(aria-|disabled|open|hidden)/.test(attributeName ?? '');
  if (!records.every(isOwnLook) || press.control.textContent !== press.label) noteEffect();
});
const fieldValues = () => JSON.stringify(Array.from(document.querySelectorAll('input, textarea, select'), (one) => [one.value, one.checked]));
addEventListener('pointerdown', (event) => {
  const control = event.composedPath().find((one) => one.matches?.('a, button, input, [role=button]'));
  press = control && { control, label: control.textContent, href: location.href, values: fieldValues(), started: activity.started() };
  if (press) effectWatcher.observe(control.getRootNode(), { subtree: true, childList: true, attributes: true, characterData: true });
}, true);
for (const type of ['invalid', 'scroll', 'toggle', 'copy', 'play', 'pause', 'reset', 'beforeprint', 'fullscreenchange', 'focusin', 'click']) {
  addEventListener(type, (event) => press && !press.effect && !event.composedPath().includes(press.control) && noteEffect(), true);
}

// Where the focus went at each press of Tab. The caller presses the key that this asks for, until it asks for none.
let tabbing = null;
const MOST_TABS = 120;
const TABS_IN_A_TRAP = 12;

function nextKey(begin) {
  if (begin) tabbing = { seen: [], escaped: false, trap: null };
  const [element, { seen }] = [focused(), tabbing];
  if (!begin && (element === document.body || element?.localName === 'iframe' || seen.push(element) > MOST_TABS)) return null;
  const circle = new Set(seen.slice(-TABS_IN_A_TRAP));
  if (seen.length < TABS_IN_A_TRAP || circle.size > TABS_IN_A_TRAP / 3) return 'Tab';
  if (!tabbing.escaped) {
    tabbing = { ...tabbing, seen: [], escaped: true };
    return 'Escape';
  }
  const view = new View();
  const reachable = (one) => one.tabIndex >= 0 && !one.disabled && !one.closest('[inert]') && one.type !== 'radio';
  const beyond = view.find(view.root, (one) => CONTROL_ROLES.has(roleOf(one)) && reachable(one) && !circle.has(one));
  if (beyond.length && !closest(element, isDialog)) tabbing.trap = view.find(view.root, (one) => circle.has(one))[0] ?? element;
  return null;
}

const ORACLES = {
  uncaught: ({ faults, unique }) =>
    faults
      .filter((fault) => !fault.status && (!fault.url || isOwn(fault.url)) && !isIgnored(`uncaught exception: ${fault.text}`))
      .map(({ text }) => ({ subject: steadied(text.split('\n')[0], unique), text: quoted(text, 200) })),

  'server-error': ({ faults, unique }) =>
    faults
      .filter(({ status, url, method }) => status >= 500 && isOwn(url) && !isIgnored(`${method} ${url} answered ${status}`))
      .map(({ status, url, method }) => ({ status, request: `${method} ${new URL(url).pathname}` }))
      // What was typed may stand in the path, and is no part of the bug.
      .map(({ status, request }) => ({ subject: steadied(request.replace(/[^/]*%.*/, '0'), unique), text: `${request.slice(0, 150)} answered ${status}` })),

  'dead-file': ({ faults, unique }) => {
    const missing = faults.filter(({ status, type }) => [404, 410].includes(status) && ['script', 'stylesheet'].includes(type));
    const broken = Array.from(document.images).filter((image) => image.complete && !image.naturalWidth && image.checkVisibility());
    const paths = [...missing.map(({ url }) => url), ...broken.map((image) => image.currentSrc)].filter(isOwn).map((url) => new URL(url).pathname);
    return paths.map((path) => ({ subject: steadied(path, unique), text: `${path} does not load` }));
  },

  'error-page': ({ view, unique }) => {
    if (!/^https?:/.test(location.href) || document.contentType !== 'text/html' || performance.getEntriesByType('navigation')[0]?.responseStatus >= 400) return [];
    const subject = steadied(location.pathname, unique);
    const drawn = view.text().trim() || view.find(view.root, (one) => one.matches('img, svg, canvas, video, iframe, input, embed')).length;
    const lines = [...PLACES.headings.find(view, view.root).map((one) => view.text(one)), view.text().trim().split('\n')[0]];
    const heading = view.text().length < 2000 && lines.find((line) => line.length < 80 && ERROR_HEADING.test(folded(line)));
    return heading || !drawn ? [{ subject, text: heading ? `the page says ${quoted(heading)}` : 'the page is blank' }] : [];
  },

  junk: ({ view, unique }) =>
    view
      .find(view.root, (one) => view.entries.get(one).content.some((piece) => JUNK.test(piece.trim?.() ?? '')) && !one.closest('pre, code'))
      .map((one) => [one, tidy(view.text(one)).split('\n').find((line) => JUNK.test(line) && line.split(' ').length <= 10)])
      .filter(([, line]) => line)
      .map(([one, line]) => ({ subject: steadied(`${line.match(JUNK)[1]} in ${outline(one)}`, unique), text: `the page shows ${quoted(line)}` })),

  // A sanitiser that lets formatting through never lets a handler through.
  markup: ({ unique }) =>
    Array.from(document.querySelectorAll('u[onclick]')).filter((one) => one.textContent.includes(unique)).slice(0, 1)
      .map(() => ({ subject: '', text: 'typed text became an element with an event handler' })),

  duplicate: ({ view, unique }) => {
    const rows = outermost(itemsIn(view, view.root).filter((item) => view.text(item).includes(unique)));
    const twins = rows.filter((row) => row.parentElement === rows[0].parentElement);
    return twins.length > 1 ? [{ subject: '', text: `${twins.length} records were made` }] : [];
  },

  inert: ({ natives }) => {
    const unchanged = press && !press.effect && press.href === location.href && press.values === fieldValues();
    const idle = unchanged && press.started === activity.started() && !natives.dialogs.length && !natives.downloads.length;
    return idle ? [{ subject: '', text: `nothing happens when ${called(press.control)} is clicked` }] : [];
  },

  overflow: ({ view, unique }) => {
    const { clientWidth, scrollWidth } = document.documentElement;
    if (scrollWidth <= clientWidth + 16 || /hidden|clip/.test(getComputedStyle(document.documentElement).overflowX + getComputedStyle(view.root).overflowX)) return [];
    const reaches = (one) => one.getBoundingClientRect().left + scrollX + Math.max(one.offsetWidth ?? 0, one.children.length ? 0 : one.scrollWidth);
    const widest = view.find(view.root, (one) => Math.abs(reaches(one) - scrollWidth) < 24)[0] ?? view.root;
    return [{ subject: steadied(outline(widest), unique), text: `${outline(widest)} makes the page ${scrollWidth} pixels wide, on a screen of ${clientWidth}` }];
  },

  trap: ({ unique }) =>
    tabbing?.trap ? [{ subject: steadied(called(tabbing.trap), unique), text: `neither Tab nor Escape leads on from ${called(tabbing.trap)}` }] : [],

  async 'dead-link'({ subject }) {
    const link = Array.from(document.links).find((one) => one.href.replace(location.origin, '') === subject);
    const reply = link && (await fetch(link.href).catch(() => null));
    return [404, 410].includes(reply?.status) ? [{ subject, text: `the link ${called(link)} leads to ${subject}, which answers ${reply.status}` }] : [];
  },

  async accessibility({ subject }) {
    const only = subject ? { type: 'rule', values: [subject] } : { type: 'tag', values: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'] };
    const { violations } = await axe.run(document, { runOnly: only, resultTypes: ['violations'], iframes: false });
    return violations
      .filter(({ impact }) => ['serious', 'critical'].includes(impact))
      .map(({ id, help, nodes }) => ({ subject: id, text: `${help} (${id}): ${plural(nodes.length, 'element')}, such as ${nodes[0].target}` }));
  },
};

async function defects({ kinds, natives, unique, subject }) {
  const scene = { view: new View(), natives, faults: natives.faults, unique, subject };
  const found = await Promise.all(kinds.map(async (kind) => (await ORACLES[kind](scene)).map((defect) => ({ kind, ...defect }))));
  return found.flat();
}

MATCHERS.toBeFreeOf = async ({ natives }, kind, { subject = '', unique }) => {
  const expected = `no defect of the kind "${kind}"`;
  // A defect counts only on the page at rest, and so does its absence.
  if (activity.busy('settled')) return { holds: false, loading: true, expected, seen: 'the page did not come to rest' };
  const found = (await defects({ kinds: [kind], natives, unique, subject })).find((defect) => defect.subject === subject);
  return { holds: !found, early: true, final: !!found, expected, seen: found?.text };
};

Object.defineProperty(window, '__qagent', { value: { judge, rest, stay, frameReport, wired, nextKey } });
}
