"""Loss distributions: named laws and weighted samples."""

from fdiv_core.losses.base import has_moment
from fdiv_core.losses.cache import cached
from fdiv_core.losses.catalogue import LOSSES
from fdiv_core.losses.naming import as_loss
from fdiv_core.losses.sample import Sample
