"""The files beside the specs that let them run under plain Playwright Test."""

import json
from importlib.metadata import version
from typing import Any

from qagent.config.model import Config
from qagent.core.files import write_atomically
from qagent.core.template import credential_name, placeholders
from qagent.script.lower import WORD_END, WORD_START
from qagent.script.page_code import page_code
from qagent.script.render import render_template
from qagent.script.store import write_if_changed
from qagent.script.typescript import expression


def _headers(config: Config) -> dict[str, str]:
    """A secret that is written out in the config becomes a variable here."""
    secrets = config.environment.secrets()
    return {name: secrets.get(value, value) for name, value in config.browser.headers.items()}


def _settings(config: Config) -> dict[str, Any]:
    browser, timeouts = config.browser, config.timeouts
    context = {
        "viewport": {"width": browser.viewport.width, "height": browser.viewport.height},
        "locale": browser.locale,
        "ignoreHTTPSErrors": browser.ignore_https_errors,
    }
    return {
        "allowedHosts": list(config.app.allowed_hosts),
        "args": list(browser.args),
        "context": context | ({"timezoneId": browser.timezone} if browser.timezone else {}),
        "headers": _headers(config),
        "ignore": list(config.checks.ignore),
        "network": config.checks.network,
        "testIdAttribute": browser.test_id_attribute or "data-testid",
        "timeouts": {name: round(getattr(timeouts, name) * 1000) for name in ("step", "flow", "expect")},
    }


def _variables(config: Config) -> list[str]:
    credentials = [
        credential_name(role, field)
        for role, account in config.auth.items()
        for field in ("username", "password", "cookie")
        if getattr(account, field)
    ]
    texts = [*_headers(config).values(), *(text for flow in config.flows for s in flow.steps for text in s.texts())]
    others = [found.name for found in placeholders(texts) if found.kind != "variable"]
    return list(dict.fromkeys(["QAGENT_APP_URL", *credentials, *others]))


def write_scaffold(config: Config) -> None:
    """`support/` is QAgent's and is kept current. The rest is the team's, and is written only when absent."""
    folder = config.scripts_folder
    settings = {name: expression(value) for name, value in _settings(config).items()}
    write_if_changed(folder / "support/settings.ts", render_template("settings.ts", settings=settings))
    write_if_changed(folder / "support/env.ts", render_template("env.ts"))
    write_if_changed(folder / "support/matchers.ts", render_template("matchers.ts"))
    write_if_changed(folder / "support/index.ts", render_template("index.ts", start=WORD_START, end=WORD_END))
    write_if_changed(folder / "support/flow.ts", render_template("flow.ts"))
    write_if_changed(folder / "support/page.js", page_code())
    package = {
        "private": True,
        "scripts": {"test": "playwright test"},
        "devDependencies": {"@playwright/test": version("playwright")},
    }
    once = {
        "package.json": json.dumps(package, indent=2) + "\n",
        "playwright.config.ts": render_template("playwright.config.ts"),
        ".env.example": "".join(f"{name}=\n" for name in _variables(config)),
        ".gitignore": ".env\nnode_modules/\nplaywright-report/\ntest-results/\n",
    }
    for name, text in once.items():
        if not (folder / name).exists():
            write_atomically(folder / name, text)
