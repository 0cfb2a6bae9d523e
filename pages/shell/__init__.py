"""What every page stands in.

A page uses `settings`, `view`, `blocks` and the helpers beside them, none of which touch Streamlit.
`runtime` keeps the session, and draws the blocks that a page returns.
"""
