"""Loss distributions: named distributions and weighted samples."""

from fdiv_core.losses.base import has_moment
from fdiv_core.losses.cache import cached
from fdiv_core.losses.catalogue import LOSSES
from fdiv_core.losses.law import Law
from fdiv_core.losses.mixing import MixtureSpec
from fdiv_core.losses.naming import as_loss, parse_loss
from fdiv_core.losses.sample import Sample
from fdiv_core.losses.transforms import TRANSFORMS, Excess, Transform
