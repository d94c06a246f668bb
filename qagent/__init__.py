"""QAgent: browser tests written in plain words, compiled to Playwright specs. Only `__all__` is public."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from qagent.public import QAgentError, compile_flows, load_config, run_flows

__all__ = ["QAgentError", "compile_flows", "load_config", "run_flows"]


def __getattr__(name: str) -> Any:
    """The command line starts here too, and must not wait for these to load."""
    if name not in __all__:
        raise AttributeError(name)
    from qagent import public

    return getattr(public, name)
