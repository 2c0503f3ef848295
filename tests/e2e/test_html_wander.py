"""A reader who clicks at random, on pages of unusual captures. The fixture fails on any error of
the page's script."""

import os
import random
import re

import pytest

import mock
from harness import FIXTURES, built, capture, outside
from reports import play

pytestmark = pytest.mark.large

SEED = os.environ.get("VKRMV_TEST_SEEDS", "1")
STEPS = 60


def tour(stop):
    return lambda: ["report", capture(built("tour"), stop, env=mock.driver(), use=1, stacks=1)]


def pair():
    return [capture(built("adventure"), frames, env=mock.driver(), stacks=1, output=f"{frames}.rmv")
            for frames in (3, 40)]


PAGES = {
    "empty": lambda: ["report", play("device")],
    "failure": lambda: ["report", play("buffer b 1MiB; fail-allocate 2048GiB; exit", stacks=1)],
    "folded": lambda: ["report", play("buffer b 64MiB; back b a; destroy b a; allocate kept 1MiB;"
                                      "repeat 1500; churn 100; present; end", max_history="1MiB",
                                      output="folded.capture")],
    "wasteful": lambda: ["report", capture(built("wasteful"), use=1, stacks=1)],
    "fixtures": lambda: ["report", "--summary", *sorted(FIXTURES.glob("*.rmv"))],
    "amd": lambda: ["report", outside("VKRMV_TEST_SAMPLES") / "amd-v1.1-legacy.rmv"],
    "diff": lambda: ["diff", *pair()],
    "series": lambda: ["report", "--summary", *pair()],
    **{stop: tour(stop) for stop in ("sparse-images", "external", "structure", "swapchains")},
}

# Uses one control, and returns the page's markup.
STEP = """
    const [which, option, done] = arguments;
    const all = [...document.querySelectorAll('a, button, select, .cell, .plot, .strip')]
      .filter((e) => e.checkVisibility());
    const e = all[Math.floor(which * all.length)];
    const press = (key) =>
      e.dispatchEvent(new KeyboardEvent('keydown', {key, shiftKey: option < .5}));
    if (e.matches('select')) {
      const options = [...e.options].filter((one) => !one.disabled);
      e.value = options[Math.floor(option * options.length)].value;
      e.dispatchEvent(new Event('change'));
    } else if (e.matches('svg')) {
      ['PageUp', 'ArrowRight', 'Enter'].forEach(press);
    } else {
      e.click();
    }
    const read = () => document.querySelector('main').ariaBusy === 'true' ? setTimeout(read) :
      done(document.querySelector('main').outerHTML);
    read();"""


@pytest.mark.parametrize("name", PAGES)
def test_no_view_fails_or_shows_a_value_that_is_none(page, name):
    chance = random.Random(SEED + name)
    page.open(*PAGES[name]())
    for step in range(STEPS):
        if step % 10 == 0 and page.texts("#timeline"):
            page.drag(page.find(".plot"), *sorted(chance.uniform(0.02, 0.5) for _ in range(2)))
        shown = page.driver.execute_async_script(STEP, chance.random(), chance.random())
        assert re.findall(r".{60}(?:NaN|undefined|Infinity|\[object|\bnull\b)", shown) == []
