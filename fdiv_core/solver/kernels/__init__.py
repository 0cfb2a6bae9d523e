"""Kernels: the means of f* under a loss, for each divergence.

`SplineKernel` serves any convex f. The others are tuned by hand to a closed form of f*.
"""

from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.capped import Lin, TotalVariation, VinczeLeCam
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

KERNELS: dict[type[Divergence], type[Kernel]] = {
    Tabulated: SplineKernel,
    KullbackLeibler: KullbackLeiblerKernel,
    Power: PowerKernel,
    Exponential: ExponentialKernel,
    ReverseKullbackLeibler: ReverseKullbackLeiblerKernel,
    TotalVariation: TotalVariationKernel,
    Lin: LinKernel,
    VinczeLeCam: VinczeLeCamKernel,
}


def kernel_for(div: Divergence) -> Kernel:
    """Make the kernel for the class of `div`."""
    return KERNELS[type(div)](div)
