"""Headless Firefox for Selenium. Debian has no geckodriver, so this speaks Marionette, the protocol
behind it, whose commands are WebDriver's under other names."""

import json
import socket
import subprocess
import time

import harness

PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "general.smoothScroll": False}

# From Selenium's names to Marionette's.
COMMANDS = {"get": "Navigate", "refresh": "Refresh", "goBack": "Back", "findElement": "FindElement",
            "w3cExecuteScript": "ExecuteScript", "w3cExecuteScriptAsync": "ExecuteAsyncScript",
            "clickElement": "ElementClick", "sendKeysToElement": "ElementSendKeys",
            "actions": "PerformActions", "newSession": "NewSession"}


class Marionette:
    def __init__(self, profile):
        (profile / "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items()))
        self.process = subprocess.Popen(
            [harness.need("firefox-esr"), "--headless", "--marionette", "--no-remote",
             "--profile", profile, "--window-size", "1366,900"],
            env=harness.environment({"HOME": profile}), stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL)
        port, deadline = profile / "MarionetteActivePort", time.monotonic() + harness.TIMEOUT
        while not (port.exists() and port.read_text()):
            assert self.process.poll() is None and time.monotonic() < deadline
            time.sleep(0.1)
        with socket.create_connection(("127.0.0.1", int(port.read_text())),
                                      harness.TIMEOUT) as connection:
            self.stream = connection.makefile("rwb")
        self.receive()

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def send(self, name, parameters):
        message = json.dumps([0, 0, name, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result

    def execute(self, command, parameters):
        """Selenium calls this and close()."""
        if command == "quit":
            return self.send("Marionette:Quit", {})
        result = self.send(f"WebDriver:{COMMANDS[command]}",
                           {} if command == "newSession" else parameters)
        return result if result and "value" in result else {"value": result}

    def close(self):
        self.stream.close()
        self.process.wait(harness.TIMEOUT)


def start(profile):
    from selenium import webdriver

    driver = webdriver.Remote(Marionette(profile), options=webdriver.FirefoxOptions())
    driver.file_detector = webdriver.remote.file_detector.UselessFileDetector()
    return driver
