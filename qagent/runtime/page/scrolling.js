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
