"""Tails and Data under the mouse."""

import pytest

from tests.pages.running import to_number


def test_the_envelope_follows_a_drag_without_python_and_is_exact_on_release(explore):
    app = explore("/tails")
    before, sent = app.drawn("envelope", "envelope-chi2"), len(app.sent)
    app.slide("budget", 0.8)
    exact = 1.5 + (0.75 * to_number(app["input-budget"].input_value())) ** 0.5
    assert to_number(app.cells("means", "Pearson")[1]) == pytest.approx(exact, rel=5e-3)
    assert app.drawn("envelope", "envelope-chi2")["bottom"] < before["bottom"] - 10
    assert len(app.sent) == sent
    app.release()
    assert app.cells("means", "Pearson")[1].exact == pytest.approx(exact, rel=1e-9)
