"""vkrmv watch: piped, and in a real terminal."""

import os
import re
import shlex
import signal
import tempfile
from pathlib import Path

import pytest

import mock
from harness import KIB, MIB, TIMEOUT, VKRMV, built, layered, need, report, run, vkrmv
from life import PLAY, Running, faults, on_mock_driver, wait_until  # noqa: F401

LEVEL = ("allocate block 64MiB; allocate upload 8MiB type=system; buffer b 3MiB; bind b block;"
         "name b terrain")
LEAK = "repeat 40; buffer d%i 64KiB; back d%i m%i; name d%i decal_%i; present; end"


@pytest.fixture
def program():
    with Running(PLAY, env=layered(output="game.rmv")) as running:
        running.do(LEVEL)
        # Or watch might take the level for a change: it sees only what has been drained.
        wait_until(lambda: "terrain" in vkrmv("dump", "game.rmv.journal").stdout)
        yield running


def line_where(watch, **wanted):
    """The next line that has these fields."""
    for _ in range(TIMEOUT):
        fields = dict(field.split("=") for field in watch.line().split())
        if all(fields[key] == str(value) for key, value in wanted.items()):
            return fields
    pytest.fail(f"the last line was {fields}")


@pytest.mark.sanitized
def test_piped_it_prints_lines_until_the_program_ends(program):
    with Running(VKRMV, "watch", program.pid) as watch:
        first = line_where(watch, bound=3 * MIB)
        assert {**first, "time": None} == {
            "time": None, "pid": str(program.pid), "gpu": "0", "frames": "0",
            "allocated": str(72 * MIB), "bound": str(3 * MIB), "peak": str(72 * MIB), "local": "0",
            "invisible": str(64 * MIB), "system": str(8 * MIB), "allocations": "2", "buffers": "1",
            "images": "0", "growth": "unknown", "state": "running", "over_size": "0",
            "leaked": "unknown", "leaked_objects": "unknown", "object_growth": "unknown",
            "failures": "0", "over_budget": "unknown", "spill": "unknown"}
        assert float(line_where(watch)["time"]) > float(first["time"]), "idle time passes too"
        program.do(LEAK)
        assert line_where(watch, frames=40)["growth"] == f"{64 * KIB}/frame"
        program.finish()
        last = line_where(watch, state="exit")
        watch.wait()
        assert (watch.process.stdout.read(), watch.stderr) == ("", "")
    assert int(last["peak"]) == report("game.rmv")["peak_bytes"]


@pytest.mark.sanitized
def test_it_follows_folding_that_overtakes_it():
    with Running(PLAY, env=layered(max_history="1MiB", capture_at_exit=0)) as program:
        program.do(LEVEL)
        with Running(VKRMV, "watch", program.pid) as watch:
            line_where(watch, bound=3 * MIB)
            os.kill(watch.pid, signal.SIGSTOP)
            program.do("allocate spike 1GiB; free spike upload; churn 200000; allocate late 1MiB")
            [journal] = Path().glob("*.journal")
            wait_until(lambda: report(journal)["folded"])
            os.kill(watch.pid, signal.SIGCONT)
            fields = line_where(watch, allocated=65 * MIB)
            assert (int(fields["peak"]), fields["allocations"]) == (1096 * MIB, "2")
            program.kill()
            line_where(watch, state="killed")
            watch.wait()


def test_figures_that_stop_early_are_status_2():
    with Running(PLAY, env=layered(faults(full="full"))) as program:
        with Running(VKRMV, "watch", program.do(LEVEL)) as watch:
            line_where(watch, state="running")
            program.do("touch full; churn 400000")
            line_where(watch, state="incomplete")
            watch.wait(2)
            assert "the journal could not be written" in watch.stderr


def test_what_cannot_be_watched_is_refused():
    assert "not a process id" in vkrmv("watch", "game", status=2).stderr
    with Running("cat") as plain:
        assert "without the layer" in vkrmv("watch", plain.pid, status=2).stderr


class Terminal:
    """A shell in tmux, on a socket of its own."""

    def __init__(self, socket):
        self.socket, self.checks = socket, 0
        self.tmux("new-session", "-d", "-x", 100, "-y", 32, "env PS1='ready> ' sh -i")
        self.type("stty -g > usual")

    def tmux(self, *arguments):
        return run(need("tmux"), "-u", "-f", os.devnull, "-S", self.socket, *arguments,
                   env={"LC_ALL": "C.UTF-8", "NO_COLOR": None, "TMUX": None}).stdout

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def type(self, line):
        self.press(line, "Enter")

    def watch(self, pid, variables=""):
        self.type(f"clear; {variables} sh -c 'echo $$ > pid; exec \"$@\"' -"
                  f" {shlex.quote(str(VKRMV))} watch {pid}")
        self.shows(" q quit")
        return int(Path("pid").read_text())

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def says(self, pattern):
        """Like shows(), for prose: a space in the pattern also matches where a line was wrapped."""
        return self.shows("(?s)" + pattern.replace(" ", r"\s+"))

    def shows(self, pattern):
        """Waits for the pattern to appear, and gives the screen that has it."""
        screens = [""]
        try:
            wait_until(lambda: screens.append(self.screen()) or re.search(pattern, screens[-1]))
        except AssertionError:
            pytest.fail(f"{pattern} never appeared in\n{screens[-1]}")
        return screens[-1]

    def modes(self):
        return self.tmux("display", "-p", "#{alternate_on}#{cursor_flag}#{wrap_flag}").strip()

    def assert_restored(self, status):
        self.shows(r"ready> *\n*\Z")
        self.checks += 1
        self.type(f"echo check{self.checks}=$?,$(stty -g | grep -cxFf usual).")
        assert f"check{self.checks}={status},1." in self.shows(rf"check{self.checks}=\d+,\d\.")
        assert self.modes() == "011"


@pytest.fixture
def terminal():
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        started = Terminal(f"{folder}/tmux")
        yield started
        started.tmux("kill-server")


def test_the_screen_has_a_bar_for_each_of_vulkans_heaps(terminal):
    with Running(PLAY, env=layered(mock.driver(gpus="two-heaps"), output="game.rmv")) as running:
        running.do("allocate a 256MiB type=1")
        terminal.watch(running.pid)
        screen = terminal.shows(r"1 CPU-visible VRAM +▇+ +256\.0 MiB of 256\.0 MiB")
    assert re.search(r"0 CPU-visible VRAM +·+ +0 B of 3\.75 GiB", screen)


@pytest.mark.sanitized
def test_the_screen_shows_a_leak_as_it_happens(program, terminal):
    terminal.watch(program.pid)
    screen = terminal.shows(r"3\.00 MiB +terrain")
    assert terminal.modes() == "100"
    assert f"play (pid {program.pid}) on Mock GPU 0" in screen
    assert re.search(r"Allocated 72\.0 MiB +peak 72\.0 MiB +bound 3\.00 MiB", screen)
    assert re.search(r"\n VRAM +▇·+ +64\.0 MiB of 15\.8 GiB", screen)
    assert re.search(r"CPU-visible VRAM +·+ +0 B of 256\.0 MiB", screen)

    terminal.press("r", "b")
    terminal.shows("bound, last")
    program.do(LEAK)
    screen = terminal.shows("40 frames")
    assert re.search(r"Growth +64\.0 KiB per frame", screen)
    assert re.search(r"5\.50 MiB +[▁-█]+\n", screen), "the history ends at its highest"
    assert re.search(r"2\.50 MiB +\+2\.50 MiB +40 +decal_#", screen)
    terminal.press("Up", "F2", "b")
    terminal.shows(r"(?s)in \d+ s: allocated \+.*allocated, last")

    terminal.press("c")
    terminal.shows("Wrote game.1.rmv")
    assert report("game.1.rmv")["frames"] == 40
    program.finish()
    assert "wrote" in terminal.says(r"ended after .* peak of 74\.5 MiB\. 74\.5 MiB leaked")
    terminal.assert_restored(0)


def tree_on(screen):
    """The lines of the tree, as (indented label, size, change, count)."""
    lines = screen.partition("change since")[2].splitlines()[1:-1]
    return [(line[35:], line[:11].strip(), line[11:23].strip(), line[23:33].strip())
            for line in lines if line]


@pytest.mark.sanitized
def test_the_tree_shows_what_changed_since_the_baseline(program, terminal):
    def shows_tree(*lines):
        try:
            wait_until(lambda: tree_on(terminal.screen()) == list(lines))
        except AssertionError:
            assert tree_on(terminal.screen()) == list(lines)

    terminal.tmux("resize-window", "-x", 100, "-y", 40)
    program.do("buffer old 2MiB; back old mo; name old ui/old;"
               "buffer a 1MiB; back a ma; name a ui/atlas")
    wait_until(lambda: "ui/atlas" in vkrmv("dump", "game.rmv.journal").stdout)
    terminal.watch(program.pid)
    shows_tree(("slack", "69.0 MiB", "", "2"),
               ("staging", "6.00 MiB", "", "3"),
               ("  terrain", "3.00 MiB", "", ""),
               ("  ui/", "3.00 MiB", "", "2"),
               ("    old", "2.00 MiB", "", ""),
               ("    atlas", "1.00 MiB", "", ""),
               ("allocated in all", "75.0 MiB", "", ""))

    # The baseline keeps what has been destroyed since. The first frame makes a swapchain.
    beside = "beside that: swapchain and driver"
    program.do(f"destroy old; free mo; {LEAK}")
    shows_tree(("slack", "69.0 MiB", "", "2"),
               ("staging", "6.50 MiB", "+512.0 KiB", "42"),
               ("  terrain", "3.00 MiB", "", ""),
               ("  decal_#", "2.50 MiB", "+2.50 MiB", "40"),
               ("  ui/", "1.00 MiB", "-2.00 MiB", ""),
               ("    atlas", "1.00 MiB", "", ""),
               ("    old", "0 B", "-2.00 MiB", ""),
               ("allocated in all", "75.5 MiB", "+512.0 KiB", ""),
               (beside, "48.0 KiB", "+48.0 KiB", ""))
    terminal.press("s")
    shows_tree(("staging", "6.50 MiB", "+512.0 KiB", "42"),
               ("  decal_#", "2.50 MiB", "+2.50 MiB", "40"),
               ("  ui/", "1.00 MiB", "-2.00 MiB", ""),
               ("    old", "0 B", "-2.00 MiB", ""),
               ("    atlas", "1.00 MiB", "", ""),
               ("  terrain", "3.00 MiB", "", ""),
               ("slack", "69.0 MiB", "", "2"),
               ("allocated in all", "75.5 MiB", "+512.0 KiB", ""),
               (beside, "48.0 KiB", "+48.0 KiB", ""))

    terminal.press("s", "a")
    terminal.shows("By site")
    terminal.press("a")
    shows_tree(("VRAM", "67.5 MiB", "+512.0 KiB", "43"),
               ("  slack", "61.0 MiB", "", ""),
               ("  staging", "6.50 MiB", "+512.0 KiB", "42"),
               ("system memory", "8.00 MiB", "", ""),
               ("  slack", "8.00 MiB", "", ""),
               ("allocated in all", "75.5 MiB", "+512.0 KiB", ""),
               (beside, "48.0 KiB", "+48.0 KiB", ""))
    terminal.press("a", "r")
    shows_tree(("slack", "69.0 MiB", "", "2"),
               ("staging", "6.50 MiB", "", "42"),
               ("  terrain", "3.00 MiB", "", ""),
               ("  decal_#", "2.50 MiB", "", "40"),
               ("  ui/atlas", "1.00 MiB", "", ""),
               ("allocated in all", "75.5 MiB", "", ""),
               (beside, "48.0 KiB", "", ""))
    terminal.press("q")
    terminal.assert_restored(0)


@pytest.mark.sanitized
def test_the_baseline_outlasts_folding_that_overtakes_it(terminal):
    with Running(PLAY, env=layered(max_history="1MiB", capture_at_exit=0)) as program:
        program.do(LEVEL)
        [journal] = Path().glob("*.journal")
        wait_until(lambda: "terrain" in vkrmv("dump", journal).stdout)
        terminal.watch(program.pid)
        terminal.shows(r"3\.00 MiB +terrain")
        terminal.press("C-z")
        terminal.assert_restored(148)
        program.do("destroy b; churn 200000")
        wait_until(lambda: report(journal)["folded"])
        terminal.type("fg")
        terminal.shows(r"0 B +-3\.00 MiB +terrain")


def test_sites_are_named_through_a_launcher(terminal):
    with Running(VKRMV, "run", "--", built("adventure"), 1000000, 1) as launcher:
        wait_until(lambda: vkrmv("trigger", launcher.pid, status=None).returncode == 0)
        terminal.watch(launcher.pid)
        terminal.press("s", "a")
        terminal.shows(r"\+\S+ .iB +\d+ +(create_image < )?spawn_decal")


def test_every_way_out_restores_the_terminal(program, terminal):
    terminal.type("ulimit -c 0")
    for way, status in (("q", 0), ("C-c", 130), (signal.SIGTERM, 143), (signal.SIGHUP, 129),
                        (signal.SIGABRT, 134), ("C-z", 148)):
        pid = terminal.watch(program.pid)
        if isinstance(way, str):
            terminal.press(way)
        else:
            os.kill(pid, way)
        terminal.assert_restored(status)

    terminal.type("fg")
    terminal.shows("terrain")
    assert terminal.modes() == "100"
    program.kill()
    terminal.says(r"was killed after .*72\.0 MiB was still live")
    terminal.assert_restored(0)


@pytest.mark.sanitized
def test_it_fits_any_size(program, terminal):
    terminal.watch(program.pid)
    for columns, rows, last in ((160, 50, "b bound"), (1, 1, ""), (50, 12, "r reset"),
                                (11, 3, "q quit"), (22, 6, "c capture"), (80, 24, "b bound")):
        terminal.tmux("resize-window", "-x", columns, "-y", rows)
        if last:
            screen = terminal.shows(rf"\A play.*\n(.*\n){{{rows - 2}}}.*{last}\n\Z")
            assert ("Allocated 72.0 MiB" in screen) == (columns > 11)
            assert ("terrain" in screen) == (rows > 6)
    terminal.press("q")
    terminal.assert_restored(0)


def test_names_stay_text_in_any_locale_and_without_colour(program, terminal):
    program.do("name b </script>\\x1b[2J\\x1b]2\\x3bowned\\x07\\xc2\\x9b é日本" + "語" * 60)
    safe = re.escape(r"</script>\x1b[2J\x1b]2;owned\x07")
    terminal.watch(program.pid)
    terminal.shows(safe + r"\\\w+ é日本語+\.\.\.\n")
    assert "\x1b[" in terminal.screen("-e")
    assert "owned" not in terminal.tmux("display", "-p", "#{pane_title}")
    terminal.press("q")
    terminal.assert_restored(0)

    terminal.watch(program.pid, "LC_ALL=C NO_COLOR=1")
    screen = terminal.shows(safe + r"\\\w+ \?+\.\.\.\n")
    assert re.search(r"\n VRAM +#\.\.\.", screen)
    assert screen.isascii() and "\x1b" not in terminal.screen("-e")


def test_each_gpu_has_a_screen_even_one_that_comes_later(terminal, monkeypatch):
    monkeypatch.setenv("MOCK_GPUS", "discrete,integrated")
    with Running(PLAY, env=layered()) as program:
        terminal.watch(program.do(LEVEL))
        program.do("device gpu=1; allocate other 5MiB")
        terminal.shows(r"\[1/2\] .* on Mock GPU 0")
        terminal.press("Tab")
        terminal.shows(r"\[2/2\] .* on Mock GPU 1.*\s+Allocated 5\.00 MiB")
        program.finish()
        terminal.says("Mock GPU 0 ended.*Mock GPU 1 ended")
