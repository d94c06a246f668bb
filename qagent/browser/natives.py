"""Native dialogs, downloads and faults since the last action. `templates/spec/natives.ts.j2` is its twin."""

import contextlib
import re
import tempfile
from pathlib import Path
from typing import Any

from playwright.async_api import BrowserContext, Dialog, Download, Error, Response, WebError

_MOST_BYTES_READ = 5_000_000
_MOST_FAULTS = 100


class Natives:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self.dialogs: list[dict[str, Any]] = []
        self.downloads: list[dict[str, Any]] = []
        self.faults: list[dict[str, Any]] = []
        self.accept = True
        self.answer: str | None = None

    def record(self) -> dict[str, Any]:
        return {"dialogs": self.dialogs, "downloads": self.downloads, "faults": self.faults[:_MOST_FAULTS]}

    def _listeners(self) -> Any:
        listeners = (self._on_dialog, self._on_download, self._on_exception, self._on_response)
        return zip(("dialog", "download", "weberror", "response"), listeners, strict=True)

    def attach(self, context: BrowserContext) -> None:
        for event, listener in self._listeners():
            context.on(event, listener)

    def detach(self, context: BrowserContext) -> None:
        for event, listener in self._listeners():
            context.remove_listener(event, listener)

    def _on_exception(self, event: WebError) -> None:
        source = re.search(r"\n.*?(https?://[^\s)]+?)(:\d+)+", event.error.stack or "")
        self.faults.append({"text": event.error.message, "url": source and source[1]})

    def _on_response(self, response: Response) -> None:
        if response.status >= 400:
            request = response.request
            self.faults.append(
                {
                    "status": response.status,
                    "url": response.url,
                    "method": request.method,
                    "type": request.resource_type,
                }
            )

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
