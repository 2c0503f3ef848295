"""Commands on many captures: few files are open at once, and each is read as it was listed."""

import json
import os
import resource
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

import rdf
from harness import MIB, TIMEOUT, VKRMV, vkrmv
from reports import play

COUNT = 300
LABEL = "case-00000"


def copies(folder, count):
    """Makes captures of distinct processes and labels from one real one. Returns their paths."""
    chunks = rdf.parse(play("allocate m 1MiB; free m", output="model", label=LABEL).read_bytes())
    [info] = [chunk for chunk in chunks if chunk.name == "vkrmv.info"]
    after_id = info.data[8:]
    os.mkdir(folder)
    paths = [Path(folder, f"{number:05}.rmv") for number in range(count)]
    for number, path in enumerate(paths):
        info.data = struct.pack("<Q", 1 + number) + \
            after_id.replace(LABEL.encode(), b"case-%05d" % number)
        path.write_bytes(rdf.build(chunks))
    return paths


def with_few_descriptors(*arguments, **options):
    return vkrmv(*arguments, **options,
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))).stdout


@pytest.mark.sanitized
@pytest.mark.parametrize("one_by_one", [False, True])
def test_every_capture_is_judged(one_by_one):
    paths = copies("all", COUNT)
    operands = paths if one_by_one else ["all"]
    labels = [f"case-{number:05}" for number in range(COUNT)]
    for *command, status in (["check", "--max-peak", MIB, 0], ["check", "--max-peak", MIB - 1, 1],
                             ["report", "--summary", 0]):
        printed = with_few_descriptors(*command, *operands, "-f", "json", status=status)
        assert sorted(each["label"] for each in json.loads(printed)["captures"]) == labels


@pytest.mark.sanitized
def test_every_capture_is_reported_dumped_and_paired():
    copies("old", COUNT)
    copies("new", COUNT)
    reports = json.loads(with_few_descriptors("report", "old", "-f", "json"))["captures"]
    assert [each["peak_bytes"] for each in reports] == [MIB] * COUNT
    assert with_few_descriptors("dump", "old").count(" create_memory ") == COUNT
    pairs = json.loads(with_few_descriptors("diff", "old", "new", "-f", "json"))["comparisons"]
    assert sorted((each["old"]["label"], each["new"]["label"]) for each in pairs) == \
        [(f"case-{number:05}",) * 2 for number in range(COUNT)]


def start_dump(folder):
    """Returns a `dump` that has listed the folder, and waits in its first capture for a reader."""
    dump = subprocess.Popen([VKRMV, "dump", folder], stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                            text=True)
    assert os.read(dump.stdout.fileno(), 1) == b"#"
    return dump


def long_first_capture():
    play("repeat 3000; buffer b 16; destroy b; end", output="all/first.rmv")


def test_only_the_capture_that_is_being_read_is_open():
    os.mkdir("all")
    long_first_capture()
    for path in copies("later", 20):
        path.rename(Path("all", path.name))
    with start_dump("all") as dump:
        open_files = [os.readlink(link) for link in Path(f"/proc/{dump.pid}/fd").iterdir()]
        dump.communicate(timeout=TIMEOUT)
    assert [Path(path).name for path in open_files if path.endswith(".rmv")] == ["first.rmv"]
    assert dump.returncode == 0


@pytest.mark.sanitized
@pytest.mark.parametrize("change, status", [("replaced", 2), ("removed", 2), ("copied", 0)])
def test_a_file_that_changes_after_it_was_listed_is_not_mistaken(change, status):
    long_first_capture()
    play("allocate m 1MiB", output="all/second.rmv")
    play("allocate m 9MiB", output="other.rmv")
    shutil.copy("all/second.rmv", "copy.rmv")
    with start_dump("all") as dump:
        if change == "removed":
            os.remove("all/second.rmv")
        else:
            os.replace("other.rmv" if change == "replaced" else "copy.rmv", "all/second.rmv")
        printed, errors = dump.communicate(timeout=TIMEOUT)
    assert dump.returncode == status and ("second.rmv" in errors) == bool(status)
    assert f"size={9 * MIB}" not in printed and (f"size={MIB}" in printed) == (not status)
