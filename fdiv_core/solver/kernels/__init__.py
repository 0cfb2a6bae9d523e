"""Kernels: the means of f* under a loss, for each divergence.

Any convex f gets the default, `SplineKernel`. The others are tuned by hand to a closed form of f*.
"""

from functools import singledispatch

from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.capped import Lin, TotalVariation, VinczeLeCam
from fdiv_core.divergences.declared import Declared
from fdiv_core.divergences.kl import KullbackLeibler
from fdiv_core.divergences.numerical.tabulated import Tabulated
from fdiv_core.divergences.power import Exponential, Power, ReverseKullbackLeibler
from fdiv_core.solver.kernels.base import Kernel
from fdiv_core.solver.kernels.capped import LinKernel, TotalVariationKernel, VinczeLeCamKernel
from fdiv_core.solver.kernels.kl import KullbackLeiblerKernel
from fdiv_core.solver.kernels.power import (
    ExponentialKernel,
    PowerKernel,
    ReverseKullbackLeiblerKernel,
)
from fdiv_core.solver.kernels.spline import SplineKernel

__all__ = ["Kernel", "kernel_for"]


@singledispatch
def kernel_for(div: Divergence) -> Kernel:
    """The kernel that is registered for the class of `div`, or else the default one.

    The default uses nothing of `div` but f, f′ and its need.
    """
    return SplineKernel(Declared(div.label, div.f, div.f_prime, div.need)())


kernel_for.register(Tabulated, SplineKernel)
kernel_for.register(KullbackLeibler, KullbackLeiblerKernel)
kernel_for.register(Power, PowerKernel)
kernel_for.register(Exponential, ExponentialKernel)
kernel_for.register(ReverseKullbackLeibler, ReverseKullbackLeiblerKernel)
kernel_for.register(TotalVariation, TotalVariationKernel)
kernel_for.register(Lin, LinKernel)
kernel_for.register(VinczeLeCam, VinczeLeCamKernel)
