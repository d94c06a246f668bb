// @ts-check
// Which of the page's requests belong to what the flow did, and which are background work. That is told from what set
// a request off and how it repeats, and never from its path.

// A request that repeats this often on a timer is a poll.
const POLLS = 3;
// So is a chain of this many that has gone on for `OVERDUE_MS`.
const LONG_CHAIN = 6;
const OVERDUE_MS = 5000;
// After this long, a request that no action asked for is taken to be held open on purpose.
const ENDLESS_MS = Math.min(2 * OVERDUE_MS, 0.75 * (settings.stepMs ?? Infinity));

/**
 * What the running code descends from.
 * @typedef {object} Cause
 * @property {number} action how many actions there had been when it began
 * @property {boolean} [paced] a timer came between
 * @property {PageRequest} [after] the request whose answer it handles
 */
/**
 * @typedef {object} PageRequest
 * @property {string} key its method and path
 * @property {number} at
 * @property {boolean} writes
 * @property {Cause} cause
 * @property {boolean} background
 * @property {boolean} asked an action set it off, and it is not the next link of a chain of reads
 * @property {boolean} own it goes to an allowed host
 * @property {boolean} staged the flow itself decides how it ends, with a mock or by being offline
 * @property {boolean} held a mock delays it, so that the flow can look at the page meanwhile
 */

class Requests {
  /** @type {Set<PageRequest>} */
  open = new Set();
  // How many have begun that are no background work.
  begun = 0;
  // The value of `begun` at the last write that was turned down.
  refusedAt = -1;
  /** The reads that last ended in a server error, each with the page that it was for. @type {Map<string, { page: string, told: string }>} */
  failed = new Map();
  /** Since the last action. @type {Map<string, { count: number, since: number }>} */
  #series = new Map();
  /** How often each very request was made in this document. @type {Map<string, number>} */
  #made = new Map();
  #actions = 0;

  /** @param {() => number} now */
  constructor(now) {
    this.now = now;
  }

  /** @param {number} actions */
  noteAction(actions) {
    this.#actions = actions;
    this.#series.clear();
    for (const request of this.open) if (!request.writes && this.now() - request.at > OVERDUE_MS) request.background = true;
  }

  /**
   * Null for one that the config leaves out. `body` is undefined where it cannot be compared.
   * @param {string} method @param {string} address @param {string | undefined} body @param {Cause} cause
   */
  begin(method, address, body, cause) {
    const url = URL.canParse(address, document.baseURI) ? new URL(address, document.baseURI) : new URL(location.href);
    if (settings.ignore.some((pattern) => new RegExp(pattern).test(url.href))) return null;
    const key = `${method.toUpperCase()} ${url.origin === location.origin ? '' : url.origin}${url.pathname}`;
    const writes = !/^(GET|HEAD) /.test(key);
    const { count, since } = this.#series.get(key) ?? { count: 0, since: this.now() };
    const [onPath, alike] = [key, body === undefined || body.length > 1e4 ? '' : `${key}${url.search} ${body}`].map((one) => {
      const before = this.#made.get(one) ?? 0;
      if (one) this.#made.set(one, before + 1);
      return before;
    });
    if (this.#made.size > 2000) this.#made.clear();
    this.#series.set(key, { count: count + 1, since });

    const isOfTheAction = cause.action === this.#actions && this.#actions > 0;
    const isCarriedOver = cause.action < this.#actions;
    const renews = cause.after?.key === key ? cause.after : null;
    // A write that says something new is waited for, unless nobody asked for it and it keeps coming.
    const mayRecur = !writes || alike > 0 || (!isOfTheAction && count >= POLLS);
    const recurs =
      (isCarriedOver && onPath > 0 && (cause.paced || !!renews)) ||
      (!!renews && (renews.background || this.now() - renews.at > OVERDUE_MS) && !(writes && isOfTheAction)) ||
      (!!cause.paced && count >= (alike >= POLLS || !isOfTheAction ? POLLS : LONG_CHAIN)) ||
      (count >= LONG_CHAIN && this.now() - since > OVERDUE_MS);
    const asked = writes ? cause.action > 0 : isOfTheAction && !renews;
    const mock = mockFor(method, url);
    return this.add({ key, at: this.now(), writes, cause, asked, background: mayRecur && recurs, own: isAllowed(url), staged: !!mock || !navigator.onLine, held: !!mock?.held });
  }

  /** @param {PageRequest} request */
  add(request) {
    this.open.add(request);
    if (!request.background) this.begun++;
    return request;
  }

  /** `status` is 0 for one that broke off, and undefined where it says nothing. @param {PageRequest} request @param {number} [status] */
  end(request, status) {
    this.open.delete(request);
    if (status === undefined || !request.own) return;
    if (request.writes && !request.background && (!status || status >= 400)) this.refusedAt = this.begun;
    if (request.staged || (status && status < 500)) this.failed.delete(request.key);
    else if (!request.writes && !request.background) this.failed.set(request.key, { page: location.pathname, told: `${request.key} ${status ? `answered ${status}` : 'got no answer'}` });
  }

  /** Whether a write is one of a batch that is still making headway. @param {PageRequest} request */
  isOfABatch({ key, writes, asked, background }) {
    return writes && asked && !background && this.now() - (this.#series.get(key)?.since ?? 0) < 2 * OVERDUE_MS;
  }

  holdsOne() {
    return [...this.open].some(({ held }) => held);
  }

  /** The first that is still to be waited for. @param {'writes' | 'prompt' | 'all'} which */
  awaited(which) {
    return [...this.open].find(({ at, writes, asked, background, held }) => {
      const age = this.now() - at;
      if (held && !background) return which === 'all';
      if (background || (!writes && which === 'writes')) return false;
      return writes || which === 'all' ? asked || age < ENDLESS_MS : age < OVERDUE_MS;
    });
  }
}
