"""The page, as a user handles it."""

import math
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

from tests.pages.running import Printed, to_number


class Explorer:
    def __init__(self, page, url):
        self.page = page
        self.sent = []
        page.on("websocket", lambda socket: socket.on("framesent", self.sent.append))
        page.set_default_timeout(60_000)
        page.goto(url)
        self.settle()

    def settle(self):
        self.page.wait_for_selector(".fdiv-board[data-state=exact]")
        if self.page.url.startswith("http"):
            self.page.wait_for_selector("[data-test-script-state=notRunning]")

    def reopen(self, address):
        """Go to another address of the app as Back would, without loading its scripts again."""
        self.page.mouse.up()
        self.settle()
        if self.page.evaluate("location.pathname + location.search") != address:
            with self.answered():
                self.page.evaluate(
                    """(address) => {
                      document.activeElement.blur();
                      history.replaceState({}, "", address);
                      dispatchEvent(new PopStateEvent("popstate"));
                    }""",
                    address,
                )
        self["stMain"].evaluate("(main) => main.scrollTo({ top: 0, behavior: 'instant' })")
        return self

    def go_to(self, title):
        self.page.get_by_role("link", name=title, exact=True).click()
        self.page.wait_for_selector(f"[aria-current=page]:has-text('{title}')")
        self.settle()

    def cells(self, table, row):
        cells = self[f"table-{table}"].locator("tr", has_text=row).first.locator("td")
        return [self.printed(cell) for cell in cells.all()]

    def __getitem__(self, test_id):
        return self.page.get_by_test_id(test_id).first

    @property
    def value(self):
        """The bound to seven digits, which hover gives. A preview has only its text."""
        return float(f"{self.printed(self['bound-value']).exact:.7g}")

    def printed(self, part):
        return Printed(*part.evaluate("(part) => [part.textContent, part.title]"))

    @property
    def point(self):
        """budget, λ and c, as their boxes show them."""
        return [to_number(self[f"input-{x}"].input_value()) for x in ("budget", "lambda", "c")]

    @property
    def link(self):
        return dict(parse_qsl(urlsplit(self.page.url).query))

    @contextmanager
    def answered(self):
        """Wait afterwards until Python's answer is drawn and the address bar has followed."""
        self.page.locator(".fdiv-board").evaluate_all(
            "(panels) => panels.forEach((panel) => { panel.dataset.version = 0; })"
        )
        yield
        self.page.wait_for_selector(".fdiv-board[data-state=exact]:not([data-version='0'])")
        self.page.wait_for_selector("[data-test-script-state=notRunning]")

    def next_frame(self):
        for _ in range(2):  # one delivers the input, the next paints it
            self.page.evaluate("new Promise(requestAnimationFrame)")

    def slide(self, name, share):
        """Press on a slider at this share of its length, and keep holding."""
        box = self[f"slider-{name}"].bounding_box()
        self.page.mouse.move(
            box["x"] + 8 + share * (box["width"] - 16), box["y"] + box["height"] / 2
        )
        if not self.page.evaluate("document.querySelector('input:active') !== null"):
            self.page.mouse.down()
        self.next_frame()

    def release(self):
        with self.answered():
            self.page.mouse.up()

    def type(self, name, text):
        with self.answered():
            self[f"input-{name}"].fill(text)
            self[f"input-{name}"].press("Enter")

    def idle(self):
        """Wait until all that has been entered is answered and drawn."""
        self.page.evaluate(
            """async () => {
              const loaded = performance.getEntriesByType("resource").map(({ name }) => name);
              await (await import(loaded.find((name) => name.endsWith("/channel.js")))).settled();
            }"""
        )
        self.page.wait_for_function(
            "!document.querySelector('.fdiv-board:not([data-state=exact])')"
        )

    def unfold(self):
        """Open every part of the page that is folded away."""
        for fold in self.page.locator("[data-testid=stMain] details").all():
            if fold.get_attribute("open") is None:
                fold.locator("summary").first.click()
                # Streamlit may cancel the opening, and start it again towards another height.
                self.page.wait_for_function(
                    "(fold) => !fold.getAnimations().length", arg=fold.element_handle()
                )
        return self

    def click(self, name):
        self.page.get_by_role("button", name=name).first.click()

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.type(option)
        self.page.get_by_role("option", name=option).first.click()

    def drawn(self, chart, uid):
        """The box on screen of whatever shows a trace just now: Plotly's own or a preview."""
        return self[f"chart-{chart}"].evaluate(
            """(chart, uid) => {
              const paths = [...chart.querySelectorAll(`.trace${uid} path`)];
              const boxes = paths.map((path) => path.getBoundingClientRect().toJSON());
              return boxes.find((box) => box.width);
            }""",
            uid,
        )

    def centre_of(self, chart, uid):
        box = self.drawn(chart, uid)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def distance(self, chart, uid, place):
        return math.dist(self.centre_of(chart, uid), place)

    def layout(self, chart):
        return self[f"chart-{chart}"].evaluate("(chart) => chart.layout")
