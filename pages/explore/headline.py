"""The moment term of the inequality, written out for the chosen divergence."""

from latex2mathml.converter import convert

import fdiv_core as fd
from fdiv_core.losses import cached

_MEAN, _S, _MINUS_S = r"\text{E}_\pi\,", r"\lambda(h - c)", r"\lambda(c - h)"


def _write_refined_power(p: float) -> tuple[str, str]:
    """Write the refined term of a power, and the definition of the m in it."""
    mean = rf"{_MEAN}({_S}_+/{p:g})"
    moments = rf"{mean}^{{{p / (p - 1):.4g}}} - m^{{{p:g}}}"
    if f"{p - 1:.4g}" == "1":  # a factor or an exponent of 1 is left out
        return rf"({moments}) + {p:g}\,m", f"m = {mean}"
    term = rf"{p - 1:.4g}\,({moments}) + {p:g}\,m^{{{p - 1:.4g}}}"
    return term, rf"m = {mean}^{{{1 / (p - 1):.4g}}}"


def moment_latex(div: fd.Divergence, form: str) -> tuple[str, str]:
    """Write λ times the moment term, and the definition of any symbol that is left in it."""
    if form == "refined":
        p = getattr(div, "p", None)
        return _write_refined_power(p) if p else (rf"\log {_MEAN}e^{{{_S}}}", "")
    if terms := div.write_conjugate(_S, _MINUS_S):
        total = " ".join(terms)
        return _MEAN + (f"[{total}]" if len(terms) > 1 else total), ""
    where = r"f^*(s) = \max_t\,[st - f(t)]"
    if len(div.f_latex) < 50:
        where += rf",\ f(t) = {div.f_latex}"
    return f"{_MEAN}f^*({_S})", where


@cached
def moment_markup(div: fd.Divergence, form: str) -> tuple[str, str]:
    """Write the same as MathML, which browsers typeset themselves."""
    term, where = moment_latex(div, form)
    return convert(term), where and convert(where)
