"""Real programs, against the figures that gfxreconstruct takes of the very same run, and
against the validation layer's list of leaks."""

import collections
import json
import re
from pathlib import Path

import pytest

import use
from harness import LAYER, LAYER_ON, need, report, rmvcheck, run, vkrmv
from stacking import leaks_that_validation_confirms, run_stacked

pytestmark = pytest.mark.decoded

ZINK = {"LIBGL_ALWAYS_SOFTWARE": 1, "MESA_LOADER_DRIVER_OVERRIDE": "zink", "GALLIUM_DRIVER": "zink"}
PATTERN = "testsrc2=s=320x240:r=10"
PEER = {"GFXRECON_CAPTURE_FILE": "peer/run.gfxr", "GFXRECON_CAPTURE_FILE_TIMESTAMP": "false",
        "GFXRECON_CAPTURE_FILE_FLUSH": "true", "GFXRECON_MEMORY_TRACKING_MODE": "assisted"}
KINDS = ("allocations", "buffers", "images")

# The kind of object, and the argument that holds its handle.
CREATES = {"vkAllocateMemory": ("allocations", "pMemory"), "vkCreateBuffer": ("buffers", "pBuffer"),
           "vkCreateImage": ("images", "pImage")}
DESTROYS = {"vkFreeMemory": "memory", "vkDestroyBuffer": "buffer", "vkDestroyImage": "image"}
OTHER_CALLS = (r"vkGetImageMemoryRequirements\w*", "vkDestroyDevice", "vkQueuePresentKHR")


def tally(objects):
    return {kind: {"count": sum(each.kind == kind for each in objects),
                   "bytes": sum(each.size for each in objects if each.kind == kind)}
            for kind in KINDS}


def true_figures(calls):
    """What our report should say, from gfxreconstruct's list. Its handles are never reused."""
    Object = collections.namedtuple("Object", "kind size device")
    image_sizes = {}
    for call in calls:
        arguments = call["args"]
        if call["name"].startswith("vkGetImageMemoryRequirements"):
            needs = arguments["pMemoryRequirements"]
            image_sizes[arguments.get("pInfo", arguments)["image"]] = \
                needs.get("memoryRequirements", needs)["size"]

    created, alive, closed, peak = [], {}, set(), 0
    for call in calls:
        arguments = call["args"]
        if call["name"] in CREATES and call["return"] == "VK_SUCCESS":
            kind, handle = CREATES[call["name"]]
            size = (arguments["pAllocateInfo"]["allocationSize"] if kind == "allocations" else
                    arguments["pCreateInfo"]["size"] if kind == "buffers" else
                    image_sizes[arguments[handle]])
            created.append(Object(kind, size, arguments["device"]))
            alive[arguments[handle]] = created[-1]
            peak = max(peak, sum(each.size for each in alive.values()
                                 if each.kind == "allocations" and each.device not in closed))
        elif call["name"] in DESTROYS:
            alive.pop(arguments[DESTROYS[call["name"]]], None)
        elif call["name"] == "vkDestroyDevice":
            closed.add(arguments["device"])
    return {"created": tally(created), "peak_bytes": peak,
            "leaked": tally([each for each in alive.values() if each.device in closed]),
            "live": tally([each for each in alive.values() if each.device not in closed]),
            "frames": sum(call["name"] == "vkQueuePresentKHR" for call in calls)}


def agreed_figures(program, *arguments, env=None):
    """Runs a program under both recorders, and returns the figures once they are seen to agree.
    Ours is the nearer to the program, so that it does not see the other's own calls."""
    leaks_that_validation_confirms(need(program), *arguments, env=env)
    convert = need("gfxrecon-convert")
    run_stacked([LAYER, "VK_LAYER_LUNARG_gfxreconstruct"], need(program), *arguments,
                env={**PEER, "VKRMV_USE": "true", **(env or {})})
    ours = report("capture.rmv")
    run(convert, "--output", "peer/run.jsonl", "peer/run.gfxr")
    use.assert_same_never_used("capture.rmv", "peer/run.jsonl")
    # Only these lines are parsed, as it writes broken JSON for some queries.
    lines = [line for line in Path("peer/run.jsonl").read_text().splitlines()
             if re.search(f'"name":"({"|".join([*CREATES, *DESTROYS, *OTHER_CALLS])})"', line)]
    truth = true_figures([json.loads(line)["vkFunc"] for line in lines])

    for group in ("created", "leaked", "live"):
        ours[group] = {kind: {key: ours[group][kind][key] for key in ("count", "bytes")}
                       for kind in KINDS}
    assert {key: ours[key] for key in truth} == truth
    assert ours["complete"]
    return truth


@pytest.fixture(autouse=True)
def peer_folder(workspace):
    Path("peer").mkdir()


def test_vkcube(display):
    figures = agreed_figures("vkcube", "--c", 20)
    assert figures["frames"] == 20
    assert figures["peak_bytes"] > 0


def test_vulkaninfo():
    assert agreed_figures("vulkaninfo")["created"]["images"]["count"] > 0


@pytest.mark.large
def test_glmark2_on_zink_and_its_leak(display):
    figures = agreed_figures("glmark2", "--validate", "-s", "320x240", "-b", "texture", "-b",
                             "shadow", env=ZINK)
    assert figures["created"]["allocations"]["count"] > 0
    leaks = figures["leaked"]["allocations"]["count"] > 0
    vkrmv("check", "capture.rmv", "--max-leaked", 0, status=int(leaks))
    text = vkrmv("report", "capture.rmv", "--full").stdout
    if "Mesa 22.3" in text:  # Its Zink leaves a depth image behind. Later ones may not.
        assert leaks and "1 allocation, 1 image outlived the device" in text


@pytest.mark.large
def test_ffmpeg():
    figures = agreed_figures(
        "ffmpeg", "-nostdin", "-v", "error", "-init_hw_device", "vulkan=vk", "-filter_hw_device",
        "vk", "-f", "lavfi", "-i", PATTERN, "-frames:v", 10, "-vf",
        "format=rgba,hwupload,hwdownload,format=rgba", "-f", "null", "-")
    assert figures["created"]["allocations"]["bytes"] > figures["peak_bytes"] > 0


@pytest.mark.large
def test_mpv(display):
    # It refuses a software device that is not asked for by name.
    [name] = re.findall(r"deviceName += (.*)", run(need("vulkaninfo"), "--summary").stdout)
    figures = agreed_figures(
        "mpv", "--no-config", "--ao=null", "--vo=gpu", "--gpu-api=vulkan", "--gpu-context=x11vk",
        f"--vulkan-device={name}", "--untimed", "--frames=10", f"av://lavfi:{PATTERN}")
    assert figures["frames"] > 0 and figures["peak_bytes"] > 0


@pytest.mark.large
def test_direct3d_12_on_vkd3d(display):
    # The demo runs until it is killed, so the capture is the one that frame 20 triggers.
    convert = need("gfxrecon-convert")
    run_stacked([LAYER, "VK_LAYER_LUNARG_gfxreconstruct"], "bash", "-c",
                '"$0" & until compgen -G "*.rmv" || ! kill -0 $!; do sleep 0.05; done; '
                "kill $!; wait",
                need("vkd3d-gears"), env={**PEER, "VKRMV_USE": "true", "VKRMV_FRAMES": 20})
    run(convert, "--output", "peer/run.jsonl", "peer/run.gfxr", status=None)
    [capture] = Path().glob("*.rmv")
    use.assert_same_never_used(capture, "peer/run.jsonl")


def test_the_layer_alone_leaves_one_file_and_says_where(display):
    Path("peer").rmdir()
    done = run(need("vkcube"), "--c", 20, env=LAYER_ON)
    [path] = Path.cwd().iterdir()
    assert re.fullmatch(r"vkcube_.*\.rmv", path.name)
    assert str(path) in done.stderr
    assert rmvcheck(path, "--summary")["tokens"]["virtual_allocate"] >= \
        report(path)["created"]["allocations"]["count"] > 0
