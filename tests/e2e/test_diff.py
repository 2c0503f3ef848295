"""vkrmv diff."""

import re
import shutil
from pathlib import Path

import pytest

import mock
from harness import KIB, MIB, SOURCE, built, capture, need, outside, run, vkrmv
from reports import play, valid_json, words

OLD = """allocate block 10MiB; name block block
         buffer a 1MiB; bind a block 0; name a terrain
         buffer b 1MiB; bind b block 2MiB; name b props
         buffer c 4096; bind c block 4MiB; name c cursor"""
NEW = """allocate block 11MiB; name block block
         buffer b 1MiB; bind b block 0; name b props
         buffer a 3MiB; bind a block 2MiB; name a terrain"""


def diff(*arguments, **options):
    [comparison] = valid_json("diff", *arguments, **options)["comparisons"]
    return comparison


def changes(comparison):
    return [(change["matched_by"], change["key"], change["change_bytes"])
            for change in comparison["changes"]]


@pytest.mark.sanitized
def test_runs_are_matched_by_name_whatever_the_order_and_place():
    old, new = play(OLD, "old.rmv"), play(NEW, "new.rmv")
    comparison = diff(old, new)
    assert changes(comparison) == \
        [("name", "terrain", 2 * MIB), ("name", "block", MIB), ("name", "cursor", -4096)]
    assert comparison["unchanged"] == {"count": 1, "bytes": MIB}
    assert not comparison["notes"]
    text = words(vkrmv("diff", old, new).stdout)
    assert "Allocated 10.0 MiB 11.0 MiB +1.00 MiB 10%" in text
    assert "-4.00 KiB 4.00 KiB gone 1 to 0 buffer cursor" in text
    assert "| buffer | `terrain` |" in vkrmv("diff", old, new, "-f", "markdown").stdout
    assert "No differences" in words(vkrmv("diff", old, old).stdout)


def test_tolerance_is_on_allocated_bytes():
    old, new = play(OLD, "old.rmv"), play(NEW, "new.rmv")
    for tolerance, status in [("1MiB", 0), (MIB - 1, 1), ("10%", 0), ("9.99%", 1), ("lots", 2)]:
        vkrmv("diff", old, new, "--tolerance", tolerance, status=status)
    assert diff(old, new, "--tolerance", "0", status=1)["verdict"] == "exceeded"
    assert diff(new, old, "--tolerance", "0")["verdict"] == "passed"


def test_two_moments_of_one_run():
    path = play("allocate a 1MiB; present; label vkrmv:snapshot menu;"
                "allocate b 64KiB type=system; present; free a b")
    assert changes(diff(f"{path}@menu", f"{path}@frame:1")) == [("kind", "system", 64 * KIB)]
    assert diff(f"{path}@menu", path, "--at", "end")["change_bytes"] == -MIB


@pytest.mark.sanitized
def test_a_renamed_object_is_matched_by_site_and_a_new_one_by_its_name():
    old = play("allocate m 1MiB; name m cache 0x7f01", "old.rmv", stacks=1)
    new = play("allocate m 3MiB; name m cache 0x55aa; buffer b 9; name b extra; bind b m",
               "new.rmv", stacks=1)
    [renamed, added] = changes(diff(old, new))
    assert renamed[0::2] == ("site", 2 * MIB) and added == ("name", "extra", 9)
    assert "cache 0x55aa, was cache 0x7f01" in vkrmv("diff", old, new, env={"COLUMNS": 200}).stdout


def named(*names):
    return "allocate m 16MiB; name m block;" + "".join(
        f"buffer b 1MiB; bind b m {i}MiB; name b {name};" for i, name in enumerate(names))


@pytest.mark.parametrize("old, new", [
    (["art/persian.png"], ["art/spartan.png"]),
    (["grass", "oak", "birch"], ["grass", "palm", "olive"]),
])
def test_assets_from_one_loader_are_not_taken_for_renamed(old, new):
    paths = play(named(*old), "old.rmv", stacks=1), play(named(*new), "new.rmv", stacks=1)
    assert {(match, key) for match, key, _ in changes(diff(*paths))} == \
        {("name", name) for name in set(old) ^ set(new)}


def test_the_tree_tells_the_category_and_then_which_in_the_steady_state():
    def record(side, output):
        return play("allocate m 64MiB; image a 64 64 usage=4; bind a m; name a art/ui/font;"
                    f"image b {side} {side} usage=4; bind b m 1MiB; name b art/sky/day;"
                    f"allocate spike {side}KiB; present; free spike; present 40", output)

    text = words(vkrmv("diff", record(512, "old.rmv"), record(1024, "new.rmv")).stdout)
    tree = text.split("in the steady state")[1].split("Grew")[0]
    assert re.findall(r"([-+][\d.]+ [KM]iB) (?:[\d.]+ [KM]iB ){2}\d+ (\S+)", tree) == [
        ("+3.00 MiB", "textures"), ("+3.00 MiB", "art/"), ("+3.00 MiB", "sky/day"),
        ("-3.00 MiB", "slack")]


def test_a_shared_block_is_not_charged_to_the_code_that_opened_it():
    block = "allocate m 8MiB; buffer a 1MiB; bind a m; buffer b 1MiB; bind b m 1MiB"
    old = play(block, "old.rmv", stacks=1)
    new = play(f"threads 1; {block}; end", "new.rmv", stacks=1)
    assert {change["kind"] for change in diff(old, new)["changes"]} <= {"buffer"}


def build_and_run(name, source, *arguments):
    support = list((SOURCE / "tests/programs/support").glob("*.c"))
    Path("game.c").write_text(source)
    run(need("gcc"), "-g", "-D_GNU_SOURCE", "-I", SOURCE, "-o", "game", "game.c", *support,
        "-lvulkan", "-pthread")
    vkrmv("run", "-o", f"{name}.rmv", "--", "./game", *arguments)


def test_of_several_like_calls_the_new_line_is_shown():
    def source(calls):
        return ('#include "tests/programs/support/gpu.h"\n'
                "static struct gpu gpu;\n"
                "static void target(void) { gpu_back_image(&gpu, gpu_image(&gpu, 256, 256)); }\n"
                "static void targets(void) {\n" + "target();\n" * calls + "}\n"
                "int main(void) { gpu_open(&gpu, NULL); targets(); gpu_close(&gpu); }\n")

    build_and_run("old", source(2))
    build_and_run("new", source(3))
    for change in diff("old.rmv", "new.rmv")["changes"]:
        assert ("targets", 7) in [(frame["function"], frame["line"]) for frame in change["stack"]]
    assert "new: game.c:7" in vkrmv("diff", "old.rmv", "new.rmv").stdout


def test_numbered_names_are_one_row_for_people_and_apart_in_json():
    old = play("buffer a 1MiB; name a tex_1; buffer b 4MiB; name b tex_2; allocate m 1", "old.rmv")
    new = play("repeat 3; buffer a 2MiB; name a tex_1%i; end; buffer a 2MiB; name a tex_1;"
               "allocate m 1", "new.rmv")
    text = words(vkrmv("diff", old, new).stdout)
    assert "+7.00 MiB 1.00 MiB 8.00 MiB 1 to 4 buffer tex_#" in text
    assert "-4.00 MiB 4.00 MiB gone 1 to 0 buffer tex_2" in text
    assert len(changes(diff(old, new))) == 5


def test_a_change_has_the_stack_of_what_changed_not_of_the_largest():
    def record(count):
        return play(f"buffer a 9MiB; name a staging; threads {count}; buffer b%t 1MiB;"
                    "name b%t staging; end; allocate m 1", f"{count}.rmv", stacks=1)

    few, many = record(1), record(3)
    for pair in (few, many), (many, few):
        [change] = diff(*pair)["changes"]
        assert "main" not in [frame["function"] for frame in change["stack"]]
        assert change["stack"] and abs(change["change_bytes"]) == 2 * MIB


def test_aliases_in_one_change_count_each_byte_once():
    old = play("allocate m 1MiB", "old.rmv")
    new = play("allocate m 1MiB; repeat 2; buffer b 1MiB; name b twin; bind b m; end", "new.rmv")
    assert [change["change_bytes"] for change in diff(old, new)["changes"]] == [MIB]


def test_sites_hold_across_a_rebuild():
    source = (SOURCE / "tests/programs/leaky.c").read_text()
    build_and_run("old", source, "leak", 10)
    build_and_run("new", "void pad(void) {}\n" + "\n" * 50 + source, "leak", 15)
    found = changes(diff("old.rmv", "new.rmv"))
    assert [(match, size) for match, _, size in found] == [("site", 5 * 4096)] * 2
    assert "gpu_buffer < spawn_particles < main" in [site for _, site, _ in found]


def test_it_says_when_gpus_drivers_or_stacks_differ():
    old = play("allocate m 1MiB", "old.rmv", stacks=1)
    new = capture(built("play"), "allocate m 1MiB", output="new.rmv")
    text = words(vkrmv("diff", old, new).stdout)
    assert "The GPUs differ" in text and "The drivers differ" in text
    assert "The new capture has no stacks" in text


@pytest.mark.sanitized
def test_folders_are_paired_by_program():
    def record(folder, program, size):
        capture(shutil.copy(built("play"), f"./{program}"), f"allocate m {size}MiB",
                env=mock.driver(), output=f"{folder}/")

    for folder, program, size in [("old", "game", 1), ("old", "editor", 5), ("new", "editor", 4),
                                  ("new", "game", 3)]:
        record(folder, program, size)
    comparisons = valid_json("diff", "old", "new")["comparisons"]
    assert {pair["new"]["process"]["name"]: pair["change_bytes"] for pair in comparisons} == \
        {"game": 2 * MIB, "editor": -MIB}

    record("new", "tool", 9)
    assert len(valid_json("diff", "old", "new")["unpaired"]) == 1
    judged = vkrmv("diff", "old", "new", "--tolerance", "1g", status=2)
    assert "no verdict" in judged.stderr
    assert "no verdict on the whole" in words(judged.stdout)
    record("old", "game", 1)
    assert "name one file" in vkrmv("diff", "old", "new", status=2).stderr


def test_amds_samples_are_compared():
    folder = outside("VKRMV_TEST_SAMPLES")
    comparison = diff(folder / "amd-v1.1-legacy.rmv", folder / "amd-v1.13-rdf.rmv")
    assert comparison["change_bytes"] == 4034342912 - 4031328256
    assert ("name", "DepthStencil_4k[0]", 12) in changes(comparison)
