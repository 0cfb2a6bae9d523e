"""Typed numbers."""

import pytest

import fdiv_core as fd
from fdiv_core.common import SHIFT
from fdiv_core.pac_bayes import COUNT, EPSILON
from fdiv_core.risk import CONFIDENCE
from tests.cases import div_of, loss_of


@pytest.mark.parametrize(
    ("parameter", "text", "value"),
    [
        (CONFIDENCE, "95%", 0.95),
        (CONFIDENCE, " 99,9 % ", 0.999),
        (EPSILON, "1,125%", 0.01125),
        (EPSILON, "0,125", 0.125),
        (COUNT, "1,000", 1000),
        (COUNT, "1e3", 1000),
        (SHIFT, "1,000,000", 1e6),
        (SHIFT, "−1,000.5", -1000.5),
        (SHIFT, "1 000", 1000),
        (SHIFT, "12\u202f000,25", 12000.25),
        (SHIFT, "2,5", 2.5),
        (SHIFT, "1234,567", 1234.567),
        (SHIFT, "2,5e-3", 0.0025),
        (SHIFT, "1.000", 1),
    ],
)
def test_text_that_can_mean_only_one_number(parameter, text, value):
    parsed = parameter.parse(text)
    assert (parsed, type(parsed)) == (value, float)


@pytest.mark.parametrize(
    ("parameter", "text", "words"),
    [
        (SHIFT, "1,000", "could mean 1000 or 1\\. "),
        (SHIFT, "-12,340", "could mean -12340 or -12.34"),
        (SHIFT, "5%", "must be a finite number"),
        (SHIFT, "1,00,0", "must be a finite number"),
        (SHIFT, "1 2", "must be a finite number"),
        (COUNT, "2,5", "whole number"),
        (CONFIDENCE, "100%", "< 1"),
        (CONFIDENCE, "%", "got '%'"),
        (CONFIDENCE, "1e9999999%", "must be"),
        (CONFIDENCE, "snan%", "must be"),
    ],
)
def test_other_text_is_refused(parameter, text, words):
    with pytest.raises(fd.InputError, match=words):
        parameter.parse(text)


def test_a_comma_in_a_spec_still_separates_parameters():
    assert loss_of("beta:a=2,b=5").mean == 2 / 7
    assert loss_of("bernoulli:p=10%").mean == pytest.approx(0.1)
    assert div_of("lin:theta=30%").label == "Lin θ = 0.3"
    with pytest.raises(fd.InputError, match="name=value"):
        loss_of("pareto:alpha=2,5")
