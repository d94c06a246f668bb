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
