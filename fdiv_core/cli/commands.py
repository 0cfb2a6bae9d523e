"""What each subcommand of `fdiv` works out and reports."""

import argparse
import math
import os
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from runpy import run_module

from fdiv_core.bounds import bound, check_form, shorten_point, why_infinite
from fdiv_core.cli import certifying, files
from fdiv_core.cli.between import print_between
from fdiv_core.cli.options import parse_options
from fdiv_core.cli.printing import Report, print_report, print_table, warn
from fdiv_core.cli.streams import spell_out_symbols
from fdiv_core.common.errors import ConvergenceError, InputError
from fdiv_core.common.parameters import BUDGET, CLIP, LAMBDA, SHIFT
from fdiv_core.common.specs import Spec, exact_text, short_text
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.kl import KullbackLeibler
from fdiv_core.door import find_app, import_app
from fdiv_core.formula.naming import DivergenceSpec, parse_divergence
from fdiv_core.losses.base import Loss
from fdiv_core.losses.naming import as_loss
from fdiv_core.losses.sample import Sample
from fdiv_core.losses.transforms import TRANSFORMS
from fdiv_core.optimum import Optimum, Status, optimize
from fdiv_core.paper.ranking import EVERY, MATCHES, rank
from fdiv_core.reading import quote
from fdiv_core.risk import CONFIDENCE, drivers, entropic_budget, explain_maximum, outlier_alerts
from fdiv_core.risk.events import LEVEL, PROBABILITY, THRESHOLD, worst_probability, worst_quantile
from fdiv_core.risk.interval import COVERAGE, FLOOR, HeavyTail, mean_interval
from fdiv_core.risk.shortfall import worst_shortfall
from fdiv_core.risk.survival import survival
from fdiv_core.risk.tail_estimates import SHARE, make_loss

_WAYS_TO_COMPARE = {
    "raw": "Each divergence has the same budget. It is fairer to add --match curvature.",
    "curvature": "The divergences are matched by curvature: each has the budget times its f''(1).",
}
_WITH_A_LOSS = ("above", "clip", "transform", "fit_tail")


def _loss(options: argparse.Namespace) -> Loss:
    clip = None if options.clip is None else CLIP.parse(options.clip)
    share = None if options.fit_tail is None else SHARE.parse(options.fit_tail)
    steps = [Spec.parse("--transform", TRANSFORMS, x).build() for x in options.transform or ()]
    if len(steps) > 1:
        raise InputError("--transform may be given once. Longer chains need Python")
    if options.file is not None:
        outcome = files.read(options, warn)
    elif extra := files.given(options) or (share and ["fit-tail"]):
        raise InputError(f"--{next(iter(extra))} goes with --file")
    else:
        outcome = as_loss(options.loss)
    return make_loss(outcome, next(iter(steps), None), share).clip(
        math.inf if clip is None else clip
    )


def _budget(options: argparse.Namespace) -> float:
    if options.confidence is None:
        return BUDGET.parse(options.budget)
    return entropic_budget(CONFIDENCE.parse(options.confidence))


def _point_texts(
    div: Divergence, loss: Loss, budget: float, best: Optimum, digits: int
) -> list[str]:
    """λ* and c* to `digits` digits, or to as many more as the printed point needs for its value."""
    if not 0 < best.lam < math.inf:
        return [f"{best.lam:.{digits}g}", f"{best.c:.{digits}g}"]
    allowed = best.value + 10.0**-digits * max(abs(best.value), 1e-3 * loss.spread)
    point = shorten_point(div, loss, budget, (best.lam, best.c), allowed, range(digits, 16))
    return [exact_text(x) for x in point]


def _ball(options: argparse.Namespace) -> tuple[Divergence, float]:
    div = parse_divergence(options.divergence).build()
    budget = _budget(options)
    if options.confidence is not None and not isinstance(div, KullbackLeibler):
        raise InputError("--confidence gives a budget for kl only; use --budget")
    return div, budget


def _bound(options: argparse.Namespace) -> Report:
    div, budget = _ball(options)
    check_form(div, options.form)
    if (options.lam is None) != (options.c is None):
        raise InputError("--lam and --c go together; leave both out for the optimum")
    point = None if options.lam is None else (LAMBDA.parse(options.lam), SHIFT.parse(options.c))

    loss = _loss(options)
    best = optimize(div, loss, budget)
    if options.file and (driven := drivers(div, loss, budget, best.value)):
        warn(driven)
    report: Report = {"value": best.value, "status": best.status.value, "reason": best.reason}
    if point:
        value = bound(div, loss, budget, *point, options.form)
        lam, c = point if options.json else map(exact_text, point)
        report |= {"value": value, "lam": lam, "c": c, "optimum": best.value}
        if best.status is not Status.INFINITE:
            report["reason"] = (
                f"The {options.form} form at this point; the status is the optimum's."
            )
            if value == math.inf:
                report |= {
                    "status": Status.INFINITE.value,
                    "reason": why_infinite(div, loss, *point),
                }
    elif best.status is not Status.INFINITE:
        lam, c = (best.lam, best.c) if options.json else _point_texts(div, loss, budget, best, 10)
        report |= {"lam": lam, "c": c, "gap": best.gap}
    return report | {
        "divergence": div.label,
        "loss": loss.label,
        "mean": loss.mean,
        "budget": budget,
    }


def _interval(options: argparse.Namespace) -> Report:
    div = parse_divergence(options.divergence).build()
    confidence, loss = COVERAGE.parse(options.confidence), _loss(options)
    floor = None if options.floor is None else FLOOR.parse(options.floor)
    try:
        found = mean_interval(div, loss, confidence, floor=floor)
    except HeavyTail as doubt:
        raise InputError(doubt.advise("--{} {}")) from None
    if floor is None:
        mean, label = loss.mean, loss.label
    else:
        assert isinstance(loss, Sample)
        mean, label = float(loss.values.clip(floor).mean()), f"{loss.label}, floored at {floor:g}"
    about = {"confidence": confidence, "mean": mean, "divergence": div.label, "loss": label}
    return vars(found) | about


def _explain_maximum(options: argparse.Namespace, loss: Loss) -> Report:
    """Say why an answer stops at a file's largest loss, unless the user's own clip is why."""
    if not (options.file and isinstance(loss, Sample)) or loss.is_clipped:
        return {}
    remedy = "Add --fit-tail to let the loss go further."
    warn(reason := f"{explain_maximum(short_text(loss.h_max, 10))} {remedy}")
    return {"reason": reason} if options.json else {}


def _probability(options: argparse.Namespace) -> Report:
    div, budget = _ball(options)
    about: Report
    if options.probability is not None:
        if extra := [
            x for x in (*_WITH_A_LOSS, *files.given(options)) if getattr(options, x) is not None
        ]:
            raise InputError(
                f"--{extra[0].replace('_', '-')} goes with a loss, and not with --probability"
            )
        chance, about = PROBABILITY.parse(options.probability), {}
    elif options.above is None:
        raise InputError("a loss needs --above X, which makes the event a loss above X")
    else:
        above, loss = THRESHOLD.parse(options.above), _loss(options)
        chance, about = survival(loss, above), {"above": above, "loss": loss.label}
        about |= {} if chance else _explain_maximum(options, loss)
    value = worst_probability(div, chance, budget)
    return {"value": value, "nominal": chance, **about, "divergence": div.label, "budget": budget}


def _measure_at_level(options: argparse.Namespace) -> Report:
    """Report the worst quantile, or the worst expected shortfall."""
    div, budget = _ball(options)
    level, loss = LEVEL.parse(options.level), _loss(options)
    measure = worst_quantile if options.command == "quantile" else worst_shortfall
    value, nominal = (measure(div, loss, x, level) for x in (budget, 0.0))
    about = {"level": level, "loss": loss.label, "divergence": div.label, "budget": budget}
    about |= _explain_maximum(options, loss) if value == loss.h_max < math.inf else {}
    if value == math.inf and measure is worst_shortfall:
        about["reason"] = optimize(div, loss, budget).reason
    return {"value": value, "nominal": nominal, **about}


def _risk_bound(options: argparse.Namespace) -> Report:
    return certifying.report(parse_divergence(options.divergence).build(), options)


def _list_divergences(options: argparse.Namespace) -> list[tuple[DivergenceSpec, Divergence]]:
    specs = [parse_divergence(text) for text in options.divergence or []] or EVERY
    return [(spec, spec.build()) for spec in dict.fromkeys(specs)]


def _print_ranking(options: argparse.Namespace) -> None:
    divergences = _list_divergences(options)
    budgeting = partial(MATCHES[options.match], _budget(options))
    loss, reports = _loss(options), []
    rows = rank(divergences, loss, budgeting)
    if options.file and isinstance(loss, Sample):
        for alert in outlier_alerts(rows, loss, loss.values.size):
            warn(alert)
    if any(row.best and row.best.value == loss.h_max for row in rows):
        _explain_maximum(options, loss)
    for row in rows:
        best = row.best
        point: Sequence[float | str | None] = (None, None)
        if best and row.is_finite and options.json:
            point = best.lam, best.c
        elif best and row.is_finite:
            point = _point_texts(row.div, loss, row.budget or 0.0, best, 6)
        reports.append(
            {
                "name": str(row.spec),
                "divergence": row.div.label,
                "match": options.match,
                "budget": row.budget,
                "value": best.value if best else None,
                "lam": point[0],
                "c": point[1],
                "status": row.status,
                "needs": row.div.need.phrase,
                "reason": row.reason,
            }
        )
    formats = {"name": "", "budget": ".6g", "value": ".10g", "lam": "", "c": ""}
    formats |= {"status": "", "needs": ""}
    unusual = [x for x in reports if x["lam"] is None or x["status"] == Status.SATURATED]
    notes = [_WAYS_TO_COMPARE[options.match], *(f"{x['name']}: {x['reason']}" for x in unusual)]
    print_table(reports, formats, notes, options.json)


def _write_lesson(name: str | None, out: Path) -> None:
    app = import_app()
    lesson = app.read_lesson(name)
    # A mistake in `out` is found before the wait, and not after it.
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"--out must name a file in a folder that exists, got {quote(str(out))}")
    if out.suffix.lower() == ".toml" or (name and out.resolve() == Path(name).resolve()):
        raise InputError(f"--out would write over a lesson, {quote(str(out))}: name it .html")
    content = app.write_lesson(lesson, partial(print, file=sys.stderr)).encode()
    try:
        out.write_bytes(content)
    except OSError as error:
        raise InputError(f"cannot write {quote(str(out))}: {error.strerror}") from None
    print(f"Wrote {out} ({len(content) / 1e6:.1f} MB)")


def _serve(port: int | None, address: str) -> None:
    if port is not None and not 1 <= port <= 65535:
        raise InputError(f"--port must be between 1 and 65535, got {port}")
    sys.argv = ["streamlit", "run", str(find_app() / "app.py"), f"--server.address={address}"]
    if port is not None:
        sys.argv.append(f"--server.port={port}")
    run_module("streamlit", run_name="__main__")


_REPORTS = {
    "bound": _bound,
    "probability": _probability,
    "quantile": _measure_at_level,
    "shortfall": _measure_at_level,
    "risk-bound": _risk_bound,
    "interval": _interval,
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status: 2 for bad input, and 1 for a failed search."""
    spell_out_symbols()
    try:
        options = parse_options(sys.argv[1:] if arguments is None else arguments)
        if options.command is None:
            _serve(options.port, options.address)
        elif options.command == "lesson":
            _write_lesson(options.lesson, options.out)
        elif options.command == "compare":
            _print_ranking(options)
        elif options.command == "between":
            print_between(_list_divergences(options), options)
        else:
            print_report(_REPORTS[options.command](options), options.json)
        sys.stdout.flush()
    except BrokenPipeError:  # a reader such as `head` has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit
    except (InputError, ConvergenceError) as error:
        print("fdiv:", *str(error).split(), file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    return 0
