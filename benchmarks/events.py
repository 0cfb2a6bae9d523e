"""A curve of worst probabilities in one call, beside `optimize` on a Bernoulli loss for each."""

from functools import partial

import numpy as np

import fdiv_core as fd
from benchmarks.report import require_agreement, seconds, speed_up

BUDGET = 0.1
CHANCES = np.geomspace(1e-9, 0.5, 200)


def _one_by_one(div: fd.Divergence, losses: list[fd.Loss]) -> list[float]:
    return [fd.optimize(div, loss, BUDGET).value for loss in losses]


def beside_optimize() -> None:
    losses = [fd.loss("bernoulli", p=chance) for chance in CHANCES]
    for div in map(fd.divergence, ("chi2", "kl", "hellinger", "reverse_kl", "tv")):
        ours = partial(fd.worst_probability, div, CHANCES, BUDGET)
        peer = partial(_one_by_one, div, losses)
        work = f"{CHANCES.size} worst probabilities under {div.label}, beside `optimize`"
        for mine, theirs in zip(ours(), peer(), strict=True):
            require_agreement(work, mine, theirs, 1e-9)
        speed_up(work, *seconds(ours, peer, repeats=9), 20)
