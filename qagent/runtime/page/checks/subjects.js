// @ts-check
// What a check is about. Each subject gives readings: plain data, so that a frame can report its own.

/**
 * A check, as `script/lower.py` writes it.
 * @typedef {object} Claim
 * @property {string} [subject] the page, or the place that the locator gives, unless it says
 * @property {string} [name] a record's key, the label of a control or a value, or a file's name
 * @property {boolean} [loose] the name is only some of its words
 * @property {string} [keyColumn]
 * @property {string} [column]
 * @property {string} [role]
 * @property {Tone} [tone]
 * @property {boolean} [fresh] only what came after the last action
 * @property {boolean} [worded] a message's words may give its tone
 * @property {'text' | 'value' | 'attribute' | 'style' | 'error' | 'count'} [property]
 * @property {string} [named] which attribute or style, or as what a column is sorted
 * @property {boolean} [sum] what it is compared with is a sum, such as "41 + 1"
 * @property {object[]} [conditions] on a request
 * @property {boolean} [read] it is no check, and gives `remember` the value
 * @property {string | string[]} [has] whole words, and not right after a denial
 * @property {string} [whole] all the text of one element in it
 * @property {string} [is]
 * @property {string} [starts]
 * @property {string} [ends]
 * @property {string} [matches]
 * @property {string} [above]
 * @property {string} [below]
 * @property {string} [atLeast]
 * @property {string} [atMost]
 * @property {string} [state]
 * @property {string[]} [order]
 * @property {'ascending' | 'descending'} [sorted]
 * @property {string} [denies] "yes" or "no": whether the sentence with the words is a denial
 * @property {boolean} [not]
 * @property {'some' | 'every' | 'no'} [quantifier] with none, there is one and it passes
 * @property {number | { least?: number, most?: number }} [count]
 * @property {number} [nth]
 * @property {string} [anchor]
 * @property {KnownPage} [page]
 * @property {boolean} [passing]
 * @property {boolean} [orGone]
 */
/**
 * @typedef {object} Reading
 * @property {string} text
 * @property {string[]} [wholes] the texts that stand on their own in it
 * @property {string} [value]
 * @property {boolean} [state]
 * @property {boolean} [secret]
 * @property {boolean} [absent] it lacks the attribute
 * @property {boolean} [unread] it lacks the column, or cannot be read as text
 * @property {boolean} [other] it is not one of the subject, and is told of only to say what is there
 * @property {boolean} [here] it is in this frame
 * @property {boolean} [fresh]
 */
/** @typedef {{ name: string, size: number, text?: string | null, arriving?: boolean }} DownloadedFile */
/**
 * What only the caller can know. It gives what the claim needs.
 * @typedef {object} PageEvents
 * @property {{ text: string, answered: string }[]} dialogs
 * @property {DownloadedFile[]} downloads
 * @property {any[]} faults
 * @property {string[]} [cookies] the values of those that the claim names
 * @property {string} [clipboard]
 * @property {{ type: string, text: string }[]} [console]
 * @property {{ text: string, fault?: string }[]} [requests] those to the claim's route, each with the condition that it breaks
 * @property {string[]} [otherRequests]
 * @property {(Box | null)[]} [boxes] of the subject, and of the element that its position is told from
 */
/** @typedef {{ view: View, roots: Element[], natives: PageEvents }} Scene */
/** A record as far as it has been seen. @typedef {{ whole: Reading, cells: Map<string, Reading> }} Row */

/** Whether more on the page can only make it false. What is doubtful then counts against it. @param {Claim} claim */
const isDenial = ({ not, quantifier, count }) => (count === undefined ? (quantifier === 'no') !== !!not : (typeof count === 'number' ? count : count.most) === 0);

/** @param {View} view @param {Element[]} parts @param {Claim} claim @returns {Reading} */
function read(view, parts, claim) {
  const element = parts[0] instanceof HTMLLabelElement ? (parts[0].control ?? parts[0]) : parts[0];
  const text = parts.map((part) => view.text(part, { doubtfulToo: isDenial(claim) })).join('\n');
  const isValue = claim.property === 'value' || claim.subject === 'value';
  return {
    text,
    wholes: claim.whole !== undefined || claim.order || (claim.name && !claim.loose) ? parts.flatMap((part) => view.texts(part)) : undefined,
    value: isValue && (isField(element) || element.localName === 'iframe') ? valueOf(view, element) : parts.map((part) => valueText(view, part)).join('\n'),
    state: claim.state ? STATES[claim.state]?.(element, view) : undefined,
    secret: element.matches('[type=password]'),
    ...propertyOf(view, element, claim),
  };
}

/** A button's label is not the state of its record, so it counts only as a whole. @param {View} view @param {Element[]} parts @param {Claim} claim @returns {Reading} */
function readRecordPart(view, parts, claim) {
  const reading = read(view, parts, claim);
  const isButton = (/** @type {Element} */ one) => roleOf(one) === 'button' && view.runsIn(one).length === 1;
  // A record's name is often the button that opens it.
  const isMeant = (/** @type {string} */ label) => [claim.has ?? [], claim.order ?? []].flat().some((text) => bare(text) === bare(label)) || (!!claim.name && hasWords(label, claim.name));
  const others = parts.flatMap((part) => view.find(part, (one) => one !== part && isButton(one))).filter((one) => !isMeant(view.text(one)));
  const text = others.length && !isDenial(claim) ? parts.map((part) => view.textWithout(part, (one) => others.includes(one))).join('\n') : reading.text;
  const fields = parts.flatMap((part) => view.find(part, (one) => isField(one) && !one.matches('[type=password]')));
  return { ...reading, text, value: reading.value || (fields.length === 1 ? valueOf(view, fields[0]) : '') };
}

/** On a card, a cell may be one line with its label. @param {Reading} reading @param {string} label @returns {Reading} */
function withoutLabel(reading, label) {
  const [before, ...after] = (reading.value ?? '').split(':');
  return after.length && bare(before) === bare(label) ? { ...reading, value: after.join(':').trim() } : reading;
}

/** @param {View} view @param {Item} record @param {Claim} claim @returns {Row} */
function readRow(view, record, claim) {
  const cells = claim.column || claim.keyColumn ? [...cellsOf(view, record)] : [];
  const wanted = [claim.column, claim.keyColumn].map((name) => name && underColumn(cells, name));
  const read = cells.filter(([, cell]) => wanted.includes(cell)).map(([name, cell]) => /** @type {[string, Reading]} */ ([name, withoutLabel(readRecordPart(view, [cell], claim), name)]));
  return { whole: readRecordPart(view, record.parts, claim), cells: new Map(read) };
}

/** @param {Reading | undefined} reading @param {string} key @param {boolean | undefined} loose */
const hasKey = (reading, key, loose) => !!reading && hasWords(reading.text, key) && (!!loose || !!reading.wholes?.some((text) => bare(text) === bare(key)));

/** @param {Row[]} rows @param {Claim} claim @returns {Reading[]} */
function rowReadings(rows, { name, loose, keyColumn, column }) {
  return rows.map(({ whole, cells }) => {
    const key = keyColumn ? underColumn(cells, keyColumn) : whole;
    const reading = column ? (underColumn(cells, column) ?? { text: '', unread: true }) : whole;
    // With its column gone, there is no telling that a record is not the one.
    return name && !key ? { ...reading, unread: true } : { ...reading, other: !!name && !hasKey(key, name, loose) };
  });
}

/** @param {Scene} scene */
const collectionsAt = ({ view, roots }) => [...new Set(roots.flatMap((root) => collectionsIn(view, root)))];

/** Every record of a collection that draws only some. @param {Collection} list @param {Panes} panes @param {Claim} claim */
async function allRows({ container }, panes, claim) {
  /** @type {Map<number, Row>} */
  const rows = new Map();
  /** @type {(old: Reading, more: Reading) => Reading} */
  const joined = (old, more) => ({ ...old, text: [...new Set(`${tidy(old.text)}\n${tidy(more.text)}`.split('\n'))].join('\n'), wholes: [...(old.wholes ?? []), ...(more.wholes ?? [])] });
  await lookThrough(panes, (view) => {
    for (const record of view.once(collectionsOf).find((list) => list.container === container)?.records ?? []) {
      const [part] = record.parts;
      const box = boxOf(part);
      const top = box.top + (panes.down?.scrollTop ?? 0) - (panes.down && panes.down !== document.scrollingElement ? boxOf(panes.down).top : 0);
      const place = part.ariaRowIndex ? Number(part.ariaRowIndex) : Math.round(top / 4) * 1e4 + (record.collection.kind === 'table' ? 0 : Math.round(box.left));
      const [old, row] = [rows.get(place), readRow(view, record, claim)];
      rows.set(place, old ? { whole: joined(old.whole, row.whole), cells: new Map([...row.cells, ...[...old.cells].filter(([, cell]) => cell.text.trim())]) } : row);
    }
  });
  return [...rows].sort(([one], [other]) => one - other).map(([, row]) => row);
}

/** @param {string} label @param {Claim} claim */
const isCalled = (label, { name, loose }) => !name || (loose ? hasWords(label, name) : [label, withoutCounts(label)].some((one) => bare(one) === bare(name)));

/** @param {(element: Element, claim: Claim) => unknown} test @param {(view: View, element: Element, claim: Claim) => string[]} names */
const elementsThat = (test, names = (view, one) => [view.text(one)]) => (/** @type {Scene} */ { view, roots }, /** @type {Claim} */ claim) =>
  outermost(roots.flatMap((root) => view.find(root, (one) => test(one, claim)))).map((one) => {
    const called = names(view, one, claim).filter((name) => name.trim());
    return { ...read(view, [one], claim), text: [...new Set(called.map(oneLine))].join('\n'), wholes: [...called, ...view.texts(one)], other: !!claim.name && !called.some((name) => isCalled(name, claim)) };
  });

/** @param {View} view @param {Element} element */
const labelsOf = (view, element) => (isField(element) || isTickLike(element) ? [labelOf(view, element), nameOf(view, element)] : [nameOf(view, element), view.text(element), element.getAttribute('title') ?? '']);
/** A text that only stands beside a field may name it, and is not a text on it. @param {View} view @param {Element} element @param {Claim} claim */
const controlLabels = (view, element, { name }) => (!name && isField(element) ? [nameOf(view, element)] : labelsOf(view, element));
/** @param {View} view @param {Element} element */
const titlesOf = (view, element) => [statedLabel(view, element), view.once(regionsOf).find(({ heading }) => holds(element, heading))?.title ?? ''];

/** Its whole text is what is tested, and its title is what it is called. @param {(element: Element) => unknown} test */
const widgetsThat = (test) => (/** @type {Scene} */ { view, roots }, /** @type {Claim} */ claim) =>
  outermost(roots.flatMap((root) => view.find(root, test))).map((one) => ({ ...read(view, [one], claim), other: !!claim.name && !titlesOf(view, one).some((title) => isCalled(title, claim)) }));

/** @param {string} address */
function decoded(address) {
  try {
    return decodeURI(address);
  } catch {
    return address;
  }
}

/** @type {Record<string, (scene: Scene, claim: Claim) => Reading[]>} */
const SUBJECTS = {
  page({ view, roots }, claim) {
    const places = claim.order?.map((text) => innermost(roots.flatMap((root) => view.find(root, (one) => view.runsIn(one).length < 20 && hasWords(view.text(one), text))))[0]);
    if (places?.every(Boolean) && new Set(places).size === places.length) {
      const written = places.sort((one, other) => view.entry(one).place - view.entry(other).place);
      return [{ text: inScreenOrder(written, boxOf).map((one) => view.text(one)).join('\n') }];
    }
    const bygone = roots[0] === view.root && !claim.not && !claim.order ? bygoneMessages([]).map(({ text }) => ({ text })) : [];
    return roots.length ? [read(view, roots, claim), ...bygone] : [];
  },
  // Each that the locator gives. Among rows, a header is none, and one that is drawn in several panes is one.
  element({ view, roots, natives }, claim) {
    if (claim.state && claim.state in SIDES) {
      const [own, other] = natives.boxes ?? [];
      return roots.map((root) => ({ text: view.text(root), state: own && other ? SIDES[claim.state ?? ''](own, other) : undefined }));
    }
    if (!roots.some((root) => ITEM_ROLES.has(roleOf(root)) || claim.column)) return roots.map((root) => read(view, [root], claim));
    const records = view.once(recordsByPart);
    const fillers = new Set(view.once(collectionsOf).flatMap((list) => list.fillers));
    const one = claim.quantifier === undefined && claim.count === undefined;
    const things = [...new Set(roots.filter((root) => one || !fillers.has(root)).map((root) => records.get(root) ?? root))];
    const rows = inScreenOrder(things, (thing) => boxOf(thing instanceof Element ? thing : thing.parts[0]));
    return rowReadings(rows.map((thing) => (thing instanceof Element ? { whole: read(view, [thing], claim), cells: new Map() } : readRow(view, thing, claim))), claim);
  },
  records: (scene, claim) => rowReadings(collectionsAt(scene).flatMap(({ records }) => records.map((record) => readRow(scene.view, record, claim))), claim),
  value({ view, roots }, claim) {
    const within = (/** @type {Element} */ one) => roots.some((root) => holds(root, one));
    const fields = view.once(fieldsOf).filter((one) => within(one) && !isTickLike(one) && labelsOf(view, one).some((label) => label && isCalled(label, claim)));
    if (fields.length) return fields.map((field) => read(view, [field], claim)).map((reading) => ({ ...reading, text: reading.value ?? '' }));
    const values = view.once(labelledValues).filter(({ label, element }) => within(element) && isCalled(label, claim));
    return [...new Set(values.map(({ text }) => text))].map((text) => ({ text, value: text }));
  },
  control: elementsThat((one, { role }) => (role === 'field' ? isField(one) : role === 'checkbox' ? isTickLike(one) : role ? roleOf(one) === role : CONTROL_ROLES.has(roleOf(one)) && roleOf(one) !== 'listbox'), controlLabels),
  heading: elementsThat((one) => roleOf(one) === 'heading'),
  image: elementsThat((one, claim) => (roleOf(one) === 'img' || (claim.state === 'loaded' && one.localName === 'img')) && (isDenial(claim) || claim.state === 'loaded' || !(one instanceof HTMLImageElement) || one.naturalWidth > 0), labelsOf),
  placeholder: elementsThat((one) => one.getAttribute('placeholder'), (_, one) => [one.getAttribute('placeholder') ?? '']),
  column: (scene, claim) =>
    scene.view.once(collectionsOf).filter(({ container }) => scene.roots.some((root) => holds(root, container) || holds(container, root)))
      .flatMap(({ columns }) => columns.map(({ name }) => ({ text: name, wholes: [name], other: !isCalled(name, claim) }))),
  dialog: widgetsThat(isDialog),
  spinner: widgetsThat(isSpinner),
  menu: widgetsThat((one) => roleOf(one) === 'menu' || one.matches('.dropdown-menu')),
  table: widgetsThat((one) => TABLE_ROLES.has(roleOf(one))),
  form: widgetsThat((one) => roleOf(one) === 'form'),
  message({ view, roots }, claim) {
    const denial = isDenial(claim);
    const shown = view.once(messagesOf).filter(({ element }) => roots.some((root) => holds(root, element)));
    const bygone = roots[0] === view.root && !claim.passing && !(denial && activity.isTyping()) ? bygoneMessages(shown, { withdrawnToo: denial }) : [];
    return [...shown, ...bygone].map(({ text, tone, fresh, doubtful, announced }) => {
      const mayBeWorded = claim.worded || (denial && announced && claim.tone === 'error');
      const fits = !claim.tone || claim.tone === (tone ?? (mayBeWorded ? toneOfWords(text) : null));
      return { text, wholes: tidy(text).split('\n'), fresh, other: !fits || (doubtful && !denial) || (!!claim.fresh && !fresh) };
    });
  },
  url: () => [{ text: decoded(location.href) }],
  title: () => [{ text: document.title }],
  alert: ({ natives }, { state }) => natives.dialogs.map(({ text, answered }) => ({ text, state: answered === state })),
  download({ natives }, claim) {
    const pattern = new RegExp(`^${(claim.name || '*').split('*').map((part) => part.replace(/[^\w]/g, '\\$&')).join('.*')}$`, 'i');
    // A comma parts the cells of a CSV file, and does not group the digits of one number.
    return natives.downloads.map(({ name, size, text }) => ({
      text: typeof text === 'string' ? `${text}\n${text.replaceAll(',', ' , ')}` : '',
      value: name,
      unread: claim.has !== undefined && typeof text !== 'string',
      other: !pattern.test(name) || (!size && claim.quantifier !== 'no'),
    }));
  },
};
