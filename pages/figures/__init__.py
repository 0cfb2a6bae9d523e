"""Numbers to Plotly figures, as plain dictionaries. No Streamlit."""
