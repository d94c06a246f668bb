// What the page listens for, which tells whether a control is ready and how a field must be typed into.

const POINTER_EVENTS = /^(click|(pointer|mouse)(down|up)|touch(start|end))$/;
const KEY_EVENTS = /^key(down|press|up)$/;
const listeners = new WeakMap();

EventTarget.prototype.addEventListener = new Proxy(EventTarget.prototype.addEventListener, {
  apply(listen, target, args) {
    const [type, handler] = args;
    if (target instanceof Node && (POINTER_EVENTS.test(type) || (settings.discovering && KEY_EVENTS.test(type)))) {
      if (!listeners.has(target)) listeners.set(target, []);
      listeners.get(target).push([type, handler]);
    }
    return Reflect.apply(listen, target, args);
  },
});

function handlersOf(node, types) {
  const set = ['click', 'mousedown', 'pointerdown', 'keydown', 'keypress', 'keyup'].map((type) => [type, node[`on${type}`]]);
  return [...set, ...(listeners.get(node) ?? [])].filter(([type, handler]) => handler && types.test(type)).map(([, handler]) => handler);
}

function* outwards(node) {
  for (; node; node = node.assignedSlot ?? node.parentNode ?? node.host) yield node;
}

// A button that does nothing by itself, and that nothing listens to.
function isUnwired(element) {
  if (!element.matches('button, [role=button]') || element.matches('a[href], label, summary, input, [popovertarget], [commandfor]')) return false;
  if (element.form && element.type !== 'button') return false;
  return ![...outwards(element)].some((node) => handlersOf(node, POINTER_EVENTS).length || node.matches?.('a[href], label'));
}

async function wired(element, ms) {
  const deadline = performance.now() + ms;
  while (isUnwired(element) && element.isConnected && performance.now() < deadline) await activity.change(25);
  return !isUnwired(element) || !element.isConnected;
}

// 'all' for a field that may need a real press of every key, and 'last' where one press is enough to be noticed.
function keysNeeded(field) {
  if (!field.matches('textarea, input') || !/^(textarea|text|search|email|url|tel|password)$/.test(field.type)) return null;
  const keyStarting = (node, prefix) => Object.keys(node).find((key) => key.startsWith(prefix));
  // React listens for everything at its root, and keeps what a field itself handles in the field's props.
  const props = field[keyStarting(field, '__reactProps')] ?? {};
  const own = [...handlersOf(field, KEY_EVENTS), props.onKeyDown, props.onKeyPress, props.onKeyUp].filter(Boolean).map(String);
  const waitsForEnter = (source) => /enter|escape|\b(13|27)\b/i.test(source) && !/backspace|key\.length/i.test(source);
  if (!own.every(waitsForEnter)) return 'all';
  const around = [...outwards(field)].filter((node) => !keyStarting(node, '_reactListening'));
  return own.length || around.some((node) => handlersOf(node, /^key(press|up)$/).length) ? 'last' : null;
}
