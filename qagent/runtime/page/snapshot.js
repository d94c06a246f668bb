// The page as plain data, for discovery and healing. Specs do not need this file.

const KEPT_ATTRIBUTES = ['id', 'class', 'name', 'type', 'href', 'placeholder', 'title', 'alt', 'autocomplete', 'accept', 'maxlength', 'min'];
const MOST_ELEMENTS = 100000;

// The elements of the latest snapshot, by their place in it.
let observed = [];
let places = new Map();
const seenBefore = new WeakSet();
const seenNow = new Set();
let seenSince = null;

function attributesOf(view, element, role, testId) {
  const attributes = {};
  const keep = (name, value) => value && (attributes[name] = value.replace(/\s+/g, ' ').trim().slice(0, 500));
  for (const name of KEPT_ATTRIBUTES) keep(name, element.getAttribute(name));
  keep('testid', element.getAttribute(testId));
  keep('level', role === 'heading' ? (element.ariaLevel ?? element.localName.slice(1)) : '');
  if (!CONTROL_ROLES.has(role) && !isField(element) && element.localName !== 'summary') return attributes;
  keep('label', statedLabel(view, element));
  keep('placeholder', element.getAttribute('aria-placeholder') ?? element.getAttribute('data-placeholder'));
  if (element.localName === 'button' || isTick(element)) keep('value', element.getAttribute('value'));
  const pictures = Array.from(element.querySelectorAll('svg, use, i, img, [class*=icon]')).slice(0, 4);
  const icon = (one) => `${markupWords(one)} ${one.getAttribute('data-icon') ?? ''} ${one.getAttribute('href') ?? ''}`;
  keep('icon', pictures.map(icon).join(' '));
  return attributes;
}

function isCovered(element, box) {
  const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
  if (x < 0 || y < 0 || x > innerWidth || y > innerHeight) return false;
  const top = element.getRootNode().elementFromPoint(x, y);
  return !!top && !element.contains(top) && !top.contains(element);
}

function flagsOf(view, element, role, entry, box) {
  const inParts = partsOf(element).length > 0;
  const editable = (takesText(element) || inParts || role === 'slider') && !(role === 'spinbutton' && partsOf(element.closest('[role=group]') ?? element).length);
  const drawn = isField(element) && !inParts && fieldBox(view, element) !== element;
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
    readonly: editable && element.readOnly,
    clickable: control || pointer || !!element.onclick,
    draggable: element.getAttribute('draggable') === 'true',
    covered: shown && (control || pointer) && isCovered(drawn ? fieldBox(view, element) : element, drawn ? boxOf(fieldBox(view, element)) : box),
    // It takes more than typing to fill it.
    widget: editable && (inParts || role === 'slider' || isEditorInput(view, element) || (role === 'combobox' && element.readOnly) || inItsForm(element, '2001-02-03') !== '2001-02-03'),
    boxed: drawn,
    broken: element.localName === 'img' && element.complete && !element.naturalWidth,
    // A styled tick box that can be reached only through its label.
    proxied: isTick(element) && (!entry || !overlaps(box, entry.clip) || entry.style.visibility !== 'visible' || isCovered(element, box)),
    inert: element.inert || element.ariaHidden === 'true',
    new: shown && !seenBefore.has(element),
    dialog: isDialog(element),
    modal: element.matches('[aria-modal=true], dialog:modal'),
    floating: ['fixed', 'absolute'].includes(entry?.style.position),
    spinner: isSpinner(element),
    focused: element === focused(),
    checked: control && STATES.checked(element, view),
    pressable: element.hasAttribute('aria-pressed'),
    disabled: control && !STATES.enabled(element),
    selected: control && !isTick(element) && STATES.selected(element, view),
    required: control && STATES.required(element),
    expanded: aria(element, 'expanded'),
    collapsed: aria(element, 'expanded') === false,
    popup: !!element.ariaHasPopup && element.ariaHasPopup !== 'false',
    submits: !!element.form && ['submit', 'image'].includes(element.type),
    unwired: control && settings.discovering && isUnwired(element),
    [`keys-${editable && keysNeeded(element)}`]: editable && !!keysNeeded(element),
    placeholder: view.once(placeholders).has(element),
  };
  if (shown) seenNow.add(element);
  return Object.keys(flags).filter((flag) => flags[flag]);
}

const placeholders = (view) => new Set(view.once(collectionsOf).flatMap(({ fillers }) => fillers.filter((one) => !isHeaderRow(view, one, undefined, false) && !one.closest('tfoot') && cellsIn(view, one).length < 2)));

// What the page model knows beyond the tree, with each element as its place in the snapshot.
function modelOf(view) {
  const place = (element) => places.get(element) ?? -1;
  const known = (...elements) => elements.every((element) => places.has(element));
  return {
    collections: view.once(collectionsOf).filter(({ container }) => known(container)).map((list) => ({
      kind: list.kind,
      container: place(list.container),
      title: titleOf(view, list),
      look: list.look,
      aside: list.aside,
      virtual: !!panesOf(view, list),
      columns: list.columns.map(({ name }) => name),
      fillers: list.fillers.map(place).filter((at) => at >= 0),
      records: list.records.filter(({ parts }) => known(parts[0])).map((record) => [place(record.parts[0]), [...cellsOf(view, record)].filter(([, cell]) => known(cell)).map(([name, cell]) => [name, place(cell)])]),
    })),
    regions: view.once(regionsOf).filter(({ parts }) => known(...parts)).map(({ title, parts }) => [title, parts.map(place)]),
    values: view.once(labelledValues).filter(({ element }) => known(element)).map(({ label, text, element }) => [label, text, place(element)]),
  };
}

// `since` names the last action, so that "new" means new since then however often the page is observed.
function snapshot({ testId, since }) {
  if (since !== seenSince) {
    for (const element of observed) seenBefore[seenNow.has(element) ? 'add' : 'delete'](element);
    seenSince = since;
  }
  seenNow.clear();
  observed = [];
  places = new Map();
  const view = new View();
  if (view.entries.size > MOST_ELEMENTS) return { tooLarge: view.entries.size };
  const messages = new Map(view.once(messagesOf).filter(({ doubtful }) => !doubtful).map((message) => [message.element, message]));
  const records = view.once(recordsByPart);
  // A search may leave one card of a list, which is then known only by the look that they all had.
  for (const list of view.once(collectionsOf)) if (list.kind === 'cards' && !list.aside && list.records.length > 2) cardLooks.add(list.look);
  // A row that is drawn in several panes is one node, with its other parts inside it.
  const otherParts = (element) => (records.get(element)?.parts[0] === element ? records.get(element).parts.slice(1) : []);
  const isOtherPart = (element) => records.has(element) && records.get(element).parts[0] !== element;
  const nodes = [];

  function add(element) {
    const entry = view.entries.get(element);
    const role = roleOf(element);
    const box = element.getBoundingClientRect();
    const index = observed.push(element) - 1;
    places.set(element, index);
    const node = {
      tag: element.localName,
      role,
      name: (role ? nameOf(view, element, role) : statedLabel(view, element)).slice(0, 500),
      attributes: attributesOf(view, element, role, testId),
      flags: flagsOf(view, element, role, entry, box),
      box: [box.left + scrollX, box.top + scrollY, box.width, box.height].map(Math.round),
      content: [],
    };
    nodes.push(node);
    if (messages.has(element)) node.flags.push('message', messages.get(element).tone ?? 'neutral', ...(messages.get(element).fresh ? ['fresh'] : []));
    if (node.flags.includes('neutral') && toneOfWords(messages.get(element).text)) node.flags.push(`worded-${toneOfWords(messages.get(element).text)}`);
    if (view.once(fieldPlaces).has(element)) node.label = labelBeside(view, element);
    if (element.type !== 'password' && (FIELD_ROLES.has(role) || node.flags.includes('editable'))) node.value = valueOf(view, element);
    if (element.localName === 'select') {
      node.options = Array.from(element.options, (option) => option.label);
      if (entry && !isDropdown(element)) node.content = Array.from(element.options).slice(0, 500).map(add);
    } else if (element.localName === 'option') {
      node.content = [element.label];
    } else if (entry && element.localName !== 'svg') {
      node.content = entry.content.flatMap((child) =>
        typeof child === 'string' ? [child] : isOtherPart(child) ? [] : view.entries.has(child) ? [add(child)] : unrendered(child).map(add),
      );
      node.content.push(...otherParts(element).map(add));
    } else if (entry) {
      // Of a drawing, only its texts can be named.
      node.content = innermost(view.find(element, (one) => one.matches('text, foreignObject') && view.hasText(one))).map(add);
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
  const gone = bygoneMessages(view.once(messagesOf)).map(({ text, tone }) => [tone ?? '', text.trim()]);
  return { nodes, ...modelOf(view), gone, url: location.href, title: document.title, status: documentStatus(), timersMattered: activity.timersMattered() };
}

// Where these elements are in the latest snapshot. With `shownOnly`, those that a user cannot see are left out.
function placesOf(elements, shownOnly) {
  const view = shownOnly ? new View() : null;
  return elements.filter((element) => !view || view.shows(element)).map((element) => places.get(element) ?? -1);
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
