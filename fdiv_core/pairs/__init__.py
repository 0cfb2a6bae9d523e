"""What follows from two distributions: each bound at its own price, fits, and joint ranges."""

from fdiv_core.divergences.distance import Distance, Source
from fdiv_core.pairs.closest import Closest
from fdiv_core.pairs.fair import Shift, find_distance, is_infinite, locate_charges
from fdiv_core.pairs.joint_range import outline_joint_range
