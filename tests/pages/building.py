"""Building a page's charts by calling them, with no Streamlit."""

import json
from contextlib import suppress
from urllib.parse import parse_qsl

import numpy as np

import fdiv_core as fd
from app import PAGES
from fdiv_core.common import time_limit
from pages.charts.bundle import encode
from pages.shell import links
from pages.shell.blocks import Section, flatten
from pages.shell.boards import Board, finish, gather
from pages.shell.view import View
from tests.pages.running import decode

BY_PATH = {page.path: page for page in PAGES}


def open_link(path, query, seconds=10.0):
    """The resolved view of a link, and what was left out of it."""
    page = BY_PATH[path]
    query = dict(parse_qsl(query)) if isinstance(query, str) else query
    texts = {name: str(value) for name, value in query.items()}
    with np.errstate(all="ignore"):
        view, problems = links.from_query(View(), page, links.list_known(PAGES, page), texts)
        with suppress(fd.InputError, fd.ConvergenceError), time_limit(seconds):
            view = page.resolve(view)
    return view, problems


def as_sent(panel):
    return json.loads(json.dumps(encode(panel)), object_hook=decode)


def build_page(path, view, seconds=10.0):
    """The page's words, and its panels as the browser gets them."""
    words, panels = [], []
    for block in flatten(BY_PATH[path].show(view), with_sidebar=False):
        if isinstance(block, Board | Section):
            section = block.make_section(view) if isinstance(block, Board) else block
            with np.errstate(all="ignore"), time_limit(seconds):
                texts, panel = finish(gather(section, view))
            words += texts
            panels.append(as_sent(panel))
    return words, panels
