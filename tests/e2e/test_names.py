"""How the program's names for its objects are shown."""

from pathlib import Path

from harness import capture, vkrmv
from page_data import all_text
from life import PLAY, on_mock_driver  # noqa: F401
from reports import report


def test_a_made_up_name_gives_way_to_the_site():
    def record(output, number, size):
        script = f"allocate m {size}; name m Image ({number}); allocate n 1MiB; name n atlas (7)"
        return capture(PLAY, script, output=output, stacks=1)

    old, new = record("old.rmv", 7, "2MiB"), record("new.rmv", 8, "3MiB")
    at = report(new)["at"]
    assert [group["key"] for group in at["groups"]["name"]["largest"]] == [None, "atlas (7)"]
    assert at["allocations"]["largest"][0]["name"] == "Image (8)"
    for arguments in (["report", new], ["report", new, "--full"], ["diff", old, new]):
        for form in ("text", "html"):
            assert "Image (8)" not in all_text(*arguments, "--format", form)


def test_a_long_name_is_cut_between_characters():
    name = "x" + "é" * 300
    capture(PLAY, f"allocate m 1MiB; name m {name}", output="out/a.rmv", label=name)
    capture(PLAY, "allocate m 1MiB", output="out/b.rmv")
    Path("budget.ini").write_text(f"[name {name}]\nleaked = 0\n")
    for arguments in (["report", "out"], ["report", "out", "--full"],
                      ["report", "--summary", "out"], ["check", "out", "--budget", "budget.ini"]):
        shown = vkrmv(*arguments, "--format", "markdown", status=None).stdout
        assert "é" in shown and "\ufffd" not in shown and "xc3" not in shown
