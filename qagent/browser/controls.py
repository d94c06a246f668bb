"""Carries out the commands of `runtime/page/controls.js`. `runtime/spec/controls.ts` is its twin."""

from pathlib import Path
from typing import Any

from playwright.async_api import Error, Frame, Locator, Position

from qagent.browser.checks.judge import judge
from qagent.browser.errors import is_navigating
from qagent.browser.session import Session
from qagent.core.errors import Hindered, StepError
from qagent.script.page_code import SELECTOR_ENGINE

_POINTED = f'{SELECTOR_ENGINE}={{"pointed":true}}'
_OPERATE = "given => window.__qagent.operate(given)"
_HOLDS = "(all, text) => all.length !== 1 || window.__qagent.holdsTyped(all[0], text)"
_SIZE = "one => [one.getBoundingClientRect().width, one.getBoundingClientRect().height]"
_NEXT_FRAMES = "() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))"


async def _carry_out(frame: Frame, command: dict[str, Any], file: Path | None) -> None:
    element, keyboard, text = frame.locator(_POINTED), frame.page.keyboard, command.get("text", "")
    match command["do"]:
        case "click":
            await element.click(click_count=command.get("times", 1))
        case "fill":
            await element.fill(text)
        case "press":
            for _ in range(command.get("times", 1)):
                await keyboard.press(text)
        case "type":
            await keyboard.type(text)
        case "insert":
            await keyboard.insert_text(text)
        case "select":
            await element.select_option(index=command["places"])
        case "files" if file:
            await element.set_input_files(file)
        case "chooser" if file:
            async with frame.page.expect_file_chooser() as choosing:
                await element.click()
            await (await choosing.value).set_files(file)


async def operate(session: Session, control: Locator, task: str, text: str = "", file: Path | None = None) -> None:
    handle = await control.element_handle()
    frame = await handle.owner_frame() or session.page.main_frame
    command = await frame.evaluate(_OPERATE, [handle, task, text, session.timeouts.expect * 1000])
    while "do" in command:
        await _carry_out(frame, command, file)
        try:
            command = await frame.evaluate(_OPERATE)
        except Error as error:
            # The choice led to another page.
            if is_navigating(error) or frame.page.is_closed():
                return
            raise
    if "unable" in command:
        raise StepError(command["unable"])
    if "expected" in command:
        raise Hindered(command["expected"], command["seen"])


async def type_into(field: Locator, value: str, keys: str) -> None:
    """A line break is never pressed, since Enter may send the form."""
    pressed = "" if "\n" in value else {"all": value, "last": value[-1:]}.get(keys, "")
    await field.fill(value.removesuffix(pressed))
    if pressed:
        await field.press_sequentially(pressed)


async def fill(session: Session, field: Locator, value: str, keys: str, *, widget: bool) -> None:
    """Nearly every field takes its text at the first try, which needs no commands."""
    if not widget:
        await type_into(field, value, keys)
        try:
            if await field.evaluate_all(_HOLDS, value):
                return
        except Error as error:
            if is_navigating(error):
                return
            raise
    await operate(session, field, "fill", value)


async def set_checked(session: Session, box: Locator, checked: bool) -> None:
    """Unlike Playwright's own, this allows for a box that changes only after a request, or leaves with its row."""
    await operate(session, box, "setChecked", "checked" if checked else "unchecked")
    await judge(
        session, box, "toMeet", [{"subject": "element", "state": "checked", "not": not checked, "orGone": True}]
    )


async def upload(session: Session, control: Locator, file: str) -> None:
    path = session.site.config.folder / file
    if not path.is_file():
        raise StepError(f'there is no file "{file}" to upload. Its path is relative to the config')
    await operate(session, control, "upload", file=path)


async def _position(element: Locator, at: str | None) -> Position | None:
    if not at:
        return None
    sizes = await element.evaluate(_SIZE)
    x, y = (
        min(float(part[:-1]) * size / 100, size - 1) if part.endswith("%") else float(part.removesuffix("px"))
        for part, size in zip(at.split(), sizes, strict=True)
    )
    return {"x": x, "y": y}


async def hover(element: Locator, at: str) -> None:
    await element.hover(position=await _position(element, at))


async def click(
    element: Locator, *, right: bool = False, times: int = 1, holding: str = "", at: str | None = None
) -> None:
    position, keyboard = await _position(element, at), element.page.keyboard
    keys = holding.split("+") if holding else []
    for key in keys:
        await keyboard.down(key)
    try:
        await element.click(button="right" if right else "left", click_count=times, position=position)
    finally:
        for key in reversed(keys):
            await keyboard.up(key)


async def drag(session: Session, source: Locator, target: Locator) -> None:
    """A page that follows the pointer itself needs a frame to see the drag begin, and another to see where it is."""
    page = session.page
    await target.scroll_into_view_if_needed()
    await source.hover()
    await page.mouse.down()
    for place, nudge in ((source, 8), (target, 2), (target, 0)):
        if box := await place.bounding_box():
            await page.mouse.move(box["x"] + box["width"] / 2 + nudge, box["y"] + box["height"] / 2, steps=4)
        await page.evaluate(_NEXT_FRAMES)
        if place is source:
            await target.scroll_into_view_if_needed()
    await page.mouse.up()
