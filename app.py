"""fdiv explorer: `streamlit run app.py`."""

import streamlit as st
from streamlit import runtime

from pages import tour
from pages.shell.runtime.memory import freeing_memory
from pages.shell.runtime.navigation import navigate
from pages.shell.runtime.streamlit_private import keep_uploads_off_the_disk
from pages.tour import staging

PAGES = [*staging.PAGES.values(), tour.PAGE]

keep_uploads_off_the_disk()


def main() -> None:
    navigate(PAGES)


# With a folder named pages/, a script-style app would miss deep links to a fresh server.
app = st.App(main, lifespan=freeing_memory)

if __name__ == "__main__" and runtime.exists():  # AppTest runs this file as a script
    main()
