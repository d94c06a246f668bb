"""Where values are kept: the process environment, the .env file beside the config, and a folder of secret files."""

import os
import re
from io import StringIO
from pathlib import Path, PureWindowsPath

from qagent.config.problems import shown_path
from qagent.config.read.json_text import read_text
from qagent.core.errors import QAgentError


class Variables:
    """The process environment, and behind it the .env file. Neither is changed."""

    def __init__(self, folder: Path) -> None:
        self.file = folder / ".env"
        self.from_file: dict[str, str] = {}
        self.warnings: list[str] = []
        # A folder of that name is someone's virtualenv.
        if self.file.is_file():
            self._read_file()

    def get(self, name: str) -> str | None:
        return os.environ.get(name, self.from_file.get(name))

    def _read_file(self) -> None:
        # The parser alone expands no ${…} inside a password, and tells which lines it could not read.
        from dotenv.parser import parse_stream

        text = read_text(self.file)
        if "\0" in text:
            raise QAgentError(f"{shown_path(self.file)}: this is not UTF-8 text. Save the file as UTF-8.")
        for binding in parse_stream(StringIO(text)):
            if binding.key and binding.value is not None:
                self.from_file[binding.key] = binding.value
            elif binding.error or binding.key:
                statement = binding.original.string
                blank_lines = statement.count("\n", 0, len(statement) - len(statement.lstrip()))
                self.warnings.append(
                    f"{shown_path(self.file)}:{binding.original.line + blank_lines}: this line was skipped. "
                    "Write it as NAME=value, with any quotes closed, or start it with #."
                )


def leaves_folder(key: str) -> bool:
    # Windows' rules see both kinds of slash and drive letters, so a config is judged alike on every system.
    path = PureWindowsPath(key)
    return bool(path.anchor) or ".." in path.parts


def read_secret_file(folder: Path, key: str) -> str:
    """Return the secret, or raise a `QAgentError` that says what to do about it."""
    if leaves_folder(key):
        raise QAgentError(f"a key cannot leave the secrets folder. Name a file in {shown_path(folder)}.")
    file = folder / key
    if not os.path.isfile(file):  # noqa: PTH113 (Path.is_file raises where the folder may not be entered)
        raise QAgentError(f"put its value in the file {shown_path(file)}, and let this user read it.")
    secret = re.sub(r"\n+\Z", "", read_text(file))
    if not secret:
        raise QAgentError(f"the file {shown_path(file)} is empty. Put its value there.")
    return secret
