"""What a user may do next. Each move acts on a `Walk`, and says what it expects of the page."""

from contextlib import contextmanager

from tests.browser import walk_effects as effects
from tests.browser.walk_link import PAGES, TITLES, setting_of
from tests.pages.running import to_number

_NUMBERS = {
    "budget": ["0.02", "0.35", "1.5", "4"],
    **dict.fromkeys(["c", "shared_c"], ("-2", "0", "0.7", "3.25")),
    "s": ["-1", "-0.2", "0.3", "2.5"],
    "n": ["30", "250", "4000"],
    "seed": ["3", "41", "2024"],
    **dict.fromkeys(["level", "above"], ("2000", "3500", "9000")),
    "coverage": ["0.8", "0.99"],
    "prior_centre": ["-2", "0", "2.5"],
    **dict.fromkeys(["epsilon", "repeat", "confidence", "top", "tail"], ("0.02", "0.2", "0.6")),
    **dict.fromkeys(["clip", "cap", "dial", "boost"], ("3", "8", "12", "45")),
}
_FORMULAS = {
    "formula-f": ["(t-1)^2", "t*log(t)", "t^3-1"],
    "formula-g": ["t^2", "t^1.5*log(e+t)"],
    **dict.fromkeys(["pi", "probe"], ("0.2;0.3;0.5", "0.9;0.05;0.05")),
    "powers": ["1.25, 4", "0.5", "2.5, 3"],
}
_OTHER_NUMBERS = ["0.4", "1.3", "2.5", "3.5", "5"]
_NONSENSE = ["abc", "1..2", "2 +", "1e999"]


class Unavailable(Exception):
    """The page has nothing to make this move with."""


def _one_of(walk, options):
    if not (options := list(options)):
        raise Unavailable
    return walk.random.choice(options)


def _control(walk, *kinds):
    return _one_of(walk, (x for x in walk.screen.controls if x.kind in kinds and x.usable))


def _box_of(walk, selector):
    part = walk.page.locator(selector).first
    part.evaluate("(part) => part.scrollIntoView({ block: 'center', behavior: 'instant' })")
    return part.bounding_box()


def _shown(walk, control):
    """What a control shows once the input so far has been painted."""
    for _ in range(2):
        walk.page.evaluate("new Promise(requestAnimationFrame)")
    screen = walk.look()
    same = (x for x in screen.controls if x.selector == control.selector)
    return next(same, screen.control(control.name)).value


@contextmanager
def _holding(walk, start, end, touch):
    """Drag from one place to the other, and let go afterwards."""
    path = [[a + (b - a) * k / 3 for a, b in zip(start, end, strict=True)] for k in range(4)]
    if touch:
        for kind, (x, y) in zip(["touchStart", *["touchMove"] * 3], path, strict=True):
            walk.finger(kind, {"x": x, "y": y})
        yield
        walk.finger("touchEnd")
    else:
        walk.page.mouse.move(*start)
        walk.page.mouse.down()
        for place in path[1:]:
            walk.page.mouse.move(*place)
        yield
        walk.page.mouse.up()


def _shares(walk):
    """Where two drags end: far apart, so that they cannot give the same value."""
    return walk.random.sample([walk.random.uniform(0.1, 0.3), walk.random.uniform(0.7, 0.9)], 2)


def _on_slider(walk, control, share):
    """From the thumb to this share of the track."""
    if control.kind == "thumb":  # Streamlit's, whose input is hidden in the thumb
        any_edition = f"[class*='st-key-{control.name}-']"
        box = _box_of(walk, f"{any_edition} [role=group] > div")
        x = _box_of(walk, f"{any_edition} input")["x"]
    else:
        box = _box_of(walk, control.selector)
        at = walk.page.locator(control.selector).evaluate("(x) => x.value / x.max")
        x = box["x"] + 8 + at * (box["width"] - 16)
    y = box["y"] + box["height"] / 2
    return (x, y), (box["x"] + share * box["width"], y)


def _on_chart(walk, chart, share):
    """From the middle of the plot to this share of its width, clear of the legend."""
    box = _box_of(walk, f"[data-testid=chart-{chart}] .nsewdrag")
    x = box["x"] + box["width"] / 2
    is_free = "([x, y]) => !document.elementFromPoint(x, y).closest('.legend, .modebar')"
    heights = [box["y"] + k / 10 * box["height"] for k in walk.random.sample(range(2, 9), 7)]
    y = next(y for y in heights if walk.page.evaluate(is_free, [x, y]))
    return (x, y), (box["x"] + share * box["width"], y)


def _drag_twice(walk, what, controls, path_to, touch):
    before, charts, seen = walk.screen.link, walk.screen.charts, []
    for share in _shares(walk):
        walk.note(f"{'touch' if touch else 'drag'} {what} to {share:.2f}")
        with _holding(walk, *path_to(share), touch):
            seen.append([_shown(walk, control) for control in controls])
        if len(controls) == 2:
            done = [effects.placed(*map(to_number, seen[-1])), effects.only(before, "lam")]
        else:
            done = effects.changed(before, controls[0].name, seen[-1][0])
        if len(seen) == 2 or walk.random.random() < 0.5:
            if walk.expect(*done).charts != charts and len(seen) == 1:
                return  # the case has become infinite, and what was dragged may be gone
        else:
            walk.note("without waiting")
    assert seen[0] != seen[1], f"both drags gave {seen[0]}"


def drag_slider(walk, touch=False, kind="slider"):
    control = _control(walk, kind)
    _drag_twice(walk, control.name, [control], lambda x: _on_slider(walk, control, x), touch)


def drag_sidebar_slider(walk):
    drag_slider(walk, walk.can_touch and walk.random.random() < 0.5, "thumb")


def _draggable(walk):
    """Each chart that can be dragged, with the controls that this moves."""
    names = {x: ["lambda", "c"] if y == "point" else [y] for x, y in walk.screen.charts.items()}
    controls = {chart: [*map(walk.screen.control, x)] for chart, x in names.items()}
    return [(chart, x) for chart, x in controls.items() if all(x)]


def drag_chart(walk, touch=False):
    chart, controls = _one_of(walk, _draggable(walk))
    _drag_twice(walk, f"the chart {chart}", controls, lambda x: _on_chart(walk, chart, x), touch)


def touch_slider(walk):
    drag_slider(walk, touch=True)


def touch_chart(walk):
    drag_chart(walk, touch=True)


def press_arrows(walk):
    control, before = _control(walk, "slider", "thumb"), walk.screen.link
    key, times = walk.random.choice(["ArrowLeft", "ArrowRight"]), walk.random.randint(1, 4)
    walk.note(f"press {key} {times} times on {control.name}")
    walk.page.locator(control.selector).focus()
    for _ in range(times):
        walk.page.keyboard.press(key)
    value = _shown(walk, control)
    # A slider with whole steps may need more presses to reach another value.
    moved = [] if value == control.value else effects.changed(before, control.name, value)
    walk.expect(*moved)


def _type(walk, valid=True, box=None):
    box = box or _control(walk, "box")
    texts = _FORMULAS.get(box.name) or _NUMBERS.get(setting_of(box.name), _OTHER_NUMBERS)
    text = _one_of(walk, (x for x in (texts if valid else _NONSENSE) if x != box.value))
    walk.note(f"type {text!r} in {box.name}")
    walk.page.locator(box.selector).click()
    walk.page.keyboard.press("ControlOrMeta+a")
    walk.page.keyboard.type(text)
    return box.name, text


def type_and_enter(walk, valid=True):
    before, (name, text) = walk.screen.link, _type(walk, valid)
    key = walk.random.choice(["Enter", "Enter", "Tab"])
    walk.note(f"press {key}")
    walk.page.keyboard.press(key)
    walk.expect(effects.entered(name, text), effects.only(before, *[setting_of(name)] * valid))


def type_nonsense(walk):
    type_and_enter(walk, valid=False)


def _click(walk, part):
    """As a hand does, which waits for nothing."""
    part.evaluate("(part) => part.scrollIntoView({ block: 'center', behavior: 'instant' })")
    part.click(force=True)


def _press(walk, label):
    walk.note(f"click {label!r}")
    _click(
        walk, walk.page.get_by_test_id("stMain").get_by_role("button", name=label, exact=True).first
    )


def click_button(walk):
    label, before = _one_of(walk, walk.screen.buttons), walk.screen.link
    settings, effect = effects.of_button(label, before)
    _press(walk, label)
    walk.expect(effect, effects.only(before, *settings))


def type_and_click_button(walk):
    label, before = _one_of(walk, walk.screen.buttons), walk.screen.link
    settings, effect = effects.of_button(label, before)
    name, text = _type(walk, valid=walk.random.random() < 0.8)
    _press(walk, label)

    def pressed(screen):  # unless what was typed is refused, or has taken the button away
        if not screen.complains_of(name) and label in screen.buttons:
            effect(screen)

    kept = (
        []
        if setting_of(name) in settings and text not in _NONSENSE
        else [effects.entered(name, text)]
    )
    walk.expect(pressed, *kept, effects.only(before, setting_of(name), *settings))


def type_and_click_chart(walk):
    (chart, controls), before = _one_of(walk, _draggable(walk)), walk.screen.link
    names, (name, text) = [x.name for x in controls], _type(walk)
    walk.note(f"click on the chart {chart}")
    with _holding(walk, *[_on_chart(walk, chart, _shares(walk)[0])[1]] * 2, touch=False):
        seen = _shown(walk, controls[0])
    done = [] if name in names else [effects.entered(name, text)]
    done += [effects.entered(names[0], seen)] if len(names) == 1 else []
    walk.expect(*done, effects.only(before, *map(setting_of, [name, *names])))


def _open_another(walk):
    title = _one_of(walk, (x for x in PAGES if x != walk.screen.page))
    walk.note(f"go to {title}")
    walk.page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
    return effects.on_page(title)


def navigate(walk):
    walk.expect(effects.carried(walk.screen.link), _open_another(walk))


def type_and_navigate(walk):
    """The link is left with what was typed, as Back then shows."""
    before, (name, text) = walk.screen, _type(walk)
    has_left = _open_another(walk)

    def left(screen):  # unless what was typed is refused, which holds the click back
        if not screen.complains_of(name):
            has_left(screen)

    arrived = walk.expect(left, effects.carried(before.link, setting_of(name))).link
    if arrived.page == before.page:
        return
    _travel(walk, -1)
    walk.expect(effects.on_page(before.page), effects.carried(arrived))
    if name in _NUMBERS and name != "dial":  # the others may refuse it
        walk.expect(effects.entered(name, text))
    _travel(walk, 1)


def follow_link(walk):
    """One of the Tour's, or a cell of the map on Tails."""
    if "map" in walk.screen.charts:
        walk.note("click on the map")
        place = _on_chart(walk, "map", walk.random.uniform(0.3, 0.9))[1]
        walk.page.mouse.move(*place)
        walk.page.wait_for_selector("[data-testid=chart-map] .hovertext")
        walk.page.mouse.click(*place)
        walk.expect(effects.on_page("Explore"))
        return
    links = walk.page.get_by_test_id("stPageLink-NavLink").filter(has_not_text="Write your own")
    link = _one_of(walk, links.all())
    walk.note(f"follow {link.text_content()!r}")
    link.hover()
    address = link.evaluate("(link) => link.href")
    _click(walk, link)
    walk.expect(effects.at_address(address))


def jump_to(walk, address):
    """As the history would, which is quicker than loading the app again."""
    walk.note(f"jump to {address}")
    walk.page.evaluate("(address) => history.pushState({}, '', address)", address)
    walk.page.evaluate("dispatchEvent(new PopStateEvent('popstate'))")
    walk.expect(effects.at_address(address))


def choose(walk):
    control, before = _control(walk, "list"), walk.screen.link
    title = _one_of(walk, (x for x in TITLES[setting_of(control.name)] if x != control.value))
    walk.note(f"choose {title!r} for {control.name}")
    walk.page.locator(control.selector).click()
    walk.page.keyboard.press("ControlOrMeta+a")
    walk.page.keyboard.insert_text(title)
    walk.page.get_by_role("option", name=title, exact=True).click()
    walk.expect(*effects.changed(before, control.name, title))


def switch(walk):
    control, before = _control(walk, "toggle", "segments", "pills"), walk.screen.link
    parts = walk.page.locator(control.selector)
    if control.kind == "toggle":
        place, value = 0, not control.value
    elif control.kind == "segments":
        place = value = _one_of(walk, (k for k in range(parts.count()) if k != control.value))
    else:
        place = walk.random.randrange(parts.count())
        value = sorted({*control.value} ^ {parts.nth(place).text_content()})
    walk.note(f"set {control.name} to {value}")
    parts.nth(place).click()
    walk.expect(*effects.changed(before, control.name, value))


def _travel(walk, way):
    address = walk.page.evaluate(
        "(k) => navigation.entries()[navigation.currentEntry.index + k]?.url", way
    )
    if not address:
        raise Unavailable
    walk.note("Back" if way < 0 else "Forward")
    walk.page.evaluate("(way) => history.go(way)", way)
    walk.expect(effects.at_address(address))


def back(walk):
    _travel(walk, -1)


def back_and_forward(walk):
    """One change is one step of the history."""
    before = walk.screen
    type_and_enter(walk)
    if walk.screen.address != before.address:
        _travel(walk, -1)
        walk.expect(effects.at_address(before.address))
        _travel(walk, 1)


def copy_link(walk):
    typed = [effects.entered(*_type(walk))] if walk.random.random() < 0.7 else []
    walk.note("click 'Copy the link'")
    walk.page.evaluate("window.copied = ''")
    _click(walk, walk.page.locator(".st-key-copy-link button"))
    walk.expect(*typed, effects.copied_this_view)


def restart(walk):
    """A drag is released while the server is down, and a change follows as soon as it is up."""
    control, before, share = _control(walk, "slider"), walk.screen.link, _shares(walk)[0]
    others = [x for x in walk.screen.controls if x.kind == "box" and x.usable]
    others = [
        x for x in others if setting_of(x.name) not in (setting_of(control.name), *effects.POINT)
    ]
    walk.note(f"drag {control.name} to {share:.2f}, stop the server, let go, start the server")
    with _holding(walk, *_on_slider(walk, control, share), touch=False):
        done = [effects.entered(control.name, _shown(walk, control))]
        walk.server.stop()
        walk.page.wait_for_selector(".stApp:not([data-test-connection-state=CONNECTED])")
    walk.server.start()
    walk.page.wait_for_selector("[data-test-connection-state=CONNECTED]")
    settings = [setting_of(control.name)]
    if others:
        name, text = _type(walk, box=walk.random.choice(others))
        walk.page.keyboard.press("Enter")
        overrides = effects.may_change(setting_of(name))
        done = [*([] if settings[0] in overrides else done), effects.entered(name, text)]
        settings.append(setting_of(name))
    walk.expect(*done, effects.only(before, *settings))


BY_TOUCH = {touch_slider, touch_chart}
# With how often each is drawn.
MOVES = {
    **dict.fromkeys([drag_slider, drag_chart, type_and_enter, type_and_click_button], 4),
    **dict.fromkeys([choose, switch, click_button, navigate], 4),
    **dict.fromkeys([touch_slider, touch_chart, drag_sidebar_slider, press_arrows], 2),
    **dict.fromkeys([type_nonsense, type_and_click_chart, type_and_navigate, follow_link], 2),
    **dict.fromkeys([back, back_and_forward, copy_link], 2),
    restart: 1,
}
