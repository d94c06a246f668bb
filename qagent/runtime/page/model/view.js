// @ts-check
// What a person can see: one walk over the page that knows what is clipped, faded, turned away or hidden.

/**
 * @typedef {object} Entry
 * @property {CSSStyleDeclaration} style
 * @property {Box} clip
 * @property {boolean} faded
 * @property {boolean} inline
 * @property {(Element | string)[]} content
 * @property {number} start its first piece of text
 * @property {number} end
 * @property {number} place among the elements
 * @property {number} after the place of the first element that is not inside it
 * @property {boolean} [shown]
 */
/** @typedef {{ at: number, slot: number, parent: Element, text: string, box: Box }} Run */

const ICON_FONT = /\b(icons?|symbols)\b/i;
const GLYPHS = /\p{Co}/gu;

// Lists in which the flow itself chose, and editors in which it wrote. What it chose, like what it typed, is not the app's to show.
/** @type {WeakSet<EventTarget>} */
const chosenByUser = new WeakSet();
for (const type of ['input', 'beforeinput', 'paste']) {
  addEventListener(type, (event) => {
    const [target] = event.composedPath();
    chosenByUser.add((target instanceof Element && closest(target, isRichText)) || target);
  }, true);
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {Box} clip @returns {Box} */
function clipInside(element, style, clip) {
  if (/^rect\([01]px,? [01]px,? [01]px/.test(style.clip) || /^inset\((50|100)%/.test(style.clipPath)) return NOWHERE;
  if (style.overflow === 'visible' || ['inline', 'contents'].includes(style.display)) return clip;
  const scrolls = /auto|scroll/.test(style.overflow);
  if (element === document.body || element === document.documentElement) return scrolls && element.scrollTop ? EVERYWHERE : clip;
  const box = element.getBoundingClientRect();
  if (scrolls && !overlaps(box, clip)) return NOWHERE;
  // Whatever a box can be scrolled to is within a person's reach.
  /** @type {(overflow: string, from: 'left' | 'top', to: 'right' | 'bottom') => number[]} */
  const along = (overflow, from, to) =>
    overflow === 'visible' ? [clip[from], clip[to]]
    : /auto|scroll/.test(overflow) ? [-Infinity, Infinity]
    : scrolls ? [box[from], box[to]]
    : [Math.max(clip[from], box[from]), Math.min(clip[to], box[to])];
  const [[left, right], [top, bottom]] = [along(style.overflowX, 'left', 'right'), along(style.overflowY, 'top', 'bottom')];
  return { left, top, right, bottom };
}

/** @returns {Box} */
function pageClip() {
  const locked = [document.documentElement, document.body].some((one) => one && /hidden|clip/.test(getComputedStyle(one).overflowX));
  if (locked) return { ...viewport(), top: -scrollY, bottom: Infinity };
  return { ...EVERYWHERE, top: -scrollY, left: document.dir === 'rtl' ? -Infinity : -scrollX };
}

/** @param {Element} element */
function facesAway(element) {
  const turns = (/** @type {Element} */ one) => new DOMMatrix(getComputedStyle(one).transform).m33 < 0;
  let away = turns(element);
  for (let one = parentOf(element); one && getComputedStyle(one).transformStyle === 'preserve-3d'; one = parentOf(one)) {
    away = away !== turns(one);
  }
  return away;
}

/** What a control displays by itself. @param {Element} element */
function controlText(element) {
  if (element instanceof HTMLSelectElement) {
    return Array.from(isDropdown(element) ? element.selectedOptions : element.options, (option) => option.label).join('\n');
  }
  const field = /** @type {HTMLInputElement} */ (element);
  if (BUTTON_INPUTS.has(field.type)) return field.value || field.type.replace('button', '');
  if (['checkbox', 'radio', 'password'].includes(field.type)) return '';
  return field.value ? (field.readOnly || field.disabled ? field.value : '') : field.placeholder;
}

/** Whether two boxes hold parts of one amount or one word, as "$" and "24.00" may. @param {Run} one @param {Run} next */
function runsInto(one, next) {
  const gap = next.box.left - one.box.right;
  if (gap < -1 || gap > 1.5 || !onOneLine(one.box, next.box)) return false;
  const joint = `${one.text.slice(-2)}|${next.text.slice(0, 2)}`;
  return /[\p{Sc}+−-]\|[\d\p{Sc}]|\d[.,]\|\d|\d\|([.,]\d|[%\p{Sc}]$)|^[.,]\|\d|\d\|[.,]$|^\p{L}\|\p{L}$/u.test(joint);
}

class View {
  /** @param {Element | null} root */
  constructor(root = document.body ?? document.documentElement) {
    /** @type {Map<Element, Entry>} */
    this.entries = new Map();
    /** @type {Element[]} */
    this.elements = [];
    /** @type {string[]} */
    this.pieces = [];
    /** Text that proves nothing to be shown, yet spoils a claim that it is not. @type {Map<number, string>} */
    this.doubtful = new Map();
    /** @type {Run[]} */
    this.runs = [];
    /** Elements with text that is transparent now, and may fade in. @type {Element[]} */
    this.fading = [];
    /** @type {Element[]} */
    this.positioned = [];
    /** @type {Map<Element, HTMLLabelElement[]>} */
    this.labels = new Map();
    /** @type {Map<unknown, any>} */
    this.known = new Map();
    this.range = document.createRange();
    this.root = /** @type {Element} */ (root);
    if (!root) return;
    const page = pageClip();
    this.visit(root, page, page, false);
    for (const { run, certain } of concealedRuns(this)) this.conceal(run, certain);
    this.join();
  }

  /** Works something out once for this view. @template T @param {(view: View) => T} question @returns {T} */
  once(question) {
    if (!this.known.has(question)) this.known.set(question, question(this));
    return this.known.get(question);
  }

  /** @param {Element} element @param {Box} clip @param {Box} absoluteClip @param {boolean} faded */
  visit(element, clip, absoluteClip, faded) {
    if (UNRENDERED.has(element.tagName)) return;
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === 'none' || (display !== 'contents' && !element.checkVisibility())) return;
    const { position } = style;
    if (position === 'fixed') clip = viewport();
    if (position === 'absolute') clip = absoluteClip;
    if (position === 'fixed' || position === 'absolute') this.positioned.push(element);
    faded ||= Number(style.opacity) < 0.05;
    const inside = style.backfaceVisibility === 'hidden' && facesAway(element) ? NOWHERE : clipInside(element, style, clip);
    const inline = (display === 'inline' || display === 'contents') && element.localName !== 'br';
    // A tab parts two boxes on one line, so that a word in one does not deny a word in the next.
    const edge = inline ? '' : display.startsWith('inline') ? '\t' : '\n';
    const [start, place] = [this.pieces.push(edge), this.elements.push(element) - 1];
    /** @type {Entry} */
    const entry = { style, clip: inside === NOWHERE ? NOWHERE : clip, faded, inline, content: [], start, end: 0, place, after: 0 };
    this.entries.set(element, entry);
    if (element instanceof HTMLLabelElement && element.control) {
      this.labels.set(element.control, [...(this.labels.get(element.control) ?? []), element]);
    }
    if (['input', 'textarea', 'select'].includes(element.localName)) this.addControl(element, entry);
    else if (element.localName !== 'iframe') {
      const nextAbsolute = position === 'static' && inside !== NOWHERE ? absoluteClip : inside;
      for (const child of childrenOf(element)) {
        if (child instanceof Element) {
          this.visit(child, inside, nextAbsolute, faded);
          entry.content.push(child);
        } else if (child instanceof Text && child.data) this.addText(element, entry, child, inside);
      }
    }
    entry.end = this.pieces.push(edge);
    entry.after = this.elements.length;
  }

  /** @param {Element} element @param {Entry} entry */
  addControl(element, entry) {
    const text = controlText(element);
    const box = text && !entry.faded && entry.style.visibility === 'visible' && element.getBoundingClientRect();
    if (!box || !overlaps(box, entry.clip)) return;
    if (isDropdown(element)) {
      if (chosenByUser.has(element)) this.doubtful.set(this.pieces.push('') - 1, text);
      else this.pieces.push(text);
    } else if (BUTTON_INPUTS.has(/** @type {HTMLInputElement} */ (element).type)) this.addRun(element, entry, text, box);
    else {
      this.pieces.push(text);
      entry.content.push(text);
    }
  }

  /** @param {Element} parent @param {Entry} entry @param {Text} node @param {Box} clip */
  addText(parent, entry, node, clip) {
    const { style } = entry;
    if (style.visibility !== 'visible') return;
    const editor = /** @type {HTMLElement} */ (parent).isContentEditable && closest(parent, isRichText);
    if (editor && chosenByUser.has(editor)) return;
    // A space that does not break may group the digits of a number, so it stays as it is.
    const text = node.data.replace(GLYPHS, '').replace(/[ \t\n\r\f]+/g, ' ');
    if (entry.faded) return void (text.trim() && this.fading.push(parent));
    if (!text.trim()) return void (this.pieces.push(' '), entry.content.push(' '));
    if (style.color === 'rgba(0, 0, 0, 0)' && style.backgroundClip !== 'text') return;
    if (style.contentVisibility === 'hidden' || (parent instanceof HTMLDetailsElement && !parent.open)) return;
    // An icon font draws a word as a picture.
    if (/^\s*[a-z_]+\s*$/.test(text) && ICON_FONT.test(style.fontFamily.split(',')[0])) return;
    this.range.selectNodeContents(node);
    const box = this.range.getBoundingClientRect();
    if (overlaps(box, clip)) this.addRun(parent, entry, text, box);
  }

  /** @param {Element} parent @param {Entry} entry @param {string} text @param {Box} box */
  addRun(parent, entry, text, box) {
    this.runs.push({ at: this.pieces.push(text) - 1, slot: entry.content.push(text) - 1, parent, text, box });
  }

  /** @param {Run} run @param {string} text */
  rewrite(run, text) {
    this.pieces[run.at] = this.entry(run.parent).content[run.slot] = run.text = text;
  }

  /** @param {Run} run @param {boolean} certain */
  conceal(run, certain) {
    if (!certain) this.doubtful.set(run.at, run.text);
    this.rewrite(run, '');
  }

  join() {
    this.runs = this.runs.filter((run) => run.text);
    const joined = this.runs.filter((run, at) => at && run.parent !== this.runs[at - 1].parent && runsInto(this.runs[at - 1], run));
    for (const run of joined) this.rewrite(run, JOINER + run.text);
    // A gap that a person sees parts two words, though the markup has no space there.
    for (const [at, run] of this.runs.entries()) {
      const last = this.runs[at - 1];
      const isParted = last && last.parent !== run.parent && run.box.left - last.box.right > 2 && onOneLine(last.box, run.box);
      if (isParted && /^[\p{L}\p{N}]{2}$/u.test(last.text.slice(-1) + run.text[0])) this.rewrite(run, ` ${run.text}`);
    }
  }

  /** Of an element that is rendered. @param {Element} element */
  entry(element) {
    return /** @type {Entry} */ (this.entries.get(element));
  }

  /** @param {Element} element @returns {boolean} */
  shows(element) {
    if (element === document.documentElement) return true;
    const list = element instanceof HTMLOptionElement && element.closest('select');
    if (list) return this.shows(list);
    // A styled tick box hides the input itself, and a person sees its label.
    if (isTick(element) && this.labels.get(element)?.some((label) => this.shows(label))) return true;
    const entry = this.entries.get(element);
    if (!entry) return false;
    return (entry.shown ??= this.isDrawn(element, entry) || !!drawnFor(this, element));
  }

  /** @param {Element} element @param {Entry} entry @returns {boolean} */
  isDrawn(element, entry) {
    if (entry.style.visibility !== 'visible' || (entry.faded && !isTick(element))) return false;
    if (overlaps(element.getBoundingClientRect(), entry.clip)) return true;
    return entry.content.some((child) => (typeof child === 'string' ? !!child.trim() : this.entries.has(child) && this.isDrawn(child, this.entry(child))));
  }

  /** @param {Element | null} element */
  text(element = this.root, { doubtfulToo = false } = {}) {
    if (element instanceof HTMLOptionElement) return element.label;
    const entry = this.entries.get(element === document.documentElement ? this.root : /** @type {Element} */ (element));
    if (!entry) return '';
    const pieces = this.pieces.slice(entry.start, entry.end);
    if (doubtfulToo && this.doubtful.size) pieces.forEach((_, at) => (pieces[at] ||= this.doubtful.get(entry.start + at) ?? ''));
    return pieces.join('');
  }

  /** Its text without that of some elements in it. @param {Element} element @param {(inner: Element) => unknown} leftOut */
  textWithout(element, leftOut) {
    const entry = this.entries.get(element);
    if (!entry) return this.text(element);
    let [text, from] = ['', entry.start];
    for (const inner of this.elements.slice(entry.place + 1, entry.after)) {
      const { start, end } = this.entry(inner);
      if (start < from || !leftOut(inner)) continue;
      text += this.pieces.slice(from, start).join('') + (this.entry(inner).inline && roleOf(inner) !== 'button' ? ' ' : '\n');
      from = end;
    }
    return text + this.pieces.slice(from, entry.end).join('');
  }

  /** The runs of text in an element. @param {Element} element */
  runsIn(element) {
    const entry = this.entries.get(element);
    return entry ? this.runs.slice(this.runFrom(entry.start), this.runFrom(entry.end)) : [];
  }

  /** @param {Element} element */
  hasText(element) {
    const entry = this.entries.get(element);
    return !!entry && (this.runs[this.runFrom(entry.start)]?.at ?? Infinity) < entry.end;
  }

  /** The index of the first run at or after a piece. @param {number} piece */
  runFrom(piece) {
    let [low, high] = [0, this.runs.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.runs[middle].at < piece) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Its children that are rendered. @param {Element} element */
  children(element) {
    const content = this.entries.get(element)?.content ?? [];
    return /** @type {Element[]} */ (content.filter((child) => typeof child !== 'string' && this.entries.has(child)));
  }

  /** `root` and the shown elements inside it that pass `test`. @param {Element} root @param {(element: Element) => unknown} test */
  find(root, test) {
    const entry = this.entries.get(root === document.documentElement ? this.root : root);
    return entry ? this.elements.slice(entry.place, entry.after).filter((one) => test(one) && this.shows(one)) : [];
  }

  /** Each text that stands on its own inside `root`: an element's, or a run between two elements. @param {Element} root */
  texts(root) {
    return this.find(root, () => true).flatMap((element) => [
      this.text(element),
      ...this.entry(element).content.flatMap((run) => (typeof run === 'string' ? run.split('\n') : [])),
    ]);
  }
}

/** @type {View | null} */
let latestView = null;

// Nothing can change the page while a script runs, so the links of one locator share a view.
function currentView() {
  if (!latestView) queueMicrotask(() => (latestView = null));
  return (latestView ??= new View());
}
