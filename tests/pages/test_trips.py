"""Leaving a page and returning changes no setting."""

import pytest

from tests.pages.running import link_of, opened, uploaded, visited


@pytest.mark.parametrize(("page", "query"), [("compare", {}), ("tour", {"step": 2})])
def test_a_point_far_from_the_optimum_stays_where_it_was_put(page, query):
    app = opened(lam=20, c=-40)
    visited(app, page, **query)
    link = link_of(visited(app, "explore"))
    assert (link["lam"], link["c"]) == ("20", "-40")


def test_the_link_still_tells_of_the_users_data_after_a_trip():
    app = uploaded(opened("data"), "1\n2\n5\n9")
    visited(app, "duality")
    assert link_of(visited(app, "data"))["loss"] == "data"
