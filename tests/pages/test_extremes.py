"""No link breaks any page."""

import numpy as np
import plotly.graph_objects as go
import pytest

from fdiv_core.divergences.catalogue import DIVERGENCES
from fdiv_core.losses.catalogue import LOSSES
from tests.pages.running import assert_drawable, boards_of, opened

EXTREMES = [0, 1, -1, 1e-300, 1e-9, 0.02, 0.5, 1.0001, 3, 250, 1e9, 1e300, -1e9]
FORMULAS = ["f=t*log(t)", "f=(sqrt(t)-1)^2", "f=1e9*(t-1)^4", "g=t^t", "g=t^1.5", "f=t^-9-1"]


def extreme_query(seed):
    rng = np.random.default_rng(seed)

    def spec(catalogue):
        entry = rng.choice(list(catalogue.values()))
        values = {
            p.name: rng.choice(EXTREMES if rng.random() < 0.25 else [*p.slider, p.example])
            for p in entry.parameters
        }
        return f"{entry.name}:" + ",".join(f"{name}={x}" for name, x in values.items())

    def divergence():
        return f"custom:{rng.choice(FORMULAS)}" if rng.random() < 0.15 else spec(DIVERGENCES)

    query = {"divergence": divergence(), "loss": spec(LOSSES)}
    numbers = ("budget", "lam", "c", "clip", "tail", "boost", "order", "t", "s")
    numbers += (
        "confidence",
        "top",
        "level",
        "cap",
        "n",
        "epsilon",
        "repeat",
        "prior_width",
        "dial",
    )
    query |= {name: rng.choice(EXTREMES) for name in numbers if rng.random() < 0.5}
    return query | {
        "compare": ";".join(divergence() for _ in range(rng.integers(4))),
        "form": rng.choice(["plain", "refined"]),
        "match": rng.choice(["raw", "curvature", "nu"]),
        "assume": rng.choice(["bounded", "exponential", "moments", "hlogh"]),
        "follow": int(rng.random() < 0.2),
        "printed": rng.integers(2),
        "step": seed % 8 + 1,
        "exercise": int(rng.random() < 0.1),
        "present": int(rng.random() < 0.2),
    }


def check_link(page, query):
    app = opened(page, **query)
    boards = boards_of(app)
    assert any(content["figures"] or "tables" in content for content in boards) or (
        app.error or app.info or app.main.subheader
    )
    for content in boards:
        assert_drawable(content)
        if "best" in content.get("readout", {}):
            assert content["readout"]["value"] >= content["readout"]["best"]["value"]
        if ladder := content.get("tables", {}).get("ladder"):
            assert ladder["rows"][0]["cells"][0] == "The optimum"


@pytest.mark.parametrize(
    ("page", "seed"),
    [
        (page, seed)
        for page, count in {
            "explore": 90,
            "compare": 25,
            "duality": 25,
            "tails": 3,
            "data": 12,
            "pac-bayes": 20,
            "tour": 16,
        }.items()
        for seed in range(count)
    ],
)
def test_no_link_breaks_a_page(page, seed, monkeypatch):
    monkeypatch.setattr("pages.ui.turns._PATIENCE_SECONDS", 2.0)  # hopeless cases give up sooner
    check_link(page, extreme_query(seed))


@pytest.mark.parametrize(
    ("page", "query"),
    [
        ("explore", {}),
        ("explore", {"divergence": "kl"}),
        ("explore", {"divergence": "js", "clip": 9}),
        ("compare", {"match": "nu", "printed": 1}),
        ("tails", {}),
        ("data", {}),
        ("pac-bayes", {"experiments": 1, "n": 30}),
        ("duality", {"divergence": "vincze_le_cam", "clip": 9}),
    ],
)
def test_figures_are_valid_plotly(page, query):
    for content in boards_of(opened(page, **query)):
        for figure in content["figures"].values():
            figure["layout"]["font"]["family"] = "serif"
            assert go.Figure(figure).layout.title.text
