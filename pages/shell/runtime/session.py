"""One user's view. It is the only copy: the controls, the panels and the link are made from it."""

import secrets
import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

import fdiv_core as fd
from fdiv_core.common import exact_text
from pages.charts.panel import Panel
from pages.shell import links
from pages.shell.blocks import Block, Button, Download, Group, Page, Text, plain
from pages.shell.datasets import Dataset, Source
from pages.shell.my_lesson import MY_LESSON, SAVED, has_own_data, unpack_lesson
from pages.shell.runtime.compute_lock import computing
from pages.shell.runtime.streamlit_private import went_through_history
from pages.shell.settings import Changes, Setting
from pages.shell.view import (
    AWAITS_DATA,
    BUDGET,
    CLIP,
    COMPARED_AT,
    DATA,
    DIVERGENCE,
    LAM,
    LOSS,
    MATCH,
    OPENED_AT,
    PLACEMENT,
    View,
)

_CASE: tuple[Setting[Any], ...] = (DIVERGENCE, LOSS, CLIP)  # what the point (λ, c) is placed for


def _is_own_file(value: object) -> bool:
    """Whether this is data of the user's that the browser's snapshot does not hold."""
    if isinstance(value, Dataset):
        return not value.source.synthetic
    return isinstance(value, Source) and value.is_file


@dataclass
class Edition:
    """The widget that stands for a control just now. See `inputs._bound`."""

    number: int
    first: Any
    latest: Any  # the value that the browser last reported
    resumed: bool = False  # it was drawn by an earlier session


@dataclass
class Session:
    """What is kept for one browser tab from one run of the script to the next."""

    pages: Sequence[Page]
    page: Page
    view: View = field(default_factory=View)
    token: str = field(default_factory=secrets.token_hex)
    runs: int = 0
    notices: list[Block] = field(default_factory=list)
    problems: dict[str, Any] = field(default_factory=dict)  # why each control was refused, by key
    drafts: dict[str, tuple[Any, str]] = field(default_factory=dict)  # the same, for kept text
    editions: dict[str, Edition] = field(default_factory=dict)
    acknowledged: dict[str, int] = field(default_factory=dict)  # the last message from each sender
    lost_file: bool = False  # an earlier session had one, and the user has not replaced it
    lesson_is_edited: bool = False  # in this tab, since it was taken from the browser's storage
    dragging: bool = False  # a slider is still held
    answers_a_panel: bool = False  # rather than a widget or a link
    shown: dict[str, str | Panel] = field(default_factory=dict)  # this run's headings and panels
    worked: dict[str, tuple[View, list[Block]]] = field(default_factory=dict)  # by section
    _callbacks: list[tuple[int, object]] = field(default_factory=list)  # each with its run
    _query: dict[str, str] | None = None  # as last read or written
    _edited: bool = False  # since then
    _loss_chosen: bool = False
    _supplied: Changes = field(default_factory=dict)  # by the page, and so not carried to the next
    _opened_with: dict[str, dict[str, str]] = field(default_factory=dict)  # each page's last link

    @property
    def known(self) -> links.Known:
        """Every setting, by the name that it has on this page."""
        return links.known_settings(self.pages, self.page)

    @property
    def last_message(self) -> int:
        """The id of the last message from the browser that has been applied."""
        return max(self.acknowledged.values(), default=0)

    def change(self, changes: Changes) -> None:
        """Apply what a control asks for."""
        self.view = self.view.changed(changes)
        self.notices = []
        self.problems = {}
        self._edited = True
        self.dragging = False
        self.lost_file &= not changes.keys() & {LOSS, DATA}
        self.lesson_is_edited |= bool(changes.keys() & {MY_LESSON, SAVED})
        # Whoever works on a page that has clipped the loss for them has taken that clip.
        self._loss_chosen |= bool(changes.keys() & {LOSS, CLIP} or self.page.clip)
        if DATA in changes:
            self.worked.clear()  # it may hold the earlier data

    def callback(self, function: Callable[[], object]) -> Callable[[], None]:
        """`function` for a widget. Streamlit keeps callbacks for good, and one may hold a file."""
        self._callbacks.append((self.runs, function))
        reference = weakref.ref(function)

        def call() -> None:
            if alive := reference():
                alive()

        return call

    def refuse(self, key: str, problem: Any) -> None:
        """Note why the control with this key changed nothing."""
        self.problems[key], self._edited = problem, True

    def enter(self, page: Page, messages: Sequence[Mapping[str, Any]]) -> None:
        """Begin a run: follow the address bar, and then whatever the browser has sent."""
        query = st.query_params.to_dict()
        messages = [message for message in messages if message["id"] > self.last_message]
        moved, self.page, self.shown = page is not self.page, page, {}
        self.runs += 1
        self.answers_a_panel = any("lesson" not in message for message in messages)
        # A control's message may carry an address that was about to be replaced.
        rewritten = query != self._query and not (self._edited or self.answers_a_panel)
        if self._query is None or went_through_history() or (query if moved else rewritten):
            self._follow_link(query)
        elif moved:
            self._arrive()
        for message in messages:
            self._receive(message)

    def _follow_link(self, query: dict[str, str]) -> None:
        has_budget = BUDGET in self.page.settings
        earlier = self.view.reset(COMPARED_AT) if has_budget else self.view
        with computing(user=id(self)):
            view, problems = links.from_query(earlier, self.page, self.known, query)
        view = view.updated({OPENED_AT: view[BUDGET]} if has_budget else {})
        view = view.reconciled(earlier, self.page.settings)
        if LAM in self.page.settings:
            view = view.updated({PLACEMENT: "keep"})
        elif any(view[x] != earlier[x] for x in _CASE):
            view = view.updated({PLACEMENT: "review"})
        self.view = view
        self.notices = [plain(f"Left out of the link: {x}.", "warning") for x in problems]
        self._supplied = {x: v for x, v in self.page.left_out(query).items() if x.name not in query}
        self._query = self._opened_with[self.page.path] = query
        self._edited = False
        self.problems = {}
        self.drafts = {}
        self.worked = {}
        own_clip = CLIP in self.page.settings and view[CLIP] != self.page.clip
        self._loss_chosen |= own_clip or view[LOSS] != LOSS.default

    def _arrive(self) -> None:
        """Carry the view to another page. Streamlit has cleared the address on the way."""
        page, clip = self.page, self.view[CLIP]
        self._query, self.notices, self.problems, self.worked = {}, [], {}, {}
        self.lost_file = False
        self.view = self.view.reset(*(x for x, v in self._supplied.items() if self.view[x] == v))
        usual = page.left_out(self._opened_with.get(page.path, {}))
        self._supplied = {x: v for x, v in usual.items() if x not in self.view.values}
        self.view = self.view.updated(self._supplied)
        if (compared_at := self.view[COMPARED_AT]) is not None:
            budget = compared_at if MATCH in page.settings else self.view[OPENED_AT]
            self.view = self.view.updated({BUDGET: budget})
        self.view = self.view.changed(page.on_arrival(self.view))
        if CLIP in page.settings and not self._loss_chosen and clip != page.clip:
            self.view = self.view.changed({CLIP: page.clip, PLACEMENT: self.view[PLACEMENT]})
            if clip is not None:
                level = exact_text(clip)
                why = f"The clip at {level} was only for the comparison, and is off here."
                again = Button(f"Clip it at {level} here too", {CLIP: clip})
                self.notices = [Group("row", [Text(why, "info"), again])]
        bare = links.from_query(self.view, page, self.known, {})[0]
        self._edited = links.to_query(self.view, page) != links.to_query(bare, page)
        self._edited |= has_own_data(self.view, page)  # a bare link would stand for other data

    def _receive(self, message: Mapping[str, Any]) -> None:
        """js/channel.js sends a message again until it is acknowledged."""
        sender, earlier = message["sender"], message.get("resume")
        self.acknowledged[sender] = message["id"]
        if earlier and earlier["token"] != self.token:
            self._resume(earlier)
        if "lesson" in message:
            self._restore_lesson(message["lesson"])
        if "changes" in message:
            with computing(user=id(self)):
                if self.page.receive and sender != "pager":
                    changes, problems = self.page.receive(self.view, message["changes"])
                else:
                    changes, problems = links.parsed(self.view, self.known, message["changes"])
            self.change(changes)
            self.refuse(sender, {name: f"Not changed: {x}." for name, x in problems.items()})
            self.dragging = bool(message.get("dragging"))

    def _restore_lesson(self, stored: str) -> None:
        """Take the user's lesson from the browser's storage."""
        self.lesson_is_edited = False
        try:
            changes = unpack_lesson(stored)
        except fd.InputError as error:
            why = f"The lesson that this browser has kept cannot be opened: {error}."
            rescue = Download("Download it", "lesson.toml", stored.partition("\n")[2].encode)
            self.notices = [Group("row", [plain(why, "warning"), rescue])]
            return
        # A tab that has just opened keeps the sliders where its link has them.
        view = (
            self.view.changed(changes) if self.view[MY_LESSON].steps else self.view.updated(changes)
        )
        self.view = view.reset(*view.conflicts())

    def snapshot(self) -> dict[str, Any]:
        """What the browser keeps, so that a new session can carry on from what it shows."""
        return {
            "token": self.token,
            "run": self.runs,
            "settings": links.texts_of(self.view, self.known.values()),
            "editions": {key: [x.number, x.latest] for key, x in self.editions.items()},
            "hasFile": self.lost_file or any(map(_is_own_file, self.view.values.values())),
            "lossChosen": self._loss_chosen,
        }

    def _resume(self, earlier: Mapping[str, Any]) -> None:
        with computing(user=id(self)):
            self.view = View(links.parsed(View(), self.known, earlier["settings"])[0])
        self.view = self.view.updated({AWAITS_DATA: earlier["hasFile"]})
        self.editions = {k: Edition(n, x, x, True) for k, (n, x) in earlier["editions"].items()}
        self.notices, self.lost_file = [], earlier["hasFile"]
        self._loss_chosen, self._edited = earlier["lossChosen"], True

    def finish(self) -> None:
        """End a run by writing the link. One that the user has not touched is left alone."""
        self._callbacks = [pair for pair in self._callbacks if pair[0] == self.runs]
        if self._edited and not self.dragging:
            query = links.to_query(self.view, self.page)
            # Streamlit may end the run at either call, and the next run must then write the link.
            if query != st.query_params.to_dict():
                st.query_params.from_dict(query)
            self._query, self._edited = query, False


def session() -> Session:
    """The session of the tab that this run is for."""
    return st.session_state["session"]
