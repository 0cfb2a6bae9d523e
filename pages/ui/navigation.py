"""Running the page that the address names."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from pages.ui.settings import Page, View
from pages.ui.state import session
from pages.ui.takeaways import Takeaway, menu

Show = Callable[[View], Takeaway]


def _run(page: Page, show: Show) -> None:
    takeaway = show(session().enter(page))
    session().publish()
    menu(takeaway)


def navigate(views: Mapping[Page, Show]) -> None:
    """The first of `views` is the home page."""
    pages = {
        page.path: st.Page(
            partial(_run, page, show), title=page.title, url_path=page.path, default=not rank
        )
        for rank, (page, show) in enumerate(views.items())
    }
    current = st.navigation(list(pages.values()), position="top")
    destination, session().destination = session().destination, None
    if destination in pages:
        st.switch_page(pages[destination])
    current.run()
