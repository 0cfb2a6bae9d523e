"""fdiv explorer: `streamlit run app.py`."""

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import runtime

from pages.ui.frame import set_up_page
from pages.ui.navigation import navigate
from pages.views import compare, data, duality, explore, pac_bayes, tails, tour

# An upload over 1 MB would otherwise pass through a temporary file on its way in.
MultiPartParser.spool_max_size = 2**62


def main() -> None:
    set_up_page()
    navigate(
        {view.PAGE: view.show for view in (explore, compare, tails, duality, pac_bayes, data, tour)}
    )


# With a folder named pages/, a script-style app would miss deep links to a fresh server.
app = st.App(main)

if __name__ == "__main__" and runtime.exists():  # AppTest runs this file as a script
    main()
