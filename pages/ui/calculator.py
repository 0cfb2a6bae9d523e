"""A certificate for the user's own model. Nothing here goes into a link."""

from typing import Any

import numpy as np
import streamlit as st

import fdiv_core as fd
from fdiv_core.common.parameters import Parameter
from fdiv_core.pac_bayes import moments
from fdiv_core.pac_bayes.assumptions import COUNT, EPSILON, METHODS, MOMENT, SIGMA
from fdiv_core.reading import Ambiguous, Reading, open_table
from pages.analysis.samples import heaviest
from pages.figures.pac_bayes import confidence_of
from pages.figures.style import number
from pages.figures.tables import signed, table
from pages.ui.charts import Content
from pages.ui.frame import as_markdown
from pages.ui.settings import CHI2, KL, View, divergence_of, power_spec
from pages.ui.uploading import column_titles, download_csv, option_title

_EXAMPLE = "risk\n0.21\n0.18\n0.25\n0.19\n0.40"
_ORDER = Parameter("q", "q", "Order of the moment", 1.001, 1000, closed=True)
_LOW_ORDER = Parameter("q", "q", "Order of the moment", 1.001, 2, closed=True)
_END = Parameter("an end of the range", "", "")
_ASSUMPTIONS = {
    "variance": "Independent losses, with a variance",
    "moment": "Independent losses, with a moment of order q ≤ 2",
    "gap": "Any data, with E E_π |R − r|^q ≤ M",
    "sub_gaussian": "Independent sub-Gaussian losses",
    "bounded": "Independent bounded losses",
}
_LISTED = 12


def _number(label: str, parameter: Parameter, first: str) -> float:
    return parameter.parse(st.text_input(label, first, key=f"own-{label}", persist_state="session"))


def _choice(label: str, titles: dict[Any, str], key: str = "", **options: Any) -> Any:
    key = f"own-{label}-{key}"
    return st.selectbox(
        label,
        list(titles),
        format_func=titles.__getitem__,
        key=key,
        persist_state="session",
        **options,
    )


def _read(content: bytes) -> Reading | None:
    """None until each question that the file raises has its answer."""
    answers: dict[str, Any] = {}
    columns: dict[str, Any] = {}
    while True:
        try:
            found = open_table(content, **answers)
            if not columns and sum(c.numeric and not c.is_index for c in found.columns) > 1:
                titles = column_titles(found)
                key = str(hash(tuple(titles.values())))
                with st.container(horizontal=True):
                    columns["column"] = _choice("Risk column", titles, key, index=None)
                    columns["weights"] = _choice(
                        "Prior column", {None: "None: uniform"} | titles, key
                    )
                if columns["column"] is None:
                    st.info("Choose the column that holds the risks.")
                    return None
            return found.select(**columns)
        except Ambiguous as doubt:
            if doubt.setting in answers or doubt.setting == "column":
                raise
            titles = {option: option_title(doubt.setting, option) for option in doubt.options}
            answers[doubt.setting] = _choice(as_markdown(doubt.cause), titles, index=None)
            if answers[doubt.setting] is None:
                return None


def _assumed(view: View, kind: str, n: int) -> tuple[Any, dict[str, Any]]:
    """The divergence's spec, and the arguments of `fd.certificate`."""
    match kind:
        case "variance":
            return CHI2, {"moment": _number("Variance of one loss, at most", MOMENT, "0.25") / n}
        case "moment":
            q = _number("Order q, up to 2", _LOW_ORDER, "1.5")
            central = np.array(_number("E |ℓ − R|^q, at most", MOMENT, "0.3"))
            return power_spec(q / (q - 1)), {"moment": float(moments.low_order(q, central, n, 0))}
        case "gap":
            q = _number("Order q", _ORDER, "2")
            return power_spec(q / (q - 1)), {"moment": _number("M", MOMENT, "0.00025")}
        case "sub_gaussian":
            return KL, {"sub_gaussian": _number("Sub-Gaussian scale σ", SIGMA, "0.5"), "n": n}
    ends = _number("Least loss", _END, "0"), _number("Largest loss", _END, "1")
    titles: dict[Any, str] = {**METHODS, None: f"The sidebar's divergence: {view.div.label}"}
    method = _choice("Bound", titles, index=1)
    spec = view.divergence if method is None else CHI2 if method == "begin" else KL
    return spec, {"loss_range": ends, "n": n} | ({"method": method} if method else {})


def calculator(view: View) -> Content:
    left, right = st.columns([1, 2], gap="large")
    try:
        with left:
            tip = "One predictor a line. A second column may hold the prior's weights."
            text = st.text_area(
                "Empirical risks", _EXAMPLE, 150, key="own-risks", help=tip, persist_state="session"
            )
            file = st.file_uploader(
                "Or a file, which then comes first", key="own-file", max_upload_size=20
            )
        with right:
            kind = _choice("What you assume, before seeing the data", _ASSUMPTIONS)
            with st.container(horizontal=True):
                n, epsilon = (
                    _number("Observations n", COUNT, "1000"),
                    _number("Failure probability ε", EPSILON, "0.05"),
                )
                if not n.is_integer():
                    raise fd.InputError(f"n must be a whole number, got {n:g}")
                spec, arguments = _assumed(view, kind, int(n))
            if not (file or text.strip()):
                raise fd.InputError("there are no risks yet")
            reading = _read(file.getvalue() if file else text.encode(errors="replace"))
        if reading is None:
            return {}
        weights = (
            np.ones(reading.values.size)
            if reading.weights is None
            else reading.weights / reading.weights.max()
        )
        prior = weights / weights.sum()
        found = fd.certificate(
            divergence_of(spec), reading.values, epsilon=epsilon, prior=prior, **arguments
        )
    except fd.InputError as error:
        right.error(as_markdown(f"No certificate: {error}."))
        return {}
    with right:
        for note in reading.notes:
            st.info(as_markdown(note))
        if not found.applicable:
            st.warning(as_markdown(f"Not applicable. {found.reason}"))
            return {}
        st.success(
            f"With probability at least {confidence_of(epsilon)}, the true risk under "
            f"this posterior is at most **{signed(found.value)}**. Its empirical risk is "
            f"{number(found.empirical_risk)}."
        )
        columns = {
            "predictor": np.arange(1, prior.size + 1),
            "row": reading.rows,
            "risk": reading.values,
            "prior": prior,
            "posterior": found.posterior,
        }
        download_csv("The posterior, as CSV", "posterior.csv", lambda: columns)
    rows = [
        {
            "cells": [
                str(k + 1),
                *(number(x[k], 6) for x in (reading.values, prior, found.posterior)),
            ]
        }
        for k in heaviest(found.posterior, _LISTED)
    ]
    heads = {
        "Predictor": "name",
        "Empirical risk": "number",
        "Prior": "number",
        "Posterior": "value",
    }
    title = f"Your best posterior, with the certificate {signed(found.value)}"
    return {"tables": {"own": table(title, heads, rows, [found.reason])}}
