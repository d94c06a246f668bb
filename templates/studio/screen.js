// @ts-check
// The picture of the app, which passes the pointer and the keys on to it.
import { $, ask } from './dom.js';

const [screen, picture, mark] = [$('screen'), $('picture'), $('mark')];
let size = { width: 1280, height: 720 };
/** @type {Record<string, any>[]} */
let waiting = [];
let sending = Promise.resolve();
/** @type {(reply: any) => void} */
let onPicked = () => {};
let isPicking = () => false;

/** @param {{ jpeg: string, size: typeof size | null }} frame */
export function show(frame) {
  size = frame.size ?? size;
  picture.src = `data:image/jpeg;base64,${frame.jpeg}`;
}

/** @param {number[] | null | undefined} box in the page's pixels */
export function outline(box) {
  mark.hidden = !box;
  const [left, top, width, height] = (box ?? []).map((pixels, at) => `${(100 * pixels) / (at % 2 ? size.height : size.width)}%`);
  Object.assign(mark.style, { left, top, width, height });
}

/** All that was done to the app has reached it. */
export const passedOn = () => sending;

/** In order, and of several moves in a row only the last. @param {Record<string, any>} input */
function send(input) {
  if (input.kind === 'move' && waiting.at(-1)?.kind === 'move') waiting.pop();
  if (input.kind !== 'move') outline(null);
  waiting.push(input);
  sending = sending.then(async () => {
    const inputs = waiting;
    waiting = [];
    const reply = inputs.length ? await ask('use', { inputs }) : {};
    if (reply.picked) onPicked(reply);
  });
}

/** @param {MouseEvent} event */
function pointOf({ clientX, clientY }) {
  const { left, top, width, height } = picture.getBoundingClientRect();
  return { x: ((clientX - left) * size.width) / width, y: ((clientY - top) * size.height) / height };
}

/** @param {MouseEvent | KeyboardEvent} event */
const heldIn = ({ ctrlKey, metaKey, altKey, shiftKey }) => [(ctrlKey || metaKey) && 'ControlOrMeta', altKey && 'Alt', shiftKey && 'Shift'].filter(Boolean);

/** @param {string} kind @param {MouseEvent} event */
const press = (kind, event) => send({ kind, ...pointOf(event), button: ['left', 'middle', 'right'][event.button] ?? 'left', count: event.detail || 1, held: heldIn(event) });

/** @param {{ picking: () => boolean, picked: (reply: any) => void }} handlers */
export function listen({ picking, picked }) {
  [isPicking, onPicked] = [picking, picked];
  let isDown = false;
  screen.addEventListener('mousemove', (/** @type {MouseEvent} */ event) => send({ kind: 'move', ...pointOf(event) }));
  screen.addEventListener('mousedown', async (/** @type {MouseEvent} */ event) => {
    isDown = !isPicking();
    if (isDown) press('down', event);
    else onPicked(await ask('point', pointOf(event)));
  });
  addEventListener('mouseup', (event) => {
    if (isDown) press('up', event);
    isDown = false;
  });
  screen.addEventListener('contextmenu', (/** @type {Event} */ event) => event.preventDefault());
  screen.addEventListener('wheel', (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    send({ kind: 'wheel', ...pointOf(event), by: [event.deltaX, event.deltaY] });
  }, { passive: false });
  screen.addEventListener('keydown', (/** @type {KeyboardEvent} */ event) => {
    const { key } = event;
    const isShortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState('AltGraph');
    // A paste comes as an event of its own, with the text.
    if (event.defaultPrevented || /^(Control|Meta|Alt|AltGraph|Shift|Dead|Process|CapsLock|F5|F12)$/.test(key) || (isShortcut && key === 'v')) return;
    event.preventDefault();
    send([...key].length === 1 && !isShortcut ? { kind: 'text', text: key } : { kind: 'key', text: key, held: heldIn(event) });
  });
  document.addEventListener('paste', (event) => document.activeElement === screen && send({ kind: 'text', text: event.clipboardData?.getData('text/plain') ?? '' }));
}
