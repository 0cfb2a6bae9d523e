"""Risk measures, the fitted tail, and files on the command line."""

import json
import math

import numpy as np
import pytest
from scipy import stats

import fdiv_core as fd
from fdiv_core import risk
from fdiv_core.cli import main
from fdiv_core.risk.spliced import fit_gpd, with_fitted_tail
from tests.cases import div_of

SAMPLE = fd.empirical([1, 2, 3, 10])


def test_value_at_risk_and_its_conditional_by_hand():
    twenty = fd.empirical(np.arange(1, 21))
    assert [fd.value_at_risk(twenty, b) for b in (0.55, 0.95, 0.951)] == [11, 19, 20]
    assert fd.conditional_value_at_risk(twenty, 0.9) == pytest.approx(19.5)
    assert fd.conditional_value_at_risk(SAMPLE, 0.6) == pytest.approx((2.5 + 0.45) / 0.4)
    weighted = fd.empirical([1, 2, 3], [7, 1, 2])
    assert [fd.value_at_risk(weighted, b) for b in (0.7, 0.8, 0.81)] == [1, 2, 3]


@pytest.mark.parametrize("level", [4.0001, 6, 9.9])
def test_the_budget_for_a_level_reaches_it(div, level):
    budget = fd.budget_for(div, SAMPLE, level)
    assert fd.optimize(div, SAMPLE, budget).value == pytest.approx(level, rel=1e-10)


def test_the_budget_at_and_beyond_the_ends():
    chi2 = div_of("chi2")
    assert [fd.budget_for(chi2, SAMPLE, x) for x in (3, 10, 11)] == [0, pytest.approx(3), None]
    assert fd.budget_for(div_of("reverse_kl"), SAMPLE, 10) is None


def test_only_outliers_drive_an_answer():
    values, kl = np.random.default_rng(0).normal(size=2000), div_of("kl")
    for extra, driven in (([], False), ([80], True)):
        loss = fd.empirical([*values, *extra])
        assert bool(risk.drivers(kl, loss, 0.1, fd.optimize(kl, loss, 0.1).value)) == driven


@pytest.mark.parametrize("xi", [-0.4, 0, 0.3, 1.5])
def test_the_fit_agrees_with_scipy_and_weights_count_as_repeats(xi):
    rng = np.random.default_rng(1)
    excess, counts = (
        stats.genpareto.rvs(xi, scale=3, size=300, random_state=rng),
        rng.integers(1, 4, 300),
    )
    shape, _, scale = stats.genpareto.fit(np.repeat(excess, counts), floc=0)
    assert fit_gpd(excess, 1.0 * counts) == pytest.approx((shape, scale), rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("xi", [-0.3, 0.25])
def test_the_spliced_law_agrees_with_a_fine_sample_of_itself(div, xi):
    draws = stats.genpareto.rvs(xi, size=400, random_state=np.random.default_rng(2))
    values, masses = fd.empirical(draws).atoms()
    fit = fd.fitted_tail(draws, 0.25)
    spliced, tail = fit.clip(3), fit.upper
    upper = tail.loc + tail.scale * tail.family.quantile((np.arange(10_000) + 0.5) / 10_000)
    fine = fd.empirical([*values[:300], *upper], [*masses[:300], *[0.25 / 10_000] * 10_000]).clip(3)
    assert fit.share == pytest.approx(0.25)
    assert fd.optimize(div, spliced, 0.02).value == pytest.approx(
        fd.optimize(div, fine, 0.02).value, rel=2e-4
    )


def test_a_fitted_heavy_tail_makes_kl_infinite():
    fit = fd.fitted_tail(np.random.default_rng(3).pareto(3, 5000))
    assert fd.optimize(div_of("kl"), fit, 0.1).status == "infinite"
    with pytest.raises(fd.InputError, match="10 distinct values"):
        fd.fitted_tail(np.random.default_rng(3).pareto(3, 5000), 0.001)


def test_values_that_tie_up_to_rounding_tie():
    fit = fd.fitted_tail([0] * 179 + [0.3] + [0.1 + 0.2] * 5 + [k / 10 for k in range(4, 19)])
    # The likeliest tail is uniform on (0.3, 1.8).
    assert (fit.xi, fit.share, fit.mean) == pytest.approx((-1, 0.075, (1.8 + 15 * 1.05) / 200))


@pytest.mark.parametrize("level", [100, 1e6])
@pytest.mark.parametrize("spread", [2, 10, 30])
def test_a_differenced_series_is_fitted_as_its_exact_steps_are(level, spread):
    def shape(values):
        try:
            return fd.fitted_tail(values).xi
        except fd.InputError as error:
            return str(error)

    rng = np.random.default_rng(0)
    for _ in range(10):
        cents = np.round(spread * rng.standard_t(4, 500))
        prices = level + np.r_[0, cents.cumsum()] / 100
        assert shape(np.diff(prices)) == pytest.approx(shape(cents), abs=1e-5)


def test_rounding_around_zero_is_no_part_of_a_tail():
    rng = np.random.default_rng(0)
    noise, claims = rng.normal(0, 1e-14, 970), rng.exponential(size=30)
    noisy, clean = (fd.fitted_tail(np.r_[x, claims]) for x in (noise, 0 * noise))
    assert (noisy.xi, noisy.share) == pytest.approx((clean.xi, 0.03))


@pytest.mark.parametrize("unit", [1, 1e-300, 1e300])
def test_claims_at_a_limit_are_fitted_up_to_that_limit(unit):
    fit = fd.fitted_tail(unit * np.r_[np.zeros(180), 1:11, np.full(10, 10)])
    assert (fit.xi, fit.h_max / unit, fit.mean / unit) == pytest.approx((-1, 10, 0.5))


@pytest.mark.parametrize("outlier", [1e3, 1e60, 1e300])
def test_the_fit_is_the_likeliest_however_far_an_outlier_lies(outlier):
    values = np.r_[1:201, outlier]
    fit = fd.fitted_tail(values)
    excess = values[values > fit.threshold] - fit.threshold

    def likelihood(xi, scale):
        return stats.genpareto.logpdf(excess, xi, scale=scale).sum()

    nearby = [(fit.xi * a, fit.scale * b) for a in (0.99, 1, 1.01) for b in (0.5, 0.99, 1, 1.01, 2)]
    assert max(nearby, key=lambda pair: likelihood(*pair)) == (fit.xi, fit.scale)


@pytest.fixture
def run(tmp_path, capsys):
    def run(text, *words, command=("bound", "--divergence", "kl")):
        (tmp_path / "losses.csv").write_text(text)
        status = main([*command, "--file", str(tmp_path / "losses.csv"), "--json", *words])
        printed = capsys.readouterr()
        return status, json.loads(printed.out or "null"), printed.err

    return run


def test_a_file_on_the_command_line(run):
    text = "Year;Gain;n\n2001;-1,0;2\n2002;-2,0;2\n2003;NA;2\n2004;-3,0;2\n2005;-10,0;2\n"
    status, report, errors = run(
        text, "--column", "gain", "--weights", "N", "--negate", "--confidence", "0.5"
    )
    assert (status, report["mean"], report["budget"]) == (0, 4, math.log(2))
    assert report["value"] == pytest.approx(8.50585296263)
    assert "row 4" in errors
    assert "drives this answer" in errors
    _, rows, _ = run("1\n2\n3\n10\n", "--budget", "2", command=["compare"])
    assert {row["name"]: row["value"] for row in rows}["chi2"] == pytest.approx(8.97911212877)


@pytest.mark.parametrize(
    ("words", "stops"),
    [
        ("quantile --divergence chi2 --level 0.9", True),
        ("quantile --divergence chi2 --level 0.1", False),
        ("quantile --divergence chi2 --level 0.9 --clip 5", False),
        ("probability --divergence chi2 --above 10", True),
        ("probability --divergence chi2 --above 9", False),
        ("compare --divergence tv", True),
        ("compare --divergence chi2", False),
    ],
)
def test_a_command_says_why_its_answer_stops_at_the_largest_loss(run, words, stops):
    _, report, errors = run("1\n2\n3\n10\n", "--budget", "0.8", command=words.split())
    assert (risk.explain_maximum("10") in errors) == stops
    if words.startswith("compare"):
        assert "few largest values drive" in errors
    else:
        assert ("reason" in report) == stops


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("a,b\n5,7\n2.5,1\n", "--column 'a' or --column 'b'"),
        ('loss\n"1,234"\n"2,500"\n', "--decimal"),
        ("loss\n1\n12x4\n2\n3\n", "row 3"),
        ("", "empty"),
    ],
)
def test_a_doubtful_file_gets_one_line_that_names_the_cause(run, text, named):
    status, report, errors = run(text, "--budget", "1")
    assert (status, report, errors.count("\n")) == (2, None, 1)
    assert named in errors


@pytest.mark.parametrize(
    "words", ["--loss normal --budget 1 --column a", "--budget 1", "--loss normal --confidence 0.9"]
)
def test_options_that_do_not_go_together(words):
    assert main(["bound", "--divergence", "chi2", *words.split()]) == 2


def test_hill_by_hand():
    values = np.sort(np.random.default_rng(1).pareto(2, 1000) + 1)[::-1]
    tail = risk.upper_tail(fd.empirical(values))
    counts = np.round(tail.share * 1000).astype(int)
    assert tail.index == pytest.approx([1 / np.log(values[:k] / values[k]).mean() for k in counts])


@pytest.mark.parametrize("weights", [None, np.full(1000, 3.0)])
def test_hills_band_counts_tied_rows_one_by_one(weights):
    values = np.round(np.random.default_rng(1).pareto(2, 1000) + 1, 1)
    tail = risk.upper_tail(fd.empirical(values, weights))
    assert tail.error == pytest.approx(tail.index / np.sqrt(np.round(tail.share * 1000)))


def test_a_large_sample_is_fitted_as_all_its_values_would_be():
    loss = fd.empirical(np.random.default_rng(1).pareto(3, 300_000))
    merged, whole = fd.fitted_tail(loss, 0.1), with_fitted_tail(*loss.atoms(), 0.1, loss)
    assert merged.tail.index == pytest.approx(whole.tail.index, rel=2e-3)
