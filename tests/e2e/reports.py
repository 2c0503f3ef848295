"""What the tests of report, check and diff share."""

import json
import os
import pty
import subprocess
import termios

import jsonschema

import mock
from harness import SOURCE, TIMEOUT, VKRMV, built, capture, environment, vkrmv

HOSTILE = "</td><b>*x*|`y` [z](u) & \"q\" @me \\x1b[31m \\xff \\xef\\xbf\\xbf \\xe2\\x80\\xae"


def play(script, output="capture.rmv", driver=None, env=None, **settings):
    """Captures a script for tests/programs/play on the mock driver."""
    env = {**mock.driver(**(driver or {})), **(env or {})}
    return capture(built("play"), script, env=env, output=output, **settings)


def leaky(mode, frames=60, output="capture.rmv"):
    return capture(built("leaky"), mode, frames, output=output, stacks=1)


def leaky_line():
    lines = (SOURCE / "tests/programs/leaky.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if "The leak." in line)


def closed(schema):
    """The schema with no room for fields that it does not describe."""
    if isinstance(schema, list):
        return [closed(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    extra = {"additionalProperties": False} if "properties" in schema else {}
    return {**{key: closed(part) for key, part in schema.items()}, **extra}


def valid_json(command, *arguments, **options):
    """The JSON of `report`, `check` or `diff`, checked against its schema."""
    document = json.loads(vkrmv(command, *arguments, "--format", "json", **options).stdout)
    name = "summary" if "--summary" in arguments else command
    schema = json.loads((SOURCE / f"json/{name}.schema.json").read_text())
    jsonschema.Draft202012Validator(closed(schema)).validate(document)
    return document


def report(*arguments, **options):
    [entry] = valid_json("report", *arguments, **options)["captures"]
    return entry


def words(text):
    """The text on one line, however it was wrapped and aligned."""
    return " ".join(text.split())


def on_terminal(*arguments, columns=80, env=None):
    """What the command writes to a terminal, from stdout and stderr together."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    env = environment({"COLUMNS": None, "NO_COLOR": None, "TERM": "xterm", **(env or {})})
    process = subprocess.Popen([VKRMV, *arguments], stdout=theirs, stderr=theirs, env=env)
    os.close(theirs)
    output = b""
    try:
        while chunk := os.read(ours, 65536):
            output += chunk
    except OSError:  # Linux reports the other end's closing as EIO.
        pass
    os.close(ours)
    assert process.wait(TIMEOUT) == 0
    return output.decode().replace("\r\n", "\n")
