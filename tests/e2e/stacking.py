"""Running a program with our layer above or below one of the system's."""

import re

from harness import LAYER, LAYER_PATH, layered, run

SYSTEM_LAYERS = "/usr/share/vulkan/explicit_layer.d"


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
