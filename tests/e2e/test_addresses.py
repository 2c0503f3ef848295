"""Real addresses and the driver's own memory, against RADV's own tracer and the node's log."""

import platform
import re
from collections import Counter
from pathlib import Path

import pytest

import amdgpu
import harness
import vulkan14
from harness import KIB, MIB, built, capture, report
from stacking import complaints, run_stacked

pytestmark = [pytest.mark.decoded, pytest.mark.large]

VALIDATION = "VK_LAYER_KHRONOS_validation"
GFXRECONSTRUCT = "VK_LAYER_LUNARG_gfxreconstruct"
EVERYTHING = ("resources", "pools", "commands", "sparse", "imports", "present")
# RADV's tracer leaves out imported memory and the address ranges of sparse resources.
TRACEABLE = ("resources", "pools", "commands", "present", "exit")
PAGE = 4 * KIB
COMMAND_STREAM = 80 * KIB


@pytest.fixture(params=[dict, vulkan14.loader], ids=["system loader", "1.4 loader"])
def loader(request):
    """Adds what selects the loader to a set of variables."""
    return request.param


def scenes(*names, env=None, **settings):
    return capture(built("scenes"), *names, env=env or amdgpu.node(), **settings)


def objects(path, moment="end"):
    at = report(path, "--at", moment, "--top", "all")["at"]
    return [item for group in ("allocations", "resources", "others")
            for item in at[group]["largest"]]


def address(item):
    return int(item["address"], 16) & amdgpu.ADDRESS_MASK


def pages(size):
    return -(-size // PAGE) * PAGE


def memory(path, kinds=("allocation", "driver_memory", "swapchain_memory")):
    return {address(item): pages(item["size"]) for item in objects(path) if item["kind"] in kinds}


def as_rmv_reads_it(path):
    """The program's objects by name, and every block of memory."""
    found = harness.rmvcheck(path, "--fail-on", "fatal")
    blocks = {block["address"]: (block["size"], block["heap"]) for block in found["allocations"]}
    named = {}
    for item in found["resources"]:
        if re.fullmatch(r"(block|buffer|image) \d+", item["name"] or ""):
            block_size, heap = blocks[item["allocation"]]
            size = block_size if item["type"] == "heap" else item["size"]
            named[item["name"]] = (item["type"], item["address"], size, heap)
    return named, blocks


def as_vkrmv_reads_it(path):
    """The same. RMT knows memory only in whole pages."""
    named, blocks = {}, {}
    for item in objects(path):
        is_block = item["kind"] in ("allocation", "driver_memory", "swapchain_memory")
        size = pages(item["size"]) if is_block else item["size"]
        if is_block:
            blocks[address(item)] = (size, item["heap"])
        if item["name"] and item["kind"] in ("allocation", "buffer", "image"):
            named[item["name"]] = (item["kind"], address(item), size, item["heap"])
    return named, blocks


@pytest.mark.parametrize("read", [as_rmv_reads_it, as_vkrmv_reads_it])
@pytest.mark.parametrize("profile", [*amdgpu.PROFILES, "steam-deck", "rx-7600", "rx-9070-xt"])
def test_we_and_radvs_own_tracer_agree(profile, read):
    their_objects, their_blocks = read(
        amdgpu.radv_capture(built("scenes"), *TRACEABLE, profile=profile))
    our_objects, our_blocks = read(scenes(*TRACEABLE, env=amdgpu.node(profile)))
    assert len(their_objects) == 12
    assert our_objects == their_objects
    # With the driver's memory and the swapchain's. We assume their heaps, and on an APU we put the
    # page with the compute queues' first commands in the wrong one.
    assert our_blocks.keys() == their_blocks.keys()
    differing = [(our_blocks[start], block) for start, block in their_blocks.items()
                 if our_blocks[start] != block]
    assert differing == ([((PAGE, "local"), (PAGE, "system"))] if profile in ("apu", "steam-deck")
                         else [])


@pytest.mark.sanitized
def test_all_we_miss_is_command_streams_and_a_page_of_fences():
    ours = memory(scenes(*EVERYTHING, "exit", env=amdgpu.node(log="log")))
    kernels = amdgpu.mappings("log")
    assert ours.items() <= kernels.items()
    missed = Counter(size for start, size in kernels.items() if start not in ours)
    assert missed.pop(PAGE) == 1
    assert list(missed) == [COMMAND_STREAM] and 8 <= missed[COMMAND_STREAM] <= 16


def test_the_drivers_and_the_swapchains_memory_are_not_the_programs():
    entry = report(scenes("pools", "present", "exit"), "--at", "end")
    assert entry["addresses"] == "driver"
    assert entry["peak_bytes"] == entry["live_bytes"] == 0
    assert entry["created"]["images"]["count"] == 0
    assert entry["at"]["driver_memory"]["bytes"] >= 4096 * 8  # The queries alone.
    images = entry["other_kinds"]["swapchain_image"]["live"]
    assert entry["at"]["swapchain_memory"] == images and images["bytes"] >= 2 * 64 * 64 * 4


def test_pools_and_swapchain_images_lie_in_the_memory_reported_for_them():
    found = objects(scenes("pools", "present", "exit"))
    by_id = {item["id"]: item for item in found}
    hosts = {(item["kind"], by_id[item["memory"]]["kind"]) for item in found if "memory" in item}
    assert hosts == {("query_pool", "driver_memory"), ("descriptor_pool", "driver_memory"),
                     ("event", "driver_memory"), ("swapchain_image", "swapchain_memory")}


@pytest.mark.sanitized
def test_nothing_is_left_or_leaked_after_a_clean_end():
    path = scenes(*EVERYTHING)
    assert objects(path) == []
    assert report(path)["other_kinds"]["driver_memory"]["created"]["count"] > 20
    harness.vkrmv("check", path, "--max-leaked", "0")


def test_memory_that_the_driver_frees_goes_at_once():
    path = scenes("pools", "commands", "back", "exit", env=amdgpu.node(log="log"))
    left = memory(path)
    assert left and left.items() <= amdgpu.mappings("log").items()


def test_a_sparse_buffer_has_an_address_and_only_its_backing_is_memory():
    path = scenes("sparse", "exit")
    [buffer] = [item for item in objects(path) if item["kind"] == "buffer"]
    assert address(buffer) >> 47 == 1
    assert sum(memory(path).values()) < 2 * MIB


def test_each_of_two_devices_gets_its_own_driver_memory():
    path = scenes("device", "commands", "device", "commands", "back", "exit",
                  env=amdgpu.node(log="log"))
    owners = Counter(item["device"] for item in objects(path) if item["kind"] == "driver_memory")
    assert owners[1] == 1 and owners[2] > 16 and owners[3] >= 2
    left = memory(path)
    assert left and left.items() <= amdgpu.mappings("log").items()


def test_threads_that_allocate_at_once_each_get_their_own_address():
    script = "threads 4; repeat 200; churn 3; allocate a%t.%i 1%t%i0; end; end; exit"
    ours = memory(capture(built("play"), script, env=amdgpu.node(log="log")), ["allocation"])
    assert len(ours) == 800 and ours.items() <= amdgpu.mappings("log").items()


def test_the_programs_own_choice_of_reports_is_kept():
    path = scenes("reporting-device", "resources", "silent-device", "commands", "exit")
    blocks = [item for item in objects(path) if "memory_type" in item]
    assert {(item["device"], item["kind"]) for item in blocks if item.get("address")} == {
        (1, "driver_memory"), (2, "driver_memory"), (2, "allocation")}
    assert [item["kind"] for item in blocks if item["device"] == 3] == ["allocation"]
    assert findings([harness.LAYER, VALIDATION], "reporting-device", env=amdgpu.node()) == []


def test_real_addresses_can_be_switched_off():
    real = report(scenes(*EVERYTHING))
    entry = report(scenes(*EVERYTHING, real_addresses="false"))
    assert (entry["addresses"], entry["gpu"]["source"]) == ("invented", "amdgpu")
    assert "driver_memory" not in entry["other_kinds"]
    assert (entry["created"], entry["peak_bytes"]) == (real["created"], real["peak_bytes"])


def test_an_older_radv_is_recorded_without_address_reports():
    if amdgpu.node()["VK_ICD_FILENAMES"].startswith("/usr/"):
        pytest.skip("the system's RADV has address reports")
    old = f"/usr/share/vulkan/icd.d/radeon_icd.{platform.machine()}.json"
    entry = report(capture(built("play"), "allocate a 1MiB",
                           env={**amdgpu.node(), "VK_ICD_FILENAMES": old}))
    assert (entry["gpu"]["source"], entry["addresses"]) == ("amdgpu", "invented")


def findings(layers, *names, env):
    """Runs scenes under the layers, and returns what the validation layer complains of."""
    return complaints(run_stacked(layers, built("scenes"), *names, env=env))


@pytest.mark.parametrize("layers", [[VALIDATION, harness.LAYER], [harness.LAYER, VALIDATION]],
                         ids=["above", "below"])
def test_we_and_the_validation_layer_do_not_disturb_each_other(layers, loader):
    env = loader(amdgpu.node())
    alone = memory(scenes(*EVERYTHING, "exit", env=env))
    # `mistake` shows that the validation layer is still heard while our messenger exists.
    expected = findings([VALIDATION], *EVERYTHING, "mistake", env=env)
    assert any("VkBufferCreateInfo" in name for name in expected)
    assert findings(layers, *EVERYTHING, "mistake", env=env) == expected
    findings(layers, *EVERYTHING, "exit", env=env)
    assert memory("capture.rmv") == alone


def test_a_layer_below_that_wraps_every_handle_changes_nothing():
    harness.need("gfxrecon-convert")
    alone = memory(scenes("resources", "pools", "exit"))
    env = {**amdgpu.node(), "GFXRECON_CAPTURE_FILE": "calls.gfxr"}
    findings([harness.LAYER, GFXRECONSTRUCT], "resources", "pools", "exit", env=env)
    assert memory("capture.rmv") == alone


def test_vkcube_has_real_addresses(display, loader):
    """It is a Vulkan 1.0 program that does not enable debug utils itself."""
    path = capture(harness.need("vkcube"), "--c", "5", env=loader(amdgpu.node(log="log")))
    mapped = {int(line.split()[1], 16) for line in Path("log").read_text().splitlines()}
    blocks = [item for item in objects(path, "frame:3") if "memory_type" in item]
    assert {item["kind"] for item in blocks} == {"allocation", "driver_memory", "swapchain_memory"}
    assert {int(item["address"], 16) for item in blocks} <= mapped


def test_a_swapchain_that_copies_its_images_agrees_with_radv(display):
    """It copies for the CPU here, as it would for a display on another GPU."""
    command = harness.need("vkcube"), "--c", "5"
    _, theirs = as_vkrmv_reads_it(amdgpu.radv_capture(*command))
    ours = {address(item): (pages(item["size"]), item["heap"])
            for item in objects(capture(*command, env=amdgpu.node()), "frame:1")
            if item["kind"] == "swapchain_memory"}
    assert ours.items() <= theirs.items()
    assert {heap for _, heap in ours.values()} == {"invisible", "system"}
