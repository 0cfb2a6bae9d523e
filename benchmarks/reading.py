"""Files of 10⁷ losses, of 16,384 columns and of 10⁷ blank lines, beside `pandas.read_csv`."""

import multiprocessing
import re
import tempfile
import warnings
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
    return fd.read_losses(path, "loss").mean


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
    """Time long files, a wide one and one of blank lines."""
    _long_files()
    _odd_shapes()


def _long_files() -> None:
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


def _odd_shapes() -> None:
    """The time must follow the size of the file, whatever its shape."""
    table = np.random.default_rng(0).pareto(2.5, (20, 16_384)).round(3).tolist()
    names = ["loss", *(f"c{place}" for place in range(1, 16_384))]
    for name, text in {
        "16,384 columns by 20 rows": "\n".join(",".join(map(str, row)) for row in [names, *table]),
        "10⁷ blank lines": "name,loss\na,1\n" + "\n" * 10**7 + "b,2\n",
    }.items():
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            path = Path(folder) / "losses.csv"
            path.write_text(text)
            ours, peer = partial(_ours, path), partial(_peer, path)
            work = f"Reading {name}, beside `pandas.read_csv`"
            require_agreement(work, ours(), peer(), 1e-12)
            used, beside = seconds(ours, peer, repeats=3)
            amounts = f"{used:.3g} s, against {beside:.3g} s"
            report(work, f"{used / beside:.1f}× the time ({amounts})", "none", True)
