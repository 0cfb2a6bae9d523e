"""A seeded random walk through the app. `make walk` runs long ones: see `--help`."""

import argparse
import random
import re
import sys
import tempfile
import time
import traceback
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import unquote

from playwright.sync_api import Error

from benchmarks import harness
from tests.browser.walk_checks import check_agreement
from tests.browser.walk_link import PAGES
from tests.browser.walk_moves import BY_TOUCH, MOVES, Unavailable
from tests.browser.walk_screen import LISTEN, Screen

PATIENCE = 120  # seconds for the page to come to rest
GRACE = 15  # seconds for which it may rest in the wrong state
_FOLDS = re.compile("Theorem 1|Remarks 6")


class Walk:
    def __init__(self, page, server, seed, can_touch):
        self.page, self.server, self.random = page, server, random.Random(seed)
        self.can_touch, self.notes, self.errors, self.checked = can_touch, [], [], set()
        self._devtools = page.context.new_cdp_session(page) if can_touch else None
        page.on("pageerror", lambda error: self.errors.append(f"{error}\n{error.stack}"))

    def note(self, action):
        self.notes.append(f"    {action}")

    def finger(self, kind, *points):
        self._devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def look(self):
        # Duality opens with these parts folded away.
        folded = self.page.locator("details:not([open]) > summary", has_text=_FOLDS)
        folded.evaluate_all("(all) => all.forEach((summary) => summary.click())")
        screen = Screen.of(self.page)
        assert not self.errors + screen.exceptions, self.errors + screen.exceptions
        return screen

    def expect(self, *effects):
        """Wait until the page rests with these effects, and agrees with its link and the core."""
        deadline, last, since = time.monotonic() + PATIENCE, None, 0
        while True:
            screen, now = self.look(), time.monotonic()
            if screen != last:
                last, since = screen, now
            elif not screen.busy:
                try:
                    for effect in effects:
                        effect(screen)
                    self.checked |= check_agreement(screen, screen.link)
                except Exception:
                    if now > since + GRACE:
                        raise
                else:
                    self.screen = screen
                    return screen
            assert now < deadline, f"the page does not come to rest: {screen.busy}"
            self.page.wait_for_timeout(40 + 100 * min(now - since, 5))

    def make(self, move, *arguments):
        self.notes.append(f"{move.__name__} at {unquote(self.screen.address)}")
        move(self, *arguments)

    def step(self):
        """Make a random move, of those that the page allows."""
        moves = {x: weight for x, weight in MOVES.items() if self.can_touch or x not in BY_TOUCH}
        while True:
            try:
                return self.make(*self.random.choices(list(moves), list(moves.values())))
            except Unavailable:
                self.notes.pop()


@contextmanager
def walking(browser, seed, start="Explore"):
    """A walk with a server of its own. A failure tells the seed, the steps and a screenshot."""
    name = browser.browser_type.name
    can_touch, size = name == "chromium", {"width": 1366, "height": 768}
    with (
        harness.serving(harness.streamlit_command()) as server,
        browser.new_context(viewport=size, has_touch=can_touch) as context,
    ):
        context.add_init_script(LISTEN)
        context.set_default_timeout(1000 * PATIENCE)
        walk = Walk(context.new_page(), server, seed, can_touch)
        try:
            walk.page.goto(f"{server.url}/{start.lower().removeprefix('explore')}")
            walk.expect()
            yield walk
        except Exception as error:
            error.add_note("\n".join([f"Seed {seed} in {name}:", *walk.notes]))
            with suppress(Error):
                picture = Path(tempfile.mkdtemp(prefix="fdiv-walk-")) / f"{name}-{seed}.png"
                walk.page.screenshot(path=picture)
                error.add_note(f"It ended at {walk.page.url}\nScreenshot: {picture}")
            raise


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", required=True)
    parser.add_argument("--steps", type=int, required=True, help="for each seed and browser")
    parser.add_argument("--browsers", nargs="+", choices=["chromium", "firefox"], required=True)
    given, failed = parser.parse_args(), False
    for name in given.browsers:
        with getattr(harness, name)() as browser:
            for seed in given.seeds:
                passed = 0
                try:
                    with walking(browser, seed, PAGES[seed % len(PAGES)]) as walk:
                        while passed < given.steps:
                            walk.step()
                            passed += 1
                except Exception:
                    failed = True
                    traceback.print_exc()
                print(f"{name}, seed {seed}: {passed} of {given.steps} steps passed", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()
