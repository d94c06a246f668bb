// What it means for words to be in a text.

const tidy = (text) =>
  text
    .normalize('NFKC')
    .replace(/[‘’‚‛“”„‟«»"]/g, "'")
    .replace(/[‐‑‒–—−]/g, '-')
    .replace(/[\u00ad\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]/g, '')
    .replace(/\s+/g, (space) => (space.includes('\n') ? '\n' : ' '))
    .trim();
const oneLine = (text) => tidy(text).replace(/\n/g, ' ');
const folded = (text) => oneLine(text).toLowerCase();
const quoted = (text, limit = 120) => {
  const line = text.replace(/\s+/g, ' ').trim();
  // Cut between words, since half a secret would escape redaction.
  return `"${line.length > limit ? line.slice(0, line.lastIndexOf(' ', limit) + 1) + '…' : line}"`;
};

// Scripts that put no spaces between words have no boundaries to respect.
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}ー]/u;
const isWordChar = (char) => !!char && /[\p{L}\p{N}\p{M}_]/u.test(char) && !UNSPACED.test(char);
const isDigit = (char) => !!char && /\p{N}/u.test(char);
const DENIAL = /(?:\b(?:not|no|never|cannot|unable|failed)|n't)\b/;
const DENIAL_JUST_BEFORE = /(?:\b(?:not|no|never|cannot)|n't)(?: (?:be|been|yet|longer))* $/;

// Whether the word at `edge` goes on into `next` and `afterNext`: "1" into "11", "1.5" or "1,000", "a" into "a-b".
function runsOn(edge, next, afterNext) {
  if (!isWordChar(edge) || !next) return false;
  if (isWordChar(next)) return true;
  if ('-.@'.includes(next)) return isWordChar(afterNext);
  return ',:'.includes(next) && isDigit(edge) && isDigit(afterNext);
}

// The first position from `from` on where `wanted` stands in `text` as whole words, or -1.
function findWords(text, wanted, { from = 0, stated = false } = {}) {
  const lines = tidy(text).toLowerCase();
  const flat = lines.replace(/\n/g, ' ');
  const words = folded(wanted);
  if (!words) return -1;
  for (let at = flat.indexOf(words, from); at >= 0; at = flat.indexOf(words, at + 1)) {
    const start = flat[at - 1] === 'v' && /^\d+\.\d/.test(words) ? at - 1 : at;
    const end = at + words.length;
    if (runsOn(flat[start], flat[start - 1], flat[start - 2])) continue;
    // "name@2.1.0" is a name and its version, where "name@example.com" is one word.
    if (runsOn(flat[end - 1], flat[end], flat[end + 1]) && !/^@\d+\.\d/.test(flat.slice(end, end + 12))) continue;
    if (flat[at - 1] === '-' && /^\p{Sc}?\d/u.test(words)) continue;
    if (stated && DENIAL_JUST_BEFORE.test(lines.slice(Math.max(0, at - 30), at))) continue;
    return at;
  }
  return -1;
}

const hasWords = (text, wanted, options) => findWords(text, wanted, options) >= 0;

// The line of `text` that is most like `wanted`, to say what was there instead.
function nearestLine(text, wanted) {
  const pairs = (line) => new Set(Array.from(line.slice(1), (char, index) => line[index] + char));
  const mine = pairs(folded(wanted));
  let best = { score: 0.3, line: null };
  for (const line of tidy(text).split('\n')) {
    const theirs = pairs(line.toLowerCase());
    const shared = [...mine].filter((pair) => theirs.has(pair)).length;
    const score = shared / (mine.size + 0.25 * (theirs.size - shared));
    if (score > best.score) best = { score, line };
  }
  return best.line;
}
