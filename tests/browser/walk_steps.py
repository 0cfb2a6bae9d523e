"""A seeded random walk. It uses whatever controls it finds, and records each fault and goes on.

A step is a few moves, each checked when the page has come to rest, and then a trip to another page
and back. The trip redraws every control, so a fault that needs two moves could not outlast it.
"""

import random
import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote

from playwright.sync_api import Error

from tests.browser import walk_effects as effects
from tests.browser import walk_moves as moves
from tests.browser.walk_link import PAGES
from tests.browser.walk_screen import Screen
from tests.browser.walk_tab import PATIENCE, OutOfReach, Tab

EDITOR, SAVED_VIEW, SAVED_LESSON = "Lesson editor", "Saved view", "Saved lesson"
PLACES = [*PAGES, EDITOR, SAVED_VIEW, SAVED_LESSON]
_MOST_MOVES = 5
# Streamlit disables a download's button while the file is made, so its dialog loses the focus.
_REFOCUS = "document.querySelector('body:not(:focus-within) [role=dialog] button')?.focus()"
# The walk may have left a question half written, or have chosen a control that needs a server.
_RIGHTLY_REFUSED = re.compile("needs an answer or a solution|cannot work offline")
_MOST_SAVED_STEPS = 4  # a longer lesson takes minutes to save


@dataclass
class Fault:
    seed: int
    step: int
    error: Exception
    address: str
    notes: list  # what was done
    screenshot: object

    def __str__(self):
        head = f"Seed {self.seed}, step {self.step}: {str(self.error)[:500] or repr(self.error)}"
        return "\n    ".join([head, *self.notes, f"ended at {self.address}", str(self.screenshot)])


class Walk:
    def __init__(self, context, server, seed, by_touch, coverage, folder):
        self.server, self.seed, self.random = server, seed, random.Random(seed)
        self.coverage, self.faults, self.steps, self.moves = coverage, [], 0, 0
        self._folder, self._notes, self._saved = folder, [], None
        self.tab = self.app = Tab(context, by_touch, server.url.partition("//")[2])
        self._file_tab = Tab(context, by_touch, origin=None)
        self.app.page.on("filechooser", lambda chooser: moves.choose_file(self, chooser))

    def note(self, action):
        self._notes.append(action)

    @property
    def place(self):
        if self.tab is not self.app:
            return self._saved
        return EDITOR if self.app.screen.link["lesson"] == "mine" else self.app.screen.page

    def visit(self, place, steps):
        """Go to one of the `PLACES`, and take so many steps there. After a fault, start afresh."""
        goal, tries = self.steps + steps, 3
        while self.steps < goal and tries:
            reached = self.steps
            try:
                self.go_to(place)
                while self.steps < goal and self.place == place:
                    self.step()
            except Exception as error:
                self._record(error)
                tries -= self.steps == reached

    def _record(self, error):
        picture = self._folder / f"seed-{self.seed}-fault-{len(self.faults) + 1}.png"
        with suppress(Error):
            self.tab.page.screenshot(path=picture)
        address = unquote(self.tab.page.url)
        self.faults.append(
            Fault(self.seed, self.steps + 1, error, address, self._notes[-14:], picture)
        )
        print(self.faults[-1], flush=True)
        self.app.screen, self._notes = None, []

    def go_to(self, place):
        self.tab = self.app
        self.app.page.bring_to_front()
        screen = self.app.screen
        if not screen or screen.link["present"] == "1":
            self.note("open the app")
            self.app.open(self.server.url)
        if place in PAGES:
            self._open_page(place)
            if self.place == EDITOR:
                self.make("combobox Lesson", "option Lesson: The Tour")
            return
        self._open_page(self.random.choice([x for x in PAGES if x != "Tour"]))
        if place == SAVED_VIEW:
            self.save_view()
            return
        self.make("button Add this view to my lesson", "link Edit step")
        if place == SAVED_LESSON:
            self._save_lesson()

    def save_view(self):
        self._open_download(SAVED_VIEW, "button Export", "tab HTML", "button Download this view")

    def _save_lesson(self):
        if int(self.app.screen.link["step"]) <= _MOST_SAVED_STEPS:
            self.make("button Save as one offline file")
            if not self.app.page.get_by_text(_RIGHTLY_REFUSED).count():
                self._open_download(SAVED_LESSON, "button Download the file")
                return
        self.note("empty the browser's storage")
        self.app.page.evaluate("localStorage.clear()")
        self.app.screen = None
        self.go_to(SAVED_LESSON)

    def _open_page(self, title):
        if title != self.app.screen.page:
            before = self.app.screen.link
            self.note(f"go to {title}")
            self.app.page.evaluate("(title) => walk.openPage(title)", title)
            self.app.expect(effects.on_page(title), effects.carried(before))

    def _open_download(self, place, *controls):
        with self.app.page.expect_download() as download:
            self.make(*controls)
        self._close_overlays()
        path = self._folder / f"seed-{self.seed}-step-{self.steps + 1}.html"
        download.value.save_as(path)
        self.note(f"open {path}, saved at {unquote(self.app.screen.address)}")
        self.tab, self._saved = self._file_tab, place
        self.tab.page.bring_to_front()
        self.tab.open(path.as_uri())

    def _find(self, start):
        return next((x for x in self.tab.screen.controls if x.id.startswith(start)), None)

    def make(self, *starts):
        """Use the controls whose ids start in these ways, one after the other."""
        for start in starts:
            self.tab.expect(effects.offers(start))
            self._move(self._find(start))

    def _pick(self, brought_up):
        controls = [x for x in self.tab.screen.controls if x.usable]
        if self.tab is self.app and not self.tab.screen.has_overlay:
            controls += moves.BROWSER_CONTROLS
        self.coverage.see(self.place, controls)
        weights = [self.coverage.weigh(self.place, x, brought_up) for x in controls]
        return self.random.choices(controls, weights)[0]

    def _move(self, control):
        """Use a control, and check what comes of it. Returns the controls that it brought up."""
        before, place = self.tab.screen, self.place
        outcome = moves.use(self, control)
        if outcome.is_pending:
            outcome = self._enter_by_another_move(outcome)
        after = self.tab.expect(*outcome.list_effects(before))
        brought_up = self.coverage.see(place, after.controls) if self.place == place else set()
        brought_up -= self.coverage.see(place, before.controls)
        self.coverage.note_use(place, control, brought_up, after.values == before.values)
        self.moves += 1
        return brought_up

    def _enter_by_another_move(self, typed):
        """Leave a box with text in it for a button, a link or a chart, as a hurried user does."""
        roles = ("button", "link", "figure")
        others = [x for x in self.tab.screen.controls if x.usable and x.role in roles]
        with suppress(OutOfReach):
            typed = typed.then(moves.use(self, self.random.choice(others)))
        self.tab.page.evaluate("document.activeElement.blur()")
        return typed

    def step(self):
        start, brought_up = self.tab.screen, set()
        self.note(f"step {self.steps + 1}, at {unquote(start.address)}")
        for _ in range(_MOST_MOVES):
            before = self.tab.screen
            control, brought_up = self._make_any_move(brought_up)
            now = self.tab.screen
            is_curious = now.has_overlay or self.coverage.has_news(brought_up)
            goes_on = now.values != before.values and self.random.random() < 0.25
            if not (is_curious or goes_on):
                break
        self._close_overlays()
        if self.tab is not self.app:
            self._turn_page_and_return()
        elif self.app.screen.link["present"] == "1":
            self._go_back_and_return()
        elif before.page != now.page and control.role in ("link", "figure"):
            opens_a_case = control.role == "figure" or control.label.startswith("table-")
            self._return_to(before, effects.CASE if opens_a_case else ())
        elif (now.address, now.values) != (start.address, start.values):
            self.leave_and_return()  # otherwise all is as the last trip left it
        self.steps += 1

    def _make_any_move(self, brought_up):
        for _ in range(20):
            control = self._pick(brought_up)
            try:
                return control, self._move(control)
            except OutOfReach:
                self.coverage.note_miss(self.place, control)
                self.tab.expect()
        raise AssertionError("no control is within reach")

    def _close_overlays(self):
        for _ in range(3):
            if self.tab.screen.has_overlay:
                self.note("press Escape")
                self.tab.page.evaluate(_REFOCUS)
                self.tab.page.keyboard.press("Escape")
                self.tab.page.wait_for_timeout(100)
                self.tab.expect()

    def leave_and_return(self):
        here, page = self.app.screen, self.app.page
        title = self.random.choice([x for x in PAGES if x != here.page])
        self.note(f"leave {unquote(here.address)} for {title}")
        page.evaluate("(title) => walk.openPage(title)", title)
        # The other page has to be run, but there is no need to wait for its charts.
        while (away := Screen.read(page, PATIENCE, ["panel", "chart"])).sent == here.sent:
            assert not away.busy, f"{title} does not open"
        assert not away.exceptions, f"{title} has crashed: {away.exceptions[0]}"
        self._return_to(here)

    def _go_back_and_return(self):
        """A presentation has no top bar."""
        here = self.app.screen
        self.note("go Back and Forward")
        self.app.page.go_back()
        self.app.expect()
        self.app.page.go_forward()
        self.app.expect(effects.unchanged(here))

    def _return_to(self, earlier, except_for=()):
        self.note(f"return to {earlier.page}")
        self.app.page.evaluate("(title) => walk.openPage(title)", earlier.page)
        self.app.expect(effects.on_page(earlier.page), effects.unchanged(earlier, except_for))

    def _turn_page_and_return(self):
        """A saved lesson has a page for each of its steps. A saved view has no other."""
        here, page = self.tab.screen, self.tab.page
        steps = page.evaluate("[...document.querySelectorAll('article[hidden]')].map((x) => x.id)")
        if steps:
            shown = page.evaluate("document.querySelector('article:not([hidden])').id")
            for step in (self.random.choice(steps), shown):
                self.note(f"turn to #{step}")
                page.evaluate("(id) => { location.hash = id; }", step)
                self.tab.expect(*[effects.unchanged(here)] * (step == shown))
