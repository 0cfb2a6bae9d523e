"""The only part of the app that uses Streamlit, or that keeps anything from one run to the next."""
