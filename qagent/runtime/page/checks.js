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
