// Keeps the page on the allowed hosts: a link or a form that leads elsewhere is stopped before its request is sent.

const isAllowed = (url) => !/^https?:$/.test(url.protocol) || new RegExp(settings.hosts, 'i').test(url.host);
let refusedHost = null;

function refuses(address) {
  const destination = URL.canParse(address, document.baseURI) ? new URL(address, document.baseURI) : location;
  if (isAllowed(destination)) return false;
  refusedHost = destination.host;
  return true;
}

function refusesForm(form, submitter) {
  const setting = (name) => submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name) ?? '';
  return /^(|_self|_top|_parent)$/.test(setting('target')) && setting('method') !== 'dialog' && refuses(setting('action'));
}

if (window === top) {
  window.navigation?.addEventListener('navigate', (event) => {
    if (event.cancelable && refuses(event.destination.url)) event.preventDefault();
  });
  // A form is stopped sooner, because Playwright waits for its navigation even after that has been cancelled.
  const stopForm = (event) => !event.defaultPrevented && refusesForm(event.target, event.submitter) && event.preventDefault();
  // Added anew at each submit, so that it runs after the page's own handlers, which may send the form themselves.
  const goLast = () => {
    removeEventListener('submit', stopForm);
    addEventListener('submit', stopForm);
  };
  addEventListener('submit', goLast, true);
  HTMLFormElement.prototype.submit = new Proxy(HTMLFormElement.prototype.submit, {
    apply: (submit, form) => (refusesForm(form) ? undefined : submit.call(form)),
  });
}

// The host that the flow tried to reach, or was redirected to, against `allowed_hosts`.
function offLimits() {
  const host = refusedHost ?? (window === top && !isAllowed(location) ? location.host : null);
  refusedHost = null;
  return host;
}
