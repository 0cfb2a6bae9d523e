"""A page's results as text in other languages. Users' text is always escaped. No Streamlit."""
