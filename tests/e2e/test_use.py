"""With `use`, a capture says what submitted work did with each buffer and image, and when."""

import itertools
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import amdgpu
import mock
import vulkan14
from harness import SOURCE, built, capture, layered, report, run, vkrmv
from life import PLAY, faults
from use import (ADDRESS, ATTACHMENT, COMMAND, DESCRIPTOR_BUFFER, EXTENSION, GAVE_UP, HOST, READ,
                 READ_FIRST, READS, SAMPLED, SHARED_HANDLE, WRITES, WRITTEN, by_name, resources)

USES = built("uses")


def buffers(*names):
    return "; ".join(f"buffer {n} 256; back {n} {n}-memory; name {n} {n}" for n in names)


@pytest.mark.sanitized
def test_commands_count_when_they_are_submitted():
    path = capture(USES, "commands", use="true")
    assert by_name(path, "how") == {
        "never submitted": 0, "in a secondary": WRITES, "indices": READS, "vertices": READS,
        "source": READS, "target": WRITES, "address": 0}
    assert {row["name"]: row["unknown"] for row in resources(path) if row["unknown"]} == {
        "address": ADDRESS}
    assert by_name(path, "submits")["in a secondary"] == [1, 2]


@pytest.mark.sanitized
def test_only_bytes_that_were_surely_written_before_a_read_count_as_filled():
    traits = by_name(capture(USES, "fills", use="true"), "traits")
    assert {name: bool(bits & READ_FIRST) for name, bits in traits.items()} == {
        "written first": False, "written after the read": True, "in a gap": True,
        "behind a result": True, "sink": False}


@pytest.mark.sanitized
def test_descriptors_count_when_their_set_is_submitted():
    path = capture(USES, "descriptors", use="true")
    assert by_name(path, "how") == {
        **dict.fromkeys(["by template", "in the next binding", "sampled", "texels", "pushed",
                         "pushed by template"], READS | SAMPLED),
        **dict.fromkeys(["storage", "copied", "replacement"], READS | WRITES),
        **dict.fromkeys(["only in a barrier", "overwritten", "in an unbound set",
                         "written too late"], 0)}
    submits = by_name(path, "submits")
    assert [submits[name] for name in ("storage", "replacement", "copied")] == [
        [2, 2], [3, 3], [2, 3]]


@pytest.mark.sanitized
def test_a_set_that_is_written_before_each_submit_counts_in_each():
    rows = resources(capture(USES, "fresh", use="true"))
    assert {row["name"]: row["submits"] if row["how"] else None for row in rows} == {
        "never rewritten": [0, 7], "once": [0, 0], "written each time": [1, 3],
        "bound twice, then kept": [4, 7], "in a destroyed set": None, "in its successor": [8, 8]}


@pytest.mark.sanitized
def test_attachments_follow_their_load_and_store_operations():
    drawn = ATTACHMENT | WRITTEN
    assert by_name(capture(USES, "attachments", use="true"), "how") == {
        "multisampled": drawn | READ, "resolved": drawn | WRITES, "thrown away": drawn,
        "depth": drawn | READ, "imageless and loaded": drawn | READS,
        "imageless depth": drawn | READ}


@pytest.mark.large
def test_updates_after_binding_and_a_descriptor_that_outlives_its_buffer():
    path = capture(USES, "after-bind", use="true", env=amdgpu.node())
    assert by_name(path, "how") == {"first": READS | WRITES, "second": READS | WRITES,
                                    "successor": 0}
    assert by_name(path, "submits") == {"first": [0, 0], "second": [1, 2], "successor": [0, 0]}


@pytest.mark.large
def test_newer_commands_host_copies_and_descriptor_buffers():
    path = capture(USES, "newer", use="true", env=amdgpu.new_lavapipe())
    assert {row["name"]: (row["how"], row["unknown"]) for row in resources(path)} == {
        "bound": (READS | WRITES, 0), "host source": (READS, 0), "host target": (WRITES, 0),
        "described": (0, DESCRIPTOR_BUFFER)}


@pytest.mark.large
def test_a_lock_that_is_never_released_costs_the_use_and_not_the_program():
    path = capture(USES, "interrupted", use="true")
    assert by_name(path, "unknown") == {"before": GAVE_UP, "in the handler": GAVE_UP}


@pytest.mark.sanitized
@pytest.mark.threads
def test_threads_record_and_submit_at_once():
    rows = resources(capture(USES, "threads", use="true"))
    assert sorted((row["name"], row["how"], row["unknown"]) for row in rows) == \
        800 * [("filled", WRITES, 0)] + 800 * [("left alone", 0, 0)]


@pytest.mark.large
def test_frames_are_the_steps_of_a_program_that_presents():
    path = capture(PLAY, buffers("early", "always"), "present; present",
                   "repeat 3; fill early; fill always; present; end",
                   "repeat 5; fill always; present; end", use="true", env=amdgpu.new_lavapipe())
    assert by_name(path, "frames") == {"early": [2, 4], "always": [2, 9]}


def test_resources_that_take_turns_are_soon_left_active():
    def events(rounds):
        path = capture(PLAY, buffers("a", "b", "c"),
                       f"repeat {rounds}; fill a; fill b; fill c; end", use="true")
        assert by_name(path, "submits")["c"] == [2, 3 * rounds - 1]
        return vkrmv("dump", path).stdout.count(" use ")

    assert events(10) == events(100)


def test_mapped_memory_and_video_are_never_accused():
    path = capture(PLAY, buffers("read"), "map read-memory; unmap read-memory",
                   "buffer v 256 usage=0x2000; name v video", use="true", env=mock.driver())
    assert by_name(path, "how")["read"] == HOST
    assert by_name(path, "unknown")["video"] == COMMAND


def test_use_survives_a_kill_and_folding():
    run(PLAY, buffers("early", "late", "never"), "fill early; submit; submit; churn 100000",
        "fill late; raise 9", env=layered(output="c", use="true", max_history="1MiB"), status=-9)
    [journal] = Path().glob("c*")
    assert report(journal)["folded"]
    rows = {row["name"]: (row["how"], row["submits"]) for row in resources(journal) if row["name"]}
    assert rows == {"early": (WRITES, [0, 0]), "late": (WRITES, [3, 3]), "never": (0, [0, 0])}


def test_a_forked_child_leaves_the_use_of_its_parent_alone():
    path = capture(PLAY, "buffer a 4; name a a; submit; fork; submit; destroy a; end", use="true",
                   env=mock.driver())
    assert by_name(path, "unknown") == {"a": 0}


def test_a_handle_for_two_buffers_makes_use_unknown():
    path = capture(PLAY, "buffer a 4; buffer b 4", use="true", env=mock.driver(handles="same"))
    assert [row["unknown"] for row in resources(path)] == [SHARED_HANDLE] * 2


def test_an_extension_that_is_not_followed_makes_use_unknown():
    done = run(built("tour"), "vendors", env=layered(mock.driver(), output="c", use="true"))
    assert "VK_NV_ray_tracing" in done.stderr
    assert f"unknown={EXTENSION:#x}" in vkrmv("dump", "c").stdout


@pytest.mark.parametrize("name, gives_up", [
    ("vkCreateAccelerationStructure2KHR", False), ("vkAbsentFromTheDriverEXT", False),
    ("vkQueueDoTheUnheardOfMOCK", True)])
def test_only_a_command_that_is_not_known_makes_use_unknown(name, gives_up):
    done = run(built("lookup"), 3, "VK_KHR_device_address_commands", "VK_KHR_extended_flags",
               "VK_NV_device_generated_commands", input=name,
               env=layered(mock.driver(), output="c", use="true"))
    assert (name in done.stderr) == gives_up
    assert (f"unknown={EXTENSION:#x}" in vkrmv("dump", "c").stdout) == gives_up


def test_a_long_loop_soon_adds_no_events():
    def events(rounds):
        path = capture(PLAY, buffers("a"), f"repeat {rounds}; fill a; submit 200; end", use="true",
                       env=mock.driver())
        return vkrmv("dump", path).stdout.count(" use ")

    assert events(12) == events(24)


@pytest.mark.large
def test_a_failed_allocation_in_the_layer_never_hides_a_use():
    truth = resources(capture(USES, "descriptors", use="true", output="truth"))
    gave_up = 0
    for number in itertools.count(1):
        output, reached = Path(f"c{number}"), Path(f"reached{number}")
        run(USES, "descriptors", env=layered(
            faults(allocation=number, thread="uses", reached=reached), output=output, use="true"))
        if not reached.exists():
            break
        if output.is_file() and report(output)["complete"]:
            rows = resources(output)
            gave_up += rows != truth
            assert len(rows) == len(truth), number
            assert rows == truth or all(row["unknown"] & GAVE_UP for row in rows), number
    assert gave_up > 20


def test_commands_are_intercepted_only_with_use():
    names = ["vkCmdDraw", "vkCmdDrawIndirect", "vkUpdateDescriptorSets", "vkCmdBindDescriptorSets"]

    def intercepted(use):
        lines = run(built("lookup"), 3, "none", input="\n".join(names),
                    env=layered(output="c", use=use)).stdout.splitlines()
        return [line.split()[0] for line in lines if "vkrmv" in line.split()[-1]]

    assert intercepted("false") == []
    assert intercepted("true") == names[1:]


NAMES_A_RESOURCE = {"VkBuffer", "VkImage", "VkBufferView", "VkImageView", "VkDescriptorSet",
                    "VkDescriptorUpdateTemplate", "VkFramebuffer", "VkCommandBuffer"}
DECLARED = {
    "no use": r"""
        vkAllocateMemory | vkBind(Buffer|Image)Memory2? | vkQueueBindSparse
        | vkGet(Buffer|Image)(Sparse)?MemoryRequirements2? | vkGetImageSubresourceLayout2?
        | vkGetCommandPoolMemoryConsumption
        | vkGetImageDrmFormatModifierProperties | vkGet\w+OpaqueCapture\w+ | vkGet\w+TileProperties
        | vkCmd(PipelineBarrier|WaitEvents|SetEvent)2? | vkTransitionImageLayout""",
    "a swapchain's images": """
        vkGetSwapchainImages | vkQueuePresent | vk(Acquire|QueueSignalRelease)Image(ANDROID|OHOS)
        | vkGetSwapchainGrallocUsageOHOS""",
    "unknown by usage flags": "vkCmd(Decode|Encode)Video | vkCmdBeginVideoCoding",
    "unknown by address": "vkCmdBindDescriptorBuffers",
    "state that is bound again to be executed": "vkCmdPreprocessGeneratedCommandsEXT",
}
UNFOLLOWED = {"VK_NV_ray_tracing", "VK_EXT_metal_objects", "VK_VALVE_descriptor_set_host_mapping"}


def known_commands():
    rows = re.findall(r'\{"(vk\w*)",([^}]*)\}', (SOURCE / "layer/use/known.c").read_text())
    return {prefix + name for prefix, names in rows for name in re.findall(r"\w+", names)}


def commands_that_name_resources(registry):
    """Those that do so in any parameter but the first, or in a structure that one can lead to."""
    members = {each.get("name"): {member.findtext("type") for member in each.iter("member")}
               for each in registry.iterfind("types/type[member]")}
    for each in registry.iterfind("types/type[@structextends]"):
        for extended in each.get("structextends").split(","):
            members.setdefault(extended, set()).add(each.get("name"))
    for each in registry.iterfind("types/type[@alias]"):
        members[each.get("name")] = {each.get("alias")}
    naming = set(NAMES_A_RESOURCE)
    while more := {name for name in members.keys() - naming if members[name] & naming}:
        naming |= more
    found = {each.findtext("proto/name") for each in registry.iterfind("commands/command")
             if {param.findtext("type") for param in each.findall("param")[1:]} & naming}
    return found | {each.get("name") for each in registry.iterfind("commands/command")
                    if each.get("alias") in found}


@pytest.mark.parametrize("version", ["system", pytest.param("1.4", marks=pytest.mark.large)])
def test_every_command_that_names_a_resource_is_followed_or_declared(version):
    registry = ElementTree.parse(
        vulkan14.registry() if version == "1.4" else "/usr/share/vulkan/registry/vk.xml")
    unreachable = {command.get("name") for each in registry.iterfind("extensions/extension")
                   if each.get("name") in UNFOLLOWED for command in each.iter("command")}
    listed = (SOURCE / "layer/loader/use_list.h").read_text()
    hooks = {f"vk{name}" for name in re.findall(r"(?:KNOWN\(X, |\bX\()(\w+)", listed)}
    known = known_commands()
    assert not known & hooks
    assert "vkCmdDraw" in known

    left = commands_that_name_resources(registry) & known - unreachable
    declared = re.compile(f"({'|'.join(DECLARED.values())})(KHR|EXT|QCOM)?", re.VERBOSE)
    assert len(left) > 30
    assert sorted(name for name in left if not declared.fullmatch(name)) == []
