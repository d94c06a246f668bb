// @ts-check
// Values that stand beside their labels, and how a value is read as a number or a date.

/** @typedef {{ label: string, text: string, element: Element }} LabelledValue */

const AMOUNT = /^(?<before>[-+(]?\s*(?:\p{Sc}|[A-Z]{3} ?)?\s*-?)\s*(?<digits>\d(?:[\d.,' ]*\d)?)\s*(?<after>\p{Sc}|%|[A-Z]{3})?\)?$/u;
const LONGEST_VALUE = 300;

/** An old price that is crossed out beside the new one is no part of the value. @param {View} view @param {Element} element */
function valueText(view, element) {
  const struck = (/** @type {Element} */ one) => view.entry(one).style.textDecorationLine.includes('line-through');
  const whole = view.text(element, { doubtfulToo: !!element.querySelector('select') });
  const rest = element.querySelector('select') ? whole : view.textWithout(element, (one) => struck(one) || roleOf(one) === 'button');
  return tidy(/[\p{L}\p{N}]/u.test(rest) ? rest : whole);
}

/** What stands next to a label: the definition of a term, the next cell, the next box. @param {View} view @param {Element} label */
function valueAfter(view, label) {
  const text = oneLine(view.text(label));
  for (const one of around(label, 4)) {
    const parent = parentOf(one);
    if (!parent || !view.entries.has(parent) || oneLine(view.text(one)) !== text || view.once(recordsByPart).has(one)) return null;
    const next = view.runs[view.runFrom(view.entry(one).end)];
    if (!next || next.at >= view.entry(parent).end) continue;
    const value = closest(next.parent, (inner) => parentOf(inner) === parent);
    if (!value || (roleOf(value) === 'heading' && value.localName === one.localName)) return null;
    // In a row of several columns, the next cell is another column.
    if (view.once(recordsByPart).get(parent)?.collection.columns.length) return null;
    const alike = lookOf(one) === lookOf(value) && !text.endsWith(':') && parent.childElementCount > 2;
    const between = view.elements.slice(view.entry(one).after, view.entry(value).after);
    return (alike && !onOneLine(boxOf(one), boxOf(value))) || between.some((inner) => isField(inner) && view.shows(inner)) ? null : value;
  }
  return null;
}

/** @param {View} view @returns {LabelledValue[]} */
function labelledValues(view) {
  /** @type {LabelledValue[]} */
  const found = [];
  const taken = new Set();
  const isSignpost = (/** @type {Element} */ one) => CONTROL_ROLES.has(roleOf(one)) || ['columnheader', 'navigation'].includes(roleOf(one));
  for (const block of new Set(view.runs.map((run) => closest(run.parent, (one) => !view.entries.get(one)?.inline) ?? view.root))) {
    const { start, end } = view.entry(block);
    if (end - start > 60 || closest(block, isSignpost)) continue;
    const lines = valueText(view, block).split('\n');
    const inLine = lines.flatMap((line) => {
      const afterAColon = /^([^:]{1,60}?)\s*:\s+(\S.*)$/.exec(line);
      const [, label, text] = afterAColon ?? /^(\p{L}[\p{L} ]{1,40}?)\s+(\S.*)$/u.exec(line) ?? [];
      const isValue = label && (afterAColon || AMOUNT.test(oneLine(text)) || /^\d+:\d\d/.test(text));
      return isValue && /\p{L}/u.test(label) ? [{ label: oneLine(label), text, element: block }] : [];
    });
    found.push(...inLine);
    if (inLine.length || lines.length > 1 || closest(block, (one) => taken.has(one))) continue;
    // "<b>Status</b> Paid" has its label in an element of its own.
    const [first, ...more] = view.runsIn(block);
    const lead = more.length && first.parent !== block && view.text(first.parent).trim() === first.text.trim() && !isSignpost(first.parent) ? oneLine(first.text) : '';
    if (lead && lines[0].startsWith(lead) && lines[0].length > lead.length) found.push({ label: lead, text: lines[0].slice(lead.length).trim(), element: block });
    const value = lines[0].length <= LONGEST_LABEL && /\p{L}/u.test(lines[0]) ? valueAfter(view, block) : null;
    // Links above a title are not its label.
    if (value && roleOf(value) === 'heading' && view.runsIn(block).every(({ parent }) => closest(parent, isSignpost))) continue;
    if (!value || view.entry(value).end - view.entry(value).start > 200) continue;
    found.push({ label: oneLine(lines[0]), text: valueText(view, value), element: value });
    if (roleOf(block) !== 'heading' && view.runsIn(value).length === 1) taken.add(value);
  }
  return found.filter(({ text }) => text.length < LONGEST_VALUE);
}

/** The number, and the currency or percent sign, of a text that is one amount. @param {string} text */
function amountOf(text) {
  const { before, digits, after = '' } = AMOUNT.exec(oneLine(text))?.groups ?? {};
  if (!digits) return null;
  const marks = digits.replace(/[\d' ]/g, '');
  const last = marks.at(-1) ?? '';
  // "1,234" is a thousand or one, and only the page's language can tell which.
  const native = () => (1.5).toLocaleString(Intl.NumberFormat.supportedLocalesOf(document.documentElement.lang.match(/^[a-z]{2,3}\b/i) ?? [])[0] ?? 'en')[1];
  const decimal = marks.indexOf(last) === marks.length - 1 && (marks.length > 1 || !/^[1-9]\d{0,2}[.,]\d{3}$/.test(digits) || last === native());
  const [whole, fraction = ''] = last && decimal ? digits.split(last) : [digits];
  if (/\D/.test(whole) && !/^\d{1,3}(\D\d{2,3})*\D\d{3}$/.test(whole)) return null;
  const number = Number(`${whole.replace(/\D/g, '')}.${fraction}0`) * (/[-(]/.test(before) ? -1 : 1);
  return Number.isNaN(number) ? null : { number, unit: (before + after).replace(/[-+(\s]/g, '') };
}

/** "24.00" is "$24.00" too, and is never "€24.00" when it says "$". @param {string} actual @param {string} wanted */
function isSameValue(actual, wanted) {
  // The minus of the grade "A-" is no stray mark.
  if (bare(actual) === bare(wanted)) return /\p{L}-$/u.test(oneLine(actual)) === /\p{L}-$/u.test(oneLine(wanted));
  const [ours, theirs] = [amountOf(wanted), amountOf(actual)];
  // The code 007 is not 7, and the version 3.10 is not 3.1.
  const isCode = [wanted, actual].some((one) => /^0\d/.test(oneLine(one))) || [wanted, actual].every((one) => /^\d+\.\d*[1-9]\d*$/.test(oneLine(one)));
  return !!ours && !!theirs && !isCode && ours.number === theirs.number && (ours.unit === theirs.unit || (!ours.unit && theirs.unit !== '%'));
}

/** @type {[RegExp, number][]} */
const UNITS = [
  [/^ms$/, 1e-3], [/^(s|secs?|seconds?)$/, 1], [/^(m|mins?|minutes?)$/, 60], [/^(h|hrs?|hours?)$/, 3600], [/^(d|days?)$/, 86400],
  [/^(b|bytes?)$/, 1], [/^ki?b$/, 2 ** 10], [/^mi?b$/, 2 ** 20], [/^gi?b$/, 2 ** 30], [/^ti?b$/, 2 ** 40],
];

/** Numbers with one unit, or durations or sizes with several, such as "1 h 5 min". @param {string[]} texts @returns {number[] | null} */
function measures(texts) {
  const part = /([-+]?\d[\d.,]*) ?([\p{L}°/]*)(?: |$)/gu;
  if (texts.some((text) => folded(text).replace(part, '') || !text.trim())) return null;
  const parts = texts.map((text) => Array.from(folded(text).matchAll(part), ([, digits, unit]) => ({ number: amountOf(digits)?.number ?? NaN, unit })));
  const isAlike = new Set(parts.flat().map(({ unit }) => unit).filter(Boolean)).size < 2 && parts.every((own) => own.length === 1);
  const scale = (/** @type {string} */ unit) => (isAlike ? 1 : (UNITS.find(([names]) => names.test(unit))?.[1] ?? NaN));
  const sums = parts.map((own) => own.reduce((sum, { number, unit }) => sum + number * scale(unit), 0));
  return sums.some(Number.isNaN) ? null : sums;
}

/** Each value as a number, else each as a date, or null. @param {string[]} texts @returns {number[] | null} */
function magnitudes(texts) {
  const amounts = texts.map(amountOf);
  if (amounts.every(Boolean)) return amounts.map((amount) => amount?.number ?? 0);
  const parts = texts.map((text) => /^(\d\d?)([./-])(\d\d?)\2(\d{4})\b(.*)$/.exec(oneLine(text)));
  const dayFirst = parts.some((one) => one && (one[2] === '.' || Number(one[1]) > 12)) || (!parts.some((one) => Number(one?.[3]) > 12) && !/^(en-us|en|)$/i.test(document.documentElement.lang));
  const dates = texts.map((text, at) => {
    const one = parts[at];
    if (one) return Date.parse(`${one[4]}/${one[dayFirst ? 3 : 1]}/${one[dayFirst ? 1 : 3]} ${one[5].replace(',', '')}`);
    return /\b\d{4}\b/.test(text) && /\d{4}-\d\d-\d\d|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i.test(text) ? Date.parse(oneLine(text).replace(/\b([ap])\.m\./, '$1m')) : NaN;
  });
  return dates.some(Number.isNaN) ? measures(texts) : dates;
}
