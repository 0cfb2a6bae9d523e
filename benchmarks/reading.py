"""A file of 10⁷ losses, beside `pandas.read_csv`."""

import multiprocessing
import re
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import fdiv_core as fd
from benchmarks.report import report, require_agreement, seconds

_EUROPEAN = str.maketrans(".,", ",.")
# The header, a row, and what pandas must be told.
FILES = {
    "17 digits": ("loss", repr, {}),
    "`1.234,56`": (
        "line;loss",
        lambda value: f"fire;{1000 * value:,.2f}".translate(_EUROPEAN),
        {"sep": ";", "decimal": ",", "thousands": "."},
    ),
}


def _ours(path: Path) -> float:
    return fd.read_losses(path).mean


def _peer(path: Path, **options: str) -> float:
    """`round_trip` is pandas' correctly rounded parser."""
    return pd.read_csv(path, float_precision="round_trip", **options)["loss"].mean()


def _peak() -> int:
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def _growth(work: Callable[[], object]) -> int:
    before = _peak()
    work()
    return _peak() - before


def _megabytes(work: Callable[[], object]) -> float:
    """In a fresh process, on Linux: `tracemalloc` does not see Arrow's memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_growth, work).result() / 1000


def beside_pandas() -> None:
    values = (np.random.default_rng(0).pareto(2.5, 10**6) + 1).tolist()
    for name, (header, write, options) in FILES.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "losses.csv"
            path.write_text(f"{header}\n" + "".join(f"{write(x)}\n" for x in values) * 10)
            ours, peer = partial(_ours, path), partial(_peer, path, **options)
            work = f"Reading 10⁷ values, {name}, beside `pandas.read_csv`"
            require_agreement(work, ours(), peer(), 1e-12)
            for what, unit, (used, beside) in (
                ("time", "s", seconds(ours, peer, repeats=3)),
                ("peak memory", "MB", (_megabytes(ours), _megabytes(peer))),
            ):
                amounts = f"{used:.3g} {unit}, against {beside:.3g} {unit}"
                report(work, f"{used / beside:.1f}× the {what} ({amounts})", "none", True)
