// @ts-check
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
const LATEST_FRAME_MS = 2000;
// A timer that renews itself this often with no action in between is background work.
const TIMER_RENEWALS = 3;
// These say that the page is slow or lively, and not that anything is still to come.
const [AT_WORK, CHANGING] = ['the page is still at work', 'the page is changing'];
/** @param {string | null | undefined} reason */
const isOnlyLively = (reason) => reason === AT_WORK || reason === CHANGING;

const activity = (() => {
  const now = performance.now.bind(performance);
  const later = clock.realTimeout;
  const requests = new Requests(now);
  /** @type {Map<number, number>} */
  const timers = new Map();
  /** @type {Map<string, number>} */
  const renewals = new Map();
  /** @type {Set<string>} */
  const endlessTimers = new Set();
  /** @type {Set<ShadowRoot>} */
  const shadowRoots = new Set();
  /** @type {Set<() => void>} */
  const watchers = new Set();
  let stirredAt = 0;
  let changedAt = 0;
  let framesDue = 0;
  let framesUndrawn = 0;
  let leaving = false;
  /** @type {string | null} */
  let textBefore = null;
  /** @type {string | null} */
  let foldedBefore = null;
  let textReadAt = -1;
  let handlersAdded = 0;
  /** @type {string | null} */
  let stateAtFirstTimer = null;
  // The user's actions so far. All the keys that are typed into one field are one.
  let actions = 0;
  let begunAtAction = 0;
  /** @type {EventTarget | null} */
  let typingIn = null;
  /** What was put into the page after the last action, each with its `stamp`. @type {WeakMap<Node, number>} */
  let rewritten = new WeakMap();
  /** How many actions there had been when each node came. @type {WeakMap<Node, number>} */
  const addedAt = new WeakMap();
  /** @type {Cause | null} */
  let running = null;

  const wake = () => watchers.forEach((watcher) => watcher());
  const cause = () => running ?? { action: actions };
  /** It stays the same for as long as no request is open or begins. */
  const stamp = () => (requests.awaited('all') ? requests.begun - 0.5 : requests.begun);

  // A callback goes on in the promises that it settles, so its cause holds until the next task.
  const nextTask = new MessageChannel();
  nextTask.port1.addEventListener('message', () => (running = null));
  nextTask.port1.start();
  /** @param {Cause} given */
  function enter(given) {
    if (!running) nextTask.port2.postMessage(0);
    running = clock.isAdvancing() ? { action: actions } : given;
  }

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
    const shadowed = [...shadowRoots].flatMap((root) => Array.from(root.childNodes, (node) => (node instanceof HTMLElement ? node.innerText : node.nodeValue)));
    return [document.body?.innerText, ...shadowed].join('\n');
  }

  function startAfresh() {
    running = null;
    renewals.clear();
    requests.noteAction(actions);
    stir();
  }

  /** @param {Event} event */
  function noteAction(event) {
    const target = event.composedPath()[0];
    const types = ['beforeinput', 'change'].includes(event.type) || (event instanceof KeyboardEvent && event.key?.length === 1);
    const begins = !['hashchange', 'popstate'].includes(event.type) && !(types && target === typingIn);
    if (begins) {
      actions++;
      begunAtAction = requests.begun;
      typingIn = types ? target : null;
      rewritten = new WeakMap();
    }
    stateAtFirstTimer = null;
    if (textBefore === null || (begins && changedAt >= textReadAt)) {
      textBefore = pageText();
      foldedBefore = null;
      textReadAt = now();
    }
    startAfresh();
  }

  /** Gives the function to call when it has ended. @param {PageRequest | null} request @param {PageRequest | null} [whole] */
  const closer = (request, whole = request) => (/** @type {number | undefined} */ status = undefined) => {
    if (!request || !whole || !requests.open.has(request)) return;
    requests.end(request, status);
    enter({ action: request.cause.action, after: whole });
    if (requests.isOfABatch(request)) renewals.clear();
    if (!request.background) stir();
  };

  /** @param {string} method @param {unknown} address @param {unknown} [body] */
  function open(method, address, body) {
    const comparable = body === undefined || body === null || typeof body === 'string' || body instanceof URLSearchParams;
    return requests.begin(method, String(address), comparable ? String(body ?? '') : undefined, cause());
  }

  /** @param {any} owner @param {string} name @param {(original: any, self: any, args: any[]) => unknown} apply */
  function wrap(owner, name, apply) {
    owner[name] = new Proxy(owner[name], { apply });
  }

  // A framework that renders in slices posts a message for each, and changes nothing until the last.
  wrap(MessagePort.prototype, 'postMessage', (post, self, args) => {
    if (self !== nextTask.port2) changedAt = now();
    return Reflect.apply(post, self, args);
  });

  /** @type {WeakMap<Response, PageRequest | null>} */
  const answered = new WeakMap();
  wrap(window, 'fetch', (fetch, self, args) => {
    const [input, options] = args;
    const request = open(options?.method ?? input?.method ?? 'GET', input?.url ?? input, options?.body ?? input?.body);
    const close = closer(request);
    /** @type {Promise<Response>} */
    const fetching = Reflect.apply(fetch, self, args);
    return fetching.then(
      (response) => (answered.set(response, request), close(response.status || undefined), response),
      (error) => (close(error instanceof TypeError && !leaving ? 0 : undefined), Promise.reject(error)),
    );
  });
  for (const reader of ['json', 'text', 'blob', 'arrayBuffer']) {
    wrap(Response.prototype, reader, (read, self, args) => {
      const whole = answered.get(self);
      const body = whole === undefined ? open('GET', self.url) : whole && requests.add({ ...whole, key: `the body of ${whole.key}`, writes: false });
      const close = closer(body, whole ?? body);
      return /** @type {Promise<unknown>} */ (Reflect.apply(read, self, args)).finally(close);
    });
  }
  /** @type {WeakMap<XMLHttpRequest, { method: string, url: unknown, close?: ReturnType<typeof closer> }>} */
  const opened = new WeakMap();
  wrap(XMLHttpRequest.prototype, 'open', (start, /** @type {XMLHttpRequest} */ self, args) => {
    const close = (/** @type {number | undefined} */ status) => opened.get(self)?.close?.(status);
    // Here, so that they run before the handlers that a page sets between `open` and `send`.
    if (!opened.has(self)) {
      self.addEventListener('readystatechange', () => self.readyState === XMLHttpRequest.DONE && self.status && close(self.status));
      self.addEventListener('error', () => close(leaving ? undefined : 0));
      for (const type of ['abort', 'timeout', 'load']) self.addEventListener(type, () => self.readyState === XMLHttpRequest.DONE && close(undefined));
    }
    close(undefined);
    opened.set(self, { method: args[0], url: args[1] });
    return Reflect.apply(start, self, args);
  });
  wrap(XMLHttpRequest.prototype, 'send', (send, /** @type {XMLHttpRequest} */ self, args) => {
    const asked = opened.get(self);
    if (asked && !asked.close && self.readyState === XMLHttpRequest.OPENED) asked.close = closer(open(asked.method, asked.url, args[0]));
    try {
      return Reflect.apply(send, self, args);
    } catch (error) {
      asked?.close?.();
      throw error;
    }
  });

  const effects = () => requests.begun + handlersAdded;
  const pageState = () => JSON.stringify([effects(), pageText(), Array.from(document.querySelectorAll('input, textarea'), (field) => /** @type {HTMLInputElement} */ (field).value)]);

  wrap(window, 'setInterval', (setTimer, _, [callback, ...rest]) => {
    const own = { action: cause().action, paced: true };
    return setTimer(typeof callback === 'function' ? (/** @type {unknown[]} */ ...args) => (enter(own), callback.apply(window, args)) : callback, ...rest);
  });
  wrap(window, 'setTimeout', (setTimer, _, [callback, delay, ...rest]) => {
    if (typeof callback !== 'function') return setTimer(callback, delay, ...rest);
    const ms = Number(delay) || 0;
    const own = { ...cause(), paced: cause().paced || ms > INSTANT_TIMER_MS };
    const key = ms > LONGEST_TIMER_MS ? '' : `${ms} ${callback}`;
    const round = (renewals.get(key) ?? 0) + 1;
    // Every `await sleep(ms)` has one key, so only a timer that no action set off is written off for good.
    const isOfTheAction = own.action === actions && actions > 0;
    if (round > TIMER_RENEWALS && ms > INSTANT_TIMER_MS) endlessTimers.add(key);
    if (!key || round > TIMER_RENEWALS || (endlessTimers.has(key) && !isOfTheAction)) return setTimer(() => (enter(own), callback.apply(window, rest)), delay);
    const id = setTimer(() => {
      timers.delete(id);
      renewals.set(key, round);
      if (settings.discovering && ms > INSTANT_TIMER_MS) stateAtFirstTimer ??= pageState();
      enter(own);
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
    wrap(window, clear, (clearTimer, _, [id]) => {
      timers.delete(id);
      return clearTimer(id);
    });
  }

  /** @param {Node} node */
  function awaitScript(node) {
    if (!(node instanceof HTMLScriptElement) || !node.src || !/^(|module|.*javascript)$/.test(node.type) || node.noModule) return;
    const close = closer(open('GET', node.src));
    for (const type of ['load', 'error']) node.addEventListener(type, () => close());
    // Markup set through innerHTML never loads its scripts, so this wait has an end of its own.
    later(close, OVERDUE_MS);
  }

  const observer = new MutationObserver((records) => {
    changedAt = now();
    const stamped = stamp();
    for (const { type, target, addedNodes } of records) {
      if (actions && type === 'characterData') rewritten.set(target, stamped);
      if (actions && type === 'characterData') addedAt.set(target, actions);
      for (const node of addedNodes) {
        if (actions) rewritten.set(node, stamped);
        if (actions) addedAt.set(node, actions);
        if (document.readyState !== 'loading') awaitScript(node);
      }
    }
    watchForToasts(records, stamped);
    wake();
  });
  /** @param {Node} root */
  function watch(root) {
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    hurryAnimationsIn(root);
  }
  watch(document);
  wrap(Element.prototype, 'attachShadow', (attach, self, args) => {
    /** @type {ShadowRoot} */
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
    addEventListener(type, (event) => {
      if (type === 'load' && event.target !== document) return;
      if (event.isTrusted) running = null;
      stir();
    }, true);
  }
  addEventListener('beforeunload', () => (leaving = true));
  addEventListener('pageshow', () => {
    leaving = false;
    stir();
  });
  if (settings.discovering) {
    // A page that is drawn before its handlers are attached changes in no other way that can be seen.
    wrap(EventTarget.prototype, 'addEventListener', (listen, self, args) => {
      if (/^(click|submit|input|change)$/.test(args[0])) handlersAdded++;
      return Reflect.apply(listen, self, args);
    });
  }

  function spinning() {
    const onScreen = new DOMRect(0, 0, innerWidth, innerHeight);
    const suspects = [document, ...shadowRoots].flatMap((root) => Array.from(root.querySelectorAll(root === document ? 'body, body *' : '*')).filter(isSpinner));
    // A view of the whole page costs more than all the rest of this, and most pages have no spinner to look at.
    const view = suspects.some((element) => element.checkVisibility()) && new View();
    return !!view && suspects.some((element) => view.shows(element) && overlaps(element.getBoundingClientRect(), onScreen));
  }

  const animating = () =>
    document.getAnimations().some(({ playState, effect }) =>
      playState === 'running' && effect instanceof KeyframeEffect && Number(effect.getComputedTiming().endTime) <= LONGEST_TIMER_MS && effect.target?.textContent?.trim());

  /** Why the page is not at rest to this degree, or null. @param {string} degree */
  function busy(degree) {
    const level = DEGREES.indexOf(degree);
    const idle = now() - stirredAt;
    if (leaving) return 'a navigation is under way';
    if (level >= 1 && document.readyState === 'loading') return 'the document is loading';
    if (level >= 1 && document.readyState !== 'complete' && now() < OVERDUE_MS) return 'the document is loading';
    const request = requests.awaited(level === 0 ? 'writes' : level === 3 ? 'all' : 'prompt');
    if (request) return `${request.key} has not ended`;
    const longest = level >= 2 && idle < OVERDUE_MS ? LONGEST_TIMER_MS : idle < RESTLESS_MS ? INSTANT_TIMER_MS : -1;
    if (framesDue || [...timers.values()].some((ms) => ms <= longest)) return AT_WORK;
    if (level < 2) return null;
    if (frameIsLate()) return AT_WORK;
    if (idle < STILL_MS || (now() - changedAt < STILL_MS && idle < RESTLESS_MS + LONGEST_TIMER_MS)) return CHANGING;
    if (idle < OVERDUE_MS && animating()) return CHANGING;
    return (level === 3 || (idle < OVERDUE_MS && !requests.holdsOne())) && spinning() ? 'the page says that it is loading' : null;
  }

  /** Resolves when something happens in the page, and after `ms` at the latest. @param {number} ms @returns {Promise<void>} */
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

  /** Waits up to `ms` for rest, and gives the reason when there is none. @param {string} degree @param {number} ms */
  async function rest(degree, ms) {
    const deadline = now() + ms;
    let reason;
    while ((reason = busy(degree)) && now() < deadline) await change(reason.includes('loading') ? 50 : 15);
    return reason;
  }

  /** The stamps of an element's texts that came after the last action. @param {Element} element */
  function stampsIn(element) {
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const found = [];
    while (texts.nextNode()) if (texts.currentNode.nodeValue?.trim()) found.push([...outwards(texts.currentNode)].map((node) => rewritten.get(node)).find((one) => one !== undefined));
    return found.filter((one) => one !== undefined);
  }

  return {
    busy,
    change,
    rest,
    requests,
    now,
    /** @param {number} ms @returns {Promise<void>} */
    pause: (ms) => new Promise((resolve) => later(resolve, ms)),
    /** Whether the page's short timers run out, or it is left, with no more requests begun than `before`. @param {number} before */
    async staysQuiet(before) {
      const deadline = now() + 2 * LONGEST_TIMER_MS;
      const isPending = () => !leaving && (framesDue > 0 || timers.size > 0);
      while (requests.begun === before && isPending() && now() < deadline) await change(15);
      return requests.begun === before;
    },
    // The page hears of QAgent's scrolling with the next frame. What it does then is an answer, and no background work.
    async scrolled() {
      startAfresh();
      while (frameIsLate()) await change(15);
    },
    /** For what QAgent does to the page with no event to tell of it. */
    act: () => noteAction(new Event('act')),
    // A navigation that ended as a download or an empty reply leaves this document in place.
    stay: () => void (leaving = false),
    // Counts the requests, and while discovering the handlers, that the page has added.
    started: effects,
    awaitsATimer: () => timers.size > 0 && now() - stirredAt < OVERDUE_MS,
    actions: () => actions,
    isTyping: () => typingIn !== null,
    /** Whether its text was put there after the last action, though the same words may have been there before. @param {Element} element */
    rewrote: (element) => stampsIn(element).length > 0,
    /** How many actions there had been when it was put into the page. @param {Node} node */
    cameAt: (node) => Math.max(0, ...Array.from(outwards(node), (one) => addedAt.get(one) ?? 0)),
    /** Whether no answer of the server's can have overtaken it. @param {Element} element */
    cameLast: (element) => requests.begun === begunAtAction || stampsIn(element).includes(requests.begun),
    acted: () => textBefore !== null,
    /** @param {string} text */
    wasShown: (text) => textBefore !== null && (foldedBefore ??= folded(textBefore).replaceAll(' ', '')).includes(folded(text).replaceAll(' ', '')),
    timersMattered: () => stateAtFirstTimer !== null && stateAtFirstTimer !== pageState(),
  };
})();
