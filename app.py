"""fdiv explorer: `streamlit run app.py`."""

import streamlit as st
from streamlit import runtime

from pages.ui.frame import set_up_page
from pages.views import explore


def main() -> None:
    set_up_page()
    pages = [st.Page(explore.show, title="Explore", url_path="explore", default=True)]
    st.navigation(pages, position="top").run()


# With a folder named pages/, a script-style app would miss deep links to a fresh server.
app = st.App(main)

if __name__ == "__main__" and runtime.exists():  # AppTest runs this file as a script
    main()
