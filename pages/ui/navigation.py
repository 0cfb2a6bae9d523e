"""Running the page that the address names."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from pages.ui.frame import enlarge
from pages.ui.settings import Page, View
from pages.ui.state import session
from pages.ui.takeaways import Takeaway, menu

Show = Callable[[View], Takeaway]


def _run(page: Page, show: Show) -> None:
    mine = session()
    view = mine.enter(page)
    if view.present:
        enlarge()
    else:
        st.sidebar.title("fdiv explorer", anchor=False)
    takeaway = show(view)
    mine.publish()
    if not view.present:
        menu(takeaway)


def navigate(views: Mapping[Page, Show]) -> None:
    """The first of `views` is the home page."""
    mine = session()
    mine.pages = {
        page: st.Page(
            partial(_run, page, show), title=page.title, url_path=page.path, default=not k
        )
        for k, (page, show) in enumerate(views.items())
    }
    current = st.navigation(list(mine.pages.values()), position="top")
    destination, mine.destination = mine.destination, None
    for page, target in mine.pages.items():
        if page.path == destination:
            st.switch_page(target)
    current.run()
