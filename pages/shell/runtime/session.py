"""One user's view. It is the only copy: the controls, the panels and the link are made from it."""

import secrets
import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

import fdiv_core as fd
from pages.charts.panel import Panel
from pages.shell import links
from pages.shell.blocks import Block, Download, Group, plain
from pages.shell.datasets import Dataset, Source
from pages.shell.my_lesson import MY_LESSON, SAVED, has_own_data, unpack_lesson
from pages.shell.page import Page
from pages.shell.runtime.compute_lock import computing
from pages.shell.runtime.streamlit_private import went_through_history
from pages.shell.settings import Changes
from pages.shell.view import AWAITS_DATA, DATA, LOSS, View


def _is_own_file(value: object) -> bool:
    """Whether this is data of the user's that the browser's snapshot does not hold."""
    if isinstance(value, Dataset):
        return not value.source.synthetic
    return isinstance(value, Source) and value.is_file


@dataclass
class WidgetVersion:
    """The widget that stands for a control just now. See `inputs._bind`."""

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
    versions: dict[str, WidgetVersion] = field(default_factory=dict)
    acknowledged: dict[str, int] = field(default_factory=dict)  # the last message from each sender
    lost_file: bool = False  # an earlier session had one, and the user has not replaced it
    lesson_is_edited: bool = False  # in this tab, since it was taken from the browser's storage
    dragging: bool = False  # a slider is still held
    shown: dict[str, Panel] = field(default_factory=dict)  # by this run, for the exports
    worked: dict[str, tuple[View, list[Block]]] = field(default_factory=dict)  # by section
    _callbacks: list[tuple[int, object]] = field(default_factory=list)  # each with its run
    _query: dict[str, str] | None = None  # as last read or written
    _edited: bool = False  # since then

    @property
    def known(self) -> links.Known:
        """Every setting, by the name that it has on this page."""
        return links.list_known(self.pages, self.page)

    @property
    def last_message(self) -> int:
        """The id of the last message from the browser that has been applied."""
        return max(self.acknowledged.values(), default=0)

    def change(self, changes: Changes, dragging: bool = False) -> None:
        """Apply what a control asks for."""
        self.view = self.view.change(changes)
        if not dragging:  # a slider that is held must not jump
            self.notices = []
        self.problems = {}
        self._edited = True
        self.dragging = dragging
        self.lost_file &= not changes.keys() & {LOSS, DATA}
        self.lesson_is_edited |= bool(changes.keys() & {MY_LESSON, SAVED})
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
        answers_a_panel = any("lesson" not in message for message in messages)
        # A control's message may carry an address that was about to be replaced.
        rewritten = query != self._query and not (self._edited or answers_a_panel)
        if self._query is None or went_through_history() or (query if moved else rewritten):
            self._follow_link(query)
        elif moved:
            self._arrive()
        for message in messages:
            self._receive(message)

    def _follow_link(self, query: dict[str, str]) -> None:
        with computing():
            self.view, problems = links.from_query(self.view, self.page, self.known, query)
        self.notices = [plain(f"Left out of the link: {x}.", "warning") for x in problems]
        self._query, self._edited = query, False
        self.problems, self.drafts, self.worked = {}, {}, {}

    def _arrive(self) -> None:
        """Carry the view to another page. Streamlit has cleared the address on the way."""
        self._query, self.notices, self.problems, self.worked = {}, [], {}, {}
        self.lost_file = False
        self.view = self.page.enter(self.view)
        bare = links.from_query(self.view, self.page, self.known, {})[0]
        self._edited = links.to_query(self.view, self.page) != links.to_query(bare, self.page)
        self._edited |= has_own_data(self.view, self.page)  # a bare link would stand for other data

    def _receive(self, message: Mapping[str, Any]) -> None:
        """js/channel.js sends a message again until it is acknowledged."""
        sender, earlier = message["sender"], message.get("resume")
        self.acknowledged[sender] = message["id"]
        if earlier and earlier["token"] != self.token:
            self._resume(earlier)
        if "lesson" in message:
            self._restore_lesson(message["lesson"])
        if "changes" in message:
            with computing():
                if self.page.host and sender != "pager":
                    changes, problems = self.page.host.receive(self.view, message["changes"])
                else:
                    changes, problems = links.parse_texts(self.view, self.known, message["changes"])
            self.change(changes, dragging=bool(message.get("dragging")))
            self.refuse(sender, {name: f"Not changed: {x}." for name, x in problems.items()})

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
            self.view.change(changes) if self.view[MY_LESSON].steps else self.view.update(changes)
        )
        self.view = view.reset(*view.conflicts())

    def _list_chosen(self) -> Changes:
        known = self.known
        return {x: value for x, value in self.view.values.items() if known.get(x.name) is x}

    def snapshot(self) -> dict[str, Any]:
        """What the browser keeps, so that a new session can carry on from what it shows."""
        return {
            "token": self.token,
            "run": self.runs,
            "settings": links.spell_changes(self._list_chosen()),
            "versions": {key: [x.number, x.latest] for key, x in self.versions.items()},
            "hasFile": self.lost_file or any(map(_is_own_file, self.view.values.values())),
        }

    def _resume(self, earlier: Mapping[str, Any]) -> None:
        with computing():
            chosen = links.parse_texts(View(), self.known, earlier["settings"])[0]
        self.view = self.page.enter(View(chosen | {AWAITS_DATA: earlier["hasFile"]}))
        self.versions = {
            k: WidgetVersion(n, x, x, True) for k, (n, x) in earlier["versions"].items()
        }
        self.notices, self.lost_file = [], earlier["hasFile"]
        self._edited = True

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
