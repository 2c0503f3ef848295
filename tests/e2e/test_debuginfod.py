"""Code without symbols, and debuginfod servers that have them, lack them or fail."""

import http.server
import os
import socket
import threading
from pathlib import Path

import pytest

from harness import SOURCE, need, run, vkrmv
from life import on_mock_driver  # noqa: F401
from reports import report

BUILD_ID = "0123456789abcdef" * 2
SITE = "allocate < make_texture < load_level"


class Handler(http.server.SimpleHTTPRequestHandler):
    """Serves the current folder, except under /error/STATUS and /silent."""

    def do_GET(self):
        self.server.asked.append(self.path)
        _, first, second, *_ = self.path.split("/")
        if first == "error":
            self.send_error(int(second))
        elif first == "silent":
            self.rfile.read()  # Until the client gives up.
        else:
            super().do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def server(workspace):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.host = [], f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def stripped_game(on_mock_driver, monkeypatch):  # noqa: F811
    run("gcc", "-O2", "-g", f"-Wl,--build-id=0x{BUILD_ID}", "-I", SOURCE,
        SOURCE / "tests/programs/stacks/game.c", "-o", "game", "-lvulkan")
    served = Path("buildid", BUILD_ID, "debuginfo")
    served.parent.mkdir(parents=True)
    run(need("objcopy"), "--only-keep-debug", "game", served)
    run("objcopy", "--strip-all", "game")
    vkrmv("run", "-o", "game.rmv", "--", "./game")
    monkeypatch.setenv("no_proxy", "*")


def site(urls, *arguments):
    entry = report("game.rmv", *arguments, env={"DEBUGINFOD_URLS": urls})
    return entry["leaked_origins"][0]["site"]


def warnings(urls, **env):
    said = vkrmv("report", "game.rmv", "--debuginfod", env={"DEBUGINFOD_URLS": urls, **env}).stderr
    return [line for line in said.splitlines() if "debuginfod" in line]


def test_a_stripped_program_is_named_and_debuginfod_is_asked_only_on_request(server):
    assert report("game.rmv")["modules_without_symbols"] == [
        {"path": os.path.abspath("game"), "build_id": BUILD_ID}]
    assert BUILD_ID in vkrmv("report", "game.rmv", "--full").stdout

    url = f"http://{server.host}"
    assert site(url).startswith("game+0x") and not server.asked
    assert site(url, "--debuginfod") == SITE
    assert site(None) == SITE
    assert "DEBUGINFOD_URLS" in vkrmv("report", "game.rmv", "--debuginfod", status=2).stderr


def test_a_server_that_lacks_the_file_has_not_failed(server):
    assert warnings(f"http://{server.host}/error/404 file://{os.getcwd()}/empty") == []
    assert server.asked


def test_each_failure_is_named_once_and_without_credentials(server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        refusing = f"127.0.0.1:{closed.getsockname()[1]}"
        said = warnings(f"http://me:secret@{refusing}/secret http://{server.host}/error/404 "
                        f"http://{server.host}/error/500/a http://{server.host}/error/500/b "
                        f"http://{server.host}/error/403")
    assert len(said) == 3 and "secret" not in "".join(said)
    for host, cause in (refusing, "connect"), (server.host, ": 500"), (server.host, ": 403"):
        assert any(host in line and cause in line for line in said), said


def test_an_http_error_is_not_remembered_as_a_missing_file(server):
    assert len(warnings(f"http://{server.host}/error/503")) == 1
    assert site(f"http://{server.host}", "--debuginfod") == SITE


@pytest.mark.large
def test_a_timeout_is_named(server):
    [said] = warnings(f"http://{server.host}/silent", DEBUGINFOD_TIMEOUT=1,
                      DEBUGINFOD_RETRY_LIMIT=0)
    assert server.host in said and "Timeout" in said
