"""Works a page's controls, where that takes more than one call of Playwright's."""

from playwright.async_api import Locator

from qagent.browser.judge import judge
from qagent.browser.session import Session
from qagent.core.errors import StepError


async def type_into(field: Locator, value: str, keys: str) -> None:
    """A line break is never pressed, since Enter may send the form."""
    pressed = "" if "\n" in value else {"all": value, "last": value[-1:]}.get(keys, "")
    await field.fill(value.removesuffix(pressed))
    if pressed:
        await field.press_sequentially(pressed)


async def set_checked(session: Session, box: Locator, checked: bool) -> None:
    """Unlike Playwright's own, this allows for a box that changes only after a request, or leaves with its row."""
    if await box.is_checked() != checked:
        await box.click()
        await judge(session, box, "toBeInState", ["checked", {"negated": not checked, "orGone": True}])


async def upload(session: Session, control: Locator, file: str) -> None:
    path = session.site.config.folder / file
    if not path.is_file():
        raise StepError(f'there is no file "{file}" to upload. Its path is relative to the config')
    if await control.evaluate("element => element.matches('input[type=file]')"):
        await control.set_input_files(path)
        return
    async with session.page.expect_file_chooser() as choosing:
        await control.click()
    await (await choosing.value).set_files(path)
