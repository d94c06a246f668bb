// @ts-check
// Shows, in the screenshot of a failure, what the step was about.

const MOST_MARKS = 10;
/** @type {HTMLElement[]} */
let spotMarks = [];

/**
 * What a check names, or the text that it found wrongly there or nearest, or else the step's own elements.
 * @param {Element[] | null} elements null for the whole page
 * @param {{ matcher: string, args: any[] } | null} check
 */
function spotsOf(elements, check) {
  const view = new View();
  const own = (elements ?? []).filter((element) => view.shows(element));
  const claim = check && claimOf(check.matcher, check.args, !!elements);
  const root = elements ? own.length === 1 && own[0] : view.root;
  if (!claim || !root || OUTSIDE_THE_PAGE.has(claim.subject ?? '')) return own;
  const text = claim.name ?? [claim.has ?? claim.whole ?? []].flat()[0];
  if (!text) return own;
  // A wanted text that is there all the same stands in another place than the one that the check is about.
  const line = hasWords(view.text(root), text) ? (claim.name || isDenial(claim)) && text : !isDenial(claim) && nearestLine(view.text(root), text);
  const place = line && placeOfText(view, root, line);
  if (!place) return own;
  return [(claim.subject === 'records' && place.closest('tr, li, [role=row], [role=listitem]')) || place];
}

/** @param {Element} element */
function bringIntoView(element) {
  const { top, height } = element.getBoundingClientRect();
  element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  // At the very edge, a sticky bar could lie over it.
  if (element.getBoundingClientRect().top !== top) element.scrollIntoView({ block: height < innerHeight ? 'center' : 'start', behavior: 'instant' });
}

/** @type {(...given: Parameters<typeof spotsOf>) => void} */
const markSpot = (elements, check) => {
  const spots = spotsOf(elements, check).slice(0, MOST_MARKS);
  if (spots.length) bringIntoView(spots[0]);
  spotMarks = spots.map((spot) => {
    const { left, top, width, height } = spot.getBoundingClientRect();
    // A popover is drawn over dialogs too, and nothing clips it.
    const mark = Object.assign(document.createElement('qagent-mark'), { popover: 'manual' });
    mark.style.cssText = `all: initial; position: fixed; left: ${left - 6}px; top: ${top - 6}px; width: ${width + 6}px; height: ${height + 6}px;
      border: 3px solid #e6007e; border-radius: 6px; box-shadow: 0 0 0 2px #fff; pointer-events: none`;
    document.documentElement.append(mark);
    mark.showPopover();
    return mark;
  });
};

function unmarkSpot() {
  for (const mark of spotMarks.splice(0)) mark.remove();
}
