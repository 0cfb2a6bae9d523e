"""Series, masked arrays and float32 give what a clean list does, and results survive pickling."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import fdiv_core as fd
from tests.cases import DIVERGENCE_SPECS, LOSS_SPECS

KL, FOUR = fd.divergence("kl"), [1, 2, 3, 10]
ASSUMED = {"sub_gaussian": 1, "n": 9}
PAIRINGS = [
    lambda a, b: fd.empirical(a, b).mean,
    lambda a, b: KL.between(a, b),
    lambda a, b: fd.certificate(KL, a, prior=b, **ASSUMED).value,
    lambda a, b: fd.certificate(KL, a, posterior=b, **ASSUMED).value,
]
BROADCASTS = [
    lambda a, b: fd.bound(KL, FOUR, 0.1, a, b),
    lambda a, b: fd.extended_bound("chi2", FOUR, a, b, 5),
    lambda a, b: fd.worst_probability(KL, a, b),
    lambda a, b: fd.worst_quantile(KL, "normal", b, a),
]


@pytest.mark.parametrize("call", PAIRINGS + BROADCASTS)
def test_series_are_paired_by_label_or_refused(call):
    first, second = pd.Series([0.3, 0.7], ["a", "b"]), pd.Series([0.9, 0.1], ["b", "a"])
    assert np.array_equal(call(first, second), call([0.3, 0.7], [0.1, 0.9]))
    assert np.array_equal(call(first, second.to_numpy()), call([0.3, 0.7], [0.9, 0.1]))
    for labels in (["a", "c"], ["a", "a"], [0, 1]):
        with pytest.raises(fd.InputError, match=r"cannot be paired by label.*to_numpy"):
            call(first, second.set_axis(labels))


def test_repeated_labels_pair_only_in_the_same_order():
    values, weights = pd.Series([1, 2, 6], list("aab")), pd.Series([1, 1, 2], list("aab"))
    assert fd.empirical(values, weights).mean == 3.75
    with pytest.raises(fd.InputError, match="once each"):
        fd.empirical(values, weights[::-1])


@pytest.mark.parametrize("call", PAIRINGS)
def test_a_masked_row_is_left_out(call):
    masked = np.ma.masked_invalid([0.3, np.nan, 0.7])
    assert call(masked, [0.9, 0.5, 0.1]) == call([0.3, 0.7], [0.9, 0.1])
    assert call([0.9, 0.5, 0.1], masked) == call([0.9, 0.1], [0.3, 0.7])


def test_a_masked_loss_and_a_masked_risk():
    masked = np.ma.masked_equal([1, 2, -9999, 3, 10], -9999)
    assert fd.optimize(KL, masked, 0.1) == fd.optimize(KL, FOUR, 0.1)
    assert fd.mean_interval(KL, masked) == fd.mean_interval(KL, FOUR)
    given = {"loss_range": (1, 10), "n": 99}
    found, clean = (fd.certificate(KL, risks, **given) for risks in (masked, FOUR))
    assert found.posterior.tolist() == np.insert(clean.posterior, 2, 0).tolist()
    with pytest.raises(fd.InputError, match="every row of values is masked"):
        fd.empirical(np.ma.masked_all(3))
    with pytest.raises(fd.InputError, match=r"x\.compressed"):
        fd.survival(FOUR, masked)


@pytest.mark.parametrize("kind", [np.float32, np.float16])
def test_narrow_weights_and_levels_are_the_decimals_that_they_print_as(kind):
    losses, weights = [0, 10, 100, 1000], np.array([0.9, 0.05, 0.04, 0.01], kind)
    for given in (weights, pd.Series(weights)):
        loss = fd.empirical(losses, given)
        for levels in ([0.9, 0.95, 0.99], np.array([0.9, 0.95, 0.99], kind)):
            assert [fd.value_at_risk(loss, x) for x in levels] == losses[:3]
            assert fd.worst_quantile(KL, loss, 0, levels).tolist() == losses[:3]


@pytest.mark.parametrize(
    "name", [*DIVERGENCE_SPECS, "custom:g=t^2", "reverse:custom:f=(t-1)^2", "reverse:custom:g=t^2"]
)
def test_a_divergence_and_its_optimum_can_be_pickled(name):
    best = fd.optimize(div := fd.divergence(name), FOUR, 0.1)
    copied_div, copied_best = pickle.loads(pickle.dumps((div, best)))
    assert fd.optimize(copied_div, FOUR, 0.1) == copied_best == best


def test_every_loss_can_be_pickled():
    fit = fd.fitted_tail(np.geomspace(1, 9, 200))
    for loss in (*map(fd.loss, LOSS_SPECS), fd.loss("normal:loc=2").clip(3), fit):
        best = fd.optimize("chi2", loss, 0.1)
        assert fd.optimize("chi2", pickle.loads(pickle.dumps(loss)), 0.1) == best


def test_a_closed_pipe_is_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    program = "import sys; from fdiv_core.cli import main; sys.exit(main())"
    words = ["bound", "--divergence", "kl", "--loss", "normal", "--budget", "1"]
    done = subprocess.run(
        [sys.executable, "-c", program, *words], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
