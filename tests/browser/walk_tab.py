"""A tab that a user handles by mouse or by touch, and that is checked whenever it comes to rest."""

import time
from contextlib import contextmanager
from urllib.parse import urlsplit

from tests.browser.walk_checks import check_screen
from tests.browser.walk_screen import Screen

PATIENCE = 180  # seconds for the page to come to rest
GRACE = 3  # seconds for which it may rest in the wrong state


class OutOfReach(Exception):
    """The control has gone, or something lies over it."""


class Tab:
    def __init__(self, context, by_touch, origin):
        self.page, self.by_touch, self._origin = context.new_page(), by_touch, origin
        self.errors, self.checked, self.screen = [], set(), None
        self._devtools = context.new_cdp_session(self.page) if by_touch else None
        if by_touch:  # the sidebar slides in or out at most moves
            self._devtools.send("Animation.setPlaybackRate", {"playbackRate": 20})
        self.page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.page.on("request", lambda request: self._note_request(request.url))

    def _note_request(self, url):
        if url.startswith("http") and urlsplit(url).netloc != self._origin:
            self.errors.append(f"a request left the server, for {url}")

    def open(self, url):
        self.errors.clear()
        self.page.goto(url)
        self.expect()

    def expect(self, *effects):
        """Wait until the page rests with these effects, and passes every check of a screen."""
        deadline, last, since = time.monotonic() + PATIENCE, None, 0
        while True:
            self.screen = screen = Screen.read(self.page, PATIENCE)
            assert not screen.exceptions, f"the page has crashed: {screen.exceptions[0]}"
            assert not self.errors, f"a script has failed: {self.errors[0]}"
            now = time.monotonic()
            assert now < deadline, f"the page does not come to rest: {screen.busy}"
            if screen != last:
                last, since = screen, now
            try:
                for effect in effects:
                    effect(screen)
                self.checked |= check_screen(screen)
            except Exception:
                if now > since + GRACE:
                    raise
                self.page.wait_for_timeout(50 + 200 * (now - since))
            else:
                return screen

    def glance(self):
        """The screen once the input so far has been painted."""
        self.page.evaluate("new Promise(requestAnimationFrame)")
        return Screen.read(self.page, 0.001)

    def aim(self, control, across=0.5, down=0.5):
        """Bring a control into view, and give a point at about these shares of its box."""
        self._set_sidebar(control)
        if not (place := self.page.evaluate("(x) => walk.aim(...x)", [control.id, across, down])):
            raise OutOfReach(control.id)
        return place

    def _set_sidebar(self, control):
        """On a phone the sidebar lies over the page. Elsewhere, it is opened only if needed."""
        hides_it = self.by_touch and not self.screen.has_overlay
        if control.in_sidebar or hides_it:
            button = f"button {'Expand' if control.in_sidebar else 'Collapse'} sidebar"
            if place := self.page.evaluate("(id) => walk.aim(id, 0.5, 0.5)", button):
                self.press(place["x"], place["y"])
                Screen.read(self.page, 1)

    def press(self, x, y):
        if self.by_touch:
            self.page.touchscreen.tap(x, y)
        else:
            self.page.mouse.click(x, y)

    def _move_finger(self, kind, *points):
        touches = [{"x": x, "y": y} for x, y in points]
        self._devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})

    @contextmanager
    def dragging(self, start, end):
        """Drag from one point to the other, and let go afterwards."""
        path = [[a + (b - a) * k / 3 for a, b in zip(start, end, strict=True)] for k in (1, 2, 3)]
        if self.by_touch:
            self._move_finger("touchStart", start)
        else:
            self.page.mouse.move(*start)
            self.page.mouse.down()
        try:
            for point in path:
                if self.by_touch:
                    self._move_finger("touchMove", point)
                else:
                    self.page.mouse.move(*point)
            yield
        finally:
            self._move_finger("touchEnd") if self.by_touch else self.page.mouse.up()
