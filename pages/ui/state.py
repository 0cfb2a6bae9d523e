"""One user's view, kept in step with the address bar."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import streamlit as st

from pages.ui.links import View, apply_texts, from_query, to_query


@dataclass
class Session:
    view: View = field(default_factory=View)
    notices: list[str] = field(default_factory=list)
    # What to do with (λ, c) once the case is solved: keep it, keep it only if it still suits the
    # case, or move it to the optimum.
    placement: Literal["keep", "review", "optimum"] = "keep"
    _query: dict[str, str] | None = None  # as last read or written
    _edited: bool = False

    def change(self, **changes: Any) -> None:
        """Apply a change of case from a control."""
        view = replace(self.view, **changes)
        self.view = view if view.div.refinable else replace(view, form="plain")
        self.notices, self._edited = [], True
        if self.placement == "keep" and changes.keys() & {"divergence", "loss", "clip"}:
            self.placement = "review"

    def commit(self, texts: dict[str, str]) -> None:
        """Apply what the board sends: settings as a link spells them, and perhaps `jump`."""
        jump = texts.pop("jump", None)
        view, problems = apply_texts(self.view, texts)
        self.change(**{name: getattr(view, name) for name in texts.keys() & vars(view).keys()})
        self.notices = [f"Not changed: {problem}." for problem in problems]
        if jump:
            self.placement = "optimum"

    def refuse(self, problem: str) -> None:
        self.notices, self._edited = [f"Not changed: {problem}."], True

    def read_link(self) -> View:
        """Follow the address bar, unless a control has spoken since."""
        query = st.query_params.to_dict()
        if query != self._query and not self._edited:
            self.view, problems = from_query(query)
            self.notices = [f"Left out of the link: {problem}." for problem in problems]
            self._query, self.placement = query, "keep"
        return self.view

    def publish(self, view: View) -> None:
        """Record what is shown. An untouched link is left alone, so that Back keeps working."""
        self.view, self.placement = view, "keep"
        if self._edited:
            self._query = to_query(view)
            if self._query != st.query_params.to_dict():
                st.query_params.from_dict(self._query)
            self._edited = False


def session() -> Session:
    found: Session = st.session_state.setdefault("session", Session())
    return found
