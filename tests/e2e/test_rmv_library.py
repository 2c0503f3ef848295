"""librmt from the outside: its format table, careless callers, and use once installed."""

import os
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import BUILD, SOURCE, built, need, rmvcheck, run

pytestmark = pytest.mark.decoded

REGISTRY = Path("/usr/share/vulkan/registry/vk.xml")
HEADER = Path("/usr/include/vulkan/vulkan_core.h")
# The bit layouts that RMT has for plain colour formats, lowest bits first.
LAYOUTS = {(4, 4), (4, 4, 4, 4), (5, 6, 5), (5, 5, 5, 1), (1, 5, 5, 5), (11, 11, 10),
           (10, 10, 10, 2), (32, 32, 32), *((bits,) * n for bits in (8, 16, 32) for n in (1, 2, 4))}


def format_table():
    """The library's layout and swizzle for each format in the system's Vulkan header."""
    values = dict(re.findall(r"VK_FORMAT_(?!FEATURE)(\w+) = (\d+),", HEADER.read_text()))
    lines = run(built("rmt_formats"), input="\n".join(values.values()) + "\n").stdout.splitlines()
    return {name: line.split() for name, line in zip(values, lines, strict=True)}


def test_every_format_has_its_name():
    table = format_table()
    renamed = {"R16G16_S10_5_NV": "R16G16_SFIXED5_NV"}
    assert len(table) > 240
    assert [row[0] for row in table.values()] == [renamed.get(name, name) for name in table]


def test_formats_agree_with_the_registry():
    table, checked = format_table(), 0
    for entry in ElementTree.parse(REGISTRY).iterfind("formats/format"):
        name = entry.get("name").removeprefix("VK_FORMAT_")
        if name not in table or re.search(r"X\d|E5|_NV|_ARM|_IMG|^A8_|x\d+x", name):
            continue
        _, layout, swizzle = table[name]
        channels = entry.findall("component")
        numeric = channels[0].get("numericFormat")
        if entry.get("compressed"):
            family = re.match(r"BC\d|ASTC_\w+?_|", name)[0] or "ETC2"
            variant = re.search(r"(UNORM|SNORM|SRGB|FLOAT)_BLOCK", name)[1]
            assert layout.startswith(family) and layout.endswith(variant), name
        elif not entry.get("chroma") and re.fullmatch(r"([RGBA]\d+)+_\w+", name) \
                and "PLANE" not in name:
            # Older registries list some packed formats' components out of order; names are right.
            parts = re.findall(r"([RGBA])(\d+)", name.split("_")[0])
            parts = parts[::-1] if entry.get("packed") else parts
            if tuple(int(bits) for _, bits in parts) not in LAYOUTS:
                assert layout == "UNDEFINED", name
                continue
            slots = {channel: slot for (channel, _), slot in zip(parts, "XYZW")}
            assert layout == "".join(slots[channel] + bits for channel, bits in parts) + "_" + \
                re.sub("[SU]FLOAT", "FLOAT", numeric), name
            assert swizzle == "".join(slots.get(c, "1" if c == "A" else "0") for c in "RGBA"), name
        else:
            continue
        checked += 1
    assert checked > 150


@pytest.mark.sanitized
@pytest.mark.parametrize("container", [[], ["legacy"]], ids=["rdf", "legacy"])
def test_no_caller_can_make_a_file_that_rmv_refuses(container):
    run(built("rmt_chaos"), "chaos.bin", 1, 20000, *container)
    found = rmvcheck("chaos.bin", "--summary", "--fail-on", "fatal")
    assert len(found["tokens"]) == 15 and len(found["snapshots"]) == 1024
    closed = {"allocation-dropped", "allocation-overlap", "free-unknown", "map-unknown", "id-zero",
              "bind-nowhere", "bind-overrun", "physical-range", "page-count", "image-fields",
              "name-text", "delta-ignored", "delta-twice", "slow-load", "snapshot-time"}
    assert not closed & {problem["rule"] for problem in found["problems"]}


@pytest.fixture
def prefix():
    """The library, installed and then moved, and the manual's example beside it."""
    run(need("cmake"), "--install", BUILD, "--component", "development", "--prefix", "first")
    os.rename("first", "moved")
    example = re.search(r"```c\n(.*?)```", (SOURCE / "docs/rmt.md").read_text(), re.DOTALL)[1]
    Path("example.c").write_text(example)
    return Path("moved").resolve()


def test_example_builds_with_pkg_config(prefix):
    [package] = prefix.rglob("rmt.pc")
    flags = run(need("pkg-config"), "--cflags", "--libs", "rmt",
                env={"PKG_CONFIG_PATH": package.parent}).stdout.split()
    run(need("cc"), "-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "example.c", *flags)
    assert "resource_bind" in run("./a.out").stdout
    [buffer] = rmvcheck("example.rmv")["resources"]
    assert (buffer["name"], buffer["size"]) == ("vertices", 65536)


def test_cpp_project_finds_the_package(prefix):
    need("c++")
    Path("main.cpp").write_text("""#include <rmt/rmt.h>
        int main() {
            rmt_writer *writer;
            rmt_token token{};
            token.type = RMT_TOKEN_MISC;
            return rmt_writer_open_path(&writer, "cpp.rmv", nullptr) ||
                   rmt_writer_put(writer, &token) || rmt_writer_finish(writer);
        }""")
    Path("CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.18)
        project(user CXX)
        find_package(rmt 0.1 REQUIRED)
        add_executable(user main.cpp)
        target_compile_options(user PRIVATE -std=c++11 -Wall -Wpedantic -Werror)
        target_link_libraries(user rmt::rmt)""")
    run("cmake", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "out")
    run("out/user")
    shutil.rmtree("out")
    assert Path("cpp.rmv").read_bytes().startswith(b"AMD_RDF ")
