"""`qagent explore --watch-live`, seen in a real browser."""

import re
import subprocess
import threading

from playwright.sync_api import expect, sync_playwright
from support import QAGENT, Reply

from qagent.browser.connect.find import find_browser

HEAD = "<html lang=en><title>App</title>"
SECONDS = 120


def test_the_page_follows_an_exploration_to_its_end(project, server):
    watched = threading.Event()
    server.page("/", f"{HEAD}<h1>&lt;img src=x&gt; Home</h1><a href=/broken>Broken</a>")
    server.handle("/broken", lambda _: watched.wait(SECONDS) and Reply("Oops", 500))
    project.write([], timeouts={"step": SECONDS})
    project.install_playwright_test()
    command = [*QAGENT, "explore", "--watch-live", "--steps", "2"]
    with (
        subprocess.Popen(command, cwd=project.folder, stdout=subprocess.PIPE, text=True) as exploring,
        sync_playwright() as playwright,
    ):
        url = re.search(r"http://127.0.0.1\S+", exploring.stdout.readline())[0]
        page = playwright.chromium.launch(executable_path=find_browser()).new_page()
        page.goto(url)
        page.set_default_timeout(SECONDS * 1000)
        try:
            page.get_by_role("region", name="Map").get_by_text("<img src=x> Home").wait_for()
            assert page.request.get(url.rsplit("/", 2)[0] + "/guess/events").status == 404
            expect(page.get_by_role("status")).to_have_text("Exploring")
        finally:
            watched.set()
        page.get_by_text("The exploration has ended").wait_for()

        expect(page.get_by_role("region", name="Findings")).to_contain_text("GET /broken answered 500")
        expect(page.get_by_role("region", name="Tape")).to_contain_text("navigate /broken")
        expect(page.get_by_text("Persona:")).not_to_contain_text("none yet")
        assert page.get_by_role("img").evaluate("image => image.decode().then(() => image.naturalWidth)") == 1280
        exploring.communicate()
    assert exploring.returncode == 1
