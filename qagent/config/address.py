"""Whether a text can be the app's URL."""

import contextlib
import ipaddress
from urllib.parse import urlsplit

from qagent.config.problems import quoted
from qagent.config.sensitive import URL_PASSWORD
from qagent.core import template


def is_web_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return (
            parts.scheme in ("http", "https") and bool(parts.hostname) and " " not in parts.netloc and parts.port != 0
        )
    except ValueError:
        return False


def may_be_web_url(text: str) -> bool:
    """Judge a template by what stands before its first placeholder."""
    parts = template.split(text)
    if not template.placeholders([text]):
        return is_web_url(template.fill(text, str))
    start = parts[0].lower() if isinstance(parts[0], str) else ""
    return any(start.startswith(scheme) or scheme.startswith(start) for scheme in ("http://", "https://"))


def not_a_web_url(text: str) -> str:
    # The added scheme lets the password be found in "user:password@host" too.
    shown = URL_PASSWORD.sub(r"\1:…@", f"://{text}" if "://" not in text else text).removeprefix("://")
    return f'{quoted(shown)} is not an http or https URL. Write it in full, such as "http://localhost:3000".'


def is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with contextlib.suppress(ValueError):
        address = ipaddress.ip_address(host)
        return address.is_loopback or address.is_unspecified
    return host == "localhost" or host.endswith(".localhost")
