"""PAC-Bayes: from a change of measure to a generalisation bound."""

import math
from functools import partial

import numpy as np
import streamlit as st

import fdiv_core as fd
from fdiv_core.common.specs import Spec
from fdiv_core.divergences.catalogue import DIVERGENCES
from fdiv_core.losses.base import has_moment
from fdiv_core.pac_bayes import simulation as certifying
from fdiv_core.pac_bayes.learning import REACH, task_for
from fdiv_core.pac_bayes.simulation import (
    BATCHES,
    EXPERIMENTS,
    MISAPPLIED,
    Candidate,
    Experiment,
    Setup,
)
from pages.analysis.scales import holding, significant
from pages.exports import code
from pages.exports.code import literal
from pages.figures import pac_bayes as pictures
from pages.figures.style import number
from pages.ui import choosers, widgets
from pages.ui.calculator import calculator
from pages.ui.charts import Content
from pages.ui.links import CAP
from pages.ui.sections import heading, offer, section, show_notices
from pages.ui.settings import CHI2, KL, Page, View, divergence_of, power_spec
from pages.ui.sliders import slider, sliders
from pages.ui.state import session
from pages.ui.takeaways import Takeaway

PAGE = Page(
    "pac-bayes",
    "PAC-Bayes",
    (
        *("loss", "divergence", "cap", "n", "epsilon", "repeat"),
        *("prior_centre", "prior_width", "seed", "experiments"),
    ),
)

_FLAT = Spec.of(DIVERGENCES["hellinger"])


def show(view: View) -> Takeaway:
    with st.sidebar:
        choosers.law(view, "Noise", "The law of each observation Y. Its tail is the loss's tail.")
        if view.offers("cap"):
            _cap_control(view)
        choosers.divergence(view, "One more divergence")
        widgets.typed("seed", "Seed", "The same seed draws the same data.")
    show_notices()
    st.markdown(
        "Estimate a location θ from n observations, under the loss |Y − θ|. A certificate bounds "
        "the true risk of a posterior from the data and one assumption."
    )
    lessons: list[Experiment] = []
    section("certificates", partial(_certificates, view, lessons), {"controls": _controls(view)})
    if lessons:
        (lesson,) = lessons
        heading("The problem")
        section("problem", partial(_problem, view, lesson))
        if lesson.outcomes:
            heading("The rate, and the price of a heavy tail")
            section("rates", partial(_rates, view, lesson), deferred=True)
            heading("Do they hold?")
            section(
                "experiments", partial(_experiments, view, lesson), size=2_000_000 + 30 * view.n
            )
        heading(
            "The change of measure that really happened",
            "This uses the true risk, which a learner never has. It shows how much the change of "
            "measure itself loses, before Markov's inequality loses more.",
        )
        section("realised", partial(_realised, view, lesson))
    if not view.present:
        heading("A certificate for your own model")
        section("own", partial(calculator, view))
    return _takeaway(view, lessons)


def _cap_control(view: View) -> None:
    def usual() -> float:
        return significant(8 * task_for(_noise(session().view), math.inf).unit, 1)

    first, binding = widgets.bound_to(
        "capped", view.cap is not None, lambda on: session().change(cap=usual() if on else None)
    )
    tip = "Use min(|Y − θ|, M). The loss is then bounded, and the classical bounds apply too."
    st.toggle("Clip the loss", first, help=tip, **binding)
    if view.cap is not None:
        decade = 10.0 ** round(math.log10(view.cap))
        stops = sorted({significant(decade * x) for x in np.geomspace(0.03, 30, 40)})
        widgets.number_control("cap", CAP, view.cap, lambda cap: session().change(cap=cap), stops)


def _noise(view: View) -> fd.Loss:
    """A sample stands for the law of its sketch, whose true risks are quick to find."""
    return view.unclipped.sketch() if view.size else view.unclipped


def _setup(view: View) -> Setup:
    prior = view.prior_centre, view.prior_width
    return Setup(view.cap or math.inf, view.n, view.epsilon, view.repeat, *prior, view.seed)


def _candidates(view: View, sub_gaussian: bool) -> tuple[Candidate, ...]:
    own = dict.fromkeys([CHI2, power_spec(3), power_spec(1.5), KL, _FLAT, view.divergence])
    kinds = [(spec, "") for spec in own] + [(CHI2, "seeger"), (CHI2, "begin")]
    kinds += [(KL, method) for method in ("mcallester", "seeger", "catoni")]
    kinds += [(KL, MISAPPLIED)] * (not sub_gaussian or view.repeat > 0)
    return tuple(Candidate(spec, divergence_of(spec), kind) for spec, kind in kinds)


def _controls(view: View) -> dict[str, object]:
    return sliders(
        n=slider(view.n, holding((10, 10_000), view.n), stream=True) | {"whole": True},
        epsilon=slider(
            view.epsilon, (holding((1e-4, 1), view.epsilon)[0], max(view.epsilon, 0.5)), stream=True
        ),
        repeat=slider(view.repeat, (0, max(view.repeat, 0.95)), "linear", stream=True),
    )


def _certificates(view: View, lessons: list[Experiment]) -> Content:
    setup, noise = _setup(view), _noise(view)
    task = task_for(noise, setup.cap)
    if not has_moment(1, task.index):
        st.info("This noise has no mean, so every true risk is +∞ and no certificate applies.")
        offer("Clip the loss", "cap-it", primary=True, cap=significant(8 * task.unit, 1))
        return {"controls": _controls(view)}
    light = task.sub_gaussian_scale < math.inf or noise.tail.rate == math.inf
    lesson = certifying.experiment(noise, setup, _candidates(view, light))
    lessons.append(lesson)
    false = ["a sub-Gaussian loss"] * (not light) + ["independent data"] * (view.repeat > 0)
    falsehood = " and ".join(false)
    return {
        "controls": _controls(view),
        "figures": {"certificates": pictures.certificates(lesson)} if lesson.outcomes else {},
        "tables": {"certificates": pictures.certificate_table(lesson, view.epsilon, falsehood)},
    }


def _problem(view: View, lesson: Experiment) -> Content:
    return {
        "controls": sliders(
            prior_centre=slider(view.prior_centre, (-REACH, REACH), "linear", stream=True),
            prior_width=slider(view.prior_width, holding((0.1, 30), view.prior_width), stream=True),
        ),
        "figures": {
            "data": pictures.data(lesson),
            "risks": pictures.risks(lesson),
            "posteriors": pictures.posteriors(lesson),
        },
    }


def _rates(view: View, lesson: Experiment) -> Content:
    candidates = tuple(one.candidate for one in lesson.outcomes)
    case = _noise(view), _setup(view), candidates
    by_n = ("The usual rate is 1/√n, and slower with no variance", ("n", "observations n"))
    by_epsilon = (
        "A moment pays a power of 1/ε, and KL its logarithm",
        ("ε", "failure probability ε"),
    )
    sizes = certifying.SIZES.astype(np.float64)
    return {
        "figures": {
            "rate": pictures.complexity(
                *by_n, sizes, view.n, candidates, certifying.against_n(*case)
            ),
            "price": pictures.complexity(
                *by_epsilon,
                certifying.EPSILONS,
                view.epsilon,
                candidates,
                certifying.against_epsilon(*case),
            ),
        }
    }


def _experiments(view: View, lesson: Experiment) -> Content:
    with st.container(horizontal=True, vertical_alignment="center"):
        label = f"Run {EXPERIMENTS:,} experiments" + " with the next seed" * view.experiments
        seed = (view.seed + view.experiments) % 1_000_000
        offer(label, "run-experiments", not view.experiments, experiments=True, seed=seed)
        st.caption("Each draws new data, and checks every certificate against the true risk.")
    if not view.experiments:
        return {}
    candidates, bar, batches = tuple(one.candidate for one in lesson.outcomes), st.empty(), []
    for batch in range(BATCHES):
        bar.progress(
            batch / BATCHES, f"Experiment {batch * EXPERIMENTS // BATCHES + 1:,} of {EXPERIMENTS:,}"
        )
        batches.append(certifying.slacks(_noise(view), _setup(view), candidates, batch))
    bar.empty()
    found = candidates, np.hstack(batches), view.epsilon
    return {
        "figures": {"slack": pictures.slack(*found)},
        "tables": {"failures": pictures.failure_table(*found)},
    }


def _realised(view: View, lesson: Experiment) -> Content:
    div = view.div if view.div.refinable else divergence_of(CHI2)
    fitting = [one for one in lesson.outcomes if one.candidate.div is div] or lesson.outcomes
    posterior = fitting[0].certificate.posterior if fitting else lesson.prior
    gaps = np.abs(lesson.task.true_risks - lesson.risks)
    budget, truth = div.between(posterior, lesson.prior), float(posterior @ gaps)
    return {
        "figures": {
            "realised": pictures.realised(div, fd.empirical(gaps, lesson.prior), budget, truth)
        }
    }


def _takeaway(view: View, lessons: list[Experiment]) -> Takeaway:
    summary = [
        f"The noise is {view.unclipped.label}, with n = {view.n:,}, ε = {number(view.epsilon)}, a "
        f"chance {number(view.repeat)} of repeating an observation, and seed {view.seed}."
    ]
    summary += [f"The loss is clipped at {number(view.cap)}."] if view.cap else []
    lines = []
    for lesson in lessons:
        lines = [
            f"epsilon = {literal(view.epsilon)}",
            "for div, assumption in [",
            *(
                f"    ({code.divergence(x.candidate.spec)}, {x.arguments!r}),"
                for x in lesson.outcomes
            ),
            "]:",
            "    found = fd.certificate(div, risks, epsilon=epsilon, prior=prior, **assumption)",
            "    print(div, found.value)",
        ]
        lines[:0] = [
            f"{name} = {literal(getattr(lesson, name).tolist())}" for name in ("risks", "prior")
        ]
    statement = (
        r"\mathbb{E}_\nu R \le \mathbb{E}_\nu r + (M/\varepsilon)^{1/q}"
        r" \, (1 + D_f(\nu, \pi))^{1/p}, \quad \mathbb{E}\,\mathbb{E}_\pi |R - r|^q \le M"
    )
    return Takeaway(summary, lines, [statement])
