"""The divergences by name. A new divergence is one `_from_formula` entry here."""

from copy import copy
from functools import partial

from fdiv_core.common.parameters import Entry, Parameter
from fdiv_core.divergences.base import Divergence, as_divergence
from fdiv_core.divergences.capped import Lin, TotalVariation, VinczeLeCam
from fdiv_core.divergences.kl import KullbackLeibler
from fdiv_core.divergences.power import Exponential, Power, ReverseKullbackLeibler
from fdiv_core.losses.cache import cached

_P = Parameter(
    "p",
    "p",
    "Exponent. Above 1, the bound needs a moment of order p/(p − 1); below, a bounded loss",
    excluded=(0, 1),
    example=3,
    slider=(-3, 6),
)
_THETA = Parameter(
    "theta", "θ", "Weight of ν in the mixture", 0, 1, example=0.3, slider=(0.02, 0.98), share=True
)


@cached
def _from_formula(label: str, f: str, f_latex: str, reverse_name: str) -> Divergence:
    """Build a divergence from the formula of its f, as for a typed one, and give it a name."""
    div = copy(as_divergence(f"custom:f={f}"))
    div.label, div.f_latex, div.reverse_name = label, f_latex, reverse_name
    return div


_ENTRIES: list[Entry[Divergence]] = [
    Entry("kl", "KL (Kullback–Leibler)", KullbackLeibler),
    Entry("chi2", "Pearson χ²", partial(Power, 2.0, "Pearson χ²")),
    Entry("power", "Power", Power, (_P,)),
    Entry("exp", "Exponential divergence", Exponential),
    Entry("tv", "Total variation", TotalVariation),
    Entry("hellinger", "Squared Hellinger", partial(Power, 0.5, "Squared Hellinger")),
    Entry("reverse_chi2", "Reverse Pearson", partial(Power, -1.0, "Reverse Pearson")),
    Entry("reverse_kl", "Reverse KL", ReverseKullbackLeibler),
    Entry("js", "Jensen–Shannon", partial(Lin, 0.5, "Jensen–Shannon")),
    Entry("lin", "Lin", Lin, (_THETA,)),
    Entry("vincze_le_cam", "Vincze–Le Cam", VinczeLeCam),
    Entry(
        "jeffreys",
        "Jeffreys",
        partial(_from_formula, "Jeffreys", "(t - 1) * log(t)", r"(t - 1) \log t", "jeffreys"),
    ),
]
DIVERGENCES = {entry.name: entry for entry in _ENTRIES}
