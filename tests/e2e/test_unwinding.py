"""The walk of stacks on other processors."""

import platform
from pathlib import Path

import pytest

from harness import SOURCE, need, run

pytestmark = [pytest.mark.large,
              pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 machine")]

UNIT = SOURCE / "tests/unit/unwind"
AARCH64 = "clang --target=aarch64-linux-gnu -fuse-ld=lld -funwind-tables"
QEMU = "qemu-aarch64 -L /usr/aarch64-linux-gnu"


@pytest.mark.parametrize("compiler, emulator", [
    ("gcc -m32", ""),
    (AARCH64, QEMU),
    (f"{AARCH64} -mbranch-protection=standard", f"{QEMU} -cpu max,pauth-impdef=on"),
], ids=["i386", "aarch64", "aarch64 with signed return addresses"])
def test_the_unit_tests_pass_on(compiler, emulator):
    for command in filter(None, (compiler, emulator)):
        need(command.split()[0])

    def build(output, *arguments):
        run(*compiler.split(), "-O2", "-fPIC", "-Wall", "-Werror", "-o", output, *arguments)

    for build_id in "sha1", "none":
        for words in 40, 80:
            build(f"librelay_{build_id}_{words}.so", "-shared", f"-DWORDS={words}",
                  f"-Wl,--build-id={build_id}", UNIT / "relay.c")
    build("libbare.so", "-shared", "-fno-omit-frame-pointer", "-fno-asynchronous-unwind-tables",
          "-fno-unwind-tables", UNIT / "bare.c")
    parts = [path for path in (SOURCE / "layer/stacks").glob("*.c") if path.name != "stacks.c"]
    build("test_walk", "-D_GNU_SOURCE", "-D_FILE_OFFSET_BITS=64", f'-DRELAYS="{Path.cwd()}"',
          "-I", SOURCE, "-I", UNIT / "cross", UNIT / "test_walk.c", UNIT / "no_sandbox.c", *parts,
          "-pthread")
    run(*emulator.split(), "./test_walk")
