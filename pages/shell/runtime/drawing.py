"""Drawing the blocks that a page returns."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

import fdiv_core as fd
from fdiv_core.common import Undecided
from pages.charts.panel import Panel
from pages.exports import prose
from pages.shell import blocks, links
from pages.shell.blocks import Block, Button, Progress, Section, Text, plain
from pages.shell.boards import Board
from pages.shell.migration import VERSION
from pages.shell.my_lesson import has_own_data
from pages.shell.remedies import offer_clip
from pages.shell.runtime.component import draw_pager, draw_panel, draw_prose, draw_rest
from pages.shell.runtime.compute_lock import QUICK_UP_TO, computing
from pages.shell.runtime.inputs import draw_input, draw_number
from pages.shell.runtime.session import session
from pages.shell.view import PRESENT, View


def draw(block: Block) -> None:
    """Draw a block, or a sequence of them, where Streamlit stands."""
    mine = session()
    match block:
        case blocks.Opening(title, text):
            if not mine.view[PRESENT]:
                with st.container(key="opening"):
                    st.header(title, anchor=False)
                    draw(blocks.Prose("words-under-opening", prose.html(text)))
        case blocks.Heading(title, text, anchor):
            st.subheader(title, anchor=anchor or False)
            draw(blocks.Prose(f"words-under-{title}", prose.html(text)) if text else None)
        case Text(markdown, "plain", grows):
            st.markdown(markdown, width="stretch" if grows else "content")
        case Text(markdown, style):
            getattr(st, style)(markdown, width="stretch")
        case Button(label, changes, key, primary):
            kind: Any = "primary" if primary else "secondary"
            st.button(label, key, type=kind, on_click=mine.callback(partial(mine.change, changes)))
        case blocks.Link(path, label, query) if not mine.view[PRESENT]:
            query = query and VERSION | dict(query)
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
        case Board():
            _draw_board(block)
        case Section():
            _draw_section(block)
        case Sequence():
            for inner in block:
                draw(inner)


def _run(section: Section, view: View) -> Iterator[Block]:
    yield from section.build(view)


def _compute(section: Section, view: View) -> list[Block]:
    """Build a section's blocks. At each `Progress` it gives up its turn, for a new deadline."""
    steps, bar = _run(section, view), None
    found: list[Block] = []
    with st.spinner("Working through the data…") if section.size > QUICK_UP_TO else nullcontext():
        while True:
            with computing(section.size):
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


def _offer_way_out(section: Section, view: View) -> Button:
    """Make a button that undoes as little as it can: the last change, or else the sliders."""
    mine = session()
    settings = links.list_linked(mine.page)
    earlier, key = mine.worked.get(section.key), f"{section.key}-restart"
    if earlier and (undone := {x: earlier[0][x] for x in settings if earlier[0][x] != view[x]}):
        return Button("Start again from the last view that worked", undone, key)
    fresh = links.from_query(view, mine.page, mine.known, {})[0]
    controls = section.fallback(view)
    own = [mine.known[slider.setting] for slider in controls.sliders] if controls else []
    if moved := {x: fresh[x] for x in own if view[x] != fresh[x]}:
        return Button("Start again with the usual values", moved, key)
    return Button("Start again", {x: fresh[x] for x in mine.page.settings if x in settings}, key)


def _build(section: Section) -> list[Block]:
    """Build the blocks of a section, or else say why there are none and what to do about it."""
    mine = session()
    view = mine.view
    if section.is_slow and mine.dragging and section.key in mine.worked:
        return mine.worked[section.key][1]
    try:
        found = _compute(section, view)
    except Undecided as error:
        found = [plain(error, "info")]
        with suppress(fd.ConvergenceError):
            found.append(None if view.loss.bounded else offer_clip(view, f"{section.key}-clip"))
    except fd.ConvergenceError as error:
        why = plain(f"This case is too extreme to draw. {error}", "error")
        found = [why, _offer_way_out(section, view)]
    else:
        mine.worked[section.key] = view, found if section.is_slow else []
        return found
    return [*found, Panel(section.fallback(view))]


def _draw_section(section: Section, awaits_rest: bool = False) -> None:
    # This is always there, so that a message does not move the panel and make it start afresh.
    with st.container(key=f"notices-{section.key}"):
        found = _build(section)
        place = next((k for k, x in enumerate(found) if isinstance(x, Panel)), len(found))
        draw(found[:place])
    for block in found[place:]:
        if isinstance(block, Panel):
            draw_panel(replace(block, awaits_rest=awaits_rest), section.key)
        else:
            draw(block)


def _draw_board(board: Board) -> None:
    """Draw a board, and then add its late charts. If they fail, it does without them."""
    view = session().view
    late = [chart for chart in board.charts if chart.is_late]
    quick = replace(board, charts=[chart for chart in board.charts if not chart.is_late])
    _draw_section(section := quick.make_section(view), awaits_rest=bool(late))
    if late:
        rest = Panel()
        if session().worked.get(board.key, [None])[0] is view:
            with suppress(Undecided, fd.ConvergenceError), computing(section.size):
                rest = Board(board.key, late).build_panel(view)
        draw_rest(rest, board.key)
