"""The man page and bash completion, held against --help."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, built, commands, environment, layered, missing, need, run, vkrmv

MAN_PAGE = BUILD / "share/man/man1/vkrmv.1"
COMPLETION = BUILD / "share/bash-completion/completions/vkrmv"
PACKAGE = Path("/usr/share/bash-completion/bash_completion")


def flags_in(text):
    """The flags that head the lines of a list of options."""
    heads = re.findall(r"^ +(?:(-\w), )?(--[a-z][a-z0-9-]*)", text, re.MULTILINE)
    return {flag for head in heads for flag in head if flag}


def flags_of(command):
    return flags_in(vkrmv(command, "--help").stdout.split("Options:")[-1])


def complete(line, with_package=False):
    """What Tab offers at the end of `line`, which is split into words as bash does it."""
    words = re.findall(r"[=:]|[^ =:]+", line) + [""] * line.endswith(" ")
    script = f"""{f'. {PACKAGE}' if with_package else ''}
        . {shlex.quote(str(COMPLETION))}
        COMP_LINE={shlex.quote(line)} COMP_POINT={len(line)}
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        _vkrmv; printf '%s\\n' "${{COMPREPLY[@]}}" """
    done = run("bash", "--norc", "-c", script)
    assert with_package or not done.stderr
    return set(done.stdout.splitlines()) - {""}


def test_man_page_has_every_command_flag_and_setting():
    done = run(need("man"), "--warnings", "--local-file", MAN_PAGE,
               env={"MANWIDTH": 200, "LC_ALL": "C.UTF-8", "MANPAGER": "cat"})
    assert done.stderr == ""
    body = done.stdout.split("\nCOMMANDS\n")[1].split("\nENVIRONMENT\n")[0]
    parts = re.split(r"^   vkrmv (\w+).*\n", body, flags=re.MULTILINE)[1:]
    assert parts[::2] == commands()
    for command, text in zip(parts[::2], parts[1::2]):
        assert flags_in(text) >= flags_of(command) - {"-h", "--help"}, command
    for key in re.findall(r"^\| `(\w+)`", (BUILD / "settings-reference.md").read_text(), re.M):
        assert f"VKRMV_{key.upper()}=" in done.stdout


def test_completion_has_every_command_and_flag():
    assert complete("vkrmv ") == complete("vkrmv help ") == set(commands())
    assert complete("vkrmv --") == {"--help", "--version"}
    for command in commands():
        assert complete(f"vkrmv {command} -") == flags_of(command) | {"-h", "--help"}, command


@pytest.mark.parametrize("line, offered", [
    ("vkrmv report ", {"my game.rmv", "crash.rmv.journal", "folder"}),
    ("vkrmv report --format json m", {"my game.rmv"}),
    ("vkrmv report --format h", {"html"}),
    ("vkrmv report x.rmv --format=j", {"json"}),
    ("vkrmv report -o n", {"notes.txt"}),
    ("vkrmv check --max-peak ", set()),
    ("vkrmv run --log-level=", {"none", "error", "warning", "info", "debug"}),
    ("vkrmv run --stacks=f", {"false"}),
    ("vkrmv run --stacks --frames 5 -o=x --max-hist", {"--max-history"}),
    ("vkrmv run --stacks --frames 5 -- mkfif", {"mkfifo"}),
    ("vkrmv run mkfifo --max-hist", set()),
    ("vkrmv doctor ", set()),
])
def test_completion_of_values_and_operands(line, offered):
    Path("folder").mkdir()
    for name in ("my game.rmv", "crash.rmv.journal", "notes.txt"):
        Path(name).touch()
    try:
        assert complete(line) == offered
    finally:
        Path("my game.rmv").unlink()


def test_completion_hands_over_to_the_programs_own():
    if not PACKAGE.exists():
        missing("bash-completion")
    assert complete("vkrmv run -o x -- vkrmv doc", with_package=True) == {"doctor"}


def test_completion_offers_processes_that_have_the_layer():
    with subprocess.Popen([built("play"), "device; print ready; wait"], env=environment(layered()),
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
        program.stdout.readline()
        offered = complete("vkrmv trigger ")
    assert str(program.pid) in offered and "1" not in offered
