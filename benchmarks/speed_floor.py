"""Start a browser and load the pages that speed.py recorded, three at a time, in pages that are never cleared."""

import asyncio
import json
import os
import sys
from pathlib import Path

from playwright.async_api import async_playwright


async def main() -> None:
    walks = json.loads(Path(sys.argv[1]).read_bytes())
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=os.environ["QAGENT_BROWSER_PATH"])

        async def work() -> None:
            page = await browser.new_page()
            while walks:
                walk = walks.pop()
                await page.context.add_cookies(walk["cookies"])
                for url in walk["urls"]:
                    await page.goto(url)

        await asyncio.gather(work(), work(), work())


asyncio.run(main())
