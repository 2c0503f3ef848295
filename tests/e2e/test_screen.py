"""The first screen of a report: categories, the tree, the steady state and VRAM."""

import random
import re
from pathlib import Path

import pytest

from harness import KIB, MIB, SOURCE, built, capture, need, outside, run, vkrmv
from reports import HOSTILE, play, report, words

BESIDE = ("swapchain", "driver")


def adds_up(node):
    children = node["children"]
    return (not children or sum(child["bytes"] for child in children) == node["bytes"]) and \
        all(map(adds_up, children))


def leaves(node, path=""):
    if not node["children"]:
        return {path: node["bytes"]}
    return {name: size for child in node["children"]
            for name, size in leaves(child, f"{path}|{child['name']}").items()}


def assert_adds_up(at):
    inside = [size for name, size in at["categories"].items() if name not in BESIDE]
    assert sum(inside) == at["tree"]["bytes"] == at["allocated_bytes"]
    assert adds_up(at["tree"])


def assert_fits(*arguments):
    lines = vkrmv("report", *arguments, env={"COLUMNS": None}).stdout.splitlines()
    assert len(lines) <= 50 and max(map(len, lines)) <= 100, "\n".join(lines)
    return lines


def random_scene(seed):
    """Blocks with aliases, gaps, long and odd names, snapshots, failures and leaks."""
    dice = random.Random(seed)
    script = [f"allocate m{i} {dice.randint(8, 40)}MiB type={dice.choice(['local', 'system'])}"
              for i in range(6)]
    for i in range(150):
        folders = dice.choices(["art", "ui", "a" * 70, HOSTILE, "x\\y"], k=dice.randint(0, 12))
        script += [f"buffer b{i} {dice.randint(1, 4096)}KiB usage={1 << dice.randrange(9)}",
                   f"bind b{i} m{dice.randrange(6)} {dice.randrange(16) * 256}KiB"]
        if dice.random() < 0.7:
            script.append(f"name b{i} {'/'.join(folders + ['n' * dice.randint(1, 90)])}")
        if dice.random() < 0.3:
            script += ["present", f"label vkrmv:snapshot {'s' * dice.randint(1, 150)}"]
    return "; ".join(script + ["fail-allocate 4096GiB"])


@pytest.mark.sanitized
@pytest.mark.parametrize("seed", range(3))
def test_any_scene_adds_up_and_fits_one_screen(seed):
    path = play(random_scene(seed), "p" * 200 + ".rmv", stacks=seed % 2)
    for keys in "category,name", "heap,format,site", "name,source,category":
        for top in "3", "all":
            assert_adds_up(report(path, "--tree", keys, "--top", top)["at"])
        assert_fits(path, "--tree", keys)


@pytest.mark.parametrize("path", sorted((SOURCE / "tests/fixtures").rglob("*.rmv")),
                         ids=lambda path: path.name)
def test_stored_captures_add_up_and_fit_one_screen(path):
    assert_adds_up(report(path)["at"])
    assert_fits(path)


def test_usage_gives_the_category_and_paths_become_folders():
    path = play("""allocate m 32MiB
        image i 512 512 usage=4; bind i m; name i art/skins/horse.png
        image i 512 512 usage=4; bind i m 1MiB; name i art/terrain/sand.png
        image i 1024 512 usage=0x14; bind i m 2MiB; name i albedo
        buffer b 3MiB usage=0x82; bind b m 4MiB; name b meshes
        buffer b 4KiB usage=0x10; bind b m 8MiB; name b camera
        buffer b 5MiB usage=1; bind b m 9MiB; name b ring""")
    assert leaves(report(path)["at"]["tree"]) == {
        "|textures|art/|skins/|horse.png": MIB, "|textures|art/|terrain/|sand.png": MIB,
        "|targets|albedo": 2 * MIB, "|geometry|meshes": 3 * MIB, "|uniforms|camera": 4 * KIB,
        "|staging|ring": 5 * MIB, "|slack": 20 * MIB - 4 * KIB}


@pytest.mark.parametrize("plain, category", [(0, "textures"), (2, "targets")])
def test_use_decides_only_where_the_program_sets_every_flag(plain, category):
    path = capture(built("play"), "image a 512 512 usage=0x17; back a m; name a it; fill a;"
                   + "image b 4 4 usage=6; back b n;" * plain + "exit", use="true")
    assert f"|{category}|it" in leaves(report(path, "--at", "end")["at"]["tree"])


def test_a_large_share_does_not_hide_among_many_small_ones():
    script = "allocate m 64MiB;" + "".join(
        f"buffer b 100KiB; bind b m {i * 128}KiB; name b {folder}/{'x' * (i + 1)};"
        for i, folder in enumerate(["level/props"] * 200 + ["menu"] * 20))
    assert re.search(r"19\.5 MiB .* level/props/", "\n".join(assert_fits(play(script))))


def test_the_steady_state_leaves_out_loading_and_quitting():
    path = play("""allocate m 8MiB; buffer b 3MiB; bind b m
        allocate load 50MiB; buffer l 50MiB; bind l load; present 3; destroy l load
        present 60
        allocate save 20MiB; buffer s 20MiB; bind s save; present 2""")
    entry = report(path, "--at", "steady")
    assert (entry["steady"]["used_bytes"], entry["steady"]["allocated_bytes"]) == (3 * MIB, 8 * MIB)
    assert (entry["at"]["allocated_bytes"], entry["peak_bytes"]) == (8 * MIB, 58 * MIB)
    assert "8.00 MiB 58.0 MiB allocated in all" in words(vkrmv("report", path).stdout)


def test_vram_is_the_most_at_one_time_and_apart_from_system_memory():
    entry = report(play("""allocate a 8MiB type=local; allocate b 16MiB type=invisible; free b
        allocate c 4MiB type=local; allocate d 64MiB type=system"""))
    assert entry["vram"] == {"peak_bytes": 24 * MIB, "system_peak_bytes": 64 * MIB}


def test_findings_in_a_stripped_program_are_told_apart():
    run(need("strip"), "-o", "game", built("wasteful"))
    lines = assert_fits(capture(Path("game").resolve(), "unnamed", use="true", stacks=1))
    findings = lines[lines.index("Most at stake"):]
    sites = [line.strip() for line in findings if line.strip().startswith("game+0x")]
    assert sites and all(" < " in site for site in sites) and len(set(sites)) == len(sites)
    assert any("--section stripped" in line for line in lines)

    named = assert_fits(capture(built("wasteful"), "unnamed", use="true", stacks=1))
    assert not any("--section stripped" in line for line in named)


def test_a_key_after_name_divides_unnamed_objects_too():
    path = play("allocate v 8MiB type=invisible; allocate s 8MiB type=system; repeat 20;"
                "buffer a 4KiB; bind a v; buffer b 4KiB; bind b s; end; exit", stacks=1)
    found = leaves(report(path, "--tree", "name,heap")["at"]["tree"])
    assert {name.rsplit("|", 1)[1] for name in found} == {"VRAM", "system memory"}


def test_a_site_is_not_repeated_below_itself():
    path = capture(built("wasteful"), "unnamed", stacks=1)
    for name in leaves(report(path, "--tree", "site,name")["at"]["tree"]):
        assert len(set(name.split("|"))) == len(name.split("|")), name


def test_cut_sites_of_a_real_program_stay_apart():
    lines = assert_fits(outside("VKRMV_TEST_CAPTURES") / "retroarch.rmv", "--tree", "site")
    tree = lines[lines.index("Where it goes"):lines.index("Most at stake")]
    assert len(set(tree)) == len(tree) > 10


def test_snapshots_are_listed_with_their_bytes():
    path = play("allocate m 8MiB; buffer b 3MiB; bind b m; label vkrmv:snapshot menu")
    assert re.search(r"menu (1 )?3.00 MiB 8.00 MiB", words(vkrmv("report", path).stdout))


@pytest.mark.parametrize("ending, key", [("", "leaked"), ("exit", "live")])
def test_a_resource_without_memory_has_no_bytes_but_fails_a_limit_of_zero(ending, key):
    path = play(f"buffer b 1GiB; {ending}")
    assert report(path)[f"{key}_bytes"] == 0
    assert "without memory" in vkrmv("check", path, f"--max-{key}", "0", status=1).stdout
    Path("budget.ini").write_text(vkrmv("check", path, "--init").stdout)
    vkrmv("check", path, "--budget", "budget.ini")


def test_a_live_resource_without_memory_leaves_leaks_in_doubt():
    vkrmv("check", play("buffer b 1MiB; exit"), "--max-leaked", "0", status=2)


def test_unknown_keys_and_sections_are_refused():
    path = play("allocate m 1MiB")
    for arguments in ("--tree", "colour"), ("--tree", "name,name"), ("--section", "colour"):
        assert arguments[1] in vkrmv("report", path, *arguments, status=2).stderr
