"""The changes that the healing benchmark makes to a page, and the words that it makes them with."""


def _table(text: str) -> dict[str, list[str]]:
    rows = (line.split(": ") for line in text.strip().splitlines())
    return {label: others.split(", ") for label, others in rows}


# Model-written: for each label, synonyms, rewordings, and other words of the same meaning.
SAME = _table("""
what needs to be done?: Add a task, What do you need to do?, New todo
all: Everything, All tasks, Show all
active: Open, Active tasks, To do
completed: Done, Completed tasks, Finished
clear completed (1): Remove completed (1), Clear done (1), Tidy up
view site: Visit site, Open the website, Go live
change password: Update password, Change your password, Credentials
log out: Sign out, Logout, End session
groups: Teams, User groups, All groups
users: People, Accounts, All users
add: New, Create, Add new
change: Edit, Modify, Manage
home: Start, Dashboard, Home page
add user: New user, Create user, Invite someone
add a user: New user, Create a user, Invite someone
search: Find, Search now, Look up
search term: Search, Find users, Keywords
go: Apply, Run, Go ahead
username: User name, Login, Handle
email: Email address, E-mail, Contact address
email address: Email, E-mail, Contact
first name: Given name, Forename, Your first name
last name: Surname, Family name, Your last name
staff status: Staff, Is staff, Employee
password: Passphrase, Choose a password, New password
password confirmation: Confirm password, Repeat password, Type it again
save: Submit, Save changes, Done
save and add another: Save and create another, Save & new, Submit and start over
save and continue editing: Save and keep editing, Save and stay, Apply
name: Title, Full name, Display name
filter: Search, Filter the list, Narrow down
choose all: Select all, Add all, Take everything
remove all: Clear all, Remove everything, Reset
search packages: Find packages, Search the registry, Look something up
login: Log in, Sign in, Access your account
download: Get tarball, Download package, Save a copy
download tarball: Download, Get tarball, Save a copy
raw manifest: View manifest, Manifest JSON, Source
readme: Read me, Overview, About
dependencies: Deps, Package dependencies, Requires
versions: Releases, All versions, History
uplinks: Upstreams, Registry uplinks, Mirrors
dashboard: Home, Overview, My dashboard
pages: Content, All pages, Site tree
images: Pictures, Image library, Media
documents: Files, Docs, Document library
snippets: Fragments, Content snippets, Reusable blocks
reports: Reporting, Insights, View reports
settings: Preferences, Configuration, Site settings
toggle sidebar: Collapse sidebar, Toggle menu, Narrow view
edit your account: My account, Edit profile, Personal details
select all: Check all, Select everything, Tick every row
account: Profile, Account details, Basics
roles: Permissions, User roles, Access
redirect from: Old path, Redirect source, From
from site: Site, Source site, Applies to
permanent: Permanent redirect, Is permanent, Use a 301
choose a page: Select a page, Pick page, Browse
redirect to any url: Redirect to URL, Destination address, Target link
create: Add, Create redirect, Save
""")

OPPOSITE = _table("""
log out: Log in
login: Logout
add: Remove, Delete
add user: Remove user, Delete user
add a user: Remove a user
save: Discard, Cancel, Don't save
save and add another: Discard and add another
save and continue editing: Discard and continue editing
create: Delete, Cancel
active: Inactive
completed: Not completed, Incomplete
all: None
yes: No
no: Yes
choose all: Choose none
remove all: Restore all
select all: Deselect all
download: Upload
download tarball: Upload tarball
permanent: Temporary
redirect from: Redirect to
from site: To site
clear completed (1): Restore completed (1)
dependencies: Dependents
uplinks: Downlinks
choose a page: Clear the page
go: Stop
search: Clear search
""")

# Controls that none of the pages has, and that mean something other than any of theirs.
UNRELATED = {
    "field": ["Phone number", "Department", "Coupon code", "Postcode", "Company name"],
    "tick": ["Send a newsletter", "Pin to top", "Notify the owner"],
    "other": ["Export", "Print", "Archive", "Share", "Billing", "Duplicate", "Send feedback"],
}

# Nothing here marks the target: its identity lives in a variable, which a snapshot cannot see.
SCRIPT = r"""() => {
const pristine = document.body.cloneNode(true);
const CONTROLS = 'a[href], button, input, select, textarea, summary';
const all = (selector = '*', root = document.body) => [...root.querySelectorAll(selector)];
let target, alike, state;
const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
const choose = (list) => list[Math.floor(random() * list.length)];
const token = () => 'x' + Math.floor(random() * 36 ** 5).toString(36);
const words = (element) => element.textContent.trim();
const kindOf = (element) =>
  [element.localName, element.type, element.className, element.ariaLabel, element.labels?.[0]?.textContent,
    words(element), element.type === 'submit' && element.value].join();
const isPush = (element) => element.matches('input[type=submit], input[type=button]');
const isField = (element) => element.matches('input, select, textarea') && !isPush(element);

function rowOf(element) {
  if (element.closest('tbody > tr')) return element.closest('tbody > tr');
  for (let row = element.parentElement; row !== document.body; row = row.parentElement) {
    const kinds = new Set(all(CONTROLS, row).map(kindOf));
    const repeats = (other) => other.localName === row.localName && words(other) && words(other) !== words(row) &&
      all(CONTROLS, other).filter((one) => kinds.has(kindOf(one))).length * 2 >= kinds.size;
    if (words(row) && [...row.parentElement.children].some(repeats)) return row;
  }
  return null;
}

// The control with its label and help text.
function unitOf(element) {
  let unit = element;
  const alone = (holder) => holder !== document.body && !holder.matches('td, th, form, main') &&
    all(CONTROLS, holder).length <= 1 && holder !== rowOf(element);
  while (alone(unit.parentElement)) unit = unit.parentElement;
  return unit;
}

function reword(element, old, label) {
  const pattern = new RegExp(old.replace(/[^\w ]/g, '\\$&'), 'i');
  const named = (element.getAttribute('aria-labelledby') ?? '').split(' ').map((id) => document.getElementById(id));
  let done = false;
  const swap = (text) => text.replace(pattern, () => ((done = true), label));
  for (const holder of new Set([element, ...(element.labels ?? []), ...named].filter(Boolean))) {
    const walker = document.createTreeWalker(holder, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) walker.currentNode.data = swap(walker.currentNode.data);
    for (const one of [holder, ...all('*', holder)])
      for (const name of ['aria-label', 'title', 'alt', 'placeholder', ...(isPush(one) ? ['value'] : [])])
        if (one.hasAttribute(name)) one.setAttribute(name, swap(one.getAttribute(name)));
  }
  return done;
}

// A redesign restyles what it renames, so the look has to survive a new tag or class.
function keepLook(from, to, names) {
  const style = getComputedStyle(from);
  const values = names.split(' ').map((name) => [name, style.getPropertyValue(name)]);
  return () => values.forEach(([name, value]) => to.style.setProperty(name, value));
}

function retag(element, shape) {
  const [tag, role] = shape;
  const made = document.createElement(tag);
  for (const { name, value } of element.attributes) made.setAttribute(name, value);
  keepLook(element, made, 'display position float color background font padding margin border width height ' +
    'box-sizing cursor')();
  if (isPush(element)) made.textContent = element.value;
  else if (tag !== 'input') made.append(...element.childNodes);
  if (!isField(element) && tag !== 'button') for (const name of ['name', 'value']) made.removeAttribute(name);
  if (!isPush(element) || tag !== 'button') made.removeAttribute('type');
  made.removeAttribute('href');
  if (tag === 'a') made.setAttribute('href', '#');
  if (role && !made.role) made.role = role;
  if (role === 'switch') made.ariaChecked = element.checked;
  element.replaceWith(made);
  if (element === target) target = made;
  return made;
}

const changes = {
  relabel({ old, same }) {
    return alike.map((one) => reword(one, old, same))[alike.indexOf(target)] && `relabel to "${same}"`;
  },
  move() {
    const row = rowOf(target), unit = unitOf(target), home = unit.parentElement;
    // Out of its row, form or titled list, it would be another control.
    const bounds = row ?? target.closest('th, form, details, table, nav') ?? (alike.length > 1 ? home : document.body);
    if (!bounds.contains(home)) return null;
    const homes = all(CONTROLS, bounds).filter((one) => one.checkVisibility() && rowOf(one) === row)
      .map((one) => unitOf(one).parentElement).filter((one) => bounds.contains(one) && !unit.contains(one));
    const to = (random() < 0.5 && home.children.length > 1) || !homes.length ? home : choose(homes);
    const ends = ['prepend', 'append'].filter(
      (end) => unit !== (end === 'append' ? to.lastElementChild : to.firstElementChild));
    if (!ends.length) return null;
    to[choose(ends)](unit);
    return to === home ? 'move among its siblings' : `move to another ${to.localName}`;
  },
  wrap() {
    const tags = Array.from({ length: choose([1, 2, 3]) }, () => choose(['div', 'span']));
    for (const one of alike)
      for (const tag of tags) {
        const wrapper = Object.assign(document.createElement(tag), { className: `ui-${tag}` });
        one.replaceWith(wrapper);
        wrapper.append(one);
      }
    return `wrap in ${tags.join('>')}`;
  },
  'swap tag'() {
    const shapes = target.matches('a') ? [['button'], ['span', 'link']]
      : isPush(target) ? [['button'], ['button'], ['a', 'button']]
      : target.matches('button, summary') ? [['a'], ['a', 'button'], ['div', 'button']]
      : target.matches('select') ? [['input', 'combobox']]
      : target.type === 'checkbox' ? [['button', 'switch']]
      : ['text', 'email', 'url'].includes(target.type) ? [['textarea']] : [];
    const shape = choose(shapes);
    if (!shape) return null;
    alike = alike.map((one) => retag(one, shape));
    return `swap tag to ${shape.join(' as ')}`;
  },
  rename() {
    const names = new Map();
    const renamed = (name) => names.get(name) ?? names.set(name, token()).get(name);
    const references = ['id', 'class', 'for', 'aria-labelledby', 'aria-describedby', 'aria-controls'];
    const thorough = random() < 0.3;
    if (thorough) references.push('name', 'data-testid');
    for (const one of [document.body, ...all()])
      for (const name of references)
        if (one.hasAttribute(name)) one.setAttribute(name, one.getAttribute(name).replace(/\S+/g, renamed));
    sheet.textContent = css.replace(/[^{};]+\{/g, (selector) =>
      selector.replace(/([.#])((?:[\w-]|\\.)+)/g, (whole, mark, name) => {
        const fresh = names.get(name.replaceAll('\\', ''));
        return fresh ? mark + fresh : whole;
      }));
    return thorough ? 'rename ids, classes, names and test ids' : 'rename ids and classes';
  },
  reorder() {
    const row = rowOf(target) ?? target.closest('li');
    const rows = row ? [...row.parentElement.children].filter((one) => one.localName === row.localName) : [];
    if (rows.length < 2) return null;
    const order = rows.map((one) => [random(), one]).sort((a, b) => a[0] - b[0]).map(([, one]) => one);
    if (order.indexOf(row) === rows.indexOf(row)) order.push(order.shift());
    // A virtual list places its rows by their style.
    const styles = rows.map((one) => one.style.cssText);
    const slots = rows.map((one) => one.parentElement.insertBefore(new Text(), one));
    order.forEach((one, index) => { slots[index].replaceWith(one); one.style.cssText = styles[index]; });
    return `reorder rows, ${rows.indexOf(row)} to ${order.indexOf(row)}`;
  },
  remove() {
    for (const one of [...(target.labels ?? []), unitOf(target)]) one.remove();
    target = null;
    return 'remove';
  },
  'remove row'() {
    const row = rowOf(target);
    if (!row) return null;
    const rows = [...row.parentElement.children], styles = rows.map((one) => one.style.cssText);
    row.remove();
    rows.filter((one) => one !== row).forEach((one, index) => { one.style.cssText = styles[index]; });
    target = null;
    return 'remove its row';
  },
  replace({ old, other }) {
    const labels = [...(target.labels ?? [])], unit = unitOf(target);
    if (!reword(target, old, other)) return null;
    // Another control is styled like the old one, but has its own address, name, id and icon.
    const slug = other.toLowerCase().match(/\w+/g).join('-');
    const oldWords = new RegExp((old.match(/\w{3,}/g) ?? ['$^']).join('|'), 'gi');
    for (const one of new Set([unit, ...all('*', unit), ...labels])) {
      if (one.hasAttribute('class')) one.setAttribute('class', one.getAttribute('class').replace(oldWords, slug));
      if (one.dataset.testid) one.dataset.testid = slug + (one === target ? '' : `-${one.localName}`);
      if (one.matches('.help, [class*=help]') && !one.contains(target)) one.remove();
    }
    for (const icon of all('svg', target)) { icon.replaceChildren(); icon.setAttribute('class', `icon icon-${slug}`); }
    if (target.id) target.id = (target.id.match(/^id_/)?.[0] ?? '') + slug;
    for (const label of labels) if (label.htmlFor) label.htmlFor = target.id;
    for (const name of ['name', 'aria-controls']) if (target.hasAttribute(name)) target.setAttribute(name, slug);
    for (const name of ['title', 'placeholder']) if (target.hasAttribute(name)) target.setAttribute(name, other);
    if (target.matches('input[type=password], input[type=email], input[type=url]')) target.type = 'text';
    const href = target.getAttribute('href');
    if (href && href !== '#') target.setAttribute('href', href.replace(/[^/#?]*(\/?)$/, `${slug}$1`));
    if (target.form && all(CONTROLS, target.form).length === 1) target.form.setAttribute('action', `/${slug}/`);
    target = null;
    return `replace with "${other}"`;
  },
};

const sheet = document.head.querySelector('style'), css = sheet.textContent;
window.bench = {
  places: () => __qagent.placesOf(all()),
  place: () => (target ? __qagent.placesOf([target])[0] : null),
  change({ index, steps, seed, labels }) {
    document.body = pristine.cloneNode(true);
    if (sheet.textContent !== css) sheet.textContent = css;
    state = seed;
    target = all()[index];
    // A template changes the same control in every row.
    alike = all(target.localName).filter((one) => kindOf(one) === kindOf(target));
    const done = steps.map((step) => changes[step](labels));
    return done.every(Boolean) ? done.join(' + ') : null;
  },
};
}"""
