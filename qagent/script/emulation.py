"""A flow's `browser` as the options of a Playwright context, for replay and for the specs alike."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import asdict

from qagent.config.model import BrowserSettings
from qagent.core.flow import Emulation


def with_defaults(own: Emulation, settings: BrowserSettings) -> Emulation:
    """A flow's device brings its own size, which the config's viewport would undo."""
    usual = {name: getattr(settings, name) for name in own.__struct_fields__}
    usual |= {"viewport": None} if own.device else {}
    return Emulation(**usual | {name: value for name, value in asdict(own).items() if value is not None})


def context_options(emulation: Emulation, fill: Callable[[str], str] = str) -> dict[str, Any]:
    """A place is of no use to a page that may not ask for it."""
    permissions = dict.fromkeys([*(emulation.permissions or ()), *["geolocation"] * bool(emulation.geolocation)])
    options = {
        "viewport": emulation.viewport and asdict(emulation.viewport),
        "locale": emulation.locale and fill(emulation.locale),
        "timezone_id": emulation.timezone and fill(emulation.timezone),
        "color_scheme": emulation.color_scheme,
        "geolocation": emulation.geolocation and asdict(emulation.geolocation),
        "permissions": list(permissions),
    }
    return {name: value for name, value in options.items() if value}
