"""The divergences by name. A new divergence is one `Declared` entry here."""

from functools import partial

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.common.parameters import Entry, Parameter
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.capped import Lin, TotalVariation, VinczeLeCam
from fdiv_core.divergences.declared import Declared
from fdiv_core.divergences.kl import KullbackLeibler
from fdiv_core.divergences.needs import ExponentialMoment
from fdiv_core.divergences.power import Exponential, Power, ReverseKullbackLeibler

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


def _jeffreys(t: Array) -> Array:
    return (t - 1) * np.log(t)


def _jeffreys_prime(t: Array) -> Array:
    return np.log(t) + (t - 1) / t


_ENTRIES: list[Entry[Divergence]] = [
    Entry("kl", "KL (Kullback–Leibler)", KullbackLeibler),
    Entry("chi2", "Pearson χ²", partial(Power, 2.0, "Pearson χ²")),
    Entry("power", "Power", Power, (_P,)),
    Entry("exp", "Exponential", Exponential),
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
        Declared(
            "Jeffreys",
            f=_jeffreys,
            f_prime=_jeffreys_prime,
            need=ExponentialMoment(),
            f_latex=r"(t - 1) \log t",
            reverse_name="jeffreys",
        ),
    ),
]
DIVERGENCES = {entry.name: entry for entry in _ENTRIES}
