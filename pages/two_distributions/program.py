"""The page's case in words, and Python that prints its numbers."""

from collections.abc import Iterator

from fdiv_core.common import Spec
from pages.charts.case import build_spec
from pages.exports import code
from pages.shell.page import Export
from pages.shell.several import COMPARED
from pages.shell.view import TRANSFORM, View
from pages.two_distributions.closest import list_fits, name_bumps
from pages.two_distributions.scene import write_loss
from pages.two_distributions.settings import ACROSS, CLIP, MODEL, TRUTH, UP

_EACH_DIVERGENCE = """\
print(div.label, 'in both directions', budget := div.between(nu, pi), div.between(pi, nu))
if h_nu.h_max <= h_pi.h_max:  # or else no bound applies
    print(div.label, 'bound', fd.optimize(div, h_pi, budget).value)
if h_nu.mean >= h_pi.mean:
    print(div.label, 'least divergence', fd.budget_for(div, h_pi, h_nu.mean))
else:
    print(div.label, 'least divergence', fd.budget_for(div, h_pi.negated(), -h_nu.mean))"""


def _write_pair(view: View) -> Iterator[str]:
    shaping = code.transform(view[TRANSFORM]) + code.clip(view[CLIP])
    yield f"pi = {code.distribution(view[MODEL])}"
    yield f"nu = {code.distribution(view[TRUTH])}"
    yield f"h_pi, h_nu = pi{shaping}, nu{shaping}"
    yield "print('mean loss under pi, and the true one', h_pi.mean, h_nu.mean)"
    yield f"for div in [{', '.join(map(code.divergence, view[COMPARED]))}]:"
    yield from (f"    {line}" for line in code.guard(_EACH_DIVERGENCE.splitlines()))


def _write_fits(view: View) -> Iterator[str]:
    yield f"bumps = {code.distribution(name_bumps(view))}"
    yield f"for div in [{', '.join(map(code.divergence, list_fits(view)))}]:"
    yield "    print(div.label, 'closest to two bumps', fd.closest(div, 'normal', bumps))"


def _write_range(view: View) -> Iterator[str]:
    values = ", ".join(f"{code.divergence(view[x])}.between(nu, pi)" for x in (ACROSS, UP))
    yield from code.guard([f"print('the dot in the joint range', {values})"])


def export(view: View) -> Export:
    """Export the case. A distribution that was given in Python has no code."""
    pi, nu = build_spec(view[MODEL]), build_spec(view[TRUTH])
    summary = [f"The model π is {pi.label}, and the truth ν is {nu.label}."]
    summary.append(f"The loss of an outcome x is h = {write_loss(view)}.")
    if not (isinstance(view[MODEL], Spec) and isinstance(view[TRUTH], Spec)):
        return Export(summary)
    lines = code.paragraphs(part(view) for part in (_write_pair, _write_fits, _write_range))
    formulas = [r"D_f(\nu, \pi) = \int \pi \, f(\nu / \pi)"]
    formulas += [f"f(t) = {build_spec(spec).f_latex}" for spec in view[COMPARED]]
    return Export(summary, lines[1:], formulas, {MODEL: "pi", TRUTH: "nu"})
