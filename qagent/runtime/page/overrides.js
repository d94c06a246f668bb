// @ts-check
// What the flow has changed of the world around the page: its mocks, its clock, and a clipboard of its own.

/** @typedef {{ method: string, pattern: string, held: boolean }} MockedRoute */

/** Newest first. @type {MockedRoute[]} */
let mockedRoutes = [];

/** @param {string} method @param {URL} url */
const mockFor = (method, url) => mockedRoutes.find((mock) => [method.toUpperCase(), ''].includes(mock.method) && new RegExp(mock.pattern).test(url.href));

/** @param {{ mocks: MockedRoute[], skew: number }} overrides */
function override({ mocks, skew }) {
  mockedRoutes = mocks;
  clock.setSkew(skew);
}

const skewFor = clock.skewFor;

/** @param {number} ms */
async function advanceClock(ms) {
  activity.act();
  await clock.advance(ms);
}

// The system's clipboard is shared by every flow that runs, and still holds what the last one copied.
let clipboardText = '';
const tellOutside = console.debug.bind(console);

/** @param {string} text */
function noteCopied(text) {
  clipboardText = text;
  tellOutside(CLIPBOARD_MARK + text);
}

/** @type {DataTransfer | null} */
let beingCopied = null;
for (const type of ['copy', 'cut']) {
  addEventListener(type, (event) => {
    beingCopied = /** @type {ClipboardEvent} */ (event).clipboardData;
    const field = focused();
    const isInput = (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) && field.selectionStart !== null;
    const text = isInput ? field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0) : String(getSelection());
    if (event.isTrusted && text && !field?.matches('[type=password]')) noteCopied(text);
  }, true);
}
DataTransfer.prototype.setData = new Proxy(DataTransfer.prototype.setData, {
  apply(setData, self, args) {
    if (self === beingCopied && /^text(\/plain)?$/i.test(args[0])) noteCopied(String(args[1]));
    return Reflect.apply(setData, self, args);
  },
});

if (window.Clipboard) {
  const { writeText, write } = Clipboard.prototype;
  // The system's is written too where the browser allows it, for the keys that paste.
  Clipboard.prototype.writeText = async function (text) {
    noteCopied(String(text));
    await writeText.call(this, text).catch(() => {});
  };
  Clipboard.prototype.write = async function (items) {
    const plain = Array.from(items).find(({ types }) => types.includes('text/plain'));
    noteCopied(plain ? await (await plain.getType('text/plain')).text() : '');
    await write.call(this, items).catch(() => {});
  };
  Clipboard.prototype.readText = async () => clipboardText;
}
