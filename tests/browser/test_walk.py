"""The short walk: every move and every page. A seed draws the controls and the values."""

import pytest

from tests.browser import walk_moves as moves
from tests.browser.walk_checks import PARTS
from tests.browser.walk_run import walking
from tests.cases import case

ROUTE = {
    "/": [moves.drag_chart, moves.type_and_click_chart, moves.restart, moves.copy_link],
    "/duality": [moves.touch_chart, moves.type_and_click_button, moves.type_nonsense],
    "/data": [moves.touch_slider, moves.click_button, moves.back_and_forward],
    "/pac-bayes": [moves.drag_sidebar_slider, moves.type_and_enter],
    "/tails": [moves.switch, moves.follow_link, moves.choose],
    "/compare?compare=chi2;kl": [moves.drag_slider, moves.navigate, moves.back],
    "/geometry": [moves.type_and_enter, moves.switch],
    "/tour?step=2": [moves.press_arrows, moves.type_nonsense],
    "/tour?step=4": [moves.type_and_navigate],
}


def test_the_route_has_every_move():
    assert set().union(*ROUTE.values()) == moves.MOVES.keys()


@pytest.mark.parametrize(
    ("stops", "pages"),
    [
        case(3, ["Explore", "Duality", "Data"], is_usual=True),
        case(len(ROUTE), list(PARTS), is_usual=False),
    ],
)
def test_the_screen_the_link_and_the_core_agree_along_a_walk(browser, stops, pages):
    with walking(browser, seed=1) as walk:
        for address, planned in list(ROUTE.items())[:stops]:
            if address != "/":
                walk.make(moves.jump_to, address)
            for move in planned:
                walk.make(move)
        assert walk.checked == {(page, part) for page in pages for part in PARTS[page]}
