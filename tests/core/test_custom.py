"""A user's own f or g."""

import math

import cvxpy as cp
import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import xlogy

import fdiv_core as fd
from fdiv_core.formula.naming import parse_divergence, reverse_of
from fdiv_core.formula.parsing import Formula
from tests.cases import div_of, loss_of

H = np.array([1.0, 2, 3, 10])
BOUNDED = [fd.empirical(H), loss_of("pareto:alpha=2.5", 20), loss_of("beta:a=2,b=5")]
UNBOUNDED = [
    loss_of(text)
    for text in ("pareto:alpha=3", "pareto:alpha=2.01", "student_t:df=4", "gamma:shape=2", "normal")
]


def custom(f):
    return fd.divergence("custom", f=f)


def assert_same_optima(div, twin, multiple, losses):
    for loss in losses:
        for budget in (1e-6, 0.1, 0.6, 5):
            mine, known = fd.optimize(div, loss, multiple * budget), fd.optimize(twin, loss, budget)
            assert mine.value == pytest.approx(known.value, rel=1e-9, abs=1e-10), (loss, budget)


@pytest.mark.parametrize(
    ("name", "twin", "multiple"),
    [
        ("f=t*log(t)", "kl", 1),
        ("f=(t-1)^2", "chi2", 1),
        ("f=T · LOG2(T)", "kl", 1 / math.log(2)),
        ("f=1e-6*(t−1)²", "chi2", 1e-6),
        ("f=t**1.1 - 1", "power:p=1.1", 1),
        ("f=t^8 - 1", "power:p=8", 1),
        ("f=exp(t) - e", "exp", 1),
        ("f=(sqrt(t) - 1)^2", "hellinger", 2),
        ("f=t - 1 - ln(t)", "reverse_kl", 1),
        ("f=(t-1)^2/t", "reverse_chi2", 1),
        ("f=t*log(t) - (t+1)*log((t+1)/2)", "js", 2),
        ("f=(t-1)^2/(t+1)", "vincze_le_cam", 1),
        ("f=abs(t-1)/2", "tv", 1),
        ("g=t^2", "chi2", 0.25),
        ("g=t^3/6.75 + 5*t", "power:p=1.5", 1),
        ("g=t*log(t) - t", "exp", 1),
    ],
)
def test_a_formula_reproduces_the_catalogue(name, twin, multiple):
    div, known = div_of(f"custom:{name}"), div_of(twin)
    assert_same_optima(div, known, multiple, BOUNDED + UNBOUNDED)
    assert div.curvature == pytest.approx(multiple * known.curvature, rel=1e-7)
    assert div.largest_budget == pytest.approx(multiple * known.largest_budget)
    for pair in ([0.2, 0.8], [0.0, 1.0]):
        distance = multiple * known.between(pair, [0.6, 0.4])
        assert div.between(pair, [0.6, 0.4]) == pytest.approx(distance, rel=1e-9)


@pytest.mark.parametrize("f", [lambda t: t * np.log(t), lambda t: xlogy(t, t)])
def test_a_numpy_callable_has_its_growth_worked_out(f):
    assert_same_optima(custom(f), div_of("kl"), 1, BOUNDED + UNBOUNDED)


@pytest.mark.parametrize(
    ("f", "twin", "multiple"),
    [
        (lambda t: t * math.log(t) if t > 0 else 0.0, "kl", 1),
        (lambda t: np.where(t > 1, (t - 1) ** 2, (1 - t) ** 2), "chi2", 1),
        (lambda t: (math.sqrt(t) - 1) ** 2, "hellinger", 2),
    ],
)
def test_any_other_callable_needs_a_bounded_loss(f, twin, multiple):
    div = custom(f)
    assert_same_optima(div, div_of(twin), multiple, BOUNDED)
    with pytest.raises(fd.InputError, match=r"could not be established.*Clip the loss"):
        fd.optimize(div, loss_of("normal"), 0.1)
    with pytest.raises(fd.InputError, match="could not be established"):
        fd.bound(div, loss_of("normal"), 0.1, 1, 0)


def test_the_bound_uses_f_as_it_was_typed():
    lam, c = np.array([0.05, 0.05, 0.5, 0.5]), np.array([-10.1, 3, 8.1, 30])
    s = lam[:, None] * (H - c[:, None])
    hellinger = np.where(s < 1, s / (1 - s), np.inf).mean(axis=1)
    chi2 = np.where(s > -2, s + s * s / 4, -1).mean(axis=1)
    for f, moment in (("(sqrt(t)-1)^2", hellinger), ("(t-1)^2", chi2)):
        found = fd.bound(custom(f), fd.empirical(H), 0.1, lam, c)
        assert found == pytest.approx(c + (moment + 0.1) / lam, rel=1e-9)


@pytest.mark.parametrize(
    ("f", "conic"),
    [
        ("(t-1)^4", lambda t: cp.power(t - 1, 4)),
        ("(t-1)*log(t)", lambda t: -cp.entr(t) - cp.log(t)),
        ("abs(t-1) + (t-1)^2", lambda t: cp.abs(t - 1) + cp.square(t - 1)),
        ("max(abs(t-1), 3*t - 4)", lambda t: cp.maximum(cp.abs(t - 1), 3 * t - 4)),
        ("log(cosh(t-1))", lambda t: cp.logistic(2 * (t - 1)) - (t - 1) - math.log(2)),
    ],
)
@pytest.mark.parametrize("budget", [0.05, 0.7])
def test_agrees_with_a_conic_solver(f, conic, budget):
    ratio = cp.Variable(4, nonneg=True)
    constraints = [cp.mean(ratio) == 1, cp.mean(conic(ratio)) <= budget]
    truth = cp.Problem(cp.Maximize(H @ ratio / 4), constraints).solve(solver=cp.CLARABEL)
    div = custom(f)
    best = fd.optimize(div, fd.empirical(H), budget)
    assert best.value == pytest.approx(truth, rel=1e-6)
    assert fd.bound(div, fd.empirical(H), budget, best.lam, best.c) == pytest.approx(truth, 1e-6)


@pytest.mark.parametrize(("f", "tangent"), [("1/t - 1", 0), ("(t-1)^2/t", 1)])
def test_an_atom_on_the_very_edge_of_the_domain(f, tangent):
    exact = 10 + (np.mean(1 - 2 * np.sqrt(0.5 * (10 - H))) + 0.1) / 0.5
    div = custom(f)
    found = fd.bound(div, fd.empirical(H), 0.1, 0.5, 10 - tangent / 0.5)
    assert found == pytest.approx(exact, rel=1e-9)
    assert div.conjugate(np.array([tangent])) == pytest.approx([1 + tangent], rel=1e-9)


def test_straight_pieces_of_f_on_a_continuous_law():
    def conjugate(s):
        return max(-1, s, 1.5 * s - 0.5)  # over the corners t = 0, 1 and 1.5

    div = custom("max(abs(t-1), 3*t - 4)")
    moment = quad(lambda h: conjugate(4 * (h - 0.4)), 0, 1, points=[0.15, 0.65])[0]
    assert fd.bound(div, loss_of("uniform"), 0, 4, 0.4) == pytest.approx(0.4 + moment / 4, 1e-10)
    assert fd.optimize(div, loss_of("uniform"), 0.6).gap < 1e-8


@pytest.mark.parametrize(
    ("name", "loss", "outcome"),
    [
        ("f=t^(5/3) - 1", "pareto:alpha=2.5", "infinite"),
        ("f=t^(5/3) - 1", "pareto:alpha=2.501", "attained"),
        ("f=(t+1)^3 - t^3 - 7", "pareto:alpha=1.9", "infinite"),
        ("f=max(t^2 - 1, t^3 - 1e6)", "pareto:alpha=1.9", "attained"),
        ("f=t^2*log(1 + 1/t) - log(2)", "normal", "infinite"),
        ("f=t^t - 1", "pareto:alpha=1.3", "attained"),
        ("f=t*log(1+t)^2 - log(2)^2", "exponential", "attained"),
        ("f=t*log(1+t)^2 - log(2)^2", "pareto:alpha=50", "infinite"),
        ("f=t*log(1+t)^2 - log(2)^2", "lognormal:sigma=1", "undecided"),
        ("f=t^2*log(1+t)^3 - log(2)^3", "pareto:alpha=2", "undecided"),
        ("f=t*log(log(t+e)) - log(log(1+e))", "normal", "undecided"),
        ("f=-log(t)", "student_t:df=1", "infinite"),
        ("g=exp(t)", "lognormal:sigma=1", "infinite"),
        ("g=exp(t^2)", "exponential", "infinite"),
        ("g=t^1.2*log(e+t)", "pareto:alpha=1.2", "infinite"),
        ("g=t^1.2*log(e+t)", "pareto:alpha=1.4", "attained"),
    ],
)
def test_finiteness_follows_from_the_algebra_of_the_formula(name, loss, outcome):
    div = div_of(f"custom:{name}")
    if outcome == "undecided":
        with pytest.raises(fd.InputError, match="Clip the loss"):
            fd.optimize(div, loss_of(loss), 0.1)
    else:
        assert fd.optimize(div, loss_of(loss), 0.1).status == outcome


@pytest.mark.parametrize(("alpha", "budget"), [(1.6, 0.1), (2, 0.1), (3, 1e4)])
def test_an_f_that_is_flat_at_one_solves_on_heavy_tails(alpha, budget):
    best = fd.optimize(custom("(t-1)^4"), fd.loss("pareto", alpha=alpha), budget)
    assert best.gap < 1e-8 * best.value < math.inf


def test_the_need_keeps_a_logarithmic_factor():
    phrase = div_of("custom:g=t^2*log(e+t)").need.phrase
    assert phrase == "a little more than a finite moment of order 2"


def test_the_exponential_moment_limits_lambda():
    div, loss = custom("2*t*log(t)"), loss_of("exponential")
    below, beyond = fd.bound(div, loss, 0, [1.9, 2.0], 0)
    assert (below, beyond) == (pytest.approx(2 / math.e / 0.05 / 1.9, rel=1e-9), math.inf)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("f=t^2", r"f\(1\) must be 0, got 1"),
        ("f=log(t)", "must be convex"),
        ("f=(t-1)^3", "must be convex"),
        ("f=(t-1)^2 - 0.01*exp(-1000*(t-3)^2)", "near t = 2.9"),
        ("f=(t-1)^2 - 1e-250*(t-1)^3", "downwards as t → ∞"),
        ("f=1 - sqrt(2-t)", "not at t = 2"),
        ("f=max(abs(t-1) - 0.5, 0)", "must bend at t = 1"),
        ("f=t-1", "too straight"),
        ("f=9^9^9", "too large"),
        ("f=t^9^9^9", "too large"),
        ("f=1e999*t", "too large"),
        ("f=sqrt(-1)*t", "not a real number"),
        ("f=" + "t+" * 100_000 + "t", "too long"),
        ("f=" + "(" * 90 + "t" + ")" * 90, "too deep"),
        ("f=" + "-" * 150 + "t", "too deep"),
        ("f=__import__('os').getcwd()", "may use only"),
        ("f=t.real", "may use only"),
        ("f=[t for t in (1,)]", "may use only"),
        ("f=x*log(x)", "got 'x'"),
        ("f=2t", "with a \\* in each product"),
        ("f=t(1)", "must be a formula"),
        ("f=(t, 1)", "must be a formula"),
        ("f=log(*t)", "must be a formula"),
        ("f=", "must be a formula"),
        ("f=log(t, 2)", "one argument"),
        ("g=sqrt(1 + t^2)", "faster than t"),
        ("g=t", "faster than t"),
        ("g=sqrt(t)", "must be convex"),
        ("g=1/t + t^2", "not at 0"),
        ("h=t", "f=FORMULA"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_formula_is_refused_with_its_cause(name, cause):
    with pytest.raises(fd.InputError, match=cause):
        div_of(f"custom:{name}")


@pytest.mark.parametrize("given", [{}, {"f": 3}, {"f": "t", "g": "t"}, {"f": lambda: 0}])
def test_bad_arguments(given):
    with pytest.raises(fd.InputError):
        fd.divergence("custom", **given)


def test_latex_keeps_the_meaning():
    latex = Formula("f", "-(t-1)^2^3/(2*t) - (1 - 2*3*sqrt(t))").latex
    assert latex == (
        r"\frac{-\left(t - 1\right)^{2^{3}}}{2\,t} - \left(1 - 2 \cdot 3\,\sqrt{t}\right)"
    )


@pytest.mark.parametrize("name", ["custom:f=(t-1)^4", "custom:g=t^3 + t^2", "power:p=1.1"])
def test_the_reverse_swaps_the_arguments(spec, name):
    nu, pi = [0.2, 0.3, 0.5], [0.1, 0.6, 0.3]
    for text in (spec, name):
        reverse = reverse_of(parse_divergence(text))
        assert parse_divergence(str(reverse)) == reverse
        swapped = div_of(text).between(pi, nu)
        assert reverse.build().between(nu, pi) == pytest.approx(swapped, rel=1e-9)
    assert fd.divergence("reverse", of=div_of(spec)).label == div_of(f"reverse:{spec}").label


def test_the_reverse_of_a_formula_reproduces_the_catalogue():
    losses = BOUNDED + UNBOUNDED[:1]
    assert_same_optima(div_of("reverse:custom:f=-log(t)"), div_of("kl"), 1, losses)
    assert_same_optima(div_of("reverse:custom:g=t^2"), div_of("reverse_chi2"), 0.25, losses)
