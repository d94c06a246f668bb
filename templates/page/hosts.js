// Keeps the page on the allowed hosts: a link or a form that leads elsewhere is stopped before its request is sent.

const isAllowed = (url) => !/^https?:$/.test(url.protocol) || new RegExp(settings.hosts, 'i').test(url.host);
let refusedHost = null;

if (window === top) {
  window.navigation?.addEventListener('navigate', (event) => {
    const destination = new URL(event.destination.url);
    if (isAllowed(destination) || !event.cancelable) return;
    refusedHost = destination.host;
    event.preventDefault();
  });
}

// The host that the flow tried to reach, or was redirected to, against `allowed_hosts`.
function offLimits() {
  const host = refusedHost ?? (window === top && !isAllowed(location) ? location.host : null);
  refusedHost = null;
  return host;
}
