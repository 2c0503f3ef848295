"""Every family of entry points, on each driver that has it. tests/programs/tour makes the calls."""

import json

import pytest

import amdgpu
import mock
import vulkan14
from harness import GIB, KIB, MIB, built, capture, layered, report, rmvcheck, run

pytestmark = pytest.mark.decoded

BLOCK = 64 * KIB
DEDICATED, IMPORTED, EXTERNAL, SPARSE, DISJOINT, EXPORTED, MAPPED, _, LEAKED = (
    1 << bit for bit in range(9))
VERTEX, COMPUTE, RAY_GENERATION, MISS = 0x1, 0x20, 0x100, 0x800
HIGH_BIT = 1 << 40
SUBOPTIMAL, THREAD_DONE = 1000001003, 1000268001

DRIVERS = {
    "mock": lambda: {**mock.driver(), "TOUR_PROBES": 1},
    "plain-mock": lambda: mock.driver(hide="VK_EXT_debug_marker,VK_EXT_tooling_info"),
    "plain-mock-1.4-loader": lambda: vulkan14.loader(DRIVERS["plain-mock"]()),
    "lavapipe": dict,
    "new-lavapipe": amdgpu.new_lavapipe,
    "radv": amdgpu.node,
    "nvk": dict,
}
NEW_DRIVERS = ("mock", "new-lavapipe", "radv", "nvk")
ALL_DRIVERS = ("lavapipe", *NEW_DRIVERS)


def on(*drivers):
    marks = {"mock": pytest.mark.sanitized, "plain-mock": (), "lavapipe": ()}
    return pytest.mark.parametrize("driver", [
        pytest.param(name, marks=marks.get(name, pytest.mark.large)) for name in drivers])


class Inventory:
    """The events of a capture, and its objects at each snapshot and at the "end"."""

    def __init__(self, path):
        self.path = path
        lines = [json.loads(line) for line in run(built("inventory"), path).stdout.splitlines()]
        self.moments = {line["moment"]: line for line in lines if "moment" in line}
        self.all_events = [line for line in lines if "event" in line]

    def events(self, event, *keys):
        return [pick(each, *keys) for each in self.all_events if each["event"] == event]

    def objects(self, moment, kind, *keys):
        return [pick(each, *keys) for each in self.moments[moment]["objects"]
                if each["kind"] == kind]

    def named(self, moment, name, *keys):
        [found] = [each for each in self.moments[moment]["objects"] if each["name"] == name]
        return pick(found, *keys)


def pick(fields, *keys):
    return fields[keys[0]] if len(keys) == 1 else tuple(fields[key] for key in keys)


def tour(stop, driver, leaks=False, env=None):
    """Also checks that unknown structures reach the driver, and that every object was seen to go.
    The result's `told` has what the program printed."""
    path = f"{stop}.rmv"
    done = run(*(amdgpu.on_nvk() if driver == "nvk" else ()), built("tour"), stop,
               env=layered({**DRIVERS[driver](), **(env or {})}, output=path))
    seen = Inventory(path)
    seen.told = {key: int(value) for key, value in
                 (line.rsplit(" ", 1) for line in done.stdout.splitlines())}
    assert seen.told.pop("sightings") == seen.told.pop("probes")
    assert leaks or seen.moments["end"]["objects"] == []
    return seen


def without_times(value):
    """A report without what differs between two runs of one program."""
    if isinstance(value, list):
        return [without_times(each) for each in value]
    if isinstance(value, dict):
        return {key: without_times(each) for key, each in value.items() if not any(
            word in key for word in ("time", "_ns", "seconds", "start", "pid", "thread", "file",
                                     "handle", "command", "position", "events", "sample"))}
    return value


@on(*NEW_DRIVERS)
def test_the_oldest_khr_and_newest_entry_points_give_the_same_report(driver):
    reports = []
    for stop in ("oldest", "khr", "newest"):
        seen = tour(stop, driver, leaks=True)
        assert seen.named("mapped", "vertices", "size", "usage", "host", "offset") == \
            (1000, 0x80, "block", 256)
        assert seen.named("mapped", "texture", "size", "host", "offset") == \
            (seen.told["texture"], "block", 256 * KIB)
        assert seen.named("mapped", "block", "flags") & (MAPPED | LEAKED) == MAPPED
        assert seen.named("end", "block", "flags") & (MAPPED | LEAKED) == LEAKED
        assert seen.events("map_memory", "offset", "size") == [(4096, 65536)]
        assert seen.events("flush", "offset", "size") == [(8192, 4096)]
        assert seen.events("invalidate", "offset", "size") == [(8192, 4096)]
        assert seen.events("submit", "count") == [1]
        reports.append(without_times(report(seen.path)))
    assert reports[0]["peak_bytes"] == MIB
    assert reports[0] == reports[1] == reports[2]


@on(*NEW_DRIVERS)
def test_a_disjoint_image_is_sized_and_bound_plane_by_plane(driver):
    seen = tour("planes", driver)
    luma, chroma = seen.told["luma"], seen.told["chroma"]
    assert seen.named("bound", "video frame", "size", "ranges") == \
        (luma + chroma, [["luma", 0, luma], ["chroma", 256 * KIB, chroma]])
    assert seen.named("bound", "video frame", "flags") & DISJOINT


@on("mock")
def test_a_disjoint_image_with_a_drm_modifier_is_sized_when_it_is_bound(driver):
    assert tour("memory-planes", driver).named("bound", "video frame", "size", "ranges") == \
        (96 * KIB, [["luma", 0, 64 * KIB], ["chroma", 256 * KIB, 32 * KIB]])


@on("lavapipe", "mock", "new-lavapipe", "radv")  # NVK cannot import host memory.
def test_dedicated_imported_and_exported_memory(driver):
    seen = tour("external", driver)
    mask = DEDICATED | IMPORTED | EXTERNAL | EXPORTED
    assert {name: flags & mask for name, flags in seen.objects("all", "allocation", "name", "flags")
            } == {"exported": DEDICATED | EXTERNAL | EXPORTED, "imported": DEDICATED | IMPORTED,
                  "host": IMPORTED}
    assert seen.named("all", "shared buffer", "flags") & mask == EXTERNAL


@on("mock")
def test_structures_that_ask_for_nothing_set_no_flag(driver):
    assert tour("not-external", driver).events("create_memory", "flags") == [0]


@on("mock")
def test_priorities_allocation_flags_and_placed_maps(driver):
    seen = tour("details", driver)
    assert seen.events("create_memory", "heap", "priority", "allocate_flags") == \
        [("system", 251, 0x2)]
    assert seen.events("priority", "value") == [1001]
    assert seen.events("map_memory", "offset", "size") == [(0, 2**64 - 1)]  # The second failed.


@on("mock")
def test_64_bit_flags_replace_the_32_bit_ones(driver):
    seen = tour("wide-flags", driver)
    assert seen.events("create_buffer", "usage") == [HIGH_BIT | 0x40]
    assert seen.events("create_image", "usage", "create_flags", "size") == [
        (0x26, 0, 16 * KIB), (HIGH_BIT | 0x6, 0, 16 * KIB),
        (HIGH_BIT | 0x8, HIGH_BIT | 0x200, 4096 + 2048 + 2048)]


@on("mock")
def test_of_a_failed_batch_only_binds_with_a_good_status_count(driver):
    seen = tour("bind-status", driver)
    assert seen.objects("bound", "buffer", "host") == ["block", None, None]
    assert seen.objects("bound", "image", "host") == ["block", None, None]


@on(*NEW_DRIVERS)
def test_sparse_buffer_binds_rebinds_and_unbinds(driver):
    seen = tour("sparse-buffer", driver)
    expected = {  # Memory, and the offset and size in blocks.
        "bound": [("first", 1, 8)],
        "rebound": [("first", 1, 2), ("second", 0, 3), ("first", 6, 3)],
        "unbound": [("first", 1, 2), ("second", 0, 2), ("first", 7, 2)],
        "freed": [("first", 1, 2), ("first", 7, 2)],
    }
    for moment, ranges in expected.items():
        assert seen.named(moment, "sparse", "ranges") == \
            [[memory, offset * BLOCK, size * BLOCK] for memory, offset, size in ranges]
    assert seen.named("bound", "sparse", "flags") & SPARSE


@on(*NEW_DRIVERS)
def test_sparse_images_by_range_and_by_tile(driver):
    seen = tour("sparse-images", driver)

    def blocks(moment):
        return [block for _, offset, size in seen.named(moment, "tiled", "ranges")
                for block in range(offset // BLOCK, (offset + size) // BLOCK)]

    assert seen.named("opaque", "opaque", "ranges") == [["pool", 16 * BLOCK, 4 * BLOCK]]
    assert blocks("six tiles") == [0, 1, 2, 3, 4, 5]
    assert blocks("five tiles") == [0, 1, 2, 3, 5]
    assert seen.objects("destroyed", "image", "name") == []


@on(*ALL_DRIVERS)
def test_descriptor_pools_query_pools_and_events(driver):
    seen = tour("pools", driver)
    # Sizes of one type are added up, and a count stops at the most that RMT holds.
    assert seen.named("all", "descriptors", "kind", "max_sets", "size_count") == \
        ("descriptor_pool", 16, 2)
    assert seen.named("all", "descriptors", "type0", "count0", "type1", "count1") == \
        (6, 65535, 9, 15)
    assert seen.named("all", "queries", "kind", "subtype", "count") == ("query_pool", 2, 64)
    assert seen.named("all", "event", "kind") == "event"


@on(*ALL_DRIVERS)
def test_command_buffers_die_with_their_pool(driver):
    seen = tour("commands", driver)
    assert [seen.objects(moment, "command_buffer", "name", "owner")
            for moment in ("three", "two", "none")] == [
        [("commands", "pool"), (None, "pool"), (None, "pool")],
        [("commands", "pool"), (None, "pool")], []]
    assert seen.events("reset", "kind", "value") == [("command_pool", 1)]
    assert seen.events("trim", "kind") == ["command_pool"] * 2


@on("mock")
def test_a_pool_that_outlives_its_device_is_leaked(driver):
    seen = tour("leaked-commands", driver, leaks=True)
    assert seen.named("end", "leaked pool", "flags") & LEAKED


@pytest.mark.parametrize("stop, kind, driver", [
    ("structure", "acceleration_structure", "mock"),
    ("micromap", "micromap", "mock"),
    *(pytest.param("structure", "acceleration_structure", driver, marks=pytest.mark.large)
      for driver in ("new-lavapipe", "radv"))])
def test_objects_inside_a_buffer(stop, kind, driver):
    seen = tour(stop, driver)
    assert seen.named("all", "inner", "kind", "host", "offset", "size") == \
        (kind, "store", 8 * KIB, 64 * KIB)
    assert seen.named("all", "store", "host", "offset") == ("block", MIB)


@on("mock")
def test_a_structure_given_by_address_has_a_size_and_no_place(driver):
    assert tour("structure-by-address", driver).named("all", "inner", "kind", "size", "host") == \
        ("acceleration_structure", 64 * KIB, None)


@on("mock")
def test_video_sessions(driver):
    seen = tour("video", driver)
    assert seen.named("all", "decoder", "kind", "subtype", "width", "height", "size", "ranges") == (
        "video_session", 2, 1920, 1080, 7 * BLOCK,
        [["block", 512 * KIB, BLOCK], ["block", 0, 6 * BLOCK]])
    assert seen.named("all", "parameters", "kind") == "video_parameters"


@on("mock")
def test_other_vendors_objects_with_a_bind_call(driver):
    seen = tour("vendors", driver)
    keys = "kind", "size", "host", "offset"
    assert seen.named("all", "structure", *keys) == ("acceleration_structure_nv", BLOCK, "block", 0)
    assert seen.named("all", "tensor", *keys) == ("tensor", BLOCK, "block", 128 * KIB)
    assert seen.named("all", "session", "size") == 4 * BLOCK
    assert sorted(seen.named("all", "session", "ranges")) == [
        ["block", 256 * KIB, BLOCK], ["block", 512 * KIB, 2 * BLOCK], ["block", 768 * KIB, BLOCK]]


@on("mock")
def test_indirect_command_objects(driver):
    seen = tour("indirect", driver)
    assert seen.named("all", "layout", "kind") == "indirect_commands_layout"
    assert seen.named("all", "set", "kind") == "indirect_execution_set"


@on("plain-mock", "plain-mock-1.4-loader", *NEW_DRIVERS)
def test_debug_marker_names_and_cleared_names(driver):
    seen = tour("names", driver)
    assert seen.objects("all", "buffer", "name") == ["marked buffer", None, None]
    assert seen.objects("all", "swapchain", "name") == ["marked swapchain"]


@on(*ALL_DRIVERS)
def test_whole_and_partial_batches_of_pipelines(driver):
    seen = tour("pipelines", driver)
    assert seen.told == {"graphics": 1, "whole": 3, "partial": 2, "early": 1}
    for name, count in seen.told.items():
        assert seen.objects(name, "pipeline", "name", "stages") == \
            [(name, VERTEX if name == "graphics" else COMPUTE)] * count


@on("mock", "new-lavapipe", "radv")  # NVK has no ray tracing.
def test_deferred_pipelines_appear_when_they_are_complete(driver):
    seen = tour("ray-tracing", driver)
    for name in ("direct", "deferred", "again"):
        assert seen.objects(name, "pipeline", "name", "stages") == [(name, RAY_GENERATION)]
    if driver == "mock":  # Real drivers may choose not to defer.
        assert seen.objects("pending", "pipeline", "name") == []


@on("mock")
def test_deferred_pipelines_appear_when_no_join_says_that_they_are_complete(driver):
    seen = tour("ray-tracing", driver, env={"MOCK_JOIN_RESULT": THREAD_DONE})
    for name in ("deferred", "again"):
        assert seen.objects(name, "pipeline", "name") == [name]


@on("mock")
def test_stages_that_a_pipeline_library_ignores_are_not_read(driver):
    assert tour("libraries", driver).objects("all", "pipeline", "stages") == [VERTEX, 0, 0, 0]


@on("mock")
def test_other_vendors_pipelines(driver):
    seen = tour("vendor-pipelines", driver)
    for name, stages in (("rays", RAY_GENERATION | MISS), ("execution", RAY_GENERATION),
                         ("data", 0)):
        assert seen.objects(name, "pipeline", "name", "stages", "create_flags") == \
            [(name, stages, 0), (name, 0, HIGH_BIT)]


@on(*NEW_DRIVERS)
def test_a_partial_batch_of_shader_objects(driver):
    assert tour("shaders", driver).objects("all", "shader", "name", "stages") == \
        [("shader", COMPUTE)]


@on(*NEW_DRIVERS)
def test_swapchain_images_appear_once_and_die_with_their_swapchain(driver):
    seen = tour("swapchains", driver)
    old, new = [("old", 64)] * seen.told["old"], [("new", 128)] * seen.told["new"]
    assert [seen.objects(moment, "swapchain_image", "name", "width")
            for moment in ("both", "aliased", "none")] == [old + new, new, []]
    assert seen.objects("none", "swapchain_memory", "size") == []
    # The alias is bound with no memory, and swapchains are in none of the program's figures.
    assert seen.events("bind", "kind", "host_kind", "offset").count(("image", "swapchain", 1)) == 1
    created = report(seen.path)["created"]
    assert (created["allocations"]["count"], created["images"]["count"]) == (0, 1)


@on("mock")
def test_shared_swapchains(driver):
    alone = run(built("tour"), "shared-swapchains", env=DRIVERS[driver](), status=None)
    if "success, but no swapchains" in alone.stderr:  # As with loader 1.4.309.
        pytest.skip("this loader does not pass vkCreateSharedSwapchainsKHR on to the driver")
    assert tour("shared-swapchains", driver).objects("both", "swapchain_image", "name", "width") \
        == [("left", 64)] * 3 + [("right", 128)] * 3


@on("mock")
def test_frame_boundaries_end_frames_once(driver):
    seen = tour("boundaries", driver)
    assert [seen.moments[f"after {count}"]["frame"] for count in range(6)] == list(range(6))


def test_a_suboptimal_present_ends_a_frame():
    path = capture(built("play"), "present 3", env=mock.driver(present_result=SUBOPTIMAL))
    assert report(path)["frames"] == 3


@on("mock", "plain-mock", "plain-mock-1.4-loader")
def test_the_layer_lists_itself_as_a_tool(driver):
    told = tour("tools", driver).told
    for command in ("vkGetPhysicalDeviceToolProperties", "vkGetPhysicalDeviceToolPropertiesEXT"):
        assert told[f"{command}|vkrmv|VK_LAYER_VKRMV_capture"] & 0x4  # Tracing.
    assert "vkGetPhysicalDeviceToolProperties|mock tool|" in told


@pytest.mark.sanitized
def test_a_failed_allocation_is_an_event_and_no_object():
    path = capture(built("play"), "allocate m 1MiB; fail-allocate 3GiB type=system; free m",
                   env=mock.driver(max_allocation=2 * GIB))
    assert Inventory(path).events("allocate_failed", "size", "memory_type", "heap", "result") == \
        [(3 * GIB, 1, "system", -2)]
    assert report(path)["created"]["allocations"]["count"] == 1
    assert rmvcheck(path)["peak_allocated"] == MIB
