"""Which numbers each picture needs, and in what window. No Streamlit and no Plotly."""
