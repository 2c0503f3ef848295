"""Sites that tell things apart."""

import sys

import pytest

import mock
from harness import MIB, SOURCE, built, capture, vkrmv
from reports import report, valid_json, words

STACKS = SOURCE / "tests/programs/stacks"
WRAPPERS = "gpu_allocate < backend_allocate < context_allocate"


def wrapped(*counts, output="capture.rmv"):
    return capture(built("wrapped"), *counts, env=mock.driver(), stacks=True, output=output)


def sites(path, *arguments):
    return {group["key"]: group["allocations"]["count"]
            for group in report(path, *arguments)["at"]["groups"]["site"]["largest"]}


def changes(old, new):
    [comparison] = valid_json("diff", old, new)["comparisons"]
    return [(change["key"], change["change_bytes"]) for change in comparison["changes"]]


@pytest.mark.sanitized
def test_callers_of_one_wrapper_are_listed_apart_with_the_frame_that_differs():
    path = wrapped(5, 2)
    assert sites(path) == {f"{WRAPPERS} < load_weights": 5, f"{WRAPPERS} < make_cache": 2}
    assert sites(path, "--site-depth", "3") == {WRAPPERS: 7}
    narrow = vkrmv("report", path, "-g", "site", env={"COLUMNS": 70}).stdout
    assert "< load_weights" in narrow.split("By site")[1]
    culprits = vkrmv("check", path, "--max-peak", "0", status=1).stdout
    assert "load_weights" in culprits and "make_cache" in culprits
    assert sites(wrapped(5, 0)) == {WRAPPERS: 5}


@pytest.mark.sanitized
def test_a_diff_blames_the_caller_that_grew_and_not_the_largest():
    old = wrapped(50, 2, output="old.rmv")
    assert changes(old, wrapped(50, 3)) == [(f"{WRAPPERS} < make_cache", MIB)]
    assert changes(old, wrapped(50, 2, 4)) == [(f"{WRAPPERS} < make_scratch", 4 * MIB)]
    # One caller in place of another is the same code, rearranged.
    assert changes(old, wrapped(50, 0, 2)) == []


def test_objects_made_through_ffi_are_grouped_by_size_and_usage():
    def buffers(*kinds, output):
        return capture(sys.executable, STACKS / "through_ffi.py", *kinds, env=mock.driver(),
                       stacks=True, output=output)

    old = buffers("4096:128:20", "4096:16:3", "65536:128:2", output="old.rmv")
    assert [(row["count"], row["example"]["size"], row["example"]["usage"])
            for row in report(old)["live_origins"]] == [(2, 65536, 128), (20, 4096, 128),
                                                        (3, 4096, 16)]
    new = buffers("4096:128:20", "4096:16:9", "65536:128:2", output="new.rmv")
    assert "3 to 9 buffer (unnamed, each 4.00 KiB, uniform)" in words(
        vkrmv("diff", f"{old}@end", f"{new}@end").stdout)
