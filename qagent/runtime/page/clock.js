// @ts-check
// The page's clock, which a flow can set and advance. Playwright's own replaces the timers that rest is told from.

// More than this in one advance are skipped over, as a laptop's are while it sleeps.
const MOST_TIMERS_RUN = 20_000;

const clock = (() => {
  const RealDate = Date;
  const realNow = performance.now.bind(performance);
  const [setTimer, setRepeating, clearTimer] = [window.setTimeout.bind(window), window.setInterval.bind(window), window.clearTimeout.bind(window)];
  /** By the id that the page holds. @type {Map<number, { due: number, every?: number, run: () => void, real: number }>} */
  const pending = new Map();
  // How far the date is from the real one, and how far this document has been advanced.
  let [skew, advanced] = [0, 0];
  let [isSkewed, isAdvancing] = [false, false];

  const elapsed = () => realNow() + advanced;
  const dateNow = () => Math.round(RealDate.now() + skew);

  /** @param {number} id */
  function fire(id) {
    const timer = pending.get(id);
    if (timer?.every === undefined) pending.delete(id);
    else timer.due = elapsed() + timer.every;
    timer?.run();
  }

  for (const [name, start] of /** @type {const} */ ([['setTimeout', setTimer], ['setInterval', setRepeating]])) {
    /** @type {any} */ (window)[name] = new Proxy(window[name], {
      apply(_, __, [callback, delay, ...rest]) {
        if (typeof callback !== 'function') return start(callback, delay, ...rest);
        const ms = Math.max(0, delay | 0);
        /** @type {number} */
        const id = start(() => fire(id), delay);
        pending.set(id, { due: elapsed() + ms, every: name === 'setInterval' ? Math.max(ms, 4) : undefined, run: () => callback.apply(window, rest), real: id });
        return id;
      },
    });
  }
  for (const name of /** @type {const} */ (['clearTimeout', 'clearInterval'])) {
    /** @type {any} */ (window)[name] = new Proxy(window[name], {
      apply(_, __, [id]) {
        clearTimer(pending.get(Number(id))?.real ?? id);
        pending.delete(Number(id));
      },
    });
  }

  function skewTheDate() {
    if (isSkewed) return;
    isSkewed = true;
    window.Date = new Proxy(RealDate, {
      construct: (target, args, newTarget) => Reflect.construct(target, args.length ? args : [dateNow()], newTarget),
      apply: () => new RealDate(dateNow()).toString(),
      get: (target, name) => (name === 'now' ? dateNow : Reflect.get(target, name)),
    });
    RealDate.prototype.constructor = window.Date;
    performance.now = elapsed;
    const formats = Intl.DateTimeFormat.prototype;
    const [format, toParts] = [Object.getOwnPropertyDescriptor(formats, 'format')?.get, formats.formatToParts];
    Object.defineProperty(formats, 'format', {
      get() {
        const formatted = format?.call(this);
        return (date = dateNow()) => formatted(date);
      },
    });
    formats.formatToParts = function (date = dateNow()) {
      return toParts.call(this, date);
    };
  }

  /** Lets the promises that a timer has settled run, so that the timers which they set count too. */
  const nextTask = () => new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(0);
  });

  /** @param {number} ms */
  function moveOn(ms) {
    skew += Math.max(0, ms);
    advanced += Math.max(0, ms);
  }

  /** Runs each timer that falls due, in order and at its own time. @param {number} ms */
  async function advance(ms) {
    skewTheDate();
    isAdvancing = true;
    const [end, goal] = [elapsed() + ms, advanced + ms];
    for (let count = 0; count < MOST_TIMERS_RUN; count++) {
      for (const { real } of pending.values()) clearTimer(real);
      const [id, timer] = [...pending].reduce((first, one) => (one[1].due < first[1].due ? one : first), /** @type {[number, { due: number }]} */ ([0, { due: Infinity }]));
      if (timer.due > end) break;
      moveOn(Math.min(timer.due - elapsed(), goal - advanced));
      try {
        fire(id);
      } catch (error) {
        reportError(error);
      }
      await nextTask();
    }
    moveOn(goal - advanced);
    for (const [id, timer] of pending) {
      clearTimer(timer.real);
      timer.real = setTimer(() => {
        if (timer.every !== undefined) timer.real = setRepeating(() => fire(id), timer.every);
        fire(id);
      }, timer.due - elapsed());
    }
    isAdvancing = false;
  }

  return {
    advance,
    realTimeout: setTimer,
    isAdvancing: () => isAdvancing,
    /** Null for a text that is no time. One with no zone is in the browser's. @param {string} time */
    skewFor: (time) => (Number.isNaN(RealDate.parse(time)) ? null : RealDate.parse(time) - RealDate.now()),
    /** @param {number} ms */
    setSkew(ms) {
      if (ms) skewTheDate();
      skew = ms;
    },
  };
})();
