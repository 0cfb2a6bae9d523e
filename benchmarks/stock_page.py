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
index = st.sidebar.select_slider("case", range(len(cases)))
for pair in (cases[index][:2], cases[index][2:]):
    for column, figure in zip(st.columns(2), pair, strict=True):
        column.plotly_chart(go.Figure(figure), theme=None, height=figure["layout"]["height"])
