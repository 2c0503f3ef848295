"""Running a program with our layer above or below one of the system's."""

import collections
import functools
import re
from pathlib import Path

from harness import LAYER, LAYER_PATH, SOURCE, layered, need, report, run

SYSTEM_LAYERS = "/usr/share/vulkan/explicit_layer.d"
# What dies with a pool, and what belongs to no device.
NOT_LEAKS = {"DescriptorSet", "CommandBuffer", "Device", "Surface", "DebugUtilsMessenger"}


@functools.cache
def hooked_commands():
    """The commands that layer/loader/hook_list.h says the layer intercepts."""
    source = """#include "layer/loader/hook_list.h"
        #define NAME(name, type) vk##name
        HOOKED INSTANCE_HOOKS(NAME) DEVICE_HOOKS(NAME)"""
    expanded = run(need("cc"), "-E", "-P", "-I", SOURCE, "-", input=source).stdout
    return set(expanded.partition("HOOKED")[2].split())


def run_stacked(layers, *command, env=None):
    """Runs a command under `layers`, the first nearest to it, and checks that they were so stacked.
    Older loaders ignore the order of VK_INSTANCE_LAYERS, and follow that of the manifests."""
    folders = [str(LAYER_PATH) if layer == LAYER else SYSTEM_LAYERS for layer in layers]
    done = run(*command, env=layered({
        "VK_INSTANCE_LAYERS": ":".join(layers), "VK_LAYER_PATH": ":".join(folders),
        "VK_LOADER_DEBUG": "layer", **(env or {})}, output="capture.rmv"))
    stack = done.stderr.partition("vkCreateDevice layer callstack")[2].partition("<Device>")[0]
    assert [name for name in re.findall(r"\s(VK_LAYER_\w+)$", stack, re.M)
            if name in layers] == layers
    return done


def complaints(done):
    """The identifiers of the validation layer's errors and warnings in a run's output. They change
    between its releases, so a test compares them with each other and spells out none."""
    return re.findall(r"Validation (?:Error|Warning|Performance Warning): \[ (\S+) \]",
                      done.stdout + done.stderr)


def leaks_that_validation_confirms(*command, env=None):
    """Runs a command, and returns how many objects of each kind it leaks, once that is seen to be
    the validation layer's list. That also has the sets and command buffers of leaked pools."""
    Path("vk_layer_settings.txt").write_text("khronos_validation.duplicate_message_limit = 0\n"
                                             "khronos_validation.enable_message_limit = false\n")
    done = run_stacked([LAYER, "VK_LAYER_KHRONOS_validation"], *command, env=env)
    undestroyed = re.findall(r", Vk(\w+?)(?:KHR|EXT)? 0x\w+(?:\[.*?\])? has not been destroyed",
                             done.stdout + done.stderr)
    theirs = collections.Counter(
        re.sub("(?<=.)(?=[A-Z])", "_", name).lower().replace("device_memory", "allocation")
        for name in undestroyed if name not in NOT_LEAKS)
    ours = {kind: each["count"]
            for kind, each in report("capture.rmv")["leaked_objects"]["kinds"].items()}
    assert ours == theirs
    return ours
