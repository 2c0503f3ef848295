"""The mock driver. tests/shims/mock/mock.h lists its options and rules."""

from harness import GIB, MIB, built

# The heaps of the default profile. Memory types 0, 1 and 2 are invisible, system and local.
HEAPS = {"local": 256 * MIB, "invisible": 16 * GIB - 256 * MIB, "system": 8 * GIB}


def driver(**options):
    """Variables that select the mock driver: driver(gpus="discrete,huge", handles="same")."""
    return {
        "VK_ICD_FILENAMES": built("mock_driver.json"),
        # Both of these would reorder the GPUs.
        "NODEVICE_SELECT": 1,
        "VK_LOADER_DISABLE_SELECT": 1,
        **{f"MOCK_{key.upper()}": value for key, value in options.items()},
    }
