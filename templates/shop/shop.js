const TOAST_MILLISECONDS = 3000;

function showToast(kind, text) {
  document.querySelector(".toast")?.remove();
  const toast = document.createElement("p");
  toast.className = `toast message ${kind}`;
  toast.setAttribute("role", kind === "error" ? "alert" : "status");
  toast.textContent = text;
  document.body.append(toast);
  setTimeout(() => toast.remove(), TOAST_MILLISECONDS);
}

async function post(path, form) {
  try {
    const response = await fetch(path, { method: "POST", body: new URLSearchParams(new FormData(form)) });
    return response.redirected ? { location: response.url } : await response.json();
  } catch {
    return { error: "The shop could not be reached." };
  }
}

async function addToCart(form) {
  const { error, message, count } = await post("/cart/add", form);
  if (error) return showToast("error", error);
  document.querySelector("#cart-count").textContent = count;
  showToast("success", message);
}

function showBusy(form, busy) {
  form.querySelector("button").disabled = busy;
  form.querySelector(".spinner").hidden = !busy;
}

function showInvalid(form, messages) {
  for (const field of form.querySelectorAll("[aria-describedby]")) {
    const note = document.getElementById(field.getAttribute("aria-describedby"));
    note.textContent = messages[field.name] ?? "";
    note.hidden = !note.textContent;
    field.setAttribute("aria-invalid", !note.hidden);
  }
}

async function placeOrder(form) {
  showInvalid(form, {});
  showBusy(form, true);
  const { location, invalid, error } = await post("/checkout", form);
  if (location) return window.location.assign(location);
  showBusy(form, false);
  if (invalid) showInvalid(form, invalid);
  if (error) showToast("error", error);
}

// The cart is in a cookie, so each addition has to start from the answer to the one before.
let additions = Promise.resolve();
for (const button of document.querySelectorAll(".add-to-cart")) {
  button.addEventListener("click", () => {
    additions = additions.then(() => addToCart(button.form));
  });
}

document.querySelector("#checkout")?.addEventListener("submit", (event) => {
  event.preventDefault();
  placeOrder(event.target);
});
