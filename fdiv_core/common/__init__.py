"""What every part of the core shares: errors, arrays, parameters, and how numbers are spelt."""

from fdiv_core.common.arrays import Array, Mask, quietly
from fdiv_core.common.deadline import check_time, time_limit
from fdiv_core.common.errors import Undecided
from fdiv_core.common.lazy import cached_property
from fdiv_core.common.parameters import BUDGET, CLIP, LAMBDA, SHIFT, Parameter
from fdiv_core.common.specs import (
    Spec,
    exact_text,
    grouped_text,
    limit_text,
    short_text,
    significant,
)
