"""Fill a config's placeholders, and know which of their values are secret."""

import copy
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any

from qagent.config import sensitive
from qagent.config.problems import shown_path
from qagent.config.sources import Variables, read_secret_file
from qagent.config.system_keyring import SystemKeyring
from qagent.core import template as templating
from qagent.core.errors import QAgentError
from qagent.core.flow import texts_in
from qagent.core.redaction import DISTINCTIVE_LENGTH, Redactor
from qagent.core.template import Placeholder

APP_URL_VARIABLE = "QAGENT_APP_URL"
_DEFAULT_SECRETS_FOLDER = "/var/run/secrets/qagent"
# Marks the place of a value that cannot be read. No real value holds it.
_GAP = "\0"
_NOTHING: Mapping[str, Any] = MappingProxyType({})
# Each attempt has its own, so whoever makes the attempt fills it in.
_UNIQUE_KEPT = MappingProxyType({"unique": "{{unique}}"})


class Environment:
    """The values behind the placeholders of one config. Nothing is looked up until it is asked for.

    `document` is the config's data, tidied and valid. A value is never read as a template, whatever it holds.
    """

    def __init__(self, folder: Path, document: Mapping[str, Any] = _NOTHING) -> None:
        self._folder = folder
        self._document = document
        self._variables = Variables(folder)
        self._added: Mapping[str, str] = _NOTHING
        self._credentials: dict[str, str] = {
            templating.credential_name(role, field): account[field]
            for role, account in document.get("auth", {}).items()
            for field in templating.CREDENTIALS
            if field in account
        }

    @property
    def warnings(self) -> list[str]:
        return self._variables.warnings

    @cached_property
    def keyring(self) -> SystemKeyring | None:
        """Only a config that asks for it has one."""
        settings = self._document.get("secrets", {})
        if settings.get("provider") != "keyring":
            return None
        return SystemKeyring(Environment(self._folder).fill(settings.get("service", "qagent")))

    def login_key(self) -> str:
        """The key of encrypted logins, and empty when there is none."""
        name = sensitive.LOGIN_KEY_VARIABLE
        return self.variable(name) or (self.keyring.find(name).strip() if self.keyring else "")

    def fill(self, template: str, variables: Mapping[str, str] = _NOTHING) -> str:
        """Return the text with every placeholder replaced. `variables` holds the values of `{{name}}`."""

        def value_of(placeholder: Placeholder) -> str:
            if placeholder.kind != "variable":
                return self._read(placeholder)
            if placeholder.name not in variables:
                raise QAgentError(f"{placeholder.written} has no value here. Remove it, or write the text itself.")
            return variables[placeholder.name]

        def value_or_credential(placeholder: Placeholder) -> str:
            credential = self._credential(placeholder)
            return value_of(placeholder) if credential is None else templating.fill(credential, value_of)

        self.require([template])
        return templating.fill(template, value_or_credential)

    def require(self, templates: Iterable[str]) -> None:
        """Raise one error that names every variable and secret which these texts need and which has no value."""
        missing = []
        for placeholder in self._needs(templates):
            try:
                self._read(placeholder)
            except QAgentError as error:
                missing.append(f"{placeholder.written}: {error}")
        if len(missing) == 1:
            raise QAgentError(f"No value for {missing[0]}")
        if missing:
            raise QAgentError("\n  ".join([f"{len(missing)} values are missing:", *missing]))

    def variable(self, name: str) -> str:
        """The value in the environment or in .env, and empty when there is none."""
        return (self._variables.get(name) or "").strip()

    def has_value(self, template: str) -> bool:
        """Whether the text can be filled in, and is then not empty."""
        with suppress(QAgentError):
            return bool(self.fill(template, _UNIQUE_KEPT).strip())
        return False

    def is_secret(self, template: str) -> bool:
        """Whether filling this text puts a secret in it."""
        return any(map(self._is_secret, [*templating.placeholders([template]), *self._needs([template])]))

    def secrets(self) -> dict[str, str]:
        """Map each secret that the config names and that can be read now to the text to show in its place."""
        by_name: dict[str, str] = {}
        for placeholder in filter(self._is_secret, self._named):
            with suppress(QAgentError):
                # A default is the secret itself, so it cannot be part of what is shown.
                shown = placeholder.written if placeholder.default is None else f"${{{placeholder.name}}}"
                by_name.setdefault(self._read(placeholder), shown)
        by_place: dict[str, str] = {}
        for setting in sensitive.secret_settings(self._document):
            # What can be read of a cookie header is secret even while another of its cookies is missing.
            value = templating.fill(setting.text, self._value_or_gap)
            for part in (value, *setting.parts(value)):
                if _GAP not in part:
                    by_place.setdefault(part, setting.stand_in)
        for role, account in self._document.get("auth", {}).items():
            for part in self._fixed_parts(account.get("password", "")):
                by_place.setdefault(part, f"[part of {role}'s password]")
        for name in (*sensitive.MODEL_KEY_VARIABLES, sensitive.LOGIN_KEY_VARIABLE):
            by_place.setdefault(self.variable(name), f"${{{name}}}")
        for section, key in (("app", "url"), ("browser", "url"), ("model", "base_url")):
            with suppress(QAgentError):
                url = self.fill(sensitive.section(self._document, section).get(key, ""))
                for password in sensitive.passwords_in_url(url):
                    by_place.setdefault(password, f"[{section}.{key} password]")
        return {value: shown for value, shown in (by_place | by_name).items() if value.strip()}

    def redactor(self) -> Redactor:
        """For every secret of the config, however short. A run's own is `Site.redactor`, which also learns new ones."""
        return Redactor(self.secrets())

    def adding(self, variables: Mapping[str, str]) -> "Environment":
        """The same, with more in the environment of the app and of commands."""
        other = copy.copy(self)
        other._added = variables
        return other

    def variables(self) -> dict[str, str]:
        """What a Playwright Test process needs added to its environment. What cannot be read is left out."""
        added = {name: self._variables.get(name) or "" for name in self._variables.from_file}
        templates = {
            placeholder.name: placeholder.written for placeholder in self._named if placeholder.kind == "secret"
        }
        templates |= self._credentials
        if "app" in self._document:
            templates[APP_URL_VARIABLE] = self._document["app"]["url"]
        for name, template in templates.items():
            with suppress(QAgentError):
                added[name] = self.fill(template, _UNIQUE_KEPT)
        added |= self._added
        # No process can be started with these in its environment.
        return {name: value for name, value in added.items() if "=" not in name and "\0" not in name + value}

    @cached_property
    def _named(self) -> list[Placeholder]:
        return self._needs(texts_in(self._document))

    @cached_property
    def _names_in_secret_places(self) -> set[str]:
        texts = list(sensitive.typed_passwords(self._document))
        for setting in sensitive.secret_settings(self._document):
            texts += [setting.text, setting.stand_in]
        return {placeholder.name for placeholder in templating.placeholders(texts) if placeholder.kind == "env"}

    def _is_secret(self, placeholder: Placeholder) -> bool:
        if placeholder.kind != "env":
            return placeholder.kind == "secret"
        return placeholder.name in self._names_in_secret_places or self.sounds_secret(placeholder.name)

    def sounds_secret(self, variable: str) -> bool:
        """A role may be called "key-account", which does not make its username a secret."""
        return variable not in self._credentials and sensitive.sounds_secret(variable)

    def _credential(self, placeholder: Placeholder) -> str | None:
        return self._credentials.get(placeholder.name) if placeholder.kind == "env" else None

    def _needs(self, templates: Iterable[str]) -> list[Placeholder]:
        """The variables and secrets behind these texts, by the names that the user wrote."""
        written = []
        for placeholder in templating.placeholders(templates):
            credential = self._credential(placeholder)
            written.append(placeholder.written if credential is None else credential)
        return [placeholder for placeholder in templating.placeholders(written) if placeholder.kind != "variable"]

    def _read(self, placeholder: Placeholder) -> str:
        """Return the value, or raise a `QAgentError` that says where to put it."""
        if placeholder.kind == "secret" and self._document.get("secrets", {}).get("provider") == "file":
            return read_secret_file(self._secrets_folder(), placeholder.name)
        if placeholder.kind == "secret" and self.keyring:
            return self.keyring.read(placeholder.name)
        value = self._variables.get(placeholder.name)
        if placeholder.default is not None:
            return value or placeholder.default
        # CI services hand over a secret that was never set as an empty one, which would look like a wrong password.
        if value is None or (placeholder.kind == "secret" and not value):
            state = "it is empty. Set" if value == "" else "set"
            raise QAgentError(
                f"{state} {placeholder.name} in the environment or in {shown_path(self._variables.file)}."
            )
        return value

    def _fixed_parts(self, password: str) -> list[str]:
        """What stands around `{{unique}}`. A short piece, such as "Pw-", would be found in ordinary text."""
        parts = templating.fill(password, self._value_or_gap).split(_GAP)
        return [part for part in parts if len(part) >= DISTINCTIVE_LENGTH]

    def _value_or_gap(self, placeholder: Placeholder) -> str:
        with suppress(QAgentError):
            return self.fill(placeholder.written)
        return _GAP

    def _secrets_folder(self) -> Path:
        # With no document, so that the path can depend on variables and never on a file that is in it.
        path = Environment(self._folder).fill(self._document["secrets"].get("path", _DEFAULT_SECRETS_FOLDER))
        return self._folder / path
