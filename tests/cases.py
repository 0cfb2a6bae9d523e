"""The catalogue as test cases, and the reference values."""

import json
from pathlib import Path

import pytest

import fdiv_core as fd
from fdiv_core.common.specs import Spec
from fdiv_core.divergences.catalogue import DIVERGENCES
from fdiv_core.formula.naming import parse_divergence
from fdiv_core.losses.catalogue import LOSSES

ROOT = Path(__file__).parent.parent

DIVERGENCE_SPECS = [
    *(str(Spec.of(entry)) for entry in DIVERGENCES.values()),
    *(f"power:p={p}" for p in (1.5, 0.3, -2)),
]
LOSS_SPECS = [str(Spec.of(entry)) for entry in LOSSES.values()]


def div_of(text):
    return parse_divergence(text).build()


def loss_of(text, clip=None):
    loss = Spec.parse("loss", LOSSES, text).build()
    return loss if clip is None else loss.clip(clip)


def reference(name):
    return json.loads((ROOT / "tests" / "data" / name).read_text(encoding="utf-8"))


def case_of(row):
    given = row["loss"]
    if "values" in given:
        loss = fd.empirical(given["values"], given.get("weights"))
    else:
        loss = fd.loss(given["family"], **given["params"])
    if "clip" in given:
        loss = loss.clip(given["clip"])
    return fd.divergence(row["divergence"], **row["params"]), loss


def case(*values, is_usual):
    """A case of a slow test. `make test` runs the usual ones, and `make thorough` the others."""
    return pytest.param(*values, marks=() if is_usual else pytest.mark.thorough)
