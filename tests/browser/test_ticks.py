"""The ticks of an uneven axis, which is linear near a centre and logarithmic far from it."""

import numpy as np
import pytest

from tests.pages.running import to_number

TICKS = """async (axes) => {
  const loaded = performance.getEntriesByType("resource").map(({ name }) => name);
  const channel = loaded.find((name) => name.endsWith("/channel.js"));
  const { ticks, warpScale } = await import(new URL("scales.js", channel));
  return axes.map(([warp, range, count]) => ticks(warpScale(warp), range, count));
}"""


def test_no_odd_value_is_squeezed_between_the_round_ones(explore):
    ticks = explore("/?divergence=kl&clip=20").layout("plane")["yaxis"]["ticktext"]
    assert len(ticks) > 5
    assert {text.lstrip("−") for text in ticks} <= {"0", "1", "2", "5", "10", "20", "50"}


def test_any_axis_has_at_least_three_ticks_each_at_its_own_value(explore):
    rng = np.random.default_rng(14)
    axes = [
        (
            {"centre": rng.normal() * 10 ** rng.uniform(-2, 4), "width": 10 ** rng.uniform(-2, 2)},
            [-rng.uniform(0, 6), rng.uniform(2, 12)],
            int(rng.integers(4, 13)),
        )
        for _ in range(1000)
    ]
    axes.append(({"centre": 9.9, "width": 1}, [-2, 4], 4))  # 10 and 20 leave no very wide gap
    answers = explore().page.evaluate(TICKS, axes)
    for (warp, (low, high), _), found in zip(axes, answers, strict=True):
        values = np.array([to_number(text) for text in found["ticktext"]])
        places = np.arcsinh((values - warp["centre"]) / warp["width"])
        assert len(values) >= 3
        assert found["tickvals"] == pytest.approx(places)
        assert (np.diff([low, *places, high]) >= 0).all()
