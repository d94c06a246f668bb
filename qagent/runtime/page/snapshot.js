// The page as plain data, for discovery and healing. Specs do not need this file.

const KEPT_ATTRIBUTES = ['id', 'class', 'name', 'type', 'href', 'placeholder', 'title', 'alt', 'autocomplete', 'accept', 'maxlength', 'min'];
const TEXT_INPUTS = /^(text|search|email|url|tel|password|number|date|time|datetime-local|month|week|color|range)$/;
const MOST_ELEMENTS = 50000;

// The elements of the latest snapshot, by their place in it.
let observed = [];
const seenBefore = new WeakSet();
const seenNow = new Set();
let seenSince = null;

function attributesOf(element, role, testId) {
  const attributes = {};
  const keep = (name, value) => value && (attributes[name] = value.replace(/\s+/g, ' ').trim().slice(0, 500));
  for (const name of KEPT_ATTRIBUTES) keep(name, element.getAttribute(name));
  keep('testid', element.getAttribute(testId));
  keep('level', role === 'heading' ? (element.ariaLevel ?? element.localName.slice(1)) : '');
  if (!CONTROL_ROLES.has(role) && !element.isContentEditable && element.localName !== 'summary') return attributes;
  keep('label', labelOf(element));
  keep('placeholder', element.getAttribute('aria-placeholder') ?? element.getAttribute('data-placeholder'));
  if (element.localName === 'button' || isTick(element)) keep('value', element.getAttribute('value'));
  const pictures = Array.from(element.querySelectorAll('svg, use, i, img, [class*=icon]')).slice(0, 4);
  const icon = (one) => `${markupWords(one)} ${one.getAttribute('data-icon') ?? ''} ${one.getAttribute('href') ?? ''}`;
  keep('icon', pictures.map(icon).join(' '));
  return attributes;
}

function isCovered(element, box) {
  const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
  const top = element.getRootNode().elementFromPoint(x, y);
  return !!top && !element.contains(top) && !top.contains(element);
}

function flagsOf(view, element, role, entry, box) {
  const editable =
    (element.localName === 'input' && TEXT_INPUTS.test(element.type)) ||
    element.localName === 'textarea' ||
    (element.isContentEditable && !element.parentElement?.isContentEditable);
  const pointer = entry?.style.cursor === 'pointer' && view.entries.get(parentOf(element))?.style.cursor !== 'pointer';
  const control = CONTROL_ROLES.has(role) || editable || element.localName === 'summary';
  const shown = view.shows(element);
  const flags = {
    inline: entry?.inline,
    hidden: !shown,
    // A user's pointer would find it, though the eye does not: a control that fades in on hover.
    faded: !shown && entry?.faded && entry.style.visibility === 'visible' && overlaps(box, entry.clip),
    control,
    editable,
    clickable: control || pointer || !!element.onclick,
    draggable: element.getAttribute('draggable') === 'true',
    covered: shown && (control || pointer) && isCovered(element, box),
    // A styled tick box that can be reached only through its label.
    proxied: isTick(element) && (!entry || !overlaps(box, entry.clip) || entry.style.visibility !== 'visible' || isCovered(element, box)),
    inert: element.inert || element.ariaHidden === 'true',
    new: shown && !seenBefore.has(element),
    dialog: isDialog(element),
    modal: element.matches('[aria-modal=true], dialog:modal'),
    floating: ['fixed', 'absolute'].includes(entry?.style.position),
    spinner: isSpinner(element),
    focused: element === focused(),
    checked: STATES.checked(element),
    disabled: control && !STATES.enabled(element),
    selected: control && !isTick(element) && STATES.selected(element),
    required: control && STATES.required(element),
    expanded: aria(element, 'expanded'),
    collapsed: aria(element, 'expanded') === false,
    popup: !!element.ariaHasPopup && element.ariaHasPopup !== 'false',
    submits: !!element.form && ['submit', 'image'].includes(element.type),
    unwired: control && settings.discovering && isUnwired(element),
    [`keys-${editable && keysNeeded(element)}`]: editable && !!keysNeeded(element),
    placeholder: ['row', 'listitem', 'option'].includes(role) && isPlaceholder(view, element),
  };
  if (shown) seenNow.add(element);
  return Object.keys(flags).filter((flag) => flags[flag]);
}

// `since` names the last action, so that "new" means new since then however often the page is observed.
function snapshot({ testId, since }) {
  if (since !== seenSince) {
    for (const element of observed) seenBefore[seenNow.has(element) ? 'add' : 'delete'](element);
    seenSince = since;
  }
  seenNow.clear();
  observed = [];
  const view = new View();
  if (view.entries.size > MOST_ELEMENTS) return { tooLarge: view.entries.size };
  const messages = new Set(messagesIn(view, view.root));
  const nodes = [];

  function add(element) {
    const entry = view.entries.get(element);
    const role = roleOf(element);
    const box = element.getBoundingClientRect();
    const index = observed.push(element) - 1;
    const node = {
      tag: element.localName,
      role,
      name: (role ? nameOf(element, role) : labelOf(element)).slice(0, 500),
      attributes: attributesOf(element, role, testId),
      flags: flagsOf(view, element, role, entry, box),
      box: [box.left + scrollX, box.top + scrollY, box.width, box.height].map(Math.round),
      content: [],
    };
    nodes.push(node);
    if (messages.has(element)) node.flags.push('message', toneOf(view, element) ?? 'neutral');
    if (element.type !== 'password' && (FIELD_ROLES.has(role) || node.flags.includes('editable'))) node.value = valueOf(element);
    if (element.localName === 'select') {
      node.options = Array.from(element.options, (option) => option.label);
      if (entry && !isDropdown(element)) node.content = Array.from(element.options).slice(0, 500).map(add);
    } else if (element.localName === 'option') {
      node.content = [element.label];
    } else if (entry && element.localName !== 'svg') {
      node.content = entry.content.flatMap((child) =>
        typeof child === 'string' ? [child] : view.entries.has(child) ? [add(child)] : unrendered(child).map(add),
      );
    } else if (entry) {
      node.content = [view.text(element)];
    }
    return index;
  }

  // What is not rendered still matters when it is a file input, a styled tick box, or a control that hovering reveals.
  function unrendered(element) {
    if (element.matches('input[type=hidden]') || UNRENDERED.has(element.tagName)) return [];
    const wanted = 'input[type=file], input[type=checkbox], input[type=radio], button, a[href], [role=button]';
    const controls = element.matches(wanted) ? [element] : Array.from(element.querySelectorAll(wanted));
    return controls.length <= 6 ? controls : controls.filter((control) => control.type === 'file');
  }

  if (view.entries.has(view.root)) add(view.root);
  return { nodes, url: location.href, title: document.title, timersMattered: activity.timersMattered() };
}

// Where these elements are in the latest snapshot. With `shownOnly`, those that a user cannot see are left out.
function placesOf(elements, shownOnly) {
  const view = shownOnly ? new View() : null;
  return elements.filter((element) => !view || view.shows(element)).map((element) => observed.indexOf(element));
}

let pageAsked = false;
if (settings.discovering) {
  window.open = new Proxy(window.open, {
    apply(open, self, args) {
      const opened = Reflect.apply(open, self, args);
      pageAsked ||= opened !== window;
      return opened;
    },
  });
  for (const type of ['click', 'submit']) {
    addEventListener(type, (event) => {
      const source = event.composedPath().find((one) => one.matches?.(type === 'click' ? 'a[href]:not([download])' : 'form'));
      const target = event.submitter?.formTarget || source?.getAttribute('target');
      pageAsked ||= !event.defaultPrevented && !!target && !/^_(self|top|parent)$/.test(target) && !window.frames[target];
    });
  }
}

// Whether a tab or a pop-up was asked for since the last call.
function askedForPage() {
  const asked = pageAsked;
  pageAsked = false;
  return asked;
}

// What a person's own click, choice or Enter did, in the terms of a step. A password is never told.
function byHand(event) {
  const isControl = (one) => one instanceof Element && CONTROL_ROLES.has(roleOf(one));
  const element = event.composedPath().find(isControl) ?? event.composedPath()[0];
  const label = element instanceof Element && (nameOf(element) || element.innerText?.trim());
  if (!label || label.length > 80 || element.type === 'password') return null;
  const typed = FIELD_ROLES.has(roleOf(element));
  if (event.type === 'keydown') return typed && event.key === 'Enter' && element.localName === 'input' ? { action: 'press', label, value: element.value } : null;
  // Enter in a field makes the browser click the form's button, with no pointer.
  if (event.type === 'click') return typed || isTick(element) || element.control || (!event.detail && element !== focused()) ? null : { action: 'click', label };
  if (isTick(element)) return { action: element.checked ? 'check' : 'uncheck', label };
  return typed ? { action: element.localName === 'select' ? 'select' : 'fill', label, value: valueOf(element) } : null;
}
