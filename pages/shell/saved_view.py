"""A page at one view as an offline file, which is a lesson of one step."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from html import escape

import numpy as np

from pages.charts.panel import Panel
from pages.exports import prose, standalone
from pages.exports.standalone import PANEL, Slide
from pages.shell import links
from pages.shell.blocks import Block, Heading, Prose, Section, flatten
from pages.shell.boards import Board, Working, add_words, finish, gather
from pages.shell.my_lesson import has_own_data
from pages.shell.page import Page
from pages.shell.recording import Piece, Recorder
from pages.shell.view import View

_MOST_FRAMES = 24  # so that the file is ready in seconds, and its sliders move one at a time


def _build_panel(block: Board | Section, is_own: bool, view: View) -> Working[Panel]:
    section = block.make_section(view) if isinstance(block, Board) else block
    words, panel = yield from gather(section, view)
    if panel.private:
        return Panel()
    controls = panel.controls and panel.controls.keep_only(view.keeps)
    panel = replace(panel, controls=controls, own_data=is_own)
    if section is block:  # its other words may quote the cells of a file
        words = [text for text in words if text.style == "success"]
    return add_words(panel, words)


def _make_piece(block: Board | Section, is_own: bool) -> Piece:
    if isinstance(block, Section):
        return Piece(partial(_build_panel, block, is_own), set(), block.is_slow)
    # A late chart's preview is slow, and a file has stops in its place.
    charts = [replace(x, preview=None) if x.is_late else x for x in block.charts]
    return Piece(
        partial(_build_panel, replace(block, charts=charts), is_own), block.reads, block.is_slow
    )


def _write_parts(blocks: list[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Heading):
            yield f"<h2>{escape(block.title)}</h2>"
            yield "" if block.anchor else f'<div class="fdiv-prose">{prose.html(block.text)}</div>'
        elif isinstance(block, Prose):
            yield f'<div class="fdiv-prose">{block.html}</div>'
        elif isinstance(block, Board | Section):
            yield PANEL


def save_view(page: Page, view: View) -> str:
    """Write the HTML of all the page's boards, with every slider working."""
    is_own = has_own_data(view, page)
    blocks = list(flatten(page.show(view), with_sidebar=False))
    pieces = [_make_piece(x, is_own) for x in blocks if isinstance(x, Board | Section)]
    with np.errstate(all="ignore"):
        recorder = Recorder(pieces, view, links.list_known([], page))
        recording = standalone.pack(finish(recorder.record(_MOST_FRAMES)))
        summary = escape(" ".join(page.export(view).summary))
    parts = [*_write_parts(blocks), f"<p><b>The case that was saved.</b> {summary}</p>"]
    slide = Slide(page.title, parts, [recording], "whole")
    return standalone.write_file(f"fdiv explorer: {page.title}", [slide], is_own)
