"""The controls and the numbers on screen, held to the link and to the core."""

import math
import re
from contextlib import suppress
from functools import cache
from itertools import product

import numpy as np

import fdiv_core as fd
from fdiv_core import pac_bayes, paper
from fdiv_core.formula import parse_divergence
from tests.browser.walk_link import div_of, is_linked
from tests.pages.running import Printed, to_number


@cache
def optimum(div, loss, budget):
    return fd.optimize(div, loss, budget).value


def same(shown, wanted):
    """Whether a control's value is `wanted`. A number may be spelt in any way."""
    with suppress(ValueError):
        if isinstance(wanted, float | int | str) and isinstance(shown, str):
            return to_number(shown) == to_number(str(wanted))
    return shown == wanted


def assert_printed(what, text, value, digits=7, noise=0.0):
    """`digits` are those that hover must have right. The text itself must agree with hover."""
    shown = text.exact if isinstance(text, Printed) else to_number(text)
    close = math.isclose(shown, value, rel_tol=0.6 * 10.0 ** (1 - digits), abs_tol=noise)
    assert "≈" not in text, f"{what} is still a preview"
    assert close, f"{what} is {text}, and the core gives {value}"


def point_of(screen):
    """The boxes hold λ and c even where the link leaves them out."""
    return [to_number(screen.control(name).value) for name in ("lambda", "c")]


def assert_at_the_optimum(screen, link):
    link = link.staged if link.page == "Tour" else link
    value, best = fd.bound(*link.case, *point_of(screen)), optimum(*link.case)
    assert value - best <= 1e-5 * (abs(best) + link.loss.spread), (
        f"{value} is not the least, {best}"
    )


def check_controls(screen, link):
    for control in (x for x in screen.controls if is_linked(x.name) and x.value is not None):
        wanted = link.shown_by(control.name)
        is_draft = control.message.startswith("Not used")
        assert wanted is None or is_draft or same(control.value, wanted), (
            f"{control.name} shows {control.value!r}, and the link has {wanted!r}"
        )
    if link["follow"] == "1" and screen.control("lambda") and screen.control("c"):
        assert_at_the_optimum(screen, link)


def check_readout(screen, link):
    if not screen.control("lambda"):
        assert math.isinf(value := optimum(*link.case)), "a finite bound has no λ"
    else:
        lam, c = point_of(screen)
        value = fd.bound(*link.case, lam, c, link["form"] or "plain")
        assert_printed("the shift", screen.numbers["shift"], c)
        assert_printed("the price", screen.numbers["price"], link.case[2] / lam)
    assert_printed("the bound", screen.numbers["value"], value, noise=1e-9 * link.loss.spread)


def _check_optima(rows, link, divs):
    solved = [row for row in rows if row["Divergence"] in divs and row["Bound"] != "?"]
    for row in solved:
        div = divs[row["Divergence"]]
        best = optimum(div, link.loss, link.budget_of(div))
        assert_printed(div.label, row["Bound"], best, noise=1e-9 * link.loss.spread)
    bounds = [to_number(row["Bound"]) for row in solved]
    assert bounds == sorted(bounds), "the tightest is not first"


def check_ranking(screen, link):
    rows, divs = screen.tables["ranking"], {x.label: x for x in map(div_of, link.compared)}
    listed = {row["Divergence"] for row in rows} - {"True mean under ν"}
    assert listed == divs.keys(), f"the ranking and the link differ in {listed ^ divs.keys()}"
    _check_optima(rows, link, divs)


def check_balls(screen, link):
    rows, divs = screen.tables["balls"], {x.label: x for x in map(div_of, link.compared)}
    for row in rows:
        div = divs[row["Divergence"]]
        budget = link.budget_of(div)
        spent = div.between(link.numbers("probe"), link.numbers("pi"))
        assert_printed(div.label, row["Largest mean"], fd.optimize(div, link.loss, budget).value)
        assert_printed("the probe's divergence", row["ν's divergence"], spent, noise=1e-12)
    if screen.control("lambda"):
        value = fd.bound(*link.case, *point_of(screen))
        assert_printed("the bound", screen.numbers["bound"], value)


def check_ladder(screen, link):
    rungs = {row["Rung"]: row["Bound"] for row in screen.tables["ladder"]}
    noise = 1e-9 * link.loss.spread
    assert_printed("the optimum", rungs["The optimum"], optimum(*link.case), noise=noise)
    for form in ("plain", "refined") if link.div.refinable else ("plain",):
        name, value = (
            f"The {form} form at your λ and c",
            fd.bound(*link.case, *point_of(screen), form),
        )
        assert_printed(name, rungs[name], value, noise=noise)


def check_means(screen, link):
    _, *rows = screen.tables["means"]
    divs = {x.label: x for x in [*(div_of(str(x)) for x in paper.EVERY), link.div]}
    for row in (row for row in rows if row["Largest mean"] != "?"):
        div = divs[row["Divergence"]]
        budget = link.budget_of(div)
        best, noise = optimum(div, link.loss, budget), 1e-9 * link.loss.spread
        assert_printed(div.label, row["Largest mean"], best, noise=noise)


def check_usable(screen, link):
    rows, order = screen.tables["usable"], link.number("order")
    flattest = fd.divergence("power", p=paper.flattest_power(order))
    divs = {x.label: x for x in [*(div_of(str(x)) for x in paper.EVERY), flattest, link.div]}
    for label in (row["Divergence"] for row in rows):
        allowed = label in divs and paper.ASSUMPTIONS[link["assume"]].allows(divs[label], order)
        assert allowed, f"the link's assumption does not offer {label}"
    _check_optima(rows, link, divs)


def check_pair(screen, link):
    t, s = (to_number(screen.control(name).value) for name in "ts")
    f, conjugate = link.div.f(np.array([t])).item(), link.div.conjugate(np.array([s])).item()
    terms = {"f": f, "conjugate": conjugate, "product": s * t, "gap": f + conjugate - s * t}
    for name, value in terms.items():
        assert_printed(name, screen.numbers[name], value, 6, 1e-9 * (1 + abs(f) + abs(s * t)))


def check_theorem(screen, link):
    (lam, c), noise = point_of(screen), 1e-8 * link.loss.spread
    exact = fd.exact_transform(link.div, link.loss, lam).value
    assert_printed("the transform", screen.numbers["transform"], exact, 6, noise)
    for form in screen.numbers.keys() & {"plain", "refined"}:
        value = fd.bound(link.div, link.loss, 0, lam, c, form)
        assert_printed(form, screen.numbers[form], value, 6, noise)


def check_certificates(screen, link):
    rest = map(link.number, ("epsilon", "repeat", "prior_centre", "prior_width"))
    setup = pac_bayes.Setup(
        link.number("cap") or math.inf, int(link["n"]), *rest, int(link["seed"])
    )
    kinds = dict.fromkeys([("chi2", ""), ("kl", pac_bayes.ONE_SIDED), (link["divergence"], "")])
    candidates = tuple(pac_bayes.Candidate(parse_divergence(x), div_of(x), k) for x, k in kinds)
    noise = link.loss.sketch() if link["loss"] == "example" else link.loss
    rows = {row["Kind"]: row for row in screen.tables["certificates"]}
    for candidate, _, found, _ in pac_bayes.experiment(noise, setup, candidates).outcomes:
        assert_printed(candidate.label, rows[candidate.label]["Certificate"], found.value, 6)
    for label, row in rows.items():
        value, empirical = to_number(row["Certificate"]), to_number(row["Empirical"])
        assert value >= empirical * (1 - 1e-3), f"{label} is below its empirical risk"


def check_risk(screen, link):
    loss, level = link.loss, link.number("confidence")
    measures = [f(loss, level) for f in (fd.value_at_risk, fd.conditional_value_at_risk)]
    entropic = optimum(div_of("kl"), loss, -math.log1p(-level))
    values = [loss.mean, *measures, entropic, loss.h_max]
    for row, value in zip(screen.tables["risk"], values, strict=True):
        assert_printed(row["Measure"], row["Under the model"], value, 9)
    worst = [f(*link.case, level) for f in (fd.worst_quantile, fd.worst_shortfall)]
    for row, value in zip(screen.tables["risk"], [optimum(*link.case), *worst], strict=False):
        assert_printed(row["Measure"], row["At worst"], value, 9)


def check_directions(screen, link):
    for row, text in zip(screen.tables["divergences"], link.compared, strict=True):
        pair = link["truth"], link["model"]
        for heading, arguments in (("Of ν from π", pair), ("Of π from ν", pair[::-1])):
            if " = " in row[heading]:
                assert_printed(heading, row[heading], div_of(text).between(*arguments))


def check_events(screen, link):
    (div, loss, budget), (chance, *rows) = link.case, screen.tables["events"]
    quantile = next(row for row in rows if row["Measure"].endswith(" 99%"))
    nominal = fd.survival(loss, to_number(screen.control("above").value))
    assert_printed("the chance", chance["At worst"], fd.worst_probability(div, nominal, budget))
    highest = fd.worst_quantile(div, loss, budget, 0.99)
    assert_printed("the value at risk", quantile["At worst"], highest)


def check_fit(screen, link):
    shares = 0, link.number("fit_tail") or link.number("top")
    row, (sample, fit) = screen.tables["fit"][0], (link.shape("example", x) for x in shares)
    on_sample = optimum(link.div, sample, link.number("budget"))
    assert_printed("on the sample", row["On the sample"], on_sample, 6)
    if (text := row["With the fitted tail"]) != "?":
        assert_printed("with the fit", text, optimum(link.div, fit, link.number("budget")), 6)


def check_step(screen, link):
    """A step may leave out the sliders of λ and c, and then its link says where they are."""
    link = link.staged
    lam, c = (
        to_number(box.value) if (box := screen.control(control)) else link.number(name)
        for control, name in (("lambda", "lam"), ("c", "c"))
    )
    is_best = link["follow"] == "1" or lam is None
    value = optimum(*link.case) if is_best else fd.bound(*link.case, lam, c, link["form"])
    assert_printed("the bound", screen.numbers["value"], value, 6 if is_best else 7)


def check_story(screen, link):
    """Where a step draws the worst case, it writes the mean of that on the chart."""
    if link.step["charts"] == ["measures"] and link["lesson"] == "tour":
        told = f"mean of ν*: {float(f'{optimum(*link.staged.case):.4g}'):g}"
        assert told in screen.words, f"the step does not tell of {told}"


# By page, and then by the name of the number, table or control that is checked.
PARTS = {
    "Explore": {"value": check_readout},
    "Two distributions": {"divergences": check_directions},
    "Compare": {"ranking": check_ranking, "ladder": check_ladder},
    "Geometry": {"balls": check_balls},
    "Tails": {"means": check_means, "usable": check_usable},
    "Duality": {"gap": check_pair, "transform": check_theorem},
    "PAC-Bayes": {"certificates": check_certificates},
    "Tour": {"value": check_step, "measures": check_story},
    "Data": {"risk": check_risk, "events": check_events, "fit": check_fit},
}


def _may_be_missing(part, screen, link):
    if (
        screen.alerts
        or link["part"] == "calculator"
        or (part, link["detail"]) == ("ladder", "brief")
    ):
        return True
    if link.page == "Tour":
        step = link.step
        if part == "value":
            return not (step.get("readout") and link.staged.page == "Explore")
        return part not in step.get("charts", ())
    if part == "transform":  # it is folded away at first
        return not screen.control("lambda") or "The bound is +∞ at this λ" in screen.words
    return part == "ladder" and math.isinf(optimum(*link.case))


def check_agreement(screen, link):
    """Returns the parts that it has checked, each with its page."""
    assert screen.page == link.page, f"the page is {screen.page}, and the link's is {link.page}"
    if not link.is_whole:
        return set()
    charts = {x.label.removeprefix("chart-") for x in screen.controls if x.role == "figure"}
    shown = {*screen.numbers, *screen.tables, *charts & {"measures"}}
    with np.errstate(all="ignore"):
        check_controls(screen, link)
        if link["controls"]:  # a presentation may leave out those that the numbers follow from
            return set()
        for part, check in PARTS[link.page].items():
            if part in shown:
                check(screen, link)
            else:
                assert _may_be_missing(part, screen, link), f"{part} is missing for no reason"
    return {(link.page, part) for part in shown & PARTS[link.page].keys()}


_BOUNDS = {"value", "plain", "refined"}
_BOUND_COLUMNS = {"Bound", "Largest mean"}
_MEAN_IN_WORDS = re.compile(
    r"(?:mean of [πν]\*?:|whose true mean is) (−?\d+(?:,\d{3})*(?:\.\d+)?(?:e\S\d+)?)"
)


def _is_below(bound, mean, slack):
    """Whether the first text is the smaller number, by more than rounding explains."""
    try:
        low, high = (to_number(text.replace(",", "")) for text in (bound, mean))
    except ValueError:  # a cell with no number
        return False
    return low < high and not math.isclose(low, high, rel_tol=slack, abs_tol=1e-9)


def check_bounds_hold(screen):
    """No bound is below a true mean. A certificate may be, by chance, if the page says so."""
    bounds = [text for name, text in screen.numbers.items() if name in _BOUNDS]
    means = _MEAN_IN_WORDS.findall(screen.words)
    pairs = []
    for row in (row for table in screen.tables.values() for row in table):
        cells = [text for heading, text in row.items() if heading in _BOUND_COLUMNS]
        is_mean = re.match("True mean|The model π", next(iter(row.values())))
        (means if is_mean else bounds).extend(cells)
        if "True risk" in row and "falls short" not in screen.words:
            pairs.append((row["Certificate"], row["True risk"]))
    for bound, mean in [*pairs, *product(bounds, means)]:
        is_below = _is_below(bound, mean, 0.02 if screen.is_preview else 1e-3)
        assert not is_below, f"the bound {bound} is below the true mean {mean}"


def check_screen(screen):
    """All that must hold of a page or a saved file at rest. Returns what `check_agreement` does."""
    for chart, pixels in screen.overflows.items():
        assert pixels < 2, f"the chart {chart} overflows its box by {pixels:.0f} px"
    check_bounds_hold(screen)
    return check_agreement(screen, screen.link) if screen.page else set()
