"""`vkrmv run --simulate`, on the real RADV."""

import os
import re
import shutil
from pathlib import Path

import pytest

import amdgpu
from harness import BUILD, GIB, MIB, SOURCE, built, need, report, run, vkrmv
from page_data import all_text
from reports import valid_json, words

pytestmark = pytest.mark.large


def simulate(gpu, *command, flags=(), env=None, **options):
    return vkrmv("run", "--simulate", gpu, *flags, "-o", "game.rmv", "--", *command,
                 env={**amdgpu.finding_radv(), **(env or {})}, **options)


def play(gpu, script, *flags, **options):
    return simulate(gpu, built("play"), script, flags=flags, **options)


def spill():
    return valid_json("report", "game.rmv")["captures"][0]["figures"]["spill"]


def vram(entry):
    return sum(heap["size"] for heap in entry["vulkan_heaps"] if heap["device_local"])


@pytest.mark.parametrize("gpu, chip, gib", [
    ("steam-deck", "VANGOGH", 6), ("radeon-680m", "REMBRANDT", 5.7), ("rx-6800-xt", "NAVI21", 16),
    ("rx-6800-xt-small-bar", "NAVI21", 16), ("rx-7600", "NAVI33", 8),
    ("rx-9070-xt", "GFX1201", 16)])
def test_vkcube_fits_on_each_gpu(x_server, gpu, chip, gib):
    simulate(gpu, need("vkcube"), "--c", "5", flags=("--max-spill", "0"), env={"DISPLAY": x_server})
    entry = report("game.rmv")
    assert entry["gpu"]["simulated"] and chip in entry["gpu"]["name"]
    assert vram(entry) == pytest.approx(gib * GIB, rel=0.01)


@pytest.mark.parametrize("gpu", ["steam-deck", "rx-7600", "rx-6800-xt-small-bar"])
def test_a_smaller_card_has_smaller_heaps_and_names_what_spills(gpu):
    script = "allocate a 900MiB type=invisible; name a early; " \
             "allocate b 300MiB type=invisible; name b late; submit"
    play(gpu, script, "--vram", "2GiB", "--max-spill", "0")
    assert spill()["most"] == 0
    failed = play(gpu, script, "--vram", "1GiB", "--max-spill", "0", status=1).stderr
    assert '"late"' in failed and '"early"' not in failed
    entry = report("game.rmv")
    assert vram(entry) == GIB
    assert 176 * MIB <= spill()["value"] < 180 * MIB
    assert all(heap["sampled"]["lowest_budget_bytes"] <= heap["size"]
               for heap in entry["vulkan_heaps"])
    assert re.search(r'No room: .*"late"', words(vkrmv("report", "game.rmv").stdout))


def test_the_window_onto_vram_can_spill_alone():
    play("rx-6800-xt-small-bar", "allocate a 300MiB type=local", "--max-spill", "0", status=1)
    assert spill()["value"] == 44 * MIB


def test_what_failed_to_allocate_is_not_said_to_fit():
    done = play("steam-deck", "fail-allocate 1800MiB", "--vram", "1GiB", "--max-spill", "0",
                status=2)
    assert "it fits" not in done.stderr and spill()["most"] is None


def test_lavapipe_gives_no_verdict_on_spill():
    done = vkrmv("run", "--max-spill", "0", "-o", "game.rmv", "--", built("play"),
                 "allocate a 1MiB", status=2)
    assert "--simulate" in done.stderr and not report("game.rmv")["gpu"]["simulated"]


def test_untouched_memory_needs_no_ram():
    script = "".join(f"allocate m{n} 3GiB type=local; map m{n};" for n in range(5)) + "submit"
    done = simulate("rx-6800-xt", need("/usr/bin/time"), "-f", "resident %M", built("play"), script)
    assert report("game.rmv")["peak_bytes"] == 15 * GIB
    assert int(re.search(r"resident (\d+)", done.stderr)[1]) << 10 < GIB


@pytest.mark.parametrize("arguments", [
    "report game.rmv", "report game.rmv -f markdown", "report game.rmv -f html",
    "report --summary game.rmv", "report --summary game.rmv -f html",
    "report --summary game.rmv -f csv", "check game.rmv --max-peak 1GiB",
    "check game.rmv other.rmv --max-peak 1GiB -f markdown", "diff game.rmv other.rmv",
    "diff game.rmv other.rmv -f html", "dump game.rmv"])
def test_every_view_says_that_it_is_simulated(arguments):
    play("steam-deck", "allocate a 1MiB")
    shutil.copy("game.rmv", "other.rmv")
    assert "simulated" in all_text(*arguments.split())


@pytest.mark.parametrize("flags, complaint", [
    ("--simulate vega", "rx-9070-xt"),
    ("--vram 1GiB", "needs --simulate"),
    ("--simulate rx-7600 --vram 8", "from 256 MiB"),
    ("--simulate rx-7600 --vram lots", "--vram"),
    ("--simulate rx-7600 --page-tables", "no page tables"),
])
def test_a_mistake_is_named_and_nothing_runs(flags, complaint):
    assert complaint in vkrmv("run", *flags.split(), "--", "touch", "ran", status=2).stderr
    assert not Path("ran").exists()


@pytest.mark.parametrize("flags, variables, line", [
    (["--touch"], {}, ""), (["--touch=1"], {}, ""), (["--touch=ON"], {}, ""),
    ([], {"VKRMV_TOUCH": "yes"}, ""), ([], {}, "vkrmv_capture.touch = true"),
])
def test_touch_is_refused_before_the_command_starts_however_it_is_set(flags, variables, line):
    Path("vk_layer_settings.txt").write_text(line)
    done = simulate("rx-7600", "touch", "ran", flags=flags, env=variables, status=2)
    assert "touch would see nothing" in words(done.stderr) and not Path("ran").exists()
    simulate("rx-7600", built("play"), "allocate a 1MiB", flags=["--touch=false"], env=variables)


def test_a_size_that_radv_would_round_up_is_rounded_down():
    assert "768" in play("rx-7600", "allocate a 1MiB", "--vram", "900MiB").stderr
    assert vram(report("game.rmv")) == 768 * MIB


@pytest.mark.parametrize("variables, complaint", [
    ({"LD_LIBRARY_PATH": "broken"}, "cannot load RADV"),
    ({"LD_LIBRARY_PATH": ""}, "this system has"),
])
def test_a_missing_or_old_radv_is_refused_before_the_command_starts(variables, complaint):
    Path("broken").mkdir()
    Path("broken/libvulkan_radeon.so").write_text("not a library")
    if not variables["LD_LIBRARY_PATH"] and not amdgpu.finding_radv():
        pytest.skip("this system's own RADV is new enough")
    done = simulate("steam-deck", "touch", "ran", env=variables, status=2)
    assert complaint in done.stderr and "mesa-vulkan-drivers" in done.stderr
    assert not Path("ran").exists()


def test_a_process_that_loses_the_node_gets_no_driver():
    done = simulate("steam-deck", "env", "-u", "LD_PRELOAD", built("play"), "allocate a 1MiB",
                    status=1)
    assert "gets no GPU" in done.stderr and not Path("game.rmv").exists()


def test_the_users_choice_of_driver_gives_way():
    play("steam-deck", "allocate a 1MiB",
         env={"VK_LOADER_DRIVERS_SELECT": "*lvp*", "RADV_FORCE_FAMILY": "navi10", "DRI_PRIME": "1"})
    assert "VANGOGH" in report("game.rmv")["gpu"]["name"]


def test_the_machines_gpus_and_tracing_are_out_of_sight():
    """Each is a file on a tmpfs in a mount namespace of this test's own."""
    if os.geteuid():
        pytest.skip("mounting needs root")
    paths = "/dev/dri/renderD129 /dev/kfd /dev/nvidiactl /sys/kernel/tracing/trace_marker"
    look = f"for path in {paths}; do cat $path; done"
    prepare = "mount -t tmpfs none /dev && mount -t tmpfs none /sys/kernel && " \
              f"mkdir /dev/dri /sys/kernel/tracing && " \
              f"for path in {paths}; do echo real >$path; done"
    done = run("unshare", "--mount", "sh", "-c", f'{prepare} && {look} && echo -- && "$@"', "sh",
               BUILD / "bin/vkrmv", "run", "--simulate", "steam-deck", "--", "sh", "-c", look,
               env=amdgpu.finding_radv(), status=1)
    assert done.stdout == "real\n" * 4 + "--\n"


def test_the_gate_in_the_manual():
    page = (SOURCE / "docs/guide.md").read_text().split("## Will it fit?")[1]
    gates = re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1].splitlines()
    Path("game").symlink_to(need("vkcube"))
    for line in gates:
        assert "it fits" in run(need("xvfb-run"), "-a", "-s", "-noreset", BUILD / "bin/vkrmv",
                                *line.split()[1:], "--c", 50, env=amdgpu.finding_radv()).stderr
    assert len(gates) == 2
