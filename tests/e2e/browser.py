"""A headless browser on a page from disk, driven as a user would."""

import contextlib
import functools
import importlib.util
import os
from pathlib import Path

import pytest

import firefox
import harness

# WebDriver's codes for keys.
TAB, ENTER, SHIFT, ESCAPE, END, HOME, LEFT, RIGHT = \
    "\ue004\ue007\ue008\ue00c\ue010\ue011\ue012\ue014"

FLAGS = ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--disable-dev-shm-usage", "--disable-smooth-scrolling", "--window-size=1366,900")


def start(name, profile):
    """A WebDriver. The paths are explicit, so that Selenium downloads nothing."""
    if not importlib.util.find_spec("selenium"):
        harness.missing("python3-selenium")
    if name == "firefox":
        return firefox.start(profile)
    chromium, chromedriver = harness.need("chromium"), harness.need("chromedriver")
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service

    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in (*FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(chromedriver), options=options)


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, *arguments, status=0):
        """Runs a vkrmv command with --format html, and shows what it wrote."""
        harness.vkrmv(*arguments, "--format", "html", "-o", "page.html", status=status)
        self.visit(Path("page.html").resolve().as_uri())

    def visit(self, address):
        self.driver.get("about:blank")
        self.driver.get(address)
        self.settle()

    def settle(self):
        """Waits until the page has unpacked its data, and has drawn what depends on its width."""
        self.driver.execute_async_script("""
            const done = arguments[0];
            const poll = () => document.querySelector('main').ariaBusy === 'false'
              ? requestAnimationFrame(() => setTimeout(done)) : setTimeout(poll, 5);
            poll();""")

    def choose(self, **values):
        """Follows a link to the same page."""
        self.driver.execute_async_script("""
            addEventListener('hashchange', () => arguments[1](), {once: true});
            const hash = '#' + new URLSearchParams(arguments[0]);
            if (hash === (location.hash || '#')) arguments[1]();
            location.hash = hash;""", values)
        self.settle()

    def back(self):
        self.driver.back()
        self.address()
        self.settle()

    @contextlib.contextmanager
    def sized(self, width, height):
        command = self.driver.execute_cdp_cmd
        command("Emulation.setDeviceMetricsOverride",
                {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        try:
            yield
        finally:
            command("Emulation.clearDeviceMetricsOverride", {})

    def address(self):
        """The page writes it on a timer, which fires before a later and longer one."""
        return self.driver.execute_async_script(
            "setTimeout(() => arguments[0](location.href), 150)")

    def script(self, code, *arguments):
        return self.driver.execute_script(code, *arguments)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def each(self, selector, expression):
        """The value of a JavaScript expression in `e` for each element."""
        return self.script(
            f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})", selector)

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def text(self, selector):
        [text] = self.texts(selector)
        return text

    def sizes(self, selector):
        """The exact bytes behind the sizes shown inside the elements."""
        return self.each(f"{selector} data", "Number(e.value)")

    def reveal(self, element):
        self.script("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def click(self, scope, label):
        """Clicks the first control inside `scope` whose text starts with `label`."""
        found = list(filter(None, self.each(f"{scope} :is(a, button, option)", "e.textContent"
                                            f".startsWith({label!r}) && !e.hidden && e")))
        assert found, f"{scope} has no {label!r}"
        self.reveal(found[0]).click()
        self.settle()

    def type(self, selector, text):
        self.reveal(self.find(selector)).send_keys(text)

    def rows(self, scope, every_page=False):
        """The rows of a table. A cell with a size gives its exact bytes, and one with a name
        gives only that."""
        titles = self.texts(f"{scope} th")
        rows = self.script("""
            const scope = document.querySelector(arguments[0]), rows = [];
            const next = scope.querySelector('.pager button:last-child');
            do {
              for (const row of scope.querySelectorAll('tbody tr:not(:has(.empty))')) {
                rows.push([...row.cells].map(cell => cell.querySelector('data')
                  ? Number(cell.querySelector('data').value)
                  : (cell.querySelector('.cut') || cell).textContent));
              }
            } while (arguments[1] && next.ariaDisabled === 'false' && !next.click());
            return rows;""", scope, every_page)
        return [dict(zip(titles, row)) for row in rows]

    def all_rows(self, scope):
        """Turns to the last page, and gives the rows of all."""
        return self.rows(scope, every_page=True)

    def categories(self):
        """The sizes of the first rows of the tree."""
        return dict(self.each("#where tr:has(.first)", "[e.querySelector('.cut').textContent,"
                                                       "Number(e.querySelector('data').value)]"))

    def drag(self, element, *shares):
        """Drags along an element from one share of its width to another, or clicks at one."""
        width = self.reveal(element).rect["width"]
        points = [round(width * (share - 0.5)) for share in shares]
        self.actions().move_to_element_with_offset(element, points[0], 0).click_and_hold() \
            .move_to_element_with_offset(element, points[-1], 0).release().perform()

    def facts(self):
        """What the details panel lists."""
        return dict(zip(self.texts("#details dt"), self.texts("#details dd")))

    def tiles(self):
        return dict(zip(self.texts("#figures dt"), self.texts("#figures .figure")))

    def actions(self):
        from selenium.webdriver import ActionChains
        return ActionChains(self.driver, duration=0)

    def console(self):
        """What has been logged since the last call. Firefox does not tell."""
        if self.driver.name == "firefox":
            return []
        return [entry["message"] for entry in self.driver.get_log("browser")]


@pytest.fixture(scope="module")
def driver_of(tmp_path_factory):
    """Starts each browser when it is first asked for."""
    with contextlib.ExitStack() as started:
        yield functools.cache(lambda name: started.enter_context(
            start(name, tmp_path_factory.mktemp("profile"))))


in_both_browsers = pytest.mark.parametrize("page", ["chromium", "firefox"], indirect=True)


@pytest.fixture
def page(driver_of, request):
    page = Page(driver_of(getattr(request, "param", "chromium")))
    yield page
    assert page.console() == []
