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
  let foldedBefore = null;
  let textReadAt = -1;
  let effects = 0;
  let stateAtFirstTimer = null;
  // The user's actions so far. All the keys that are typed into one field are one.
  let actions = 0;
  let typingIn = null;
  let rewritten = new WeakSet();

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

  function noteAction(event) {
    const target = event.composedPath()[0];
    const types = ['beforeinput', 'change'].includes(event.type) || (event.type === 'keydown' && event.key?.length === 1);
    const begins = !['hashchange', 'popstate'].includes(event.type) && !(types && target === typingIn);
    if (begins) {
      actions++;
      typingIn = types ? target : null;
      rewritten = new WeakSet();
    }
    renewals.clear();
    stateAtFirstTimer = null;
    for (const request of requests) if (now() - request.at > OVERDUE_MS && !request.writes) background.add(request.key);
    if (textBefore === null || (begins && changedAt >= textReadAt)) {
      textBefore = pageText();
      foldedBefore = null;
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
    if (actions) {
      for (const { type, target, addedNodes } of records) {
        if (type === 'characterData') rewritten.add(target);
        for (const node of addedNodes) rewritten.add(node);
      }
    }
    watchForToasts(records);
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
  addEventListener('blur', (event) => event.target === window && noteAction(event));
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
    const suspects = [document, ...shadowRoots].flatMap((root) => Array.from(root.querySelectorAll(root === document ? 'body, body *' : '*')).filter(isSpinner));
    // A view of the whole page costs more than all the rest of this, and most pages have no spinner to look at.
    const view = suspects.some((element) => element.checkVisibility()) && new View();
    return !!view && suspects.some((element) => view.shows(element) && overlaps(element.getBoundingClientRect(), onScreen));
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
    actions: () => actions,
    isTyping: () => typingIn !== null,
    // Whether its text was put there after the last action, though the same words may have been there before.
    rewrote(element) {
      const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
      while (texts.nextNode()) if (texts.currentNode.data.trim() && [...outwards(texts.currentNode)].some((node) => rewritten.has(node))) return true;
      return false;
    },
    acted: () => textBefore !== null,
    wasShown: (text) => textBefore !== null && (foldedBefore ??= folded(textBefore).replaceAll(' ', '')).includes(folded(text).replaceAll(' ', '')),
    timersMattered: () => stateAtFirstTimer !== null && stateAtFirstTimer !== pageState(),
  };
})();
