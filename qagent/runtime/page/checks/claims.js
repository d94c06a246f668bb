// @ts-check
// Whether a claim holds of its subject's readings, and what to tell a person when it does not.

const COMPARISONS = /** @type {const} */ ({ above: [1], below: [-1], atLeast: [0, 1], atMost: [0, -1] });
const TESTS = /** @type {const} */ (['has', 'whole', 'is', 'starts', 'ends', 'matches', 'above', 'below', 'atLeast', 'atMost', 'state']);

/** @param {number} count @param {string} noun */
const plural = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;
/** @param {string[]} texts */
const listed = (texts, limit = 4) => texts.slice(0, limit).map((text) => quoted(text, 80)).join(', ') + (texts.length > limit ? ', …' : '');

/** @param {string} href @param {Claim} claim */
function addressPasses(href, { has, is, starts, ends, not }) {
  const text = String(is ?? starts ?? ends ?? has);
  const trimmed = (/** @type {string} */ address) => decoded(address).replace(/\/(?=$|[?#])/, '');
  const isWhole = /^https?:/.test(text);
  const actual = isWhole ? href : href.replace(/^\w+:\/\/[^/]*/, '');
  // The query often names another page, as in /login?next=/account, so a path is not looked for there.
  const withQuery = /[?=&]/.test(text) || (is !== undefined && isWhole) || (has !== undefined && !text.includes('/'));
  const compared = withQuery ? (not || /[?=&]/.test(text) ? actual : actual.replace(/([?&][^=&#]*=)(\/|%2f|https?(:|%3a))[^&#]*/gi, '$1')) : actual.replace(/\?[^#]*/, '');
  const forms = [compared, compared.replace(/#.*/, ''), compared.replace(/^.*#!?(?=\/)/, '')].map(trimmed);
  if (is !== undefined) return forms.includes(trimmed(text));
  if (starts !== undefined) return forms.some((form) => form.startsWith(trimmed(text)));
  if (ends !== undefined) return forms.some((form) => form.endsWith(trimmed(text))) && hasWords(compared, text.replace(/\/$/, '') || '/');
  return hasWords(compared.replace(/[-._]/g, '/'), decoded(text).replace(/[-._]/g, '/'));
}

/** Whether the sentence that has most of the words denies something. @param {string} text @param {string[]} words */
function isDenied(text, words) {
  const matched = (/** @type {string} */ part) => words.filter((word) => hasWords(part, word)).length;
  const parts = tidy(text).toLowerCase().split(/(?<=[.!?])\s|\n/);
  return parts.some((part) => matched(part) === Math.max(...parts.map(matched)) && DENIAL.test(part));
}

/** Undefined where there is no telling, which fails a check either way. @param {Reading} reading @param {Claim} claim */
function passesTests(reading, claim) {
  if (reading.unread) return undefined;
  const { has, whole, is, starts, ends, matches, denies, property, named = '' } = claim;
  if (reading.absent && claim.state === undefined) return false;
  if (claim.subject === 'url' && matches === undefined) return addressPasses(reading.text, claim);
  const text = claim.property === 'value' ? (reading.value ?? '') : reading.text;
  const value = reading.value ?? text;
  const words = [has ?? []].flat();
  const options = { stated: denies === undefined && claim.subject !== 'download', inNames: isDenial(claim) };
  // A field's value, an attribute and what the browser stores are held to their capitals and their marks.
  const isLiteral = property === 'value' || property === 'attribute' || (claim.subject ?? '') in BROWSER_STATE;
  /** @param {string} wanted */
  const numbers = (wanted) => (claim.sum ? [sumOf(value), sumOf(wanted)].flatMap((one) => (Number.isNaN(one) ? [] : one)) : (magnitudes([value, wanted]) ?? []));
  const isExactly = (/** @type {string} */ wanted) =>
    claim.sum ? (numbers(wanted).length < 2 ? undefined : new Set(numbers(wanted)).size === 1)
    : property === 'style' ? asComputed(named, value) === asComputed(named, wanted)
    : isLiteral ? oneLine(value) === oneLine(wanted)
    : [value, tidy(value).split('\n')[0], text].some((one) => isSameValue(one, wanted));
  /** @type {(boolean | undefined)[]} */
  const outcomes = [
    words.every((word) => hasWords(text, word, options)),
    denies === undefined || !words.length || isDenied(text, words) === (denies === 'yes'),
    whole === undefined || [text, ...(reading.wholes ?? [])].some((one) => bare(one) === bare(whole)),
    is === undefined || isExactly(is),
    starts === undefined || folded(value).startsWith(folded(starts)),
    ends === undefined || folded(value).endsWith(folded(ends)),
    matches === undefined || regExpOf(matches, claim.subject === 'url').test(oneLine(value)),
    claim.state === undefined || reading.state,
  ];
  for (const [name, signs] of Object.entries(COMPARISONS)) {
    const bound = claim[/** @type {keyof typeof COMPARISONS} */ (name)];
    const pair = bound === undefined ? [] : numbers(bound);
    if (bound !== undefined) outcomes.push(pair.length === 2 ? /** @type {readonly number[]} */ (signs).includes(Math.sign(pair[0] - pair[1])) : undefined);
  }
  return outcomes.includes(undefined) ? undefined : outcomes.every(Boolean);
}

/** @param {Reading[]} readings @param {Claim} claim */
function judgeOrder(readings, { order = [], sorted, subject = 'page', loose, column, named }) {
  if (sorted) {
    const values = readings.map(({ value, text }) => oneLine(tidy(value ?? text).split('\n')[0])).filter(Boolean);
    const numbers = named === 'text' ? null : magnitudes(values);
    const areAmounts = values.every(amountOf) || !!measures(values);
    if (values.length && named && named !== 'text' && (!numbers || areAmounts !== (named === 'numbers'))) return { holds: false, expected: `${named} in ${sorted} order`, seen: `the page has ${listed(values, 9)}` };
    const way = sorted === 'ascending' ? 1 : -1;
    /** @type {((at: number) => number)[]} */
    const ways = numbers ? [(at) => numbers[at - 1] - numbers[at]] : [
      ...(named ? [false] : [true, false]).map((numeric) => (/** @type {number} */ at) => values[at - 1].localeCompare(values[at], 'en', { numeric, sensitivity: 'base' })),
      (at) => Number(values[at - 1] > values[at]) - Number(values[at - 1] < values[at]),
    ];
    // One value, or none, is in any order, and so shows nothing.
    const holds = values.length > 1 && ways.some((compare) => values.every((_, at) => !at || compare(at) * way <= 0));
    return { holds, expected: `${column ? quoted(column) : 'the items'} in ${sorted} order`, seen: values.length ? `the page has ${listed(values, 9)}` : 'there are none' };
  }
  const all = readings.map(({ text }) => text).join('\n');
  const placeOf = (/** @type {string} */ text) => {
    if (subject === 'page') return findWords(all, text);
    const at = readings.findIndex((reading) => hasKey(reading, text, false));
    return at < 0 && loose ? readings.findIndex((reading) => hasKey(reading, text, true)) : at;
  };
  const places = order.map(placeOf);
  const actual = order.filter((_, index) => places[index] >= 0).sort((a, b) => placeOf(a) - placeOf(b));
  return {
    holds: places.every((at, index) => at > (places[index - 1] ?? -1)),
    expected: `${listed(order, 9)} in this order`,
    seen: actual.length ? `the page has ${listed(actual, 9)}` : 'none of them is shown',
  };
}

/** @param {Claim} claim */
function boundsOf({ count, quantifier }) {
  const { least = 0, most = Infinity } = typeof count === 'number' ? { least: count, most: count } : (count ?? (quantifier === 'no' ? { most: 0 } : { least: 1 }));
  return { least, most };
}

/** @param {Reading[]} all @param {Claim} claim @returns {{ holds: boolean, passing: Reading[], judged: Reading[], lost?: boolean }} */
function weigh(all, claim) {
  const readings = all.filter(({ other }) => !other);
  const judged = claim.nth === undefined ? readings : [readings.at(claim.nth) ?? []].flat();
  const outcomes = judged.map((reading) => passesTests(reading, claim));
  const passing = judged.filter((_, at) => outcomes[at] === !claim.not);
  const unknown = outcomes.filter((outcome) => outcome === undefined).length;
  if (claim.quantifier === 'every') return { holds: judged.length > 0 && passing.length === judged.length, passing, judged };
  if (claim.quantifier === undefined && claim.count === undefined) {
    return { holds: judged.length === 1 ? passing.length === 1 : !judged.length && !!claim.orGone, passing, judged, lost: judged.length > 1 };
  }
  const { least, most } = boundsOf(claim);
  return { holds: passing.length >= least && passing.length + unknown <= most, passing, judged };
}

/** @param {Claim} claim */
function testsInWords({ has, whole, is, starts, ends, matches, above, below, atLeast, atMost, state, denies, sum }) {
  const given = { '': whole, 'exactly ': is, 'a start of ': starts, 'an end of ': ends, 'a match for ': matches, 'more than ': above, 'less than ': below, 'at least ': atLeast, 'at most ': atMost };
  const others = Object.entries(given).flatMap(([words, text]) => (text === undefined ? [] : words + (sum ? `${sumOf(text)} (${text})` : quoted(text))));
  const words = [has ?? []].flat();
  return [words.length > 1 ? listed(words, 9) : words[0] && quoted(words[0]), ...others, state, denies === 'yes' && 'a denial'].filter(Boolean).join(' and ');
}

/** @param {Claim} claim */
function expectedOf(claim) {
  const { subject = 'page', name, column, quantifier, not, state, nth } = claim;
  const tests = testsInWords(claim);
  const denial = isDenial(claim);
  if (subject in BROWSER_STATE) return browserStateExpected(claim);
  if (claim.property === 'count') return `a count of ${not ? 'other than ' : ''}${tests}`;
  if (claim.property === 'error') return `${not ? 'no' : 'an'} error at the field${state ? '' : ` with ${tests}`}`;
  if (claim.named && !claim.sorted) return `the ${claim.property} ${claim.named} ${not ? 'not ' : ''}to ${state ? 'be there' : `hold ${tests}`}`;
  if (state && state in SIDES) return `it ${not ? 'not ' : ''}to be ${state} the other`;
  if (subject === 'url' || subject === 'title') {
    const [verb, text] = Object.entries({ be: claim.is, contain: claim.has, 'start with': claim.starts, 'end with': claim.ends, match: claim.matches }).find(([, one]) => one !== undefined) ?? [];
    return `the ${subject === 'url' ? 'URL' : subject} ${not ? 'not ' : ''}to ${verb} ${quoted(String(text))}`;
  }
  if (claim.count !== undefined) {
    const { least, most } = boundsOf(claim);
    const amount = least === most ? '' : most === Infinity ? 'at least ' : least ? `${least} to ` : 'at most ';
    const noun = ['records', 'element'].includes(subject) ? 'item' : (claim.role ?? subject);
    return `${amount}${plural(most === Infinity ? least : most, noun)}${name ? ` for ${quoted(name)}` : ''}${tests && ` ${not ? 'without' : 'with'} ${tests}`}`;
  }
  if (state && subject !== 'alert') return `${quantifier === 'every' ? 'every one' : name ? quoted(name) : 'it'} ${denial ? 'not ' : ''}to be ${state}`;
  if (claim.property === 'value' && subject === 'element' && (claim.is ?? claim.has) !== undefined) return `${not ? 'a value other than' : claim.is === undefined ? 'a value with' : 'the value'} ${quoted(String(claim.is ?? claim.has))}`;
  const nouns = { message: `${claim.fresh ? 'new ' : ''}${claim.tone ?? ''} message`.replace('  ', ' ').trim(), alert: 'native dialog', records: 'item', control: claim.role ?? 'control' };
  const noun = nouns[/** @type {keyof typeof nouns} */ (subject)] ?? subject;
  const thing = `${quantifier === 'no' ? 'no' : /^[aeiou]/.test(noun) ? 'an' : 'a'} ${noun}${name ? ` ${subject === 'download' ? 'of' : subject === 'records' ? 'for' : 'called'} ${quoted(name)}` : ''}`;
  if (!tests) return subject === 'element' ? `the element to be ${denial ? 'gone' : 'shown'}` : thing;
  if (['message', 'alert', 'download', 'dialog', 'menu'].includes(subject)) return `${thing} with${not ? 'out' : ''} ${tests}`;
  const places = { records: ' in a list', control: ' on a control', heading: ' in a heading', column: ' as a column', placeholder: ' as a placeholder' };
  const place = quantifier === 'every' ? ' in every item' : name ? ` for ${quoted(name)}` : nth !== undefined ? ` in item ${nth < 0 ? 'last' : nth + 1}`.replace('item last', 'the last item') : column ? '' : (places[/** @type {keyof typeof places} */ (subject)] ?? '');
  return `${denial ? 'no ' : ''}${tests}${column ? ` under ${quoted(column)}` : ''}${place}`;
}

/** @param {Scene} scene @param {string} text @param {string[]} texts */
function whatIsThere({ view, roots }, text, texts) {
  const scoped = roots[0] !== view.root;
  const fields = roots.flatMap((root) => view.find(root, (one) => FIELD_ROLES.has(roleOf(one)) && !one.matches('[type=password]')));
  const typed = fields.some((one) => hasWords(valueOf(view, one), text)) ? ' (it is only the value of a field)' : '';
  if (scoped && texts.length === 1) return `it shows ${quoted(texts[0], 200)}${typed}`;
  if (roots.some((root) => !hasWords(view.text(root), text) && hasWords(view.text(root, { doubtfulToo: true }), text)) && !typed) return 'it is covered, or has the colour of its background';
  const nearest = nearestLine(texts.join('\n'), text);
  if (nearest) return `the nearest text is ${quoted(nearest)}${typed}`;
  const headlines = [...outermost([...view.once(messageElements)]), ...view.find(view.root, (one) => roleOf(one) === 'heading')];
  const instead = scoped ? texts : headlines.map((one) => view.text(one));
  return `it is not there${typed}${instead.length ? `; there is ${listed(instead)}` : ''}`;
}

/** @param {Scene} scene @param {Claim} claim @param {Reading[]} all @param {ReturnType<typeof weigh>} weighed */
function seenOf(scene, claim, all, { passing, judged }) {
  const { subject = 'page', state, quantifier, not } = claim;
  const texts = (/** @type {Reading[]} */ readings) => [...new Set(readings.map(({ text }) => tidy(text)))];
  if (subject in BROWSER_STATE) return browserStateSeen(scene, claim, judged, passing);
  if (claim.property === 'count' && judged.length) return `it is ${judged[0].text}`;
  if (judged.length === 1 && (claim.named || claim.property === 'error')) return judged[0].absent || !judged[0].text ? 'it has none' : `it is ${judged[0].secret && claim.named === 'value' ? 'another' : quoted(judged[0].text)}`;
  if (judged.length === 1 && state && state in SIDES) return scene.natives.boxes?.[1] ? `it is ${not ? '' : 'not '}${state} it` : 'the other is not one element on the page';
  if (state === 'loaded' && judged.length > 1) return `${listed(judged.filter((one) => !one.state).map(({ text }) => text || 'one with no name'))} did not load`;
  if (subject === 'url' || subject === 'title') return `it is ${quoted(subject === 'url' && !/^https?:/.test(String(claim.is ?? claim.has)) ? all[0].text.replace(location.origin, '') : all[0].text, 300)}`;
  if (subject === 'message') {
    const old = claim.fresh && all.length && all.every(({ fresh }) => !fresh) ? ', as it did before the last action' : '';
    return all.length ? `the page says ${listed(texts(passing.length ? passing : all))}${old}` : 'there is no message';
  }
  if (subject === 'alert') return all.length ? `one said ${listed(texts(all))}` : 'there was none';
  if (subject === 'download') {
    const [file] = judged;
    if (!file) return all.length ? `there came ${listed(all.map(({ value }) => value ?? ''))}${scene.natives.downloads.some(({ size }) => !size) ? ', and one is empty or broke off' : ''}` : 'there was none';
    return `${quoted(file.value ?? '')} ${claim.has === undefined ? 'came' : file.unread ? 'is not a text file of up to 5 MB' : `holds ${quoted(file.text.slice(0, file.text.length / 2))}`}`;
  }
  if (claim.count !== undefined) return passing.length ? `there ${passing.length === 1 ? 'is' : 'are'} ${passing.length}: ${listed(passing.map(({ text }) => text))}` : 'there are none';
  if (!judged.length) return subject === 'element' ? 'it is not' : all.length ? `there ${all.length === 1 ? 'is' : 'are'} only ${listed(texts(all))}` : `there ${quantifier === 'every' ? 'are' : 'is'} none`;
  if (judged.length > 1 && !quantifier) return `there are ${judged.length}: ${listed(texts(judged))}`;
  const wrong = quantifier === 'no' ? passing : judged.filter((one) => !passing.includes(one));
  if (state) {
    const opposite = wrong.some((one) => one.state === undefined) || !wrong.length ? `cannot be ${state}` : isDenial(claim) ? `is ${state}` : `is not ${state}`;
    return quantifier === 'every' ? `${wrong.length} of ${judged.length} ${opposite}` : `it ${opposite}`;
  }
  if (judged.every(({ unread }) => unread)) return `there is no column ${quoted(claim.column ?? claim.keyColumn ?? '')}`;
  if (quantifier === 'every') return `${wrong.length} of ${judged.length} ${not ? 'have' : 'lack'} it: ${listed(texts(wrong))}`;
  if (claim.property === 'value' || judged[0].secret) return judged[0].secret ? 'it holds another' : `it holds ${quoted(judged[0].value ?? '')}`;
  const wanted = [claim.has ?? claim.whole ?? []].flat()[0];
  if (isDenial(claim)) return wanted !== undefined || subject === 'element' ? 'it is shown' : `there is one${texts(wrong)[0] ? `: ${quoted(texts(wrong)[0])}` : ''}`;
  return wanted === undefined || claim.name || claim.nth !== undefined ? `it shows ${listed(texts(judged))}` : whatIsThere(scene, wanted, texts(judged));
}
