// @ts-check
// What it means for words to be in a text.

// It stands before a text that goes on from the box before it, as "24.00" may from "$".
const JOINER = '\u2060';

/** Leaves a line break between blocks, a tab between boxes on one line, and `\v` between the groups of a number. @param {string} text */
const tidy = (text) =>
  text
    .replace(/\s*\u2060/g, '')
    .replace(/(?<=\d)[\u00a0\u202f\u2009'’](?=\d{3}(?!\d))|(?<=(?<![\d.,])\d{1,3}) (?=\d{3},\d\d(?!\d))/g, '\v')
    .normalize('NFKC')
    .replace(/[‘’‚‛“”„‟«»"]/g, "'")
    .replace(/[‐‑‒–—−]/g, '-')
    .replace(/[\u00ad\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]/g, '')
    .replace(/\s+/g, (space) => (space.includes('\n') ? '\n' : space.includes('\t') ? '\t' : space === '\v' ? space : ' '))
    .trim();
/** @param {string} text */
const oneLine = (text) => tidy(text).replace(/[\n\t\v]/g, ' ');
/** @param {string} text */
const folded = (text) => oneLine(text).toLowerCase();
/** Without the marks around a label, such as a colon, an arrow or the star of a required field. @param {string} text */
const bare = (text) => folded(text).replace(/^(?:[^\p{L}\p{N}\p{Sc}@#(+-]|[+-](?![\d\p{Sc}]))+|[^\p{L}\p{N}\p{M}\p{Sc})%+#]+$/gu, '') || folded(text);
/** @param {string} label */
const withoutCounts = (label) => label.replace(/\s*([([]\s*(\d+|optional|required|(ctrl|alt|shift|cmd|⌘)[^)\]]{1,12})\s*[)\]]|\[\w\])/gi, '');

const LONGEST_WORD_DROPPED = 30;
const LONGEST_WORD_QUOTED = 5000;
/**
 * Cuts only between words, since half a secret would escape redaction. So a URL, or a sentence of a script that has no
 * spaces, is quoted to its end.
 * @param {string} text
 */
const quoted = (text, limit = 120) => {
  const line = text.replace(/\s*\u2060/g, '').replace(/\s+/g, ' ').trim();
  if (line.length <= limit) return `"${line}"`;
  const start = line.lastIndexOf(' ', limit) + 1;
  const end = `${line} `.indexOf(' ', start);
  if (end - start > LONGEST_WORD_QUOTED) return `"${line.slice(0, start)}…" (${end - start} characters with no space)`;
  const cut = end - start > LONGEST_WORD_DROPPED ? end + 1 : start;
  return `"${line.slice(0, cut)}${cut < line.length ? '…' : ''}"`;
};

const [WORD_START, WORD_END] = WORD_EDGES.map((source) => new RegExp(source, 'uy'));
const DENIAL = /(?:\b(?:not|no|never|cannot|unable|failed)|n't)\b/;
const DENIAL_JUST_BEFORE = /(?:\b(?:not|no|never|cannot)|n't)(?: (?:be|been|yet|longer|currently|fully))* $/;

/** @type {(edge: RegExp, text: string, at: number) => boolean} */
const isEdgeAt = (edge, text, at) => {
  edge.lastIndex = at;
  return edge.test(text);
};

/**
 * The first position from `from` on where `wanted` stands in `text` as whole words, or -1.
 * `stated` leaves out what comes right after a denial. `inNames` also finds "Notes" in the file name "Notes.txt".
 * @param {string} text
 * @param {string} wanted
 */
function findWords(text, wanted, { from = 0, stated = false, inNames = false } = {}) {
  const lines = tidy(text).toLowerCase();
  const flat = lines.replace(/[\n\t\v]/g, ' ');
  const words = folded(wanted);
  if (!words) return -1;
  for (let at = flat.indexOf(words, from); at >= 0; at = flat.indexOf(words, at + 1)) {
    const end = at + words.length;
    const endsAName = inNames && !/[.@]/.test(words) && /^\.[a-z][a-z\d]{1,4}(?![\w.@-])/.test(flat.slice(end, end + 8));
    if (!isEdgeAt(WORD_START, flat.slice(0, end), at) || !(endsAName || isEdgeAt(WORD_END, flat, end))) continue;
    if (lines[at - 1] === '\v' || lines[end] === '\v') continue;
    if (stated && DENIAL_JUST_BEFORE.test(lines.slice(Math.max(0, at - 30), at))) continue;
    return at;
  }
  return -1;
}

/** @type {(...given: Parameters<typeof findWords>) => boolean} */
const hasWords = (text, wanted, options) => findWords(text, wanted, options) >= 0;

/**
 * The line of `text` that is most like `wanted`, to say what was there instead.
 * @param {string} text
 * @param {string} wanted
 */
function nearestLine(text, wanted) {
  /** @param {string} line */
  const pairs = (line) => new Set(Array.from(line.slice(1), (char, index) => line[index] + char));
  const mine = pairs(folded(wanted));
  /** @type {{ score: number, line: string | null }} */
  let best = { score: 0.3, line: null };
  for (const line of tidy(text).split('\n')) {
    const theirs = pairs(line.toLowerCase());
    const shared = [...mine].filter((pair) => theirs.has(pair)).length;
    const score = shared / (mine.size + 0.25 * (theirs.size - shared));
    if (score > best.score) best = { score, line };
  }
  return best.line;
}
