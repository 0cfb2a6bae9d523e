"""The subcommands of `fdiv` and their options."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from fdiv_core.bounds import FORMS
from fdiv_core.cli import certifying, files
from fdiv_core.common.errors import InputError
from fdiv_core.common.parameters import Entry
from fdiv_core.common.specs import Spec
from fdiv_core.divergences.catalogue import DIVERGENCES
from fdiv_core.losses.catalogue import LOSSES
from fdiv_core.losses.transforms import TRANSFORMS
from fdiv_core.paper.ranking import MATCHES

_SIGNED = ("--c", "--lam", "--clip", "--floor", "--budget", "--missing", "--above", "--risk")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(message)


def _names(catalogue: Mapping[str, Entry[Any]]) -> str:
    return ", ".join(str(Spec.of(entry)) for entry in catalogue.values())


def _describe_losses() -> str:
    return f"{_names(LOSSES)}; each takes loc and scale; or a mixture, as 0.9*normal+0.1*laplace"


def _add_case(command: argparse.ArgumentParser) -> Callable[..., object]:
    """A loss and a budget. It returns a way to add an option that stands in for the loss."""
    add = command.add_argument
    source = command.add_mutually_exclusive_group(required=True).add_argument
    source("--loss", help=_describe_losses())
    source("--file", help=files.HELP)
    add(
        "--transform",
        action="append",
        metavar="T",
        help=f"the loss of an outcome x: {_names(TRANSFORMS)}",
    )
    fit = "with --file: put a generalised Pareto tail in place of the top share A; default: 0.1"
    add("--fit-tail", nargs="?", const="0.1", metavar="A", help=fit)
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

    add = command("between", "each divergence between two distributions", **several).add_argument
    add("--nu", required=True, metavar="L", help=f"the truth: {_describe_losses()}")
    add("--pi", required=True, metavar="L", help="the model, spelt in the same way")

    interval = command("interval", "a confidence interval for the mean, and its budget")
    interval.add_argument("--file", required=True, help=files.HELP)
    interval.add_argument(
        "--transform", action="append", metavar="T", help="the loss of an outcome x"
    )
    interval.set_defaults(fit_tail=None)
    interval.add_argument("--clip", metavar="M", help="use min(h, M)")
    interval.add_argument("--floor", metavar="m", help="use max(h, m)")
    interval.add_argument("--confidence", default="0.95", metavar="G", help="default: %(default)s")
    files.add_options(interval)

    event = command("probability", "how likely an event can become")
    _add_case(event)("--probability", metavar="P", help="the event's probability under pi")
    event.add_argument("--above", metavar="X", help="with a loss: the event is a loss above X")

    for name, what in (
        ("quantile", "a quantile, or value at risk,"),
        ("shortfall", "the expected shortfall"),
    ):
        _add_case(at_level := command(name, f"how high {what} can go"))
        at_level.add_argument("--level", required=True, metavar="B", help="such as 0.99, or 99%%")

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


def parse_options(arguments: Sequence[str]) -> argparse.Namespace:
    """Parse the words of a command line, or raise `InputError`."""
    return _parser().parse_args(_join_negative_numbers(arguments))
