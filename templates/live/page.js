// Draws an exploration's events. Their texts come from the app under test, so they are only ever set as text.
const STEPS_SHOWN = 200;
const byId = (id) => document.getElementById(id);
const make = (tag, textContent = '', className = '') => Object.assign(document.createElement(tag), { textContent, className });
const item = (...parts) => {
  const line = make('li');
  line.append(...parts);
  return line;
};
// By route, the list of the routes that were first reached from it.
const branches = new Map();

const DRAW = {
  Notice: ({ text }) => (byId('state').textContent = text),
  Acted({ persona, step, outcome }) {
    byId('persona').textContent = persona;
    const mishap = outcome === 'done' ? [] : [make('span', outcome, 'mishap')];
    byId('tape').prepend(item(make('span', persona, 'who'), make('span', step.slice(0, 200)), ...mishap));
    byId('tape').children[STEPS_SHOWN]?.remove();
  },
  Pictured({ url, png }) {
    byId('address').textContent = url;
    Object.assign(byId('picture'), { src: `data:image/png;base64,${png}`, hidden: false });
  },
  Mapped({ route, title, source }) {
    if (branches.has(route)) return;
    const [above, below] = [branches.get(source) ?? byId('map'), make('ul')];
    above.append(item(make('span', title || 'Untitled'), make('samp', route), below));
    byId('routes').textContent = branches.set(route, below).size;
  },
  FindingConfirmed({ id, severity, text }) {
    byId('findings').prepend(item(make('b', severity, severity), make('span', text), make('samp', id)));
    byId('found').textContent = byId('findings').children.length;
  },
};

const stream = new EventSource('events');
const end = (text) => {
  stream.close();
  byId('state').textContent = text;
};
stream.onmessage = ({ data }) => {
  const { events, ended } = JSON.parse(data);
  for (const event of events) DRAW[event.kind](event);
  if (ended) end('The exploration has ended');
};
stream.onerror = () => end('The connection was lost. Reload to try again');
