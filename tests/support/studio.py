"""Uses `qagent studio` as a person does: through its page, in a second browser."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import sys

from playwright.sync_api import expect, sync_playwright

from qagent.browser.connect.find import find_browser

PATIENCE_MS = 90_000


def eyes():
    """Gives a port, and the `browser` setting with which the studio's browser can be asked where things are."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    return port, {"args": [f"--remote-debugging-port={port}"]}


class Writer:
    def __init__(self, playwright, process, port):
        self.process, self._playwright, self._port = process, playwright, port
        said = process.stdout.readline()
        self.url = (re.search(r"http://\S+", said) or [None])[0]
        assert self.url, said + process.stdout.read()
        self.browser = playwright.chromium.launch(executable_path=find_browser())
        self.page = self.browser.new_page(viewport={"width": 1440, "height": 860})
        self.page.set_default_timeout(PATIENCE_MS)
        self.errors = []
        self.page.on("pageerror", self.errors.append)
        self.page.goto(self.url)
        self._app = None

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def shows(self, text, where="body"):
        expect(self.page.locator(where)).to_contain_text(text, timeout=PATIENCE_MS)

    def has_steps(self, *steps):
        expect(self.page.locator("#steps .text")).to_have_text(list(steps), timeout=PATIENCE_MS / 6)

    @property
    def steps(self):
        return self.page.locator("#steps .text").all_inner_texts()

    @contextlib.contextmanager
    def doing(self, command):
        """Waits until the studio has carried it out."""
        with self.page.expect_response(
            lambda reply: (json.loads(reply.request.post_data or "{}")).get("do") == command
        ):
            yield

    def create(self, name, role=None):
        self.page.get_by_label("Name of a new flow").fill(name)
        if role:
            self.page.get_by_label("Role").select_option(role)
        with self.doing("create"):
            self.button("New flow").click()

    def open(self, name):
        with self.doing("open"):
            self.page.locator("#flows").get_by_text(name, exact=True).click()

    def record(self):
        with self.doing("recording"):
            self.button("Record").click()

    def type(self, step):
        self.page.get_by_label("Next step").fill(step)
        with self.doing("type"):
            self.page.keyboard.press("Enter")

    def choose(self, sentence):
        with self.doing("type"):
            self.button(sentence).first.click()

    def save(self):
        with self.doing("save"):
            self.page.locator("#save").click()
        expect(self.page.locator("#notice")).to_be_visible()
        return self.page.locator("#notice").inner_text()

    @property
    def app(self):
        """Only to be looked at."""
        if not self._app:
            self._app = self._playwright.chromium.connect_over_cdp(f"http://127.0.0.1:{self._port}")
            self._app.contexts[0].on("dialog", lambda _: None)
        self.page.wait_for_timeout(100)
        pages = [page for context in self._app.contexts for page in context.pages if page.url.startswith("http")]
        return pages[-1]

    def point(self, selector):
        """Moves the pointer to where the picture shows that element."""
        element = self.app.locator(selector).filter(visible=True).first
        element.wait_for()
        expect(self.page.locator("#picture")).to_have_js_property("naturalWidth", 1280, timeout=PATIENCE_MS)
        picture = self.page.locator("#picture").bounding_box()
        scale = picture["width"] / 1280
        box = element.bounding_box()
        if not 0 < box["y"] + box["height"] / 2 < 720:
            self.page.mouse.move(picture["x"] + picture["width"] * 0.6, picture["y"] + picture["height"] / 2)
            self.page.mouse.wheel(0, box["y"] - 360)
            self.page.wait_for_timeout(800)
            box = element.bounding_box()
        middle = [
            picture[axis] + (box[axis] + box[size] / 2) * scale for axis, size in (("x", "width"), ("y", "height"))
        ]
        self.page.mouse.move(*middle)
        return middle

    def click(self, selector, **options):
        self.page.mouse.click(*self.point(selector), **options)
        self.page.wait_for_timeout(400)

    def stop(self):
        """Gives what the command printed."""
        self.process.send_signal(signal.SIGINT)
        return self.process.communicate(timeout=60)[0]


@contextlib.contextmanager
def studio(folder, port=None, env=None):
    command = [sys.executable, "-m", "qagent", "studio"]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    process = subprocess.Popen(command, cwd=folder, env=os.environ | (env or {}), encoding="utf-8", **streams)
    try:
        with sync_playwright() as playwright:
            writer = Writer(playwright, process, port)
            try:
                yield writer
            except Exception:
                print(writer.page.locator("#editor").inner_text())
                raise
            assert writer.errors == []
    finally:
        if process.poll() is None:
            process.terminate()
            assert "Traceback" not in (said := process.communicate(timeout=60)[0]), said
