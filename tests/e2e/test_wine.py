"""Windows programs under the system's Wine, in one prefix."""

import os
import platform
import re
import shutil
import struct
from pathlib import Path

import pytest

import amdgpu
from harness import BUILD, MIB, missing, need, report, run, vkrmv
from wine import DXVK, PROGRAMS, build, use_dxvk, wine_prefix

pytestmark = [pytest.mark.large, pytest.mark.wine,
              pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 machine")]


@pytest.fixture(scope="session")
def prefix(tmp_path_factory, x_server):
    for program in "wine", "x86_64-w64-mingw32-gcc":
        need(program)
    with wine_prefix(tmp_path_factory.mktemp("wine"), x_server) as env:
        yield env


@pytest.fixture(scope="session")
def game(tmp_path_factory, prefix):
    return build(tmp_path_factory.mktemp("game") / "game.exe", "game.c", "vulkan.c")


def play(prefix, *command, env=None, **options):
    return vkrmv("run", "-o", "game.rmv", "--d3d-names", "--", "wine", *command,
                 env={**prefix, **(env or {})}, **options)


def line_of(function):
    lines = (PROGRAMS / "game.c").read_text().splitlines()
    return 1 + next(i for i, line in enumerate(lines) if f"LEAK {function}" in line)


def assert_decals(origins, kind):
    """The leaks of game.c are there, of the first thread and of the second."""
    found = {origin["site"]: origin for origin in origins if origin["kind"] == kind}
    for function, caller, count, size in (("spawn_decal", "main", 5, MIB),
                                          ("stream_decal", "stream", 3, 4 * MIB)):
        origin = found[f"make_texture < {function} < {caller}"]
        assert (origin["count"], origin["bytes"]) == (count, count * size)
        [frame] = [frame for frame in origin["stack"] if frame.get("function") == function]
        assert (Path(frame["file"]).name, frame["line"]) == ("game.c", line_of(function))


def assert_sites_are_offsets():
    sites = [origin["site"] for origin in report("game.rmv")["leaked_origins"]]
    assert sites and all(site.startswith("game.exe+0x") for site in sites)


def test_vulkan_with_dwarf_and_stored_symbols(prefix, game):
    shutil.copy(game, "game.exe")
    play(prefix, "game.exe")
    Path("game.exe").unlink()
    entry = report("game.rmv", env={"PATH": ""})
    assert entry["leaked"]["allocations"] == {"count": 8, "bytes": 17 * MIB}
    assert_decals(entry["leaked_origins"], "allocation")
    assert "translation_layers" not in entry

    # The stacks are whole, so a limit can clear what is not in them.
    Path("budget.ini").write_text("[site free_texture]\nleaked = 0\n[site main]\nleaked = 5MiB\n")
    vkrmv("check", "game.rmv", "--budget", "budget.ini")


def test_binutils_does_without_llvm_and_a_changed_file_is_not_read(prefix, game):
    shutil.copy(game, "game.exe")
    run("wine", "game.exe", env={**prefix, "VKRMV": 1, "XDG_DATA_DIRS": BUILD / "share",
                                 "VKRMV_STACKS": 1, "VKRMV_OUTPUT": "game.rmv"})
    Path("tools").mkdir()
    env = {"PATH": Path("tools").resolve()}
    assert "install llvm-symbolizer" in vkrmv("report", "game.rmv", env=env).stderr
    Path("tools/addr2line").symlink_to(need("addr2line"))
    assert_decals(report("game.rmv", env=env)["leaked_origins"], "allocation")

    build("game.exe", "game.c", "vulkan.c", flags=["-O0"])
    assert "game.exe has changed" in vkrmv("report", "game.rmv").stderr
    assert_sites_are_offsets()
    entry = report("game.rmv", "--symbol-folder", game.parent)
    assert_decals(entry["leaked_origins"], "allocation")


def test_vulkan_with_a_pdb(prefix):
    for program in "clang", "ld.lld", "llvm-strip", "llvm-symbolizer":
        need(program)
    build("game.exe", "game.c", "vulkan.c", pdb=True)
    play(prefix, "game.exe")
    assert_decals(report("game.rmv")["leaked_origins"], "allocation")

    # An incremental link keeps the GUID, and raises the age in the info and DBI streams.
    pdb, exe = Path("game.pdb").read_bytes(), Path("game.exe").read_bytes()
    guid = exe[exe.index(b"RSDS") + 4:][:16]
    older = pdb
    for field in b"%s" + guid, struct.pack("<iI", -1, 19990903) + b"%s":
        first, second = (field.replace(b"%s", struct.pack("<I", age), 1) for age in (1, 2))
        assert first in pdb
        older = older.replace(first, second)
        Path("game.pdb").write_bytes(older)
        assert "is from another build" in play(prefix, "game.exe").stderr
        assert_sites_are_offsets()
    Path("game.pdb").unlink()
    os.mkfifo("game.pdb")
    assert_sites_are_offsets()
    Path("game.pdb").unlink()
    Path("game.pdb").write_bytes(pdb)  # No wrong name was stored, so the right ones are found.
    assert_decals(report("game.rmv")["leaked_origins"], "allocation")

    build("other.exe", "game.c", "d3d12.c", pdb=True)
    Path("other.pdb").replace("game.pdb")
    assert "is from another build" in play(prefix, "game.exe").stderr
    assert_sites_are_offsets()


def test_a_pipe_for_a_debug_file_is_not_opened(prefix, game):
    objcopy = "x86_64-w64-mingw32-objcopy"
    run(objcopy, "--only-keep-debug", game, "kept")
    run(objcopy, "--strip-all", "--add-gnu-debuglink=kept", game, "game.exe")
    Path("kept").unlink()
    os.mkfifo("kept")
    assert "not a regular file" in play(prefix, "game.exe").stderr


def test_stripped_dlls_that_take_turns_at_one_address(prefix, game):
    for words in 64, 128:
        build(f"plugin{words:03}.dll", "plugin.c", flags=[
            f"-DWORDS={words}", "-O1", "-s", "-shared", "-Wl,--image-base=0x180000000",
            "-Wl,--no-insert-timestamp,--disable-dynamicbase"])
    bases = play(prefix, game, "plugins", *2 * ["plugin064.dll", "plugin128.dll"]).stdout.split()
    assert len(bases) == 4 and len(set(bases)) == 1
    found = {re.sub(r"0x\w+", "", origin["site"]): origin["bytes"]
             for origin in report("game.rmv", "--site-depth=4")["leaked_origins"]}
    for words in 64, 128:
        site = f"make_texture < plugin{words:03}.dll+ < plugin_run < run_plugin"
        assert found[site] == 2 * 4 * words * words


@pytest.mark.parametrize("translator", ["DXVK", "wined3d", "vkd3d"])
def test_direct3d(prefix, translator):
    env = {"WINE_D3D_CONFIG": "renderer=vulkan,csmt=0"} if translator == "wined3d" else {}
    if translator == "DXVK":
        if not (DXVK / "d3d11.dll.so").exists():
            missing("dxvk-wine64")
        env = use_dxvk(Path(), prefix)
    build("game.exe", "game.c", "d3d12.c" if translator == "vkd3d" else "d3d11.c")
    play(prefix, "game.exe", env=env)
    entry = report("game.rmv", "--top", "all")
    assert_decals(entry["live_origins"], "image")
    assert list(entry["translation_layers"]) == [translator]
    text = vkrmv("report", "game.rmv", "--full").stdout
    assert f"Hidden by {translator}" in text
    assert translator != "DXVK" or '"streamed (' in text


@pytest.mark.parametrize("source", ["vulkan.c", "d3d11.c"])
def test_a_windows_game_on_a_simulated_steam_deck(prefix, source):
    env = {**prefix, **amdgpu.finding_radv()}
    if source == "d3d11.c":
        if not (DXVK / "d3d11.dll.so").exists():
            missing("dxvk-wine64")
        env.update(use_dxvk(Path(), prefix))
    build("game.exe", "game.c", source)
    vkrmv("run", "--simulate", "steam-deck", "--max-spill", "0", "-o", "game.rmv", "--",
          "wine", "game.exe", env=env)
    entry = report("game.rmv")
    assert "VANGOGH" in entry["gpu"]["name"] and entry["gpu"]["simulated"]
    assert entry["peak_bytes"] >= 17 * MIB


@pytest.mark.parametrize("ending", ["terminate", "crash"])
def test_the_recipe_for_steam_ends_with_a_capture(prefix, game, ending):
    container = ["env", "--unset=VK_LAYER_PATH"]
    vkrmv("run", "-o", "captures/", "--", *container, "wine", game, ending, env=prefix,
          status=None)
    [path] = Path("captures").iterdir()
    assert path.suffix == ".rmv"
    assert_decals(report(path, env={"PATH": ""})["live_origins"], "allocation")


def test_direct3d_11_on_dxvk_is_told_of_its_unused_textures(prefix):
    if not (DXVK / "d3d11.dll.so").exists():
        missing("dxvk-wine64")
    build("game.exe", "gallery.c")
    vkrmv("run", "--touch", "--d3d-names", "-o", "game.rmv", "--", "wine", "game.exe",
          env={**prefix, **use_dxvk(Path(), prefix)})
    [saving] = [saving for saving in report("game.rmv")["savings"]
                if saving["pattern"] == "untouched"]
    assert saving["objects"] == {"count": 3, "bytes": 12 * MIB}
    assert saving["example"]["name"].startswith("hidden")
