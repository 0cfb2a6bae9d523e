"""A local server and a local Chromium, for the benchmarks and the browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Server:
    url: str
    port: int
    pid: int


def streamlit_command(script: str = "app.py", *options: str) -> list[str]:
    return [sys.executable, "-m", "streamlit", "run", script, *options]


@contextmanager
def serving(
    command: Sequence[str], folder: Path = ROOT, port_flag: str = "--server.port"
) -> Iterator[Server]:
    """Start `command` on a free port. No request is made, so the caller's is the first."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            [*command, f"{port_flag}={port}"], cwd=folder, env=environment, stdout=log, stderr=log
        )
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0 or process.poll() is not None:
                        break
                time.sleep(0.1)
            if process.poll() is not None:
                log.seek(0)
                raise RuntimeError(f"The server stopped:\n{log.read().decode()}")
            yield Server(f"http://127.0.0.1:{port}", port, process.pid)
        finally:
            process.kill()
            process.wait()


def find_chromium() -> str | None:
    # The headless shell is the same engine without a window, and a fifth quicker to drive.
    names = [os.environ.get("CHROMIUM"), "chromium-headless-shell", "chromium"]
    names += ["chromium-browser", "google-chrome"]
    return next(filter(None, (shutil.which(name) for name in names if name)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_chromium(), args=_NO_BACKGROUND_TRAFFIC
        )
        yield browser
        browser.close()
