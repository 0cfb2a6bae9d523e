"""Drawing the blocks that a page returns."""

import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

import streamlit as st

import fdiv_core as fd
from fdiv_core.common import Undecided
from pages.charts.panel import Panel, Supplement
from pages.shell import blocks, links
from pages.shell.blocks import Block, Button, Progress, Section, Text, plain
from pages.shell.my_lesson import has_own_data
from pages.shell.remedies import offer_clip
from pages.shell.runtime.component import draw_pager, draw_panel, draw_prose, draw_supplement
from pages.shell.runtime.compute_lock import QUICK_UP_TO, computing, is_crowded
from pages.shell.runtime.inputs import draw_input, draw_number
from pages.shell.runtime.session import session
from pages.shell.view import PRESENT, View

# An optional section waits, so as not to compete with sending and painting what matters more.
_SENDING_SECONDS, _PAINTING_SECONDS = 0.01, 0.15


def draw(block: Block) -> None:
    """Draw a block, or a sequence of them, where Streamlit stands."""
    mine = session()
    match block:
        case blocks.Heading(title, text, anchor):
            st.subheader(title, anchor=anchor or False)
            mine.shown |= {} if anchor else {f"heading {title}": title}
            draw(Text(text) if text else None)
        case Text(markdown, "plain", grows):
            st.markdown(markdown, width="stretch" if grows else "content")
        case Text(markdown, style):
            getattr(st, style)(markdown, width="stretch")
        case Button(label, changes, key, primary):
            kind: Any = "primary" if primary else "secondary"
            st.button(label, key, type=kind, on_click=mine.callback(partial(mine.change, changes)))
        case blocks.Link(path, label, query) if not mine.view[PRESENT]:
            st.page_link(st.session_state["targets"][path], label=label, query_params=query)
        case blocks.Download(label, name, content, kind, changes, from_the_case):
            if from_the_case and has_own_data(mine.view, mine.page):
                name = name.replace(".", "-own-data.")
            pressed: Any = mine.callback(partial(mine.change, changes)) if changes else "ignore"
            st.download_button(label, content, name, kind, on_click=pressed)
        case blocks.Prose():
            draw_prose(block)
        case blocks.Pager():
            draw_pager(block)
        case blocks.Input():
            draw_input(block)
        case blocks.NumberInput():
            draw_number(block)
        case blocks.Group(kind, inner, title):
            row = partial(
                st.container, horizontal=True, vertical_alignment="center", key=title or None
            )
            places: dict[str, Any] = {
                "row": row,
                "stack": partial(st.container, key=title or None),
                "fold": partial(st.expander, title),
            }
            with st.sidebar if kind == "sidebar" else places[kind]():
                draw(inner)
        case blocks.Columns(columns, widths, border, align, gap):
            gap = "small" if border else gap
            made = st.columns(
                widths or len(columns), gap=gap, border=border, vertical_alignment=align
            )
            for column, inner in zip(made, columns, strict=False):
                with column:
                    draw(inner)
        case blocks.Remember(values):
            mine.view = mine.view.updated(values)
        case Supplement():
            draw_supplement(block)
        case Section():
            _draw_section(block)
        case Sequence():
            for inner in block:
                draw(inner)


def _steps(section: Section, view: View) -> Iterator[Block]:
    yield from section.build(view)


def _computed(section: Section, view: View) -> list[Block]:
    """A section's blocks. At each `Progress` it gives up its turn, and gets a new deadline."""
    size = view.size if section.size is None else section.size
    steps, bar = _steps(section, view), None
    found: list[Block] = []
    with st.spinner("Working through the data…") if size > QUICK_UP_TO else nullcontext():
        while True:
            with computing(size, id(session())):
                for block in steps:
                    if isinstance(block, Progress):
                        break
                    found.append(block)
                else:
                    break
            bar = (bar or st.empty()).progress(block.share, block.text)
    if bar:
        bar.empty()
    return found


def _way_out(section: Section, view: View) -> Button:
    """A button that undoes as little as it can: the last change, or else the section's sliders."""
    mine = session()
    settings = links.linked_on(mine.page)
    earlier, key = mine.worked.get(section.key), f"{section.key}-restart"
    if earlier and (undone := {x: earlier[0][x] for x in settings if earlier[0][x] != view[x]}):
        return Button("Start again from the last view that worked", undone, key)
    controls = section.fallback.controls if isinstance(section.fallback, Panel) else None
    own = [mine.known[slider.setting] for slider in controls.sliders] if controls else []
    if moved := [x for x in own if view[x] != x.default]:
        return Button("Start again with the usual values", {x: x.default for x in moved}, key)
    fresh = links.from_query(view, mine.page, mine.known, {})[0]
    return Button("Start again", {x: fresh[x] for x in mine.page.settings if x in settings}, key)


def _built(section: Section) -> list[Block]:
    """The blocks of a section, or else why there are none and what to do about it."""
    mine = session()
    view = mine.view
    if section.deferred and mine.dragging and section.key in mine.worked:
        return mine.worked[section.key][1]
    if section.optional and is_crowded():
        return [section.fallback]
    if section.optional:  # a panel's slider may have brought this section's chart into view
        time.sleep(_SENDING_SECONDS if mine.answers_a_panel else _PAINTING_SECONDS)
    try:
        found = _computed(section, view)
    except Undecided as error:
        found = [plain(error, "info")]
        with suppress(fd.ConvergenceError):
            found.append(None if view.loss.bounded else offer_clip(view, f"{section.key}-clip"))
    except fd.ConvergenceError as error:
        found = [
            plain(f"This case is too extreme to draw. {error}", "error"),
            _way_out(section, view),
        ]
    else:
        mine.worked[section.key] = view, found if section.deferred else []
        return found
    return [*([] if section.optional else found), section.fallback or Panel()]


def _draw_section(section: Section) -> None:
    # This is always there, so that a message does not move the panel and make it start afresh.
    with st.container(key=f"notices-{section.key}"):
        found = _built(section)
        place = next((k for k, x in enumerate(found) if isinstance(x, Panel)), len(found))
        draw(found[:place])
    for block in found[place:]:
        draw_panel(block, section.key) if isinstance(block, Panel) else draw(block)
