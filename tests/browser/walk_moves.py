"""How a control of each role is used. A move acts on a `Walk`, and returns what must come of it."""

from contextlib import suppress

from tests.browser import walk_effects as effects
from tests.browser.walk_effects import Outcome
from tests.browser.walk_screen import Control
from tests.browser.walk_tab import OutOfReach
from tests.pages.running import to_number

_NUMBERS = ["0", "0.02", "0.35", "0.9", "1", "1.5", "2", "4", "30", "250", "-2"]
_NONSENSE = ["abc", "1..2", "2 +", "1e999", "", "<b>*x*</b> $"]
# For a box that holds no number, by a word of its label or name.
_TEXTS = {
    "formula": ["(t-1)^2", "t*log(t)", "t^3-1", "t^2", "t^1.5*log(e+t)"],
    "pi": ["0.2;0.3;0.5", "0.9;0.05;0.05"],
    "probe": ["0.2;0.3;0.5", "1;0;0"],
    "powers": ["1.25, 4", "0.5", "2.5, 3"],
    "risks": ["0.1\n0.2\n0.35", "0.2,1\n0.3,3"],
    "Losses": ["1\n2\n3\n10\n4.5", "year,loss\n2020,3\n2021,8\n2022,1"],
    "Link": ["/?divergence=kl&loss=exponential", "/compare?match=nu", "/geometry", "/duality"],
    "Title": ["A first look", "χ² & KL: *which*?"],
    "Question": ["How large is $\\rho$?"],
    "Solution": ["It is *small*."],
    "Text": ["The bound is $c + \\rho/\\lambda$.", "An unknown $\\Var h$.\n\n- one\n- two"],
}
_ROWS = [(2000 + k % 20, round(1 + k**1.5 % 37, 2), 1 + k % 3) for k in range(200)]
_FILES = {
    "one.csv": "\n".join(str(loss) for _, loss, _ in _ROWS),
    "three.csv": "\n".join(["Year,Loss,Loss", *(",".join(map(str, row)) for row in _ROWS)]),
    "lesson.toml": 'format = 1\ntitle = "Short"\n[[step]]\ntitle = "One"\ntext = "Drag."\n'
    'view = "/?divergence=chi2"\ncharts = ["plane"]\ncontrols = ["lam", "c"]\n',
}


def choose_file(walk, chooser):
    name = walk.random.choice(list(_FILES))
    walk.note(f"choose the file {name}")
    chooser.set_files({"name": name, "mimeType": "text/plain", "buffer": _FILES[name].encode()})


def _press(walk, control, *shares):
    place = walk.tab.aim(control, *shares)
    walk.tab.press(place["x"], place["y"])


def click(walk, control):
    before = walk.tab.screen
    _press(walk, control)
    walk.note(f"click {control.id}")
    if control.label.startswith("Sweep"):  # it would take seconds to reach the end
        walk.tab.page.wait_for_timeout(300)
        _press(walk, control)
    return effects.of_click(control, before)


def _text_for(walk, control):
    if walk.random.random() < 0.15:
        return walk.random.choice(_NONSENSE)
    words = {*control.label.split(), *control.name.replace("_", "-").split("-")}
    texts = [text for word in _TEXTS if word in words for text in _TEXTS[word]] or _NUMBERS
    with suppress(ValueError):
        if walk.random.random() < 0.6 and (number := to_number(control.value)):
            texts = [f"{number * factor:.3g}" for factor in (0.3, 0.8, 1.2, 3)]
    return walk.random.choice(texts)


def type_in(walk, control):
    """The text is entered by a key, or is left in the box for the next move to enter."""
    text = _text_for(walk, control)
    _press(walk, control)
    keyboard = walk.tab.page.keyboard
    keyboard.press("ControlOrMeta+a")
    keyboard.insert_text(text) if text else keyboard.press("Delete")
    is_area = walk.tab.page.evaluate("document.activeElement.matches('textarea')")
    key = walk.random.choice(["Control+Enter" if is_area else "Enter"] * 3 + ["Tab", None])
    walk.note(f"type {text!r} in {control.id}, and press {key or 'no key'}")
    if key:
        keyboard.press(key)
    return effects.of_entry(control, text, is_pending=not key)


def _drag(walk, control, start, end):
    """Returns the screen as it was just before letting go."""
    tab = walk.tab
    with tab.dragging(start, end):
        held = tab.glance()
        top = tab.page.evaluate("(id) => walk.topOf(id)", control.id)
    return held, top


def _assert_kept_still(control, place, top):
    shift = 0 if top is None else top - place["top"]
    assert abs(shift) < 3, f"{control.id} has moved by {shift:.0f} px under the pointer"


def slide(walk, control):
    tab, place = walk.tab, walk.tab.aim(control)
    part = tab.page.evaluate_handle("(id) => walk.find(id)", control.id)
    if not tab.by_touch and walk.random.random() < 0.25:
        key, times = walk.random.choice(["ArrowLeft", "ArrowRight"]), walk.random.randint(1, 4)
        walk.note(f"press {key} {times} times on {control.id}")
        part.as_element().focus()
        for _ in range(times):
            tab.page.keyboard.press(key)
        return effects.of_slide(control, tab.glance())
    thumb = part.evaluate("(x) => (x.value - x.min) / (x.max - x.min)")
    # To the far half, so that the value must change.
    share = walk.random.uniform(0.03, 0.25) if thumb > 0.5 else walk.random.uniform(0.75, 0.97)
    walk.note(f"drag {control.id} to {share:.2f}")
    start, end = (place["left"] + 8 + x * (place["width"] - 16) for x in (thumb, share))
    held, top = _drag(walk, control, (start, place["y"]), (end, place["y"]))
    _assert_kept_still(control, place, top)
    now = held.control(control.id)
    assert not now or now.value != control.value, f"{control.id} does not follow a drag"
    return effects.of_slide(control, held)


_BEFORE_A_PICK = 450  # ms, in which a chart waits to see that the page is at rest


def point_at(walk, chart):
    """Click on a chart, or drag across it."""
    before, shares = walk.tab.screen, [walk.random.uniform(0.1, 0.9) for _ in range(3)]
    place = walk.tab.aim(chart, *shares[:2])
    start = place["x"], place["y"]
    if not chart.drags and walk.random.random() < 0.7:
        walk.note(f"click {chart.id} at {shares[0]:.2f}, {shares[1]:.2f}")
        if not walk.tab.by_touch:  # Plotly takes a click only for a point that it hovers on
            walk.tab.page.mouse.move(*start)
            walk.tab.page.wait_for_timeout(60)
        walk.tab.press(*start)
        walk.tab.page.wait_for_timeout(_BEFORE_A_PICK)
        return Outcome()
    walk.note(f"drag {chart.id} from {shares[0]:.2f}, {shares[1]:.2f} to {shares[2]:.2f}")
    held, top = _drag(walk, chart, start, (place["left"] + shares[2] * place["width"], place["y"]))
    _assert_kept_still(chart, place, top)
    if not chart.drags:  # the drag ends in a click
        walk.tab.page.wait_for_timeout(_BEFORE_A_PICK)
    return effects.of_chart(chart, before, held)


def select(walk, control):
    walk.tab.aim(control)
    part = walk.tab.page.evaluate_handle("(id) => walk.find(id)", control.id).as_element()
    (text,) = part.select_option(index=walk.random.randrange(part.evaluate("(x) => x.length")))
    walk.note(f"select {text!r} in {control.id}")
    return effects.of_entry(control, text)


def travel(walk, control):
    way = -1 if control.label == "Back" else 1
    entry = "(way) => navigation.entries()[navigation.currentEntry.index + way]?.url"
    if not (address := walk.tab.page.evaluate(entry, way)):
        raise OutOfReach(control.id)
    walk.note(f"go {control.label} to {address}")
    walk.tab.page.evaluate("(way) => history.go(way)", way)
    walk.tab.page.wait_for_timeout(100)
    return Outcome([effects.at_address(address)])


def reload(walk, _):
    walk.note("reload")
    walk.tab.page.reload()
    return Outcome([effects.at_address(walk.tab.screen.address)])


def restart(walk, control):
    """A panel's slider is moved while the server is down."""
    screen, page = walk.tab.screen, walk.tab.page
    sliders = [x for x in screen.controls if x.role == "slider" and x.usable and not x.in_sidebar]
    if not sliders or screen.link.has_own_data:
        raise OutOfReach(control.id)
    walk.note("stop the server, and start it after the next move")
    walk.server.stop()
    try:
        page.wait_for_selector(".stApp:not([data-test-connection-state=CONNECTED])")
        return slide(walk, walk.random.choice(sliders))
    finally:
        walk.server.start()


_BY_ROLE = {"textbox": type_in, "slider": slide, "figure": point_at, "select": select}
_OF_THE_BROWSER = {"Back": travel, "Forward": travel, "Reload": reload, "Restart": restart}
BROWSER_CONTROLS = [Control(f"browser {label}", "browser", label) for label in _OF_THE_BROWSER]


def use(walk, control):
    if control.role == "browser":
        return _OF_THE_BROWSER[control.label](walk, control)
    return _BY_ROLE.get(control.role, click)(walk, control)
