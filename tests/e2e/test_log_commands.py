"""Nothing that a program or a user has named becomes a command to a CI runner."""

import re
import shutil
from pathlib import Path

import pytest

import mock
from harness import built, layered, report, run, vkrmv

COMMAND = re.compile(r"^[\s\u200b]*::|##(vso)?\[", re.M | re.I)


def assert_inert(done):
    assert done.returncode in (0, 1, 2)
    said = done.stdout + "\n" + done.stderr
    assert said.strip() and not COMMAND.search(said), said


@pytest.mark.sanitized
@pytest.mark.parametrize("text", [
    "::error::boo", "\u3000::error::boo", "x" * 37 + " ::error::boo" * 12, "x" + ":" * 200,
    "a\n::error::boo", "a##[error]boo", "a##VSO[task.complete]"], ids=range(7))
def test_no_output_has_a_command(text):
    quoted = "".join(f"\\x{byte:02x}" for byte in text.encode())
    program = Path(shutil.copy(built("play"), text)).resolve()
    script = (f"allocate m 1MiB; buffer b 1MiB; bind b m; name b {quoted}; name m {quoted}; "
              f"label vkrmv:snapshot:{quoted}; submit 12")
    env = {**mock.driver(), "COLUMNS": 40}
    for label in text, "other":
        assert_inert(vkrmv("run", "--label", label, "-o", f"{text}.d/", "--max-leaked", "0",
                           program, script, env=env, status=1))
    folder = f"{text}.d"
    one = min(Path(folder).iterdir())
    for words in (["report", folder], ["report", folder, "--full"],
                  ["report", folder, "-g", "name"], ["report", folder, "--summary"],
                  ["diff", folder, folder], ["diff", one, one],
                  ["check", folder, "--max-leaked", "0"]):
        for form in "text", "markdown", "json":
            assert_inert(vkrmv(*words, "-f", form, env=env, status=None))
    for words in (["dump", folder], ["export", one, "--to", "csv"], ["check", folder, "--init"],
                  ["report", folder, "--summary", "-f", "csv"], ["report", f"{text}.missing"],
                  ["check", folder, "--max-leaked", "0", "--junit", "-"]):
        assert_inert(vkrmv(*words, status=None))
    assert report(one)["at"]["resources"]["largest"][0]["name"] == text

    assert_inert(run(program, "allocate m 1", env=layered(mock.driver(), output=f"{text}.rmv")))
    run(program, "allocate m 1; raise 9", status=-9,
        env=layered(mock.driver(), output=f"{text}.k/"))
    assert_inert(vkrmv("recover", f"{text}.k"))
