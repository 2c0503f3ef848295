"""Objects of every kind: their leaks, their growth, and what recording them costs."""

import csv
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import amdgpu
import mock
import vulkan14
from harness import FIXTURES, KIB, built, capture, report, rmvcheck, vkrmv
from stacking import hooked_commands, leaks_that_validation_confirms

pytestmark = pytest.mark.decoded

NOT_RECORDED = {
    "VkQueue": "It comes and goes with its device",
    "VkBufferCollectionFUCHSIA": "Not on Linux",
    "VkSemaphoreSciSyncPoolNV": "Only in Vulkan SC",
}


def leaked(path):
    return {kind: each["count"] for kind, each in report(path)["leaked_objects"]["kinds"].items()}


@pytest.mark.parametrize("registry", ["system", pytest.param("1.4", marks=pytest.mark.large)])
def test_every_child_of_a_device_in_the_registry_is_recorded(registry):
    """test_transparency.py shows that the layer intercepts the commands of that list."""
    root = ElementTree.parse(
        vulkan14.registry() if registry == "1.4" else "/usr/share/vulkan/registry/vk.xml")
    parents = {each.findtext("name"): each.get("parent")
               for each in root.iterfind("types/type[@category='handle']") if not each.get("alias")}
    children = {name for name, parent in parents.items()
                if "VkDevice" in (parent, parents.get(parent))} - set(NOT_RECORDED)
    assert len(children) > 35

    wanted, touched = set(), set()
    for command in root.iterfind("commands/command[proto]"):
        name, types = command.findtext("proto/name"), [each.text for each in command.iter("type")]
        if "VkPipelineBinaryHandlesInfoKHR" in types:
            types.append("VkPipelineBinaryKHR")
        subject = [each for each in types if each in parents][-1:]
        if subject and subject[0] in children and re.match(
                "vk(Create|Allocate|Register|Destroy|Free|(Acquire|Release)Performance)", name):
            wanted.add(name)
            touched.update(subject)
    wanted |= {each.get("name") for each in root.iterfind("commands/command[@alias]")
               if each.get("alias") in wanted}
    assert touched == children
    assert wanted - hooked_commands() == set()


def test_one_of_each_kind_leaks_as_validation_says():
    leaks = leaks_that_validation_confirms(built("kinds"), "leak", env={"VKRMV_STACKS": "true"})
    assert len(leaks) == 21 and leaks["image_view"] == 1
    for origin in report("capture.rmv", "--top", 30)["leaked_objects"]["origins"]:
        assert origin["example"]["name"].lower() == origin["kind"].replace(
            "allocation", "device_memory")
        assert "make_one_of_each" in [frame["function"] for frame in origin["stack"]]
    # Memory gets a resource for its name. The others: a buffer, an image, a pipeline, an event
    # and three pools.
    assert rmvcheck("capture.rmv", "--summary")["tokens"]["resource_create"] == 2 + 7
    assert leaks_that_validation_confirms(built("kinds"), "tidy") == {}


@pytest.mark.sanitized
@pytest.mark.parametrize("handles", ["reused", "per-type", "same"])
def test_handles_need_not_be_unique(handles):
    env = mock.driver(handles=handles)
    assert sum(leaked(capture(built("kinds"), "leak", env=env)).values()) == 22
    assert leaked(capture(built("kinds"), "tidy", env=env)) == {}


@pytest.mark.sanitized
def test_objects_of_extensions_leak_by_name():
    path = capture(built("tour"), "plain-objects", env=mock.driver())
    origins = report(path, "--top", 30)["leaked_objects"]["origins"]
    assert len(origins) == 21
    for origin in origins:
        assert (origin["example"]["name"].split()[0], origin["count"]) == (origin["kind"], 1)


@pytest.mark.sanitized
def test_sets_grow_at_their_stack_and_never_leak():
    path = capture(built("kinds"), "sets", 200, 50, env=mock.driver(), stacks="true")
    found = report(path)
    [origin] = found["object_growth"]["origins"]
    assert (origin["kind"], origin["growth_count"]) == ("descriptor_set", 3)
    assert origin["site"].startswith("keep_sets")
    assert found["leaked_objects"]["count"] == 0


@pytest.mark.sanitized
def test_short_lived_sets_are_counted_exported_and_blamed():
    done = vkrmv("run", "-o", "game.rmv", "--", built("skirmish"), 300, env=mock.driver())
    made = json.loads(done.stdout)["sets"]
    rows = csv.DictReader(vkrmv("export", "game.rmv", "--to=csv", "-o-").stdout.splitlines())
    assert sum(int(row["count"]) for row in rows if row["kind"] == "descriptor_set") == made
    assert vkrmv("dump", "game.rmv").stdout.count(" allocate_set ") == made
    assert report("game.rmv")["accumulating"] == []

    Path("gpu.ini").write_text("[limits]\nmade-descriptor-sets = 0\n")
    text = vkrmv("check", "game.rmv", "--budget=gpu.ini", status=1).stdout
    most = re.search(r"([\d,]+) +descriptor sets\n +allocate_set", text).group(1)
    assert int(most.replace(",", "")) > 4 * 270  # A place takes five a frame, after warm-up.


def test_sets_take_little_history_but_not_none():
    """A frame takes about 600 bytes before compression."""
    def folded(frames):
        path = capture(built("skirmish"), frames, env=mock.driver(), max_history="4MiB")
        return report(path)["folded"]

    assert not folded(10000)
    assert folded(40000)


def test_sets_hardly_add_to_a_capture():
    few, many = (capture(built("kinds"), "sets", 200, count, env=mock.driver()).stat().st_size
                 for count in (0, 1000))
    assert many - few < 200 * 1000 / 4  # A quarter of a byte for each.


@pytest.mark.large
def test_sets_do_not_push_other_events_out_of_rmv():
    path = capture(built("kinds"), "sets", 60, 100000, env=mock.driver())
    assert rmvcheck(path, "--summary")["tokens"]["misc"] == 60


@pytest.mark.large
def test_command_memory_counts_for_growing_buffers_and_a_leaked_pool():
    found = report(capture(built("kinds"), "commands", 100, env=amdgpu.node(), stacks="true"))
    [origin] = found["object_growth"]["origins"]
    assert origin["kind"] == "command_buffer" and origin["site"].startswith("keep_commands")
    assert origin["growth_bytes"] >= 8 * KIB
    assert found["leaked_objects"]["kinds"]["command_pool"]["bytes"] == 100 * origin["growth_bytes"]


def test_an_old_capture_gives_no_verdict_on_objects():
    vkrmv("check", FIXTURES / "capture-v1.rmv", "--max-leaked-objects", 1000, status=2)
