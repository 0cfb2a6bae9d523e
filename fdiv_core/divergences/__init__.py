"""The f-divergences: each one's f, its conjugate f*, and the moment that it needs."""

from fdiv_core.divergences.base import as_divergence
from fdiv_core.divergences.catalogue import DIVERGENCES
from fdiv_core.divergences.needs import describe_tail, find_frontier, least_power
