"""Dragging two densities."""

import pytest
from scipy import stats

import fdiv_core as fd
from fdiv_core.losses import parse_loss

LINK = "/two-distributions?v=2&compare=kl&gap=0&model=normal"


def drag(app, handle, pixels):
    """Drag a handle, which must stay under the pointer while Python's answers arrive."""
    x, y = app.centre_of("densities", handle)
    app.page.mouse.move(x, y)
    app.page.mouse.down()
    for step in range(1, 7):
        app.page.mouse.move(x + pixels * step / 6, y)
        app.next_frame()
        assert app.centre_of("densities", handle)[0] == pytest.approx(x + pixels * step / 6, abs=3)
        app.page.wait_for_timeout(60)


def test_a_density_moves_by_its_top_and_stretches_by_its_side(explore):
    app = explore(f"{LINK}&truth=0.5*normal:loc=-2%2B0.5*gamma:shape=3")
    drag(app, "nu-top1", 120)
    app["chart-charges"].get_by_text("KL ≈").wait_for()
    app.page.mouse.up()
    app.idle()
    drag(app, "pi-side0", 40)
    app.page.mouse.up()
    app.idle()
    truth, model = (dict(parse_loss(app.link[name]).values) for name in ("truth", "model"))
    assert (truth["loc1"], truth["scale2"], model["loc"]) == (-2, 1, 0)
    assert min(truth["loc2"], model["scale"]) > 1.5
    exact = fd.divergence("kl").between(app.link["truth"], app.link["model"])
    assert f"KL = {exact:.4g}" in app["chart-charges"].text_content()


def test_the_preview_of_a_shape_is_what_the_core_gives(explore):
    app = explore(f"{LINK}&truth=gamma:shape=2")
    app.slide("truth-shape", 0.6)
    app.slide("truth-shape", 0.7)
    shape, (x, _) = (
        float(app["input-truth-shape"].input_value()),
        app.centre_of("densities", "nu-side0"),
    )
    left, right = (app.centre_of("densities", f"pi-{handle}0")[0] for handle in ("top", "side"))
    app.page.mouse.up()
    app.idle()
    level = stats.norm.cdf(1)  # of the side's handle
    assert shape > 2.5
    assert (x - left) / (right - left) == pytest.approx(stats.gamma.ppf(level, shape), 0.02)
