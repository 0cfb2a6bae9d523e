"""The moment term of the inequality, written out for the chosen divergence."""

import re

from latex2mathml.converter import convert

import fdiv_core as fd
from fdiv_core.losses import cached

_MEAN, _S = r"\mathrm{E}_\pi\,", r"\lambda(h - c)"


def _mean_of(latex: str) -> str:
    return rf"{_MEAN}[{latex}]" if re.search(" [-+] ", latex) else _MEAN + latex


def _written_out(latex: str) -> str:
    """With λ(h − c) in place of s, and with no factor or exponent of 1."""
    latex = latex.replace("(-s", r"(\lambda(c - h)")
    return re.sub(r"\bs(?![a-z])", lambda _: _S, latex).replace("^{1}", "").removeprefix(r"1\,")


def moment_latex(div: fd.Divergence, form: str) -> tuple[str, str]:
    """λ times the moment term, and the definition of any symbol that is left in it."""
    where = ""
    if form == "refined" and (p := getattr(div, "p", None)):
        ratio = rf"(s_+/{p:g})"
        term = (
            rf"{p - 1:.4g}\,({_MEAN}{ratio}^{{{p / (p - 1):.4g}}} - m^{{{p:g}}})"
            rf" + {p:g}\,m^{{{p - 1:.4g}}}"
        )
        where = rf"m = {_MEAN}{ratio}^{{{1 / (p - 1):.4g}}}"
    elif form == "refined":
        term = rf"\log {_MEAN}e^{{s}}"
    elif re.search(r"\\(begin|sup|theta)|\bg\(", div.conjugate_latex):  # too long, or not explicit
        term = rf"{_MEAN}f^*(s)"
        where = r"f^*(s) = \max_t\,[st - f(t)]"
        where += rf",\ f(t) = {div.f_latex}" if len(div.f_latex) < 50 else ""
        return _written_out(term), where
    else:
        term = _mean_of(div.conjugate_latex.partition(r",\ ")[0])  # without its domain
    return _written_out(term), _written_out(where)


@cached
def moment_markup(div: fd.Divergence, form: str) -> tuple[str, str]:
    """The same as MathML, which browsers typeset themselves."""
    term, where = moment_latex(div, form)
    return convert(term), where and convert(where)
