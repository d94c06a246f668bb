"""Native dialogs and downloads since the last action. `templates/spec/natives.ts.j2` is its twin."""

import contextlib
import tempfile
from pathlib import Path
from typing import Any

from playwright.async_api import BrowserContext, Dialog, Download, Error

_MOST_BYTES_READ = 5_000_000


class Natives:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self.dialogs: list[dict[str, Any]] = []
        self.downloads: list[dict[str, Any]] = []
        self.accept = True
        self.answer: str | None = None

    def attach(self, context: BrowserContext) -> None:
        context.on("dialog", self._on_dialog)
        context.on("download", self._on_download)

    def detach(self, context: BrowserContext) -> None:
        context.remove_listener("dialog", self._on_dialog)
        context.remove_listener("download", self._on_download)

    async def _on_dialog(self, dialog: Dialog) -> None:
        leaving = dialog.type == "beforeunload"
        if not leaving:
            self.dialogs.append({"text": dialog.message, "answered": "accepted" if self.accept else "dismissed"})
        with contextlib.suppress(Error):
            if self.accept or leaving:
                await dialog.accept(dialog.default_value if self.answer is None else self.answer)
            else:
                await dialog.dismiss()

    async def _on_download(self, download: Download) -> None:
        file: dict[str, Any] = {"name": download.suggested_filename, "arriving": True, "size": 0}
        self.downloads.append(file)
        # Saved and not read in place, since the browser may be on another machine.
        with contextlib.suppress(Error, OSError), tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "download")
            await download.save_as(path)
            file["size"] = path.stat().st_size
            content = path.read_bytes() if file["size"] <= _MOST_BYTES_READ else b"\0"
            file["text"] = None if b"\0" in content else content.decode(errors="replace")
        file["arriving"] = False
