"""A program cannot tell that the layer is there, and neither can the layers and drivers below."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import amdgpu
import mock
import vulkan14
from harness import BUILD, LAYER, SOURCE, built, layered, need, report, run
from stacking import complaints, hooked_commands, run_stacked

VALIDATION = "VK_LAYER_KHRONOS_validation"
LIBRARY = "libVkLayer_vkrmv_capture.so"
SYSTEM_REGISTRY = Path("/usr/share/vulkan/registry/vk.xml")
DRIVERS = {"lavapipe": dict, "mock": mock.driver, "radv": amdgpu.node,
           "plain mock": lambda: mock.driver(api_minor=1, hide="VK_EXT_debug_marker,"
                                             "VK_EXT_tooling_info")}
# The extensions that the layer's manifest offers, and their commands.
OWN_EXTENSIONS = {"VK_EXT_debug_marker", "VK_EXT_tooling_info"}
OWN_COMMANDS = re.compile(r"vk(Cmd)?DebugMarker\w+EXT|vkGetPhysicalDeviceToolPropertiesEXT")
GPU_NODES = ("dri", "nvidiactl", "dxg", "mali0", "kgsl-3d0")
# Those that are not the device's, or for which the loader may hand out a function of its own.
LOADER_COMMANDS = re.compile("Instance|Device(Tool|Queue|Proc|$)|AllocateCommand|SetObjectName|"
                             "SetDebugUtils|EnumeratePhysicalDevices")


def is_switched_on_by_the_layer(name, minor, env):
    """Whether the command belongs to an instance extension that the layer adds for its own use. The
    loader then hands it out, and no layer can prevent that."""
    if "DebugUtils" in name:
        has_gpu = "SIMULATED_AMDGPU" in env or any(Path("/dev", n).exists() for n in GPU_NODES)
        return has_gpu and "VKRMV_REAL_ADDRESSES" not in env
    return minor == 0 and re.fullmatch(
        r"vkGetPhysicalDevice(Features|(Memory|QueueFamily|(|Image|SparseImage)Format|)Properties)"
        r"2KHR", name)


def commands(registry):
    names = {command.get("name") or command.findtext("proto/name")
             for command in ElementTree.parse(registry).iterfind("commands/command")}
    assert len(names) > 500
    return sorted(names | hooked_commands() | {"vkNoSuchCommand", "vkCreateBufferKHR", "v"})


def look_up(names, minor, extensions, env):
    """The device's extensions, and for each name what the three ways of looking it up give."""
    lines = run(built("lookup"), minor, *extensions.split(), input="\n".join(names),
                env=env).stdout.splitlines()
    rows = [line.split() for line in lines]
    return ({row[1] for row in rows if row[0] == "extension"},
            {row[0]: row[1:] for row in rows if row[0] != "extension"})


def nulls(places):
    return {way for way, place in enumerate(places) if place == "null"}


def compare_lookups(names, minor, extensions, env):
    """Returns the device commands that the layer intercepts."""
    offered, without = look_up(names, minor, extensions, env)
    offered_with, with_layer = look_up(names, minor, extensions, layered(env, output="lookup.rmv"))
    assert offered <= offered_with <= offered | OWN_EXTENSIONS
    assert sorted(with_layer) == names

    intercepted = {name for name in names if with_layer[name][2].startswith(LIBRARY)}
    for name in names:
        case = f"{name} in Vulkan 1.{minor} with {extensions}"
        own = OWN_COMMANDS.fullmatch(name) and extensions == "all" and offered != offered_with
        if own or is_switched_on_by_the_layer(name, minor, env):
            assert nulls(with_layer[name]) <= nulls(without[name]), case
        else:
            assert nulls(with_layer[name]) == nulls(without[name]), case
            assert name in intercepted or with_layer[name][2] == without[name][2], case
    return intercepted


def large(*values):
    return pytest.param(*values, marks=pytest.mark.large)


@pytest.mark.parametrize("driver, loader", [
    ("lavapipe", "system"), ("mock", "system"), ("plain mock", "system"), large("radv", "system"),
    *(large(driver, "1.4") for driver in DRIVERS)])
def test_lookup_is_null_exactly_when_it_is_without_the_layer(driver, loader):
    env = DRIVERS[driver]()
    if loader == "1.4":
        env = vulkan14.loader(env)
    names = commands(vulkan14.registry() if loader == "1.4" else SYSTEM_REGISTRY)
    some = "VK_KHR_surface VK_KHR_swapchain VK_KHR_bind_memory2 VK_KHR_map_memory2"
    intercepted = set()
    for minor, extensions in [(0, "none"), (0, "all"), (1, some), (2, "VK_EXT_debug_utils"),
                              (3, "none"), (4, "none"), (4, "all")]:
        intercepted |= compare_lookups(names, minor, extensions, env)
    compare_lookups(names, 1, "none", {**env, "VKRMV_REAL_ADDRESSES": "false"})  # No exceptions.

    assert "vkAllocateMemory" in intercepted
    assert intercepted <= hooked_commands()
    if driver == "mock":  # It has every command that the layer knows.
        assert [name for name in hooked_commands() - intercepted
                if not LOADER_COMMANDS.search(name)] == []


def validation_messages(command, layers, env):
    return sorted(complaints(run_stacked(layers, *command, env=env)))


@pytest.mark.parametrize("driver, command", [
    ("lavapipe", "vkcube --c 5"), ("lavapipe", "tour oldest"), ("lavapipe", "tour external"),
    ("lavapipe", "tour commands"), ("lavapipe", "tour pipelines"),
    *(large("radv", f"tour {stop}") for stop in (
        "oldest", "planes", "pools", "structure", "ray-tracing", "swapchains", "sparse-images"))])
def test_validation_is_as_quiet_with_the_layer_above_or_below(driver, command, display):
    program, *arguments = command.split()
    command = [built(program) if program == "tour" else need(program), *arguments]
    env = DRIVERS[driver]()
    alone = validation_messages(command, [VALIDATION], env)
    if arguments == ["oldest"]:  # It leaks on purpose, which shows that validation is listening.
        assert any("vkDestroyDevice" in name for name in alone)

    figures = []
    for layers in ([LAYER, VALIDATION], [VALIDATION, LAYER]):
        assert validation_messages(command, layers, env) == alone
        figures.append({key: report("capture.rmv")[key] for key in ("peak_bytes", "frames")})
        Path("capture.rmv").unlink()
    assert figures[0] == figures[1]


def test_the_library_exports_one_symbol():
    listing = run(need("nm"), "--dynamic", "--defined-only", "--format=just-symbols",
                  next(BUILD.glob(f"lib*/**/{LIBRARY}"))).stdout
    assert listing.split() == ["vkNegotiateLoaderLayerInterfaceVersion"]


def test_the_library_links_only_libc_libdrm_and_libzstd():
    listing = run(need("readelf"), "--dynamic", next(BUILD.glob(f"lib*/**/{LIBRARY}"))).stdout
    parts_of_libc = re.compile(r"ld-linux.*|libdl|libpthread")
    needed = {name for name in re.findall(r"NEEDED.*\[(.*)\.so", listing)
              if not parts_of_libc.fullmatch(name)}
    assert needed == {"libc", "libdrm", "libzstd"}


@pytest.mark.large
def test_the_layer_has_the_same_hooks_when_built_with_the_newest_headers():
    run(need("cmake"), "-S", SOURCE, "-B", "new", "-DVKRMV_BUILD_CLI=OFF", "-DVKRMV_WERROR=ON",
        "-DCMAKE_BUILD_TYPE=None", f"-DVKRMV_VULKAN_HEADERS={vulkan14.headers()}")
    run("cmake", "--build", "new", "--parallel", 2)
    assert str(vulkan14.headers()) in Path("new/compile_commands.json").read_text()

    names, env = commands(vulkan14.registry()), vulkan14.loader(mock.driver())
    rebuilt = {**env, "VK_ADD_LAYER_PATH": Path("new/share/vulkan/explicit_layer.d").resolve()}
    assert compare_lookups(names, 4, "all", rebuilt) == compare_lookups(names, 4, "all", env)
