"""Calls that fail for lack of memory or room: their reasons, and the program's recovery."""

import json
from pathlib import Path

import pytest

import amdgpu
import mock
from harness import FIXTURES, GIB, MIB, built, capture, layered, vkrmv
from life import Running
from page_data import page_parts
from reports import play, report, words

OUT_OF_HOST, OUT_OF_DEVICE, MAP_FAILED, TOO_MANY, FRAGMENTED, OUT_OF_POOL = (
    -1, -2, -5, -10, -12, -1000069000)
FULL = f"error={-OUT_OF_POOL}"
FULL_POOL = "pool 0 4 name=materials; sets 0 4;"
# The mock's heaps never fill, so what is to fail is larger than it allows and than it claims.
UNDERSTATED = {"max_allocation": 64 * MIB, "claimed_size": 64 * GIB}


def failures(path):
    return report(path)["failures"]


def counts(path):
    found = failures(path)
    return found["count"], found["recovered"]


def only_failure(script, **options):
    [failure] = failures(play(script, **options))["first"]
    return failure


@pytest.mark.parametrize("script, driver, cause, limit", [
    ("fail-allocate 4GiB", {"max_allocation": 2 * GIB}, "allocation_size", 2 * GIB),
    ("repeat 3; allocate a%i 1MiB; end; fail-allocate 1MiB", {"max_count": 3},
     "allocation_count", 3),
    ("allocate a 1MiB; device; repeat 2; allocate b%i 1MiB; end; fail-allocate 65MiB",
     {**UNDERSTATED, "max_count": 3}, None, None),
    ("fail-allocate 257MiB type=local", UNDERSTATED, "heap_size", 256 * MIB),
    ("repeat 3; allocate a%i 64MiB type=local; end; fail-allocate 65MiB type=local", UNDERSTATED,
     "heap_size", 256 * MIB),
    ("fail-allocate 65MiB", {**UNDERSTATED, "budget": GIB, "usage": 960 * MIB}, "budget", GIB),
    ("fail-allocate 65MiB", {**UNDERSTATED, "budget": GIB, "usage": 959 * MIB}, None, None),
    ("fail-allocate 4GiB", {"max_allocation": 2 * GIB, "claimed_size": 0}, None, None),
    ("fail-buffer 4GiB", {"max_allocation": 2 * GIB}, "buffer_size", 2 * GIB),
    ("allocate m 1MiB; image i 16384 16384; bind i m 1 error=2", {"max_allocation": 512 * MIB},
     "allocation_size", 512 * MIB),
    ("sampler; sampler; sampler error=10", {"max_count": 2}, "sampler_count", 2),
    ("allocate a 32MiB type=invisible; map a offset=16MiB error=5", {}, "not_host_visible", None),
    (f"{FULL_POOL} sets 0 1 {FULL}", {}, "pool_sets", 4),
    (f"pool 0 4; sets 0 1 {FULL}", {"fail_result": OUT_OF_POOL}, "pool_descriptors", None),
    ("pool 0 4; sets 0 1 error=12", {"fail_result": FRAGMENTED}, "pool_fragmented", None),
    ("pool 0 4; sets 0 1 error=1", {"fail_result": OUT_OF_HOST}, None, None),
])
def test_the_cause_is_the_limit_that_was_exceeded(script, driver, cause, limit):
    failure = only_failure(script, driver=driver)
    assert (failure["cause"], failure["limit"]) == (cause, limit)


@pytest.mark.large
@pytest.mark.parametrize("script, cause", [
    (f"{FULL_POOL} sets 0 1 {FULL}", "pool_sets"),
    (f"pool 0 64 descriptors=2; sets 0 63 {FULL}", "pool_descriptors"),
    (f"{FULL_POOL} sets 0 1 {FULL}; pool 1 4; sets 1 1", None),
])
def test_causes_on_radv(script, cause):
    found = failures(capture(built("play"), script, env=amdgpu.node()))
    assert [failure["cause"] for failure in found["first"]] == ([cause] if cause else [])


def test_what_could_not_be_checked_is_named():
    def reason(name, **driver):
        return only_failure("fail-allocate 65MiB", output=name,
                            driver={**UNDERSTATED, **driver})["reason"]

    assert "budget" in reason("a.rmv")
    assert reason("b.rmv", budget=GIB) == "no limit explains it"


@pytest.mark.parametrize("script, name, inferred", [
    ("image a 8192 8192; name a sky; buffer b 64; fail-allocate 256MiB", "sky", True),
    ("image a 64 64; name a icon; fail-allocate 256MiB", "icon", True),
    ("image a 64 64; name a icon; image b 8192 8192; fail-allocate 256MiB image=a", "icon", False),
    ("image a 64 64; present; fail-allocate 256MiB", None, None),
    ("image a 64 64; image b 64 64; back b m; fail-allocate 256MiB", None, None),
    ("threads 1; image a 8192 8192; end; fail-allocate 256MiB", None, None),
])
def test_the_resource_that_an_allocation_was_for(script, name, inferred):
    subject = only_failure(script, driver={"max_allocation": 64 * MIB})["subject"]
    assert (subject and (subject["name"], subject["inferred"])) == (name and (name, inferred))


@pytest.mark.sanitized
@pytest.mark.parametrize("script, shown", [
    ("image a 16384 16384 layers=4; name a heightmaps; fail-allocate 4GiB; exit 90",
     ["4.00 GiB exceeds the 2.00 GiB", '"heightmaps"', "run_image"]),
    (f"pool 0 256 name=textures; repeat 256; sets 0 1; end; sets 0 1 {FULL}; exit 90",
     ["set 257 of a pool of 256", '"textures"', "run_sets"]),
])
def test_the_reason_is_in_the_output_of_run_on_the_first_screen_and_on_the_page(script, shown):
    done = vkrmv("run", "-o", "c.rmv", built("play"), script, status=90,
                 env=mock.driver(max_allocation=2 * GIB))
    for text in (done.stdout + done.stderr, vkrmv("report", "c.rmv").stdout):
        assert [part for part in shown if part not in words(text)] == []
    failure = page_parts("report", "c.rmv")[0]["highlights"][0]
    assert shown[0] in failure["text"] and shown[1] in failure["text"]


@pytest.mark.parametrize("script, driver, command, result", [
    ("pipeline error=1; pipeline", {"fail_result": OUT_OF_HOST}, "vkCreateComputePipelines",
     OUT_OF_HOST),
    ("deferred-pipeline error=1", {"fail_result": OUT_OF_HOST}, "vkCreateRayTracingPipelinesKHR",
     OUT_OF_HOST),
    ("fail-submit; submit", {"fail_result": OUT_OF_DEVICE}, "vkQueueSubmit", OUT_OF_DEVICE),
    ("allocate m 1MiB; buffer b 64; bind b m 1 error=2", {}, "vkBindBufferMemory", OUT_OF_DEVICE),
    ("allocate m 32MiB type=system; map m offset=16MiB error=5; allocate n 1MiB type=system; map n",
     {}, "vkMapMemory", MAP_FAILED),
    ("sampler; sampler error=10", {"max_count": 1}, "vkCreateSampler", TOO_MANY),
])
def test_other_calls_count_and_fire_no_trigger(script, driver, command, result):
    path = play(script, driver=driver, stacks=1)
    [failure] = failures(path)["first"]
    assert (failure["command"], failure["result"]) == (command, result)
    assert "run_" in failure["site"]
    vkrmv("check", path, "--max-failures", 0, status=1)
    assert [found.name for found in Path().glob("*.rmv")] == ["capture.rmv"]


def test_an_error_that_is_no_lack_of_room_is_not_recorded():
    assert counts(play("fail-submit; allocate a 1MiB", driver={"fail_result": -4})) == (0, 0)


@pytest.mark.parametrize("script, faults, recovered", [
    (f"sets 0 1 {FULL}; pool 1 4; sets 1 1", 0, 1),
    (f"sets 0 1 {FULL}; submit; reset-pool 0; sets 0 1", 0, 1),
    (f"pool 1 1; sets 1 2 {FULL}; sets 1 1", 0, 1),
    # Each pool of a list in turn, and all of them again after adding one.
    (f"pool 1 1; sets 1 1; repeat 2; sets 0 1 {FULL}; sets 1 1 {FULL}; pool 2 4; end; sets 2 1",
     0, 4),
    (f"sets 0 1 {FULL}; sets 0 1 layout=1 {FULL}; pool 1 4; sets 1 1; sets 1 1 layout=1", 0, 2),
    (f"threads 1; sets 0 1 {FULL}; threads 1; present; end; pool 1 4; sets 1 1; end", 0, 1),
    (f"repeat 2; sets 0 1 {FULL}; end; pool 1 4; sets 1 1", 0, 2),
    # Another thread resets the pool and fills it again.
    (f"sets 0 1 {FULL}; threads 1; reset-pool 0; sets 0 4; end; sets 0 1 {FULL}; reset-pool 0;"
     "sets 0 1", 0, 2),
    ("allocate m 32MiB type=system; map m offset=16MiB error=5; map m", 0, 1),
    ("allocate m 1MiB; buffer b 64; bind b m 1 error=2; bind b m 0", 0, 1),
    ("sampler; sampler error=10; destroy-sampler; sampler", 0, 1),
    # The program carries on without the set.
    (f"pool 1 4; sets 0 1 {FULL}; sets 1 1 layout=1", 1, 0),
    (f"sets 0 1 {FULL}; present; reset-pool 0; sets 0 1", 1, 0),
    (f"pool 1 4; sets 0 1 {FULL}; threads 1; sets 1 1; end", 1, 0),
    (f"repeat 40; sets 0 1 {FULL}; end", 40, 0),
    (f"pool 1 4; repeat 40; sets 0 1 {FULL}; end; reset-pool 1; sets 1 1", 40, 0),
    (f"sets 0 1 {FULL}; pool 1 1; sets 1 2 {FULL}", 2, 0),
])
def test_a_failure_is_no_fault_if_its_thread_repeats_the_request(script, faults, recovered):
    assert counts(play(FULL_POOL + script, driver={"max_count": 1})) == (faults, recovered)


def test_the_next_object_is_no_retry_whatever_is_freed_later():
    path = play("pipeline error=1; pipeline; allocate a 1MiB; free a; pipeline",
                driver={"fail_result": OUT_OF_HOST})
    assert counts(path) == (1, 0)


def test_a_failure_just_before_the_process_is_killed_is_a_fault():
    vkrmv("run", "-o", "c.rmv", built("play"), f"{FULL_POOL} sets 0 1 {FULL}; raise 9",
          env=mock.driver(), status=137)
    assert counts("c.rmv") == (1, 0)


def test_a_file_written_between_a_failure_and_its_retry_gives_no_verdict():
    with Running(built("play"), env=layered(mock.driver(), output="c.rmv")) as program:
        vkrmv("trigger", program.do(f"{FULL_POOL} sets 0 1 {FULL}"))
        program.do("reset-pool 0; sets 0 1")
        program.finish()
    assert failures("c.1.rmv") == {"count": 0, "recovered": 0, "first": []}
    vkrmv("check", "c.1.rmv", "--max-failures", 0, status=2)
    vkrmv("check", "c.1.rmv", "--max-failures", 1)
    vkrmv("check", "c.rmv", "--max-failures", 0)


GROWING = f"pool %t 1; sets %t 1; repeat ROUNDS; sets %t 1 {FULL}; reset-pool %t; sets %t 1; end"


@pytest.mark.sanitized
@pytest.mark.threads
def test_recovery_on_many_threads_leaves_no_mark_on_the_verdict():
    path = play(f"threads 4; {GROWING.replace('ROUNDS', '500')}; end; allocate a 1MiB; free a")
    assert failures(path) == {"count": 0, "recovered": 2000, "first": []}
    vkrmv("check", path, "--max-failures", 0)
    assert "Failed" not in vkrmv("report", path).stdout
    assert "failure" not in {mark["type"] for mark in page_parts("report", path)[0]["marks"]}
    assert [found.name for found in Path().glob("*.rmv")] == ["capture.rmv"]


def test_counts_and_reasons_survive_folding():
    path = play(f"image a 8192 8192; name a sky; fail-allocate 256MiB; destroy a;"
                f"threads 2; {GROWING.replace('ROUNDS', '2000')}; end;"
                f"pool 5 2 name=materials; sets 5 2; sets 5 1 layout=1 {FULL}; sets 0 1 {FULL};"
                f"churn 300000; reset-pool 0; sets 0 1",
                output="folded.rmv", driver={"max_allocation": 64 * MIB}, max_history="1MiB")
    entry = report(path)
    found = entry["failures"]
    assert entry["folded"] and (found["count"], found["recovered"]) == (2, 4001)
    assert [(one["cause"], one["subject"]["name"]) for one in found["first"]] == [
        ("allocation_size", "sky"), ("pool_sets", "materials")]


def test_the_list_is_bounded_and_the_counts_are_not():
    path = play(f"{FULL_POOL} repeat 1500; sets 0 1 {FULL}; present; end;"
                f"sets 0 1 {FULL}; reset-pool 0; sets 0 1")
    found = json.loads(vkrmv("report", path, "--top", "all", "--format", "json").stdout)
    found = found["captures"][0]["failures"]
    assert (found["count"], found["recovered"], len(found["first"])) == (1500, 1, 1024)


def test_a_capture_without_other_calls_keeps_its_verdict():
    entry = report(FIXTURES / "page-tables-v1.rmv")
    assert entry["failures"] == {"count": 0, "recovered": None, "first": []}
    vkrmv("check", FIXTURES / "page-tables-v1.rmv", "--max-failures", 0)
