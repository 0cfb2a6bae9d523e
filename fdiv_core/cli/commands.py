"""The subcommands of `fdiv`, their options and their reports."""

import argparse
import json
import math
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from runpy import run_module
from typing import Any, NoReturn

from fdiv_core.bounds import FORMS, bound, check_form, shorten_point, why_infinite
from fdiv_core.cli import certifying, files
from fdiv_core.cli.streams import spell_out_symbols
from fdiv_core.common.errors import ConvergenceError, InputError
from fdiv_core.common.parameters import BUDGET, CLIP, LAMBDA, SHIFT, Entry
from fdiv_core.common.specs import Spec, exact_text, short_text
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.catalogue import DIVERGENCES
from fdiv_core.divergences.kl import KullbackLeibler
from fdiv_core.door import find_app, import_app
from fdiv_core.formula.naming import parse_divergence
from fdiv_core.losses.base import Loss
from fdiv_core.losses.catalogue import LOSSES
from fdiv_core.losses.naming import as_loss
from fdiv_core.losses.sample import Sample
from fdiv_core.optimum import Optimum, Status, optimize
from fdiv_core.paper.ranking import EVERY, MATCHES, rank
from fdiv_core.reading import quote
from fdiv_core.risk import CONFIDENCE, drivers, entropic_budget, explain_maximum, outlier_alerts
from fdiv_core.risk.events import LEVEL, PROBABILITY, THRESHOLD, worst_probability, worst_quantile
from fdiv_core.risk.interval import COVERAGE, FLOOR, HeavyTail, mean_interval
from fdiv_core.risk.survival import survival

_Report = dict[str, Any]
_SIGNED = ("--c", "--lam", "--clip", "--floor", "--budget", "--missing", "--above", "--risk")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(message)


def _names(catalogue: Mapping[str, Entry[Any]]) -> str:
    return ", ".join(str(Spec.of(entry)) for entry in catalogue.values())


def _add_case(command: argparse.ArgumentParser) -> Callable[..., object]:
    """A loss and a budget. It returns a way to add an option that stands in for the loss."""
    add = command.add_argument
    source = command.add_mutually_exclusive_group(required=True).add_argument
    source("--loss", help=f"{_names(LOSSES)}; each takes loc and scale")
    source("--file", help=files.HELP)
    add("--clip", metavar="M", help="use min(h, M)")
    size = command.add_mutually_exclusive_group(required=True).add_argument
    size("--budget", help="the largest divergence allowed")
    size("--confidence", metavar="B", help="the budget -ln(1 - B): kl's entropic VaR at level B")
    files.add_options(command)
    return source


def _parser() -> _Parser:
    parser = _Parser(
        prog="fdiv",
        description="Change-of-measure bounds with f-divergences. Alone, it starts the app.",
        allow_abbrev=False,
    )
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free from 8501")
    parser.add_argument("--address", default="127.0.0.1", metavar="A", help="default: %(default)s")
    commands = parser.add_subparsers(dest="command", title="commands")

    def command(name: str, purpose: str, **divergence: Any) -> argparse.ArgumentParser:
        made = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        names = f"{_names(DIVERGENCES)}, custom:f=FORMULA, custom:g=FORMULA, reverse:NAME"
        made.add_argument("--divergence", **(divergence or {"required": True, "help": names}))
        made.add_argument("--json", action="store_true", help='strict JSON; infinity is "inf"')
        return made

    one = command("bound", "the best bound, or the bound at --lam and --c")
    _add_case(one)
    one.add_argument("--lam", metavar="L", help="evaluate at this lambda instead of optimising")
    one.add_argument("--c", metavar="C", help="and at this c")
    one.add_argument("--form", choices=FORMS, default="plain")

    several = {"action": "append", "help": "may be repeated; default: all"}
    _add_case(many := command("compare", "divergences ranked by bound", **several))
    many.add_argument(
        "--match",
        choices=MATCHES,
        default="raw",
        help="give each the same budget (raw), or the budget times its curvature f''(1)",
    )

    interval = command("interval", "a confidence interval for the mean, and its budget")
    interval.add_argument("--file", required=True, help=files.HELP)
    interval.add_argument("--clip", metavar="M", help="use min(h, M)")
    interval.add_argument("--floor", metavar="m", help="use max(h, m)")
    interval.add_argument("--confidence", default="0.95", metavar="G", help="default: %(default)s")
    files.add_options(interval)

    event = command("probability", "how likely an event can become")
    _add_case(event)("--probability", metavar="P", help="the event's probability under pi")
    event.add_argument("--above", metavar="X", help="with a loss: the event is a loss above X")

    _add_case(quantile := command("quantile", "how high a quantile, or value at risk, can go"))
    quantile.add_argument("--level", required=True, metavar="B", help="such as 0.99, or 99%%")

    certifying.add_options(command("risk-bound", "a PAC-Bayes certificate for a trained model"))

    purpose = "write a lesson as one HTML file that works offline"
    add = commands.add_parser(
        "lesson", help=purpose, description=purpose, allow_abbrev=False
    ).add_argument
    add("lesson", nargs="?", metavar="LESSON.toml", help="or a name like gallery; default: tour")
    add("--out", required=True, type=Path, metavar="FILE.html", help="the file to write")
    return parser


def _join_negative_numbers(arguments: Sequence[str]) -> list[str]:
    """argparse takes -1e3 for an option."""
    joined: list[str] = []
    for word in arguments:
        if joined and joined[-1] in _SIGNED and word[:2] != "--":
            joined[-1] += f"={word}"
        elif "--loss-range" in joined[-2:] and word[:2] != "--":
            joined.append(f" {word}")  # one of two values, which = cannot join
        else:
            joined.append(word)
    return joined


def _loss(options: argparse.Namespace) -> Loss:
    clip = math.inf if options.clip is None else CLIP.parse(options.clip)
    if options.file is not None:
        return files.read(options, _warn).clip(clip)
    if extra := files.given(options):
        raise InputError(f"--{next(iter(extra))} goes with --file")
    return as_loss(options.loss).clip(clip)


def _warn(message: object) -> None:
    print(f"fdiv: warning: {message}", file=sys.stderr)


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


def _bound(options: argparse.Namespace) -> _Report:
    div, budget = _ball(options)
    check_form(div, options.form)
    if (options.lam is None) != (options.c is None):
        raise InputError("--lam and --c go together; leave both out for the optimum")
    point = None if options.lam is None else (LAMBDA.parse(options.lam), SHIFT.parse(options.c))

    loss = _loss(options)
    best = optimize(div, loss, budget)
    if options.file and (driven := drivers(div, loss, budget, best.value)):
        _warn(driven)
    report: _Report = {"value": best.value, "status": best.status.value, "reason": best.reason}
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


def _interval(options: argparse.Namespace) -> _Report:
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


def _explain_maximum(options: argparse.Namespace, loss: Loss) -> _Report:
    """Say why an answer stops at a file's largest loss, unless the user's own clip is why."""
    if not (options.file and isinstance(loss, Sample)) or loss.is_clipped:
        return {}
    _warn(reason := explain_maximum(short_text(loss.h_max, 10)))
    return {"reason": reason} if options.json else {}


def _probability(options: argparse.Namespace) -> _Report:
    div, budget = _ball(options)
    about: _Report
    if options.probability is not None:
        if extra := [
            x for x in ("above", "clip", *files.given(options)) if getattr(options, x) is not None
        ]:
            raise InputError(f"--{extra[0]} goes with a loss, and not with --probability")
        chance, about = PROBABILITY.parse(options.probability), {}
    elif options.above is None:
        raise InputError("a loss needs --above X, which makes the event a loss above X")
    else:
        above, loss = THRESHOLD.parse(options.above), _loss(options)
        chance, about = survival(loss, above), {"above": above, "loss": loss.label}
        about |= {} if chance else _explain_maximum(options, loss)
    value = worst_probability(div, chance, budget)
    return {"value": value, "nominal": chance, **about, "divergence": div.label, "budget": budget}


def _quantile(options: argparse.Namespace) -> _Report:
    div, budget = _ball(options)
    level, loss = LEVEL.parse(options.level), _loss(options)
    value, nominal = worst_quantile(div, loss, [budget, 0], level).tolist()
    about = {"level": level, "loss": loss.label, "divergence": div.label, "budget": budget}
    about |= _explain_maximum(options, loss) if value == loss.h_max else {}
    return {"value": value, "nominal": nominal, **about}


def _risk_bound(options: argparse.Namespace) -> _Report:
    return certifying.report(parse_divergence(options.divergence).build(), options)


def _compare(options: argparse.Namespace) -> list[_Report]:
    specs = [parse_divergence(text) for text in options.divergence or []] or EVERY
    divergences = [(spec, spec.build()) for spec in dict.fromkeys(specs)]
    budgeting = partial(MATCHES[options.match], _budget(options))
    loss, reports = _loss(options), []
    rows = rank(divergences, loss, budgeting)
    if options.file and isinstance(loss, Sample):
        for alert in outlier_alerts(rows, loss, loss.values.size):
            _warn(alert)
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
                "budget": row.budget,
                "value": best.value if best else None,
                "lam": point[0],
                "c": point[1],
                "status": row.status,
                "needs": row.div.need.phrase,
                "reason": row.reason,
            }
        )
    return reports


def _strict(report: _Report) -> _Report:
    return {key: str(x) if x in (math.inf, -math.inf) else x for key, x in report.items()}


def _print_ranking(reports: list[_Report], as_json: bool) -> None:
    if as_json:
        print(json.dumps([_strict(report) for report in reports], allow_nan=False))
        return
    formats = {"name": "", "budget": ".6g", "value": ".10g", "lam": "", "c": ""}
    formats |= {"status": "", "needs": ""}
    lines = [list(formats)]
    for report in reports:
        lines.append(["-" if report[k] is None else format(report[k], formats[k]) for k in formats])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())
    for report in reports:
        if report["lam"] is None or report["status"] == Status.SATURATED:
            print(f"{report['name']}: {report['reason']}", file=sys.stderr)


def _print(report: _Report, as_json: bool) -> None:
    if as_json:
        print(json.dumps(_strict(report), allow_nan=False))
        return
    for key, value in report.items():
        digits = 2 if key == "gap" else 10
        print(f"{key:<11}{value:.{digits}g}" if isinstance(value, float) else f"{key:<11}{value}")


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


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status: 2 for bad input, and 1 for a failed search."""
    spell_out_symbols()
    try:
        words = _join_negative_numbers(sys.argv[1:] if arguments is None else arguments)
        options = _parser().parse_args(words)
        if options.command is None:
            _serve(options.port, options.address)
        elif options.command == "lesson":
            _write_lesson(options.lesson, options.out)
        elif options.command == "compare":
            _print_ranking(_compare(options), options.json)
        else:
            answers = {"bound": _bound, "probability": _probability, "quantile": _quantile}
            answers["risk-bound"] = _risk_bound
            answers["interval"] = _interval
            _print(answers[options.command](options), options.json)
        sys.stdout.flush()
    except BrokenPipeError:  # a reader such as `head` has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit
    except (InputError, ConvergenceError) as error:
        print("fdiv:", *str(error).split(), file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    return 0
