"""The peer page: Explore's charts, saved beforehand, in stock `st.plotly_chart` calls."""

import json
import sys
from pathlib import Path

import plotly.graph_objects as go
import streamlit as st


@st.cache_resource
def saved_figures() -> list[list[dict]]:
    return json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))


st.set_page_config(layout="wide")
cases = saved_figures()
control = getattr(st.sidebar, sys.argv[2])  # the same kind as the one timed on Explore
index = sys.argv[3:].index(control("Divergence", sys.argv[3:]))
for pair in (cases[index][:2], cases[index][2:]):
    for column, figure in zip(st.columns(2), pair, strict=True):
        column.plotly_chart(go.Figure(figure), theme=None, height=figure["layout"]["height"])
