"""vkrmv export, read back by the real babeltrace2, perf and pprof and held against the report."""

import csv
import io
import os
import re
import resource
import shutil
import signal
import time
from pathlib import Path

import pytest

import mock
import tracy
from harness import (BUILD, KIB, MIB, built, capture, missing, need, outside, report, rmvcheck, run,
                     vkrmv)

FORMATS = ["ctf", "perf", "tracy", "pprof", "csv", "rmv", "rmv-legacy"]
SAMPLES = ["amd-v1.1-legacy", "amd-v1.13-rdf", "radv25-navi21-vkcube"]
PLAY = built("play")
large = pytest.mark.large

# Three heaps, threads, frames and a failure. One device leaks, and another stays alive.
SCENE = """
    allocate big 8MiB type=invisible; image sky 512 512; bind sky big; name sky sky é
    threads 3; allocate m%t 1MiB type=system; buffer b%t 1000; bind b%t m%t; destroy b%t m%t; end
    present; label vkrmv:snapshot loaded; fail-allocate 2048GiB; present 2
    destroy sky big
    allocate lost 3MiB type=local; buffer kept 5000; bind kept lost; name kept kept
    destroy-device; device; allocate alive 7KiB type=system; buffer unbound 300
"""


def scene(ending="", **settings):
    path = capture(PLAY, SCENE, ending, "exit", env=mock.driver(), **{"stacks": True, **settings})
    path.with_suffix(".1.rmv").unlink()  # Written for the failed allocation.
    return path


def export(path, to, *arguments, output=None):
    output = Path(output or f"out.{to}")
    vkrmv("export", path, "--to", to, "-o", output, *arguments)
    return output


def total(figures, *kinds):
    return sum(figures[kind]["bytes"] for kind in kinds or ["allocations"])


def resources(figures):
    return total(figures, "buffers", "images")


def babeltrace(*arguments):
    done = run(need("babeltrace2"), *arguments)
    assert done.stderr == ""
    return done.stdout


def ctf_events(*folders):
    """Each event's simple fields, with its `event`, `time` in seconds and whole `line`."""
    events = []
    for line in babeltrace("--clock-seconds", *folders).splitlines():
        fields = re.findall(r'(\w+) = (?:\( )?(?:"((?:[^"\\]|\\.)*)"|(\w+))', line)
        events.append({**{key: text or word for key, text, word in fields}, "line": line,
                       "event": re.search(r"vkrmv:(\w+):", line)[1],
                       "time": float(line[1:line.index("]")])})
    return events


def perf(*arguments):
    return run(need("perf"), *arguments).stdout


def perf_totals(path):
    text = perf("report", "-i", path, "--stdio", "--no-children", "-g", "none", "--no-inline")
    return {name: int(count) for name, count in
            re.findall(r"of event '(\w+)'\n# Event count \(approx.\): (\d+)", text)}


def pprof(path, *arguments):
    """Newer releases of Go compile pprof on first use, from sources they already have."""
    cache = Path(os.environ.get("VKRMV_TEST_DEPS", BUILD / "deps")) / "go-cache"
    return run(need("go"), "tool", "pprof", "-symbolize=none", *arguments, path, env={
        "GOCACHE": cache, "GOPROXY": "off", "GOTOOLCHAIN": "local", "GOFLAGS": None}).stdout


def pprof_total(path, index):
    text = pprof(path, "-top", "-unit=B", f"-sample_index={index}")
    return int(re.search(r"of (\d+)B? total", text)[1])


def csv_rows(path, *arguments):
    with export(path, "csv", *arguments).open(newline="") as file:
        return list(csv.DictReader(file))


def check_ctf(path, truth):
    events = ctf_events(export(path, "ctf"))
    assert max(int(each.get("allocated", 0)) for each in events) == truth["peak_bytes"]
    for kind in "allocation", "buffer", "image":
        sizes = [int(each["size"]) for each in events
                 if each["event"].startswith("create_") and each.get("kind") == kind]
        corrections = [int(each["size"]) - int(each["object_size"]) for each in events
                       if each["event"] == "bind" and each["kind"] == kind and each["size"] != "0"]
        assert {"count": len(sizes), "bytes": sum(sizes + corrections)} == \
            truth["created"][kind + "s"]


def check_perf(path, truth):
    found = perf_totals(export(path, "perf"))
    found.pop("resources_at_peak", None)
    expected = {"allocated": total(truth["created"]), "live_at_peak": truth["peak_bytes"],
                "leaked": total(truth["leaked"]), "live": total(truth["live"]),
                **{f"resources_{view}": resources(truth[view])
                   for view in ("created", "leaked", "live")}}
    assert found == {name: count for name, count in expected.items() if count}


def check_pprof(path, truth):
    profile = export(path, "pprof")
    expected = {"alloc_space": total(truth["created"]), "peak_space": truth["peak_bytes"],
                "alloc_objects": truth["created"]["allocations"]["count"],
                "inuse_space": total(truth["leaked"]) + total(truth["live"]),
                "resource_alloc_space": resources(truth["created"]),
                "resource_inuse_space": resources(truth["leaked"]) + resources(truth["live"])}
    assert {index: pprof_total(profile, index) for index in expected} == expected


def check_tracy(path, truth):
    trace = tracy.load(export(path, "tracy"))
    memory = [each for name, pool in trace.pools.items() if "Heap" in name for each in pool]
    assert sum(each.size for each in memory) == total(truth["created"])
    assert sum(each.size for each in memory if each.freed is None) == \
        total(truth["leaked"]) + total(truth["live"])
    assert sum(each.size for each in trace.pools["Buffers and images"]) == \
        resources(truth["created"])
    assert max(value for _, value in trace.plots["Allocated"]) == truth["peak_bytes"]
    assert len(trace.frames) == truth["frames"] + 2


def check_csv(path, truth):
    rows = csv_rows(path)
    assert all(None not in row and None not in row.values() for row in rows)
    for view in "created", "leaked", "live":
        for kind in "allocation", "buffer", "image":
            sizes = [int(row["bytes"]) for row in rows
                     if row["kind"] == kind and view in ("created", row["state"])]
            assert {"count": len(sizes), "bytes": sum(sizes)} == truth[view][kind + "s"]


def check_rmv(path, truth):
    for to, container in ("rmv", "rdf"), ("rmv-legacy", "legacy"):
        copy = export(path, to, output=f"{container}.rmv")
        again = report(copy)
        assert all(again[key] == truth[key] for key in ("peak_bytes", "created", "leaked", "live"))
        assert rmvcheck(copy, "--summary")["container"] == container


CHECKS = [check_ctf, pytest.param(check_perf, marks=large), check_tracy,
          pytest.param(check_pprof, marks=large), check_csv, check_rmv]


@pytest.mark.parametrize("check", CHECKS)
def test_vkcube_adds_up(check, display):
    vkrmv("run", "-o", "cube.rmv", "--", need("vkcube"), "--c", 5)
    check("cube.rmv", report("cube.rmv"))


@pytest.mark.sanitized
@pytest.mark.parametrize("stacks", [True, False])
@pytest.mark.parametrize("check", CHECKS)
def test_leaks_and_live_objects_add_up(check, stacks):
    path = scene(stacks=stacks)
    truth = report(path)
    assert (total(truth["leaked"]), total(truth["live"])) == (3 * MIB, 7 * KIB)
    check(path, truth)


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("check", CHECKS)
def test_other_producers_add_up(check, sample):
    path = outside("VKRMV_TEST_SAMPLES") / f"{sample}.rmv"
    check(path, report(path))
    assert "another tool" in vkrmv("export", path, "--to", "csv").stderr


@pytest.fixture
def folded():
    """All of the scene is folded away, the peak too."""
    path = scene(f"repeat 5000; buffer b 64; name b {'x' * 900}%i; destroy b; end",
                 max_history="1MiB", output="folded.rmv")
    said = vkrmv("export", path, "--to", "csv").stderr
    assert "events were folded" in said
    yield path
    path.unlink()


@large
def test_profiles_of_a_folded_capture_are_exact(folded):
    truth = report(folded)
    check_perf(folded, truth)
    check_pprof(folded, truth)


@pytest.mark.sanitized
def test_timelines_of_a_folded_capture_open_with_what_was_there(folded):
    rows = csv_rows(folded)
    assert {(row["bytes"], row["state"]) for row in rows if row["state"] != "destroyed"
            and row["kind"] in ("allocation", "buffer")} == {
        (str(3 * MIB), "leaked"), ("5000", "leaked"), (str(7 * KIB), "live"), ("300", "live")}
    assert all(row["name"] != "sky é" for row in rows)

    trace = tracy.load(export(folded, "tracy"))
    assert sorted(each.size for name, pool in trace.pools.items() for each in pool
                  if each.freed is None and "Driver" not in name) == [300, 5000, 7 * KIB, 3 * MIB]
    assert trace.frame_offset == 3 + 1

    first = babeltrace(export(folded, "ctf"))
    assert re.search(r"create_buffer.* size = 300,.* site = \"gpu_buffer", first)
    assert "folded" in vkrmv("export", f"{folded}@loaded", "--to", "csv", status=2).stderr


def test_ctf_has_threads_names_stacks_and_wall_clock_times():
    before = time.time()
    path = scene()
    after = time.time()
    folder = export(path, "ctf")
    events = ctf_events(folder)
    assert all(before <= each["time"] <= after for each in events)

    threads = {each["tid"] for each in events}
    assert len(threads - {"0"}) == 4
    assert {file.name for file in folder.iterdir()} == {"metadata"} | {f"thread_{tid}"
                                                                       for tid in threads}
    [image] = [each for each in events if each.get("kind") == "image" and "site" in each]
    assert (image["format"], image["width"], image["thread_name"]) == ("R8G8B8A8_UNORM", "512",
                                                                       "play")
    [stack] = [each for each in events if each["event"] == "stack" and each["id"] == image["stack"]]
    assert "extent" not in stack
    assert re.search(rf'"{image["site"].split()[0]} \(/\S+\.c:\d+\)"', stack["line"])
    assert [each["object_size"] for each in events
            if each["event"] == "destroy" and each["object_name"] == "sky é"] == [str(MIB)]
    assert [each["name"] for each in events if each.get("trigger") == "snapshot"] == ["loaded"]


def test_ctf_merges_ranks_in_time_order():
    for rank in 0, 1:
        ranks = {"OMPI_COMM_WORLD_RANK": 4 + rank, "OMPI_COMM_WORLD_LOCAL_RANK": rank,
                 "OMPI_COMM_WORLD_NODE_RANK": 2 + rank}
        program = shutil.copy(PLAY, f'./odd "\\\n{rank}')
        path = capture(program, f"allocate m {rank + 1}MiB", env=ranks, output="rank%r.rmv")
        export(path.with_name(f"rank{4 + rank}.rmv"), "ctf", output=f"traces/{rank}")
    details = babeltrace("traces/1", "-c", "sink.text.details")
    for entry in "rank: 5", "local_rank: 1", "node_rank: 3", f"hostname: {os.uname().nodename}":
        assert f" {entry}\n" in details
    assert [int(each["size"]) for each in ctf_events("traces/1", "traces/0")
            if each.get("kind") == "allocation" and "size" in each] == [MIB, 2 * MIB]


@large
def test_hotspots_parser_reads_the_export_and_the_host_is_not_named():
    parser = next(Path("/usr/lib").glob("*/libexec/hotspot-perfparser"), None) or missing("hotspot")
    data = export(scene(), "perf")
    parsed = run(parser, "--input", data).stdout
    assert "resources_leaked" in parsed and "main" in parsed
    header = perf("report", "-i", data, "--header-only")
    assert "hostname : vkrmv\n" in header and f"arch : {os.uname().machine}\n" in header


@large
def test_perf_resolves_a_program_and_libraries_that_shared_an_address():
    turns = [40, 80, 40]
    libraries = [built(f"librelay_sha1_{words}.so") for words in turns]
    data = export(capture(built("odd_stacks"), *libraries, "small", stacks=True), "perf")
    script = perf("script", "-i", data, "-F", "comm,event,period,ip,sym,dso", "--no-inline")
    leaks = [text for text in script.split("\n\n") if "resources_leaked" in text]
    for size, (leak, library, words) in enumerate(zip(leaks, libraries, turns), 1):
        assert leak.split()[:2] == ["odd_stacks", str(size * KIB)]
        assert re.findall(r"\w+ (\w+) \((.*)\)", leak)[1:4] == [
            ("leak_buffer", str(built("odd_stacks"))), (f"through_{words}", str(library)),
            ("relay", str(library))]
    assert len(leaks) == 4 and "small_thread" in leaks[3]
    assert re.search(r"100.00% +odd_stacks +odd_stacks +\[\.\] gpu_buffer",
                     perf("report", "-i", data, "--stdio", "--no-children", "-g", "none"))
    build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", libraries[1]).stdout)[1]
    assert build_id in perf("script", "-i", data, "--show-mmap-events", "-F", "comm")


@large
def test_pprof_has_lines_labels_and_moments():
    path = scene()
    profile = export(path, "pprof")
    top = pprof(profile, "-top", "-lines", "-unit=B")
    assert "File: play\n" in top and "Type: peak_space" in top
    assert re.search(r"100% .* \w+ /\S+\.c:\d+", top)
    assert re.search(r"5000\S*B.*: kept", pprof(profile, "-tags", "-unit=B",
                                                "-sample_index=resource_inuse_space"))
    assert pprof_total(export(f"{path}@loaded", "pprof"), "inuse_space") == 8 * MIB


def test_tracy_has_a_pool_per_heap_and_messages():
    trace = tracy.load(export(scene(), "tracy"))
    assert {name: [each.size for each in pool] for name, pool in trace.pools.items()
            if "Heap" in name} == {"Heap: invisible": [8 * MIB], "Heap: local": [3 * MIB],
                                   "Heap: system": [MIB, MIB, MIB, 7 * KIB]}
    assert len({each.thread for each in trace.pools["Heap: system"]}) == 4
    sky = trace.pools["Buffers and images"][0]
    texts = [each.text for each in trace.messages]
    assert f'image "sky é", 1.00 MiB at {sky.address:#x}' in texts
    assert 'snapshot "loaded"' in texts
    assert any(text.startswith('leaked buffer "kept"') for text in texts)
    assert any(text.startswith("allocation of 2.00 TiB failed") for text in texts)
    assert "main" in [function for function, _, _ in trace.stacks[sky.stack]]


def test_tracy_frees_records_that_have_left_memory():
    path = capture(PLAY, "allocate first 1MiB; churn 26000; free first", env=mock.driver())
    first, *others = tracy.load(export(path, "tracy")).pools["Heap: invisible"]
    assert len(others) == 26000 and first.freed >= others[-1].freed
    said = vkrmv("export", path, "--to", "tracy", "-o", "no.tracy", env={"TMPDIR": "/no/such"},
                 status=2).stderr
    assert "TMPDIR" in said and not Path("no.tracy").exists()
    path.unlink()


def test_csv_keeps_names_as_text():
    plain = ["plain", 'a "b", c', "two\nlines", "é=1"]
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "  =1"]
    path = capture(PLAY, *("buffer b 64; name b " + "".join(f"\\x{byte:02x}" for byte in
                                                            name.encode())
                           for name in plain + formulas))
    assert [row["name"] for row in csv_rows(path) if row["kind"] == "buffer"] == \
        plain + ["'" + name for name in formulas]


def test_csv_knows_where_a_resource_was():
    path = capture(PLAY, "allocate m 1MiB type=system; image i 16 8; bind i m 4096; "
                   "label vkrmv:snapshot then; present; free m; destroy i", env=mock.driver())
    rows = {row["kind"]: row for row in csv_rows(path)}
    assert rows["image"].items() >= {
        "heap": "system", "memory_id": rows["allocation"]["id"], "format": "R8G8B8A8_UNORM",
        "width": "16", "height": "8", "created_frame": "0", "destroyed_frame": "1"}.items()
    then = csv.DictReader(io.StringIO(vkrmv("export", f"{path}@then", "--to", "csv").stdout))
    assert [(row["state"], row["offset"]) for row in then if row["kind"] == "image"] == \
        [("live", "4096")]


def limit_file_size():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))


@pytest.mark.sanitized
@pytest.mark.parametrize("to", FORMATS)
def test_a_failed_export_leaves_things_as_they_were(to):
    path, output = scene(), Path("exports/old")
    output.parent.mkdir()
    if to == "rmv-legacy":
        vkrmv("export", path, "--to", to, "-o", output)
    elif to not in ("ctf", "rmv"):
        output.write_text("older")
    before = {file.name: file.read_bytes() for file in output.parent.iterdir()}
    said = vkrmv("export", path, "--to", to, "-o", output, status=2,
                 preexec_fn=limit_file_size).stderr
    assert "File too large" in said
    assert {file.name: file.read_bytes() for file in output.parent.iterdir()} == before


def test_ctf_takes_an_empty_folder_and_refuses_an_occupied_one():
    path = scene()
    os.mkdir("trace")
    folder = export(path, "ctf", output="trace/")
    before = {file: file.read_bytes() for file in folder.iterdir()}
    assert "not empty" in vkrmv("export", path, "--to", "ctf", "-o", folder, status=2).stderr
    assert {file: file.read_bytes() for file in folder.iterdir()} == before
    assert "Not a directory" in vkrmv("export", path, "--to", "ctf", "-o", folder / "metadata",
                                      status=2).stderr


def test_mistakes_are_named():
    path = scene()
    content = path.read_bytes()
    for arguments, cause in [
        ([path], "--to"),
        ([path, "--to", "json"], "tracy"),
        ([path, "--to", "tracy"], "-o"),
        ([path, "--to", "ctf", "-o", "-"], "-o"),
        ([path, "--to", "perf", "-o", "-"], "pipe"),
        ([path, "--to", "csv", "-o", path], "the capture itself"),
        ([path, "--to", "tracy", "-o", "x", "--at", "peak"], "whole run"),
        ([f"{path}@nowhere", "--to", "csv"], "nowhere"),
        (["missing.rmv", "--to", "csv"], "missing.rmv"),
    ]:
        done = vkrmv("export", *arguments, status=2)
        assert cause in done.stderr and done.stdout == ""
    assert path.read_bytes() == content and os.listdir() == [path.name]
    scene(output="second.rmv")
    assert "second.rmv" in vkrmv("export", ".", "--to", "csv", status=2).stderr
