"""Seeded random walks through the app and the files that it saves. `make walk` runs this."""

import argparse
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from benchmarks import harness
from tests.browser.walk_coverage import Coverage
from tests.browser.walk_screen import SCRIPT
from tests.browser.walk_steps import PLACES, Walk

_STEPS_AT_A_PLACE = 25
_LAPTOP = {"viewport": {"width": 1280, "height": 800}}
_PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


@contextmanager
def walking(browser, server, seed, folder, on_phone=False, coverage=None):
    """A walk by a new user. Its screenshots and saved files go into `folder`."""
    with browser.new_context(**_PHONE if on_phone else _LAPTOP) as context:
        context.add_init_script(path=SCRIPT)
        yield Walk(context, server, seed, on_phone, coverage or Coverage(), folder)


def _go_round(walk, places, steps):
    """Visit the places in turn, until the walk has taken so many steps or can take no more."""
    while (reached := walk.steps) < steps:
        for place in walk.random.sample(places, len(places)):
            walk.visit(place, min(_STEPS_AT_A_PLACE, steps - walk.steps))
        if walk.steps == reached:
            return


def _report(coverage):
    unused = coverage.list_unused()
    count = sum(map(len, unused.values()))
    print(f"Of {len(coverage.uses)} controls that were seen, {count} were never used.")
    for place, labels in unused.items():
        print(f"{place}: {'; '.join(labels)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="*", default=[], help="by mouse, at 1280 px")
    parser.add_argument("--phone-seeds", type=int, nargs="*", default=[], help="by touch, at 390")
    parser.add_argument("--steps", type=int, required=True, help="for each seed")
    parser.add_argument("--browser", choices=["chromium", "firefox"], default="chromium")
    parser.add_argument("--places", nargs="+", choices=PLACES, default=PLACES)
    given = parser.parse_args()
    folder, coverage, faults = Path(tempfile.mkdtemp(prefix="fdiv-walk-")), Coverage(), 0
    runs = [(x, False) for x in given.seeds]
    if given.browser == "chromium":  # only it can be given a moving finger
        runs += [(x, True) for x in given.phone_seeds]
    with (
        getattr(harness, given.browser)() as browser,
        harness.serving(harness.streamlit_command()) as server,
    ):
        try:
            for seed, on_phone in runs:
                with walking(browser, server, seed, folder, on_phone, coverage) as walk:
                    try:
                        _go_round(walk, given.places, given.steps)
                    finally:
                        faults += len(walk.faults)
                        counts = f"{walk.steps} steps passed, {len(walk.faults)} failed"
                        print(f"Seed {seed}: {counts}, in {walk.moves} moves.", flush=True)
        finally:
            _report(coverage)
    sys.exit(faults > 0)


if __name__ == "__main__":
    main()
