// @ts-check
// Text that is drawn, and still cannot be seen: it is under an opaque cover, or in its background's colour.

const MOST_COVERS = 20;
const OPAQUE = 0.95;
// They stand over the page for a moment, and what is under them is there all the same.
const POPUP = 'dialog, [popover], [aria-modal=true], [role=dialog], [role=alertdialog], [role=menu], [role=listbox], [role=tooltip], [role=alert], [role=status]';

/** @param {View} view */
function coversOf(view) {
  const screen = viewport();
  return view.positioned
    .flatMap((element) => {
      const { style, clip, faded } = view.entry(element);
      if (faded || colourOf(style.backgroundColor)[3] < OPAQUE || Number(style.zIndex) < 0 || style.visibility !== 'visible') return [];
      const box = element.getBoundingClientRect();
      if (!overlaps(box, screen) || !overlaps(box, clip) || box.height < 16) return [];
      if (around(element).some((one) => Number(getComputedStyle(one).opacity) < OPAQUE)) return [];
      const whole = sharedWidth(box, screen) * sharedHeight(box, screen) > 0.9 * innerWidth * innerHeight;
      const pinned = !!closest(element, (one) => /fixed|sticky/.test(getComputedStyle(one).position));
      // Scrolling brings text out from under a bar that is pinned to the screen.
      if (!whole && (pinned || element.closest(POPUP) || element.querySelector(POPUP))) return [];
      return [{ element, box, whole, blanket: whole && pinned, entry: view.entry(element) }];
    })
    .sort((one, other) => other.box.width * other.box.height - one.box.width * one.box.height)
    .slice(0, MOST_COVERS);
}

/** @param {View} view @param {Run} run @param {Element} cover @param {Box} box @param {Map<string, Element[]>} stacks */
function liesUnder(view, run, cover, box, stacks) {
  // The pointer cannot tell where such text lies.
  if (view.entry(run.parent).style.pointerEvents === 'none') return false;
  // What has scrolled out of its own box is not drawn where the cover is.
  const isScrolledOut = (/** @type {Element} */ one) => /auto|scroll/.test(getComputedStyle(one).overflow) && !holds(one, cover) && !encloses(boxOf(one), run.box);
  if (!encloses(box, viewport()) && around(run.parent).some(isScrolledOut)) return false;
  /** @type {(from: number, to: number, least: number, most: number) => number} */
  const middle = (from, to, least, most) => Math.round(Math.min(Math.max((from + to) / 2, least + 1), most - 2));
  const x = middle(run.box.left, run.box.right, Math.max(0, box.left), Math.min(innerWidth, box.right));
  const y = middle(run.box.top, run.box.bottom, Math.max(0, box.top), Math.min(innerHeight, box.bottom));
  const stack = stacks.get(`${x} ${y}`) ?? /** @type {Document} */ (cover.getRootNode()).elementsFromPoint(x, y);
  stacks.set(`${x} ${y}`, stack);
  const depth = stack.indexOf(cover);
  return depth >= 0 && !stack.slice(0, depth).some((one) => holds(one, run.parent) && !holds(one, cover));
}

/** The colour behind an element's text, or null where a picture is. @param {Element | null} element @param {Map<Element, Colour | null>} known @returns {Colour | null} */
function backgroundOf(element, known) {
  if (!element) return /dark/.test(getComputedStyle(document.documentElement).colorScheme) ? null : [255, 255, 255, 1];
  if (!known.has(element)) {
    const style = getComputedStyle(element);
    const own = colourOf(style.backgroundColor);
    known.set(element, style.backgroundImage !== 'none' ? null : own[3] > OPAQUE ? own : own[3] > 0.1 ? null : backgroundOf(parentOf(element), known));
  }
  return known.get(element) ?? null;
}

/** Boxes that are painted, and so may lie between a text and the background of its ancestors. @param {View} view */
const paintedBoxes = (view) =>
  view.elements
    .filter((one) => {
      const { style } = view.entry(one);
      return one.matches('img, video, canvas, svg, iframe') || style.backgroundImage !== 'none' || colourOf(style.backgroundColor)[3] > 0;
    })
    .map((element) => ({ element, box: element.getBoundingClientRect() }));

/** @param {View} view @param {Run} run @param {Map<Element, Colour | null>} backgrounds */
function isCamouflaged(view, run, backgrounds) {
  const { style } = view.entry(run.parent);
  const [ink, paper] = [colourOf(style.color), backgroundOf(run.parent, backgrounds)];
  if (!paper || [0, 1, 2].some((channel) => Math.abs(ink[channel] - paper[channel]) > 6)) return false;
  if (!(run.parent instanceof HTMLElement) || style.textShadow !== 'none' || parseFloat(style.webkitTextStrokeWidth)) return false;
  const decorated = (/** @type {Element} */ one) =>
    ['::before', '::after'].some((pseudo) => getComputedStyle(one, pseudo).content !== 'none') ||
    getComputedStyle(one).boxShadow.includes('inset') || getComputedStyle(one).mixBlendMode !== 'normal';
  if (around(run.parent).some(decorated)) return false;
  return !view.once(paintedBoxes).some(({ element, box }) => overlaps(box, run.box) && !holds(element, run.parent));
}

/** Only what lies under a cover of the whole screen is `certain` to be no part of the page now. @param {View} view */
function* concealedRuns(view) {
  const [covers, stacks, backgrounds] = [coversOf(view), new Map(), new Map()];
  for (const run of view.runs) {
    const cover = covers.find(({ element, box, blanket, entry }) => {
      const own = run.at >= entry.start && run.at < entry.end;
      return !own && (blanket || (encloses(box, run.box) && overlaps(run.box, viewport()))) && liesUnder(view, run, element, box, stacks);
    });
    if (cover || isCamouflaged(view, run, backgrounds)) yield { run, certain: !!cover?.whole };
  }
}
