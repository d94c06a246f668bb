const root = document.documentElement;
const search = document.getElementById("search");
const viewer = document.getElementById("viewer");
const theme = document.getElementById("theme");
const filters = [...document.querySelectorAll("[data-filter]")];
const flows = [...document.querySelectorAll(".flow")].map((card) => ({
  card,
  kinds: ["", ...card.dataset.kinds.split(" ")],
  text: card.textContent.toLowerCase(),
}));
let chosenKind = "";

function show(kind) {
  chosenKind = kind;
  const words = search.value.toLowerCase().split(/\s+/);
  for (const { card, kinds, text } of flows) {
    card.hidden = !kinds.includes(kind) || !words.every((word) => text.includes(word));
  }
  for (const button of filters) button.setAttribute("aria-pressed", button.dataset.filter === kind);
  const shown = flows.filter(({ card }) => !card.hidden).length;
  document.getElementById("shown").textContent =
    shown === flows.length ? "" : shown ? `${shown} of ${flows.length} flows` : "No flow matches. Esc clears the filters.";
}

function move(by) {
  const cards = flows.map(({ card }) => card).filter((card) => !card.hidden);
  const place = cards.indexOf(document.activeElement.closest(".flow"));
  cards[place < 0 ? 0 : place + by]?.querySelector("summary").focus();
}

function back() {
  const opened = document.activeElement.closest(".flow[open]");
  if (opened) {
    opened.open = false;
    opened.querySelector("summary").focus();
  } else {
    search.value = "";
    search.blur();
    show("");
  }
}

for (const button of filters) {
  const number = flows.filter(({ kinds }) => kinds.includes(button.dataset.filter)).length;
  button.querySelector("span").textContent = number;
  button.hidden = !number;
  button.addEventListener("click", () => show(button.dataset.filter));
}
search?.addEventListener("input", () => show(chosenKind));

document.addEventListener("keydown", (event) => {
  if (!search || viewer.open || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const actions =
    event.target === search
      ? { Escape: back, Enter: () => move(1) }
      : { Escape: back, j: () => move(1), k: () => move(-1), "/": () => (search.focus(), search.select()) };
  if (!actions[event.key]) return;
  event.preventDefault();
  actions[event.key]();
});

document.addEventListener("click", ({ target }) => {
  const picture = target.closest(".shot")?.querySelector("img");
  if (!picture) return;
  Object.assign(viewer.querySelector("img"), { src: picture.src, alt: picture.alt });
  viewer.showModal();
});
viewer.addEventListener("click", () => viewer.close());

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : systemIsDark.matches);
function showTheme() {
  theme.textContent = isDark() ? "Light theme" : "Dark theme";
}
// A page that a CI server shows in a sandbox may not use storage.
try {
  root.dataset.theme = localStorage.getItem("qagent-theme") ?? "";
} catch {}
theme.addEventListener("click", () => {
  root.dataset.theme = isDark() ? "light" : "dark";
  showTheme();
  try {
    localStorage.setItem("qagent-theme", root.dataset.theme);
  } catch {}
});
systemIsDark.addEventListener("change", showTheme);
showTheme();
root.classList.add("js");
