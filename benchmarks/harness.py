"""A local server and local browsers, for the benchmarks and the browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

ROOT = Path(__file__).parent.parent
_NO_BACKGROUND_TRAFFIC = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


class Server:
    """A command that serves on a free port, and on the same one if it is started again."""

    def __init__(self, command: Sequence[str], folder: Path, port_flag: str):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port: int = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self._command, self._folder = [*command, f"{port_flag}={self.port}"], folder

    @property
    def pid(self) -> int:
        return self._process.pid

    def start(self) -> None:
        """Wait until it listens. No request is made, so the caller's is the first."""
        environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
        with tempfile.TemporaryFile() as log:
            self._process = subprocess.Popen(
                self._command, cwd=self._folder, env=environment, stdout=log, stderr=log
            )
            for _ in range(1200):
                if self._process.poll() is not None:
                    break
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                        return
                time.sleep(0.1)
            self.stop()
            log.seek(0)
            raise RuntimeError(f"The server did not start:\n{log.read().decode()}")

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()


def streamlit_command(script: str = "app.py", *options: str) -> list[str]:
    return [sys.executable, "-m", "streamlit", "run", script, *options]


@contextmanager
def serving(
    command: Sequence[str], folder: Path = ROOT, port_flag: str = "--server.port"
) -> Iterator[Server]:
    server = Server(command, folder, port_flag)
    try:
        server.start()
        yield server
    finally:
        server.stop()


def _find(*names: str | None) -> str | None:
    return next(filter(None, (shutil.which(name) for name in names if name)), None)


def find_chromium() -> str | None:
    # The headless shell is the same engine without a window, and a fifth quicker to drive.
    names = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"
    return _find(os.environ.get("CHROMIUM"), *names)


@contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_chromium(), args=[*_NO_BACKGROUND_TRAFFIC, *flags]
        )
        yield browser
        browser.close()


@contextmanager
def firefox() -> Iterator[Browser]:
    """A stock Firefox, driven over WebDriver BiDi."""
    if not (path := _find(os.environ.get("FIREFOX"), "firefox", "firefox-esr")):
        raise RuntimeError("No Firefox on PATH: install it, or set FIREFOX to its path.")
    with sync_playwright() as playwright:
        browser = playwright.firefox.launch(channel="moz-firefox", executable_path=path)
        yield browser
        browser.close()
