"""The chart component: its typed messages, its theme, and the figures that pages share.

Nothing here uses Streamlit or Plotly's Python side. The browser's half is in js/.
"""
