"""Reading the recorded use of buffers and images. trace/event/use.h has the bits."""

import collections
import json
import re
from pathlib import Path

from harness import built, run

READ, WRITTEN, ATTACHMENT, SAMPLED, BEYOND_PASS, HOST = (1 << bit for bit in range(6))
ADDRESS, DESCRIPTOR_BUFFER, EXTERNAL, EXTENSION, COMMAND, SHARED_HANDLE, GAVE_UP = (
    1 << bit for bit in range(7))
READ_FIRST = 1  # Of the traits.
READS, WRITES = READ | BEYOND_PASS, WRITTEN | BEYOND_PASS


def resources(path):
    """Every buffer and image, oldest first."""
    rows = map(json.loads, run(built("use_table"), path).stdout.splitlines())
    return sorted(rows, key=lambda row: row["id"])


def by_name(path, key):
    return {row["name"]: row[key] for row in resources(path)}


HANDLE_KEY = re.compile(r"(buffer|image|view|descriptorset|attachment)s?$", re.IGNORECASE)
RELEVANT = re.compile(r'"name":"vk(Cmd(?!PipelineBarrier|WaitEvents|SetEvent)|QueueSubmit|'
                      r'BeginCommandBuffer|UpdateDescriptorSets|Create(Buffer|Image|Framebuffer))')


def handles_in(value, key=""):
    """The handles, at any depth of gfxreconstruct's JSON, that may lead to a resource."""
    if isinstance(value, dict):
        return {found for name, each in value.items() for found in handles_in(each, name)}
    if isinstance(value, list):
        return {found for each in value for found in handles_in(each, key)}
    return {value} if value and isinstance(value, int) and HANDLE_KEY.search(key) else set()


def follow_update(contents, arguments):
    for write in arguments["pDescriptorWrites"] or []:
        for key in ("pImageInfo", "pBufferInfo", "pTexelBufferView"):
            for index, each in enumerate(write.get(key) or [], write["dstArrayElement"]):
                contents[write["dstSet"]][write["dstBinding"], index] = handles_in(each, key)
    for copy in arguments["pDescriptorCopies"] or []:
        for index in range(copy["descriptorCount"]):
            contents[copy["dstSet"]][copy["dstBinding"], copy["dstArrayElement"] + index] = \
                contents[copy["srcSet"]].get((copy["srcBinding"], copy["srcArrayElement"] + index),
                                             set())


def used_by_gfxreconstruct(path):
    """For each buffer and image, oldest first: whether a submit leads to it. Handles are never
    reused there, so every object is just a table of the handles in it."""
    contents, created, used = collections.defaultdict(dict), [], set()

    def reach(handles):
        used.update(handles)
        for handle in handles:
            for inner in contents[handle].values():
                reach(inner)

    for line in filter(RELEVANT.search, Path(path).read_text().splitlines()):
        call = json.loads(line)["vkFunc"]
        name, arguments = call["name"], call["args"]
        if name in ("vkCreateBuffer", "vkCreateImage"):
            created += [arguments[f"p{name[8:]}"]] if call["return"] == "VK_SUCCESS" else []
        elif name.startswith("vkCreate"):
            made = arguments.get("pView") or arguments["pFramebuffer"]
            contents[made] = {0: handles_in(arguments["pCreateInfo"])}
        elif name == "vkUpdateDescriptorSets":
            follow_update(contents, arguments)
        elif name == "vkBeginCommandBuffer":
            contents[arguments["commandBuffer"]] = {0: set()}
        elif name.startswith("vkCmd"):
            contents[arguments.pop("commandBuffer")][0] |= handles_in(arguments)
        else:
            reach(handles_in(arguments))
    return [handle in used for handle in created]


def assert_same_never_used(capture, peer):
    """Resources in external memory are compared too: what is seen of them must be right."""
    ours, truth = resources(capture), used_by_gfxreconstruct(peer)
    assert len(ours) == len(truth)
    differing = [(row, used) for row, used in zip(ours, truth)
                 if not row["unknown"] & ~EXTERNAL and bool(row["how"] & ~HOST) != used]
    # Its JSON leaves out the data of templates, so it may miss what a descriptor refers to.
    if "WithTemplate" in Path(peer).read_text():
        differing = [(row, used) for row, used in differing if used]
    assert differing == []
    assert not any(row["unknown"] & (EXTENSION | GAVE_UP) for row in ours)
