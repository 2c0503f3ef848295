"""Running programs under the layer, and reading what they leave."""

import contextlib
import functools
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("VKRMV_TEST_BUILD", SOURCE / "build")).resolve()
FIXTURES = SOURCE / "tests/fixtures"
RMVCHECK = SOURCE / "tests/programs/rmvcheck"
VKRMV = BUILD / "bin/vkrmv"
LAYER = "VK_LAYER_VKRMV_capture"
LAYER_PATH = BUILD / "share/vulkan/explicit_layer.d"
LAYER_ON = {"VK_ADD_LAYER_PATH": LAYER_PATH, "VK_INSTANCE_LAYERS": LAYER}
KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
TIMEOUT = 300  # Seconds. Catches hangs; no test measures speed.
# Each test gets an empty home, where a package manager would not find the user's configuration.
USER_ENVIRONMENT = dict(os.environ)
# The programs that are not named after their packages in scripts/lib/packages.sh.
PACKAGE_OF = {"bwrap": "bubblewrap", "chromedriver": "chromium-driver",
              "gfxrecon-convert": "gfxreconstruct",
              "glmark2": "glmark2-x11", "go": "golang-go", "ld.lld": "lld",
              "llvm-strip": "llvm", "llvm-symbolizer": "llvm", "man": "man-db",
              "perf": "linux-perf", "qemu-aarch64": "qemu-user", "vkd3d-gears": "vkd3d-demos",
              "x86_64-w64-mingw32-gcc": "gcc-mingw-w64-x86-64-win32", "xev": "x11-utils"}


def built(name):
    """A program or library that the build made for the tests."""
    return BUILD / "tests" / name


@functools.cache
def unavailable_packages():
    """Those of the tests' packages that this distribution does not have."""
    return run("bash", "-c", '. scripts/lib/packages.sh; unavailable_packages '
               '"${TEST_PACKAGES[@]}" "${LARGE_PACKAGES[@]}"', cwd=SOURCE).stdout.split()


def missing(package):
    """Skips the test for want of a package. In CI it fails, if the package could be installed."""
    if package in unavailable_packages():
        pytest.skip(f"this distribution has no package {package}")
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{package} is not installed")


def need(program):
    """The path of a system program, without which the test ends as missing() says."""
    return shutil.which(program) or missing(PACKAGE_OF.get(program, program))


def conda(package):
    """The prefix of a package from conda-forge, which is installed on first use."""
    done = run("bash", "-c", '. scripts/lib/conda.sh && need_conda "$0" "$1"', package, BUILD,
               cwd=SOURCE, env=USER_ENVIRONMENT, status=None)
    if done.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(done.stderr.strip())
    return Path(done.stdout.strip())


@contextlib.contextmanager
def x_server_process():
    """Yields a new Xvfb, and its value for DISPLAY."""
    reader, writer = os.pipe()
    server = subprocess.Popen(
        [need("Xvfb"), "-displayfd", str(writer), "-nolisten", "tcp", "-noreset"],
        pass_fds=[writer], stderr=subprocess.DEVNULL)
    os.close(writer)
    try:
        with os.fdopen(reader) as pipe:
            number = pipe.readline().strip()
        assert number, "Xvfb did not start"
        yield server, f":{number}"
    finally:
        server.terminate()
        server.send_signal(signal.SIGCONT)  # A test may have stopped it.
        server.wait()


def outside(variable):
    """Test material that is not part of the project, such as VKRMV_TEST_SAMPLES."""
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable])


def environment(extra=None):
    """The current environment with `extra` on top. A value of None removes the variable."""
    merged = {**os.environ, **(extra or {})}
    return {key: str(value) for key, value in merged.items() if value is not None}


def run(*command, env=None, status=0, **options):
    """Runs a command to its end and checks its exit status, unless that is None."""
    options.setdefault("stdin", None if "input" in options else subprocess.DEVNULL)
    done = subprocess.run([str(word) for word in command], env=environment(env), timeout=TIMEOUT,
                          capture_output=True, text=True, errors="replace", **options)
    assert status in (None, done.returncode), \
        f"{done.args} ended with {done.returncode}\n{done.stdout[-3000:]}\n{done.stderr[-6000:]}"
    return done


def in_namespace(option, script):
    """A command that runs a shell script in the namespaces that unshare's option makes."""
    if run(need("unshare"), option, "true", status=None).returncode:
        pytest.skip("namespaces are not allowed here")
    return ("unshare", option, "sh", "-ec", script)


def bubblewrap():
    """The start of a command that runs a program in an empty root, as an ordinary user."""
    command = [need("bwrap"), "--unshare-user", "--uid", "1000", "--gid", "1000"]
    if run(*command, "--ro-bind", "/", "/", "--dev", "/dev", "true", status=None).returncode:
        pytest.skip("namespaces are not allowed here")
    return command


def vkrmv(*arguments, **options):
    return run(VKRMV, *arguments, **options)


@functools.cache
def commands():
    """The commands that `vkrmv --help` lists."""
    listed = vkrmv("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listed.splitlines()]


def layered(env=None, **settings):
    """Variables that switch the layer on with these settings."""
    return {**LAYER_ON, **{f"VKRMV_{key.upper()}": value for key, value in settings.items()},
            **(env or {})}


def capture(*command, env=None, output="capture.rmv", **settings):
    """Runs a command with the layer alone, and returns the path of its capture."""
    run(*command, env=layered(env, output=output, **settings))
    return Path(output).resolve()


def report(path, *arguments, **options):
    """The JSON report of a single capture."""
    [entry] = json.loads(
        vkrmv("report", path, "--format", "json", *arguments, **options).stdout)["captures"]
    return entry


def rmvcheck(path, *arguments):
    """What the independent decoder finds in a file. Fails if RMV would refuse or misread it."""
    return json.loads(run(sys.executable, RMVCHECK, path, *arguments).stdout)
