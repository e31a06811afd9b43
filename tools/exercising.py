"""Do an exercise in an open page, as a reader would. For tests and benchmarks."""

from playwright.sync_api import Locator, Page

PATIENCE = 180_000  # milliseconds; the first check starts Python, perhaps on a busy machine


def exercise(page: Page, number: str) -> Locator:
    return page.locator(f'.ssl-exercise[data-number="{number}"]')


def write(page: Page, number: str, code: str) -> None:
    """Replace what the editor holds."""
    exercise(page, number).scroll_into_view_if_needed()
    exercise(page, number).locator(".cm-content").focus()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(code)


def verdict(page: Page, number: str) -> Locator:
    """The verdict, once it has come. Its attribute data-status holds the status."""
    found = exercise(page, number).locator('.ssl-verdict[data-status]:not([data-status="waiting"])')
    found.wait_for(timeout=PATIENCE)
    return found


def solve(page: Page, number: str, code: str) -> str:
    """Write `code`, press Check, and return the words of the verdict."""
    write(page, number, code)
    exercise(page, number).get_by_role("button", name="Check").click()
    return verdict(page, number).inner_text()
