"""One user's view, kept in step with the address bar and carried from page to page."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import streamlit as st

from fdiv_core.formula.naming import DivergenceSpec
from pages.ui.datasets import DATA, Dataset, Source, example
from pages.ui.links import apply_texts, from_query, to_query
from pages.ui.settings import CHI2, Page, View
from pages.ui.turns import computing

_LOSS = {"loss", "clip"}


@dataclass
class Session:
    view: View = field(default_factory=View)
    notices: list[str] = field(default_factory=list)
    # What to do with (λ, c) once the case is solved: keep it, keep it only if it still suits the
    # case, or move it to the optimum.
    placement: Literal["keep", "review", "optimum"] = "keep"
    destination: str | None = None  # the path of a page to go to
    dragging: bool = False  # a slider is still held
    arriving: bool = False  # from another page, in this run
    page: Page = field(default_factory=lambda: Page("", "", ()))
    pending: Source | None = None  # a file that is not yet read, or that could not be
    shown: list[Any] = field(default_factory=list)  # this run's headings and boards, for export
    pages: dict[Page, Any] = field(default_factory=dict)  # with Streamlit's own, in this run
    has_toured: bool = False
    last_compared: DivergenceSpec = CHI2  # the chosen divergence when Compare was last shown
    _lent: dict[str, Any] = field(default_factory=dict)
    _awaits_data: bool = False
    _query: dict[str, str] | None = None  # as last read or written
    _loss_chosen: bool = False
    _edited: bool = False

    def change(self, **changes: Any) -> None:
        """Apply a change of case from a control."""
        self.view = self.view.changed(**changes)
        self.notices, self._edited, self.dragging = [], True, False
        self._loss_chosen |= bool(changes.keys() & _LOSS)
        if self.placement == "keep" and changes.keys() & {"divergence", *_LOSS}:
            self.placement = "review"

    def use(self, data: Dataset) -> None:
        """Make `data` the loss. A clip was on another scale, unless a link came with it."""
        kept = {"clip": self.view.clip} if self._awaits_data else {"clip": None, "level": None}
        self.pending, self._awaits_data = None, False
        self.change(data=data, loss=data, **kept)

    def discard(self) -> None:
        in_use = self.view.loss is self.view.data
        self.pending = None
        self.change(
            data=None, level=None, **({"loss": View().loss, "clip": None} if in_use else {})
        )

    @property
    def source(self) -> Source:
        return self.pending or (self.view.data or example()).source

    def commit(self, texts: dict[str, str]) -> None:
        """Apply what the board sends: settings as a link spells them, and a few commands."""
        jump, dragging, path = (texts.pop(name, None) for name in ("jump", "dragging", "page"))
        view, problems = apply_texts(self.view, texts)
        self.change(**{name: getattr(view, name) for name in texts.keys() & vars(view).keys()})
        self.notices = [f"Not changed: {problem}." for problem in problems]
        self.dragging, self.destination = bool(dragging), path
        if "clip" not in texts and "loss" in texts:
            self.view = replace(self.view, clip=None)
        if jump:
            self.placement = "optimum"

    def refuse(self, problem: str) -> None:
        self.notices, self._edited = [f"Not changed: {problem}."], True

    def enter(self, page: Page) -> View:
        """Follow the address bar, unless a control has spoken since."""
        query = st.query_params.to_dict()
        moved = page != self.page
        self.arriving = moved and self._query is not None and not query
        self.page, self.shown = page, []
        if moved:
            self.view = replace(self.view, **self._lent)
            self._lent = {name: getattr(self.view, name) for name in page.own}
            self.view = replace(self.view, **{name: getattr(View(), name) for name in page.own})
            self._query, self._edited = None, False
        if self.arriving:  # Streamlit clears the address on the way
            if not self._loss_chosen and self.view.clip != page.clip:
                self.view = replace(self.view, clip=page.clip)
                self.placement = "review"
            self._query, self.notices = query, []
            self._edited = self.view != self._defaults({})
        elif query != self._query and not self._edited:
            self._read(query)
        return self.view

    def _defaults(self, query: dict[str, str]) -> View:
        defaults = View(clip=None if "loss" in query else self.page.clip)
        return replace(self.view, **{name: getattr(defaults, name) for name in self.page.linked})

    def _read(self, query: dict[str, str]) -> None:
        with computing():
            self.view, problems = from_query(query, self._defaults(query))
        self.notices = [f"Left out of the link: {problem}." for problem in problems]
        self._query = query
        self._awaits_data = query.get("loss") == DATA and not self.view.data
        self.placement = "keep" if "lam" in self.page.settings else "review"
        self._loss_chosen |= (self.view.loss, self.view.clip) != (View().loss, self.page.clip)

    def query(self) -> dict[str, str]:
        query = to_query(self.view, self.page.linked)
        # So that whoever opens a link to the Data page is told that it lacks the data.
        return query | (
            {"loss": str(self.view.data)} if self.view.data and self.page.path == DATA else {}
        )

    def publish(self) -> None:
        """Write the link. An untouched one is left alone, so that Back keeps working."""
        if self._edited and not self.dragging:
            self._query = self.query()
            if self._query != st.query_params.to_dict():
                st.query_params.from_dict(self._query)
            self._edited = False


def session() -> Session:
    found: Session = st.session_state.setdefault("session", Session())
    return found
