"""Creation stacks, from the layer's unwinder to symbols, sites and RMV's names."""

import csv
import io
import os
import platform
import re
import shutil
from pathlib import Path

import pytest

import mock
import tracy
from harness import KIB, SOURCE, built, capture, layered, need, report, rmvcheck, run, vkrmv

GAME = SOURCE / "tests/programs/stacks"
ODD = built("odd_stacks")
C_SITE = "allocate < make_texture < load_level"
large = pytest.mark.large
x86_64 = pytest.mark.skipif(platform.machine() != "x86_64", reason="it generates x86-64 code")


def objects(path, *arguments, kind="buffer"):
    """The objects alive at the end, by size, and what the command said."""
    done = vkrmv("export", path, "--to", "csv", "--at", "end", *arguments)
    rows = [row for row in csv.DictReader(io.StringIO(done.stdout)) if row["kind"] == kind]
    return sorted(rows, key=lambda row: int(row["bytes"])), done.stderr


def leak_site(path, *arguments):
    [row], said = objects(path, *arguments, kind="allocation")
    return row["site"], said


def stacks(path):
    """The (function, file, line) frames of each object alive at the end, by size."""
    vkrmv("export", path, "--to", "tracy", "-o", "stacks.tracy")
    trace = tracy.load(Path("stacks.tracy"))
    records = [each for pool in trace.pools.values() for each in pool if each.freed is None]
    return [trace.stacks[each.stack] for each in sorted(records, key=lambda each: each.size)]


def odd(*steps):
    return capture(ODD, *steps, env=mock.driver(), stacks=True)


def functions(stack):
    return [function for function, _, _ in stack]


def build_game(command="gcc -O2 -g"):
    compiler, *flags = command.split()
    language = ["-x", "c++"] if "++" in compiler else []
    run(need(compiler), *flags, "-I", SOURCE, *language, GAME / "game.c", "-o", "game", "-lvulkan")
    return Path("game").resolve()


def marked(name, mark):
    """The file and line that carry a comment."""
    lines = (GAME / name).read_text().splitlines()
    [line] = [number for number, text in enumerate(lines, 1) if text.endswith(f"/* {mark} */")]
    return str(GAME / name), line


@pytest.mark.parametrize("command", [
    "gcc -O0 -g -no-pie",
    "gcc -O2 -gdwarf-4 -gz",
    "gcc -O2 -g -flto",
    "gcc -O2 -g -gsplit-dwarf",
    "g++ -O2 -g",
    "g++ -O2 -g -flto",
    pytest.param("clang -O2 -g", marks=large),
    pytest.param("clang++ -O2 -g", marks=large),
    pytest.param("clang++ -O0 -g", marks=large),
])
def test_frames_have_function_file_and_line(command):
    [stack] = stacks(capture(build_game(command), stacks=True))
    scope = "game::" if "++" in command else ""
    start = ("game::World::start<long>", *marked("game.c", "start in C++")) if scope \
        else ("start", *marked("game.c", "start in C"))
    assert stack[:5] == [(scope + "allocate", *marked("game.h", "allocate")),
                         (scope + "make_texture", *marked("game.h", "make_texture")),
                         (scope + "load_level", *marked("game.c", "load_level")),
                         start,
                         ("main", *marked("game.c", "main"))]
    assert functions(stack)[-1] == "_start"


def test_without_debug_information_symbols_still_name_functions():
    site, _ = leak_site(capture(build_game("g++ -O2"), stacks=True))
    assert site == "game::load_level < game::World::start<long> < main"


def test_stripped_code_shows_offsets_until_its_debug_file_is_found():
    game = build_game()
    os.mkdir("debug")
    run(need("objcopy"), "--only-keep-debug", game, "debug/kept")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=debug/kept", game)
    vkrmv("run", "-o", "game.rmv", "--", game)

    site, said = leak_site("game.rmv")
    offset = re.fullmatch(r"game\+(0x\w+) < game\+0x\w+ < game\+0x\w+", site)[1]
    assert said == ""
    assert "%s:%d" % marked("game.h", "allocate") in run("addr2line", "-e", "debug/kept",
                                                         offset).stdout
    assert leak_site("game.rmv", "--symbol-folder", "debug") == (C_SITE, "")


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_rebuilt_binary_is_not_trusted(build_id):
    game = build_game(f"gcc -O2 -g -Wl,--build-id={build_id}")
    path = capture(game, stacks=True)
    assert leak_site(path) == (C_SITE, "")

    build_game(f"gcc -O2 -g -Wl,--build-id={build_id} -Dload_level=imposter")
    site, said = leak_site(path)
    assert site.startswith("game+0x") and said.count("has changed since the capture") == 1
    game.unlink()
    os.mkfifo(game)
    site, said = leak_site(path)
    assert site.startswith("game+0x") and said.count("cannot be read") == 1


def test_a_capture_from_run_stands_alone():
    game = build_game()
    vkrmv("run", "-o", "game.rmv", "--", game)
    before = stacks("game.rmv")
    assert functions(before[0])[:3] == C_SITE.split(" < ")

    build_game("gcc -O0 -g -Dload_level=imposter")
    assert stacks("game.rmv") == before
    game.unlink()
    assert stacks("game.rmv") == before
    vkrmv("export", "game.rmv", "--to", "rmv-legacy", "-o", "legacy.rmv")
    assert leak_site("legacy.rmv") == (C_SITE, "")


def test_run_tells_apart_two_builds_that_had_one_path():
    build_game("gcc -O2 -g -Dload_level=imposter").rename("second")
    game = build_game()
    vkrmv("run", "-o", "%l.rmv", "--", "sh", "-ec",
          f"for l in a b; do VKRMV_LABEL=$l {game}; done; "
          f"cp second {game}; VKRMV_LABEL=c {game}")
    assert "imposter" in leak_site("c.rmv")[0]
    assert all(leak_site(path)[0].startswith("game+0x") for path in ("a.rmv", "b.rmv"))


def test_options_shape_the_site():
    path = capture(build_game(), stacks=True)
    assert leak_site(path, "--allocator", "game.h")[0] == "load_level < start < main"
    assert leak_site(path, "--allocator", "alloc*", "--site-depth", 1)[0] == "make_texture"
    assert leak_site(path, "--site-depth", 64)[0] == C_SITE + " < start < main"
    for option, value in [("--site-depth", "0"), ("--site-depth", "3x"), ("--symbol-folder", "no")]:
        assert option in vkrmv("export", path, "--to", "csv", option, value, status=2).stderr


def test_rmv_names_an_unnamed_resource_after_its_site():
    vkrmv("run", "-o", "run.rmv", "--", built("play"), "buffer a 64; back a m; buffer b 128; "
          "back b n; name b given; exit")
    [unnamed, _], _ = objects("run.rmv")
    assert unnamed["site"].startswith("gpu_buffer < ")
    assert {each["name"] for each in rmvcheck("run.rmv")["resources"]} >= {unnamed["site"], "given"}


@pytest.mark.sanitized
@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_libraries_that_take_turns_at_one_address(build_id):
    turns = [40, 80, 40]
    for words in set(turns):
        shutil.copy(built(f"librelay_{build_id}_{words}.so"), f"{words}.so")
    path = odd(*(f"./{words}.so" for words in turns))
    os.chdir("/")  # The libraries were loaded by relative names.
    found = objects(path, "--site-depth", 6)[0]
    assert [row["site"] for row in found] == [
        f"gpu_buffer < leak_buffer < through_{words} < relay < through_library < main"
        for words in turns]


@pytest.mark.sanitized
@x86_64
def test_generated_code_ends_a_stack():
    [stack] = stacks(odd("jit"))
    assert functions(stack) == ["gpu_buffer", "leak_buffer", "[generated code]"]


def test_signal_handlers_small_stacks_and_deep_ones():
    in_handler, small, deep = map(functions, stacks(odd("signal", "small", "deep")))
    assert in_handler[:3] == ["gpu_buffer", "leak_buffer", "handle_signal"]
    assert "raise_signal" in in_handler and "main" in in_handler
    assert small[:3] == ["gpu_buffer", "leak_buffer", "small_thread"]
    assert deep == ["gpu_buffer", "leak_buffer"] + ["descend", "left"] * 62


def test_a_creation_in_a_signal_handler_does_not_wait_for_its_own_thread():
    path = capture(built("interrupted_stacks"), "handler", stacks=True,
                   env=mock.driver(handles="per-type"))  # No lock is shared between devices.
    assert report(path)["created"]["buffers"]["count"] > 2 ** 15


def test_a_stack_does_not_wait_for_the_dynamic_linker():
    path = capture(built("interrupted_stacks"), "linker", env=mock.driver(), stacks=True)
    assert functions(stacks(path)[0])[:2] == ["gpu_buffer", "main"]


def test_frame_pointers_serve_a_program_without_unwind_tables():
    game = build_game("gcc -O0 -g -fno-asynchronous-unwind-tables")
    path = capture(game, stacks=True)
    assert leak_site(path)[0] == C_SITE
    check_site(path, "elsewhere", "leaked = 0", status=2)


def test_the_program_is_left_alone():
    assert len(stacks(odd("guest"))[0]) > 3


def recorded_stacks(path):
    return len(re.findall(r"\bstack\b.*\bid=", vkrmv("dump", path).stdout))


@pytest.mark.sanitized
@pytest.mark.threads
def test_threads_record_each_stack_once():
    path = odd("threads")
    found = stacks(path)
    assert len(found) == 4 * 64 and all("leak_from_each_path" in functions(each) for each in found)
    assert len(set(map(tuple, found))) == recorded_stacks(path) == 64


@pytest.mark.parametrize("step, warnings, site", [
    ("tree", 1, "gpu_buffer < leak_buffer" + " < descend < right" * 6),
    pytest.param("flood", 2, "", marks=x86_64),
], ids=["tree", "flood"])
def test_past_the_limits_new_stacks_are_short_and_then_left_out(step, warnings, site):
    said = run(ODD, step, env=layered(stacks=True, output="many.stacks")).stderr
    assert said.count("distinct stacks") == warnings
    [row], _ = objects("many.stacks", "--site-depth", 64)
    assert (row["site"], int(row["bytes"])) == (site, KIB)
    check_site("many.stacks", "main", "leaked = 0", status=2)


def check_site(path, pattern, limit, status):
    Path("budget.ini").write_text(f"[site {pattern}]\n{limit}\n")
    return vkrmv("check", path, "--budget", "budget.ini", status=status).stderr


def test_a_site_limit_has_no_verdict_just_where_missing_frames_could_change_it():
    path = odd("memory", "deep_memory")  # 1 KiB from a whole stack, and 2 KiB from a cut one.
    check_site(path, "main", "leaked = 1023", status=1)
    for allowed in 1024, 3071:
        said = check_site(path, "main", f"leaked = {allowed}", status=2)
        assert "between 1024 and 3072 bytes" in said and "cut short" in said
    check_site(path, "main", "leaked = 3072", status=0)
    check_site(path, "leak_memory", "leaked = 3071", status=1)
    check_site(odd("signal", "small"), "from_deep_down", "leaked = 0", status=0)
    Path("first.ini").write_text(vkrmv("check", path, "--init").stdout)
    vkrmv("check", path, "--budget", "first.ini")


def test_so_has_the_peak_of_a_site():
    path = odd("memory", "deep_memory")  # 1 KiB from a whole stack and 2 KiB from a cut one.
    for allowed, status in (1023, 1), (1024, 2), (3071, 2), (3072, 0):
        check_site(path, "main", f"peak = {allowed}", status)


def test_stacks_are_off_unless_asked_for():
    [row], said = objects(capture(ODD, "deep"))
    assert row["site"] == "" and "VKRMV_STACKS" in said


def test_a_stack_that_ends_in_an_unknown_wine_is_cut_and_says_why():
    shutil.copy(built("play"), "ntdll.so")
    vkrmv("run", "-o", "wine.rmv", "--", "./ntdll.so", "allocate a 1MiB")
    assert any("was not recognised" in note for note in report("wine.rmv")["notes"])
    Path("budget.ini").write_text("[site game.exe]\nleaked = 0\nlive = 0\n")
    assert "cut short" in vkrmv("check", "wine.rmv", "--budget", "budget.ini", status=2).stderr


@x86_64
def test_a_clean_program_stays_clean_under_memcheck_and_has_its_stacks():
    done = vkrmv("run", "-o", "c.rmv", need("valgrind"), "-q", "--error-exitcode=9",
                 "--log-file=log", ODD, "deep", "jit", "signal", env=mock.driver())
    assert Path("log").read_text() == "", done.stderr
    vkrmv("run", "-o", "native.rmv", ODD, "deep", "jit", "signal", env=mock.driver())
    sites = [sorted(each["example"]["site"] for each in report(path)["leaked_origins"])
             for path in ("c.rmv", "native.rmv")]
    assert sites[0] == sites[1] and len(sites[0]) == 3


def test_nor_do_forked_children_seem_to_leak_what_the_layer_had():
    vkrmv("run", "-o", "c.rmv", "--max-history=1MiB",  # The usual queue takes seconds to scan.
          need("valgrind"), "-q", "--leak-check=full", "--log-file=log",
          "--show-leak-kinds=definite", built("play"), "allocate a 1MiB; fork; fork; end; end",
          env=mock.driver())
    assert Path("log").read_text() == ""
