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
