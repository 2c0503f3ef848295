"""Building Windows programs, and running them under Wine. The end-to-end tests use this too."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parents[1] / "programs/windows"
MINGW = "x86_64-w64-mingw32-gcc"
DXVK = Path("/usr/lib/dxvk/wine64")


def build(name: str | Path, *sources: str | Path, flags: Sequence[str] = (),
          pdb: bool = False) -> Path:
    """With mingw's GCC and DWARF; or with clang and lld, and no symbols but those in a PDB."""
    output = Path(name).resolve()
    include = output.parent / "include"  # Apart from the system's headers, which are not mingw's.
    if not include.exists():
        include.mkdir()
        for folder in "vulkan", "vk_video":
            (include / folder).symlink_to(f"/usr/include/{folder}")
    compiler = [MINGW]
    if pdb:
        libgcc = subprocess.check_output([MINGW, "-print-libgcc-file-name"], text=True)
        compiler = ["clang", "--target=x86_64-w64-mingw32", "-fuse-ld=lld", "-gcodeview",
                    f"-L{Path(libgcc).parent}", f"-Wl,--pdb={output.with_suffix('.pdb')}"]
    subprocess.check_call([*compiler, "-O2", "-g", "-Wall", "-Werror", "-I", include, "-o", output,
                           *(PROGRAMS / source for source in sources), *flags,
                           "-ld3d11", "-ld3d12"])
    if pdb:  # The C runtime brings DWARF, and newer LLVMs then ignore the PDB.
        subprocess.check_call(["llvm-strip", output])
    return output


@contextmanager
def wine_prefix(folder: Path, display: str) -> Iterator[dict[str, str]]:
    """Yields the variables for a new prefix. Its server and services stay until the end, so that no
    later run starts them or waits for them."""
    env = {"WINEPREFIX": str(folder), "WINEDEBUG": "-all", "DXVK_LOG_LEVEL": "none",
           "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe,winemenubuilder.exe=",
           "DISPLAY": display}

    def call(*command: str) -> int:
        return subprocess.call(command, env={**os.environ, **env, "HOME": str(folder)}, timeout=300,
                               stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL)

    folder.mkdir(exist_ok=True)
    try:
        if call("wineserver", "--persistent") or call("wine", "wineboot"):
            raise RuntimeError(f"Wine cannot make a prefix in {folder}")
        yield env
    finally:
        call("wineserver", "--kill")  # That of this prefix alone.
        call("wineserver", "--wait")
        shutil.rmtree(folder)


def use_dxvk(folder: Path, prefix: dict[str, str]) -> dict[str, str]:
    """Puts DXVK beside the programs in that folder. Returns the variables to load it with."""
    for name in "d3d11.dll", "dxgi.dll":
        shutil.copy(DXVK / f"{name}.so", folder / name)
    return {"WINEDLLOVERRIDES": prefix["WINEDLLOVERRIDES"] + ";d3d11,dxgi=n"}
