"""What a link means, by docs/links.md and the core alone."""

import re
import tomllib
from functools import cache, partial
from urllib.parse import parse_qsl, urlencode, urlsplit

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Spec
from fdiv_core.formula import parse_divergence
from fdiv_core.losses import LOSSES, TRANSFORMS, parse_loss
from fdiv_core.paper import split
from tests import cases

PAGES = ["Explore", "Two distributions", "Compare", "Geometry", "Tails", "Duality", "PAC-Bayes"]
PAGES += ["Data", "Tour"]

_ROWS = re.findall(
    r"^\| `(\w+)` \| (.+?) \| .+ \| (.+?) \| (.+?) \|$",
    (cases.ROOT / "docs" / "links.md").read_text(encoding="utf-8"),
    re.MULTILINE,
)
_OPTIONS = {name: re.findall(r"`(\w+)`", values) for name, _, values, _ in _ROWS}
_OWN_TITLES = {"custom:f": "Your own f", "custom:g": "From a moment function g"}
LESSONS = {
    path.stem: tomllib.loads(path.read_text(encoding="utf-8"))["title"]
    for path in sorted(cases.ROOT.glob("pages/tour/lessons/*.toml"))
}

_SHAPES = {x.name for law in LOSSES.values() for x in law.parameters if not x.optional} - {"c"}

div_of = cache(cases.div_of)


@cache
def loss_of(text):
    if text != "example":
        return fd.loss(text)
    rng = np.random.RandomState(7)
    return fd.empirical((900 * rng.lognormal(0, 0.45, 2000) * (1 + rng.pareto(2.4, 2000))).round(2))


def setting_of(control):
    """The name in a link of what the control with this name sets."""
    if re.fullmatch(r"loss-\d", control):
        return "losses"
    word = control.split("-")[0].lower()
    others = dict.fromkeys(["also", "draw", "formula"], "divergence") | {"lambda": "lam"}
    others |= dict.fromkeys(["noise", "distribution", *_SHAPES], "loss")
    others |= {"matched": "match", "powers": "compare", "prior": control.replace("-", "_")}
    return others.get(word, word)


def is_linked(control):
    """Whether the link says what this control shows. The calculator has tests of its own."""
    return setting_of(control) in _OPTIONS and not control.startswith("own")


def _find_default(cell, page):
    """The cell is such as "`0.1`; `0.25` on Geometry"."""
    return (re.search(f"`([^`]*)` on {page}", cell) or re.match("`([^`]*)`", cell))[1]


class Link:
    def __init__(self, address):
        parts = urlsplit(address)
        self.page = {x.lower().replace(" ", "-"): x for x in PAGES}[
            parts.path.strip("/") or "explore"
        ]
        self.query = dict(parse_qsl(parts.query, keep_blank_values=True))
        texts = {
            name: self.query.get(name, _find_default(defaults, self.page))
            for name, pages, _, defaults in _ROWS
            if pages == "All" or self.page in pages.split(", ")
        }
        self.settings = {name: None if text == "none" else text for name, text in texts.items()}

    def __getitem__(self, name):
        return self.settings.get(name)

    @property
    def has_own_data(self):
        return self.query.get("loss") == "data"

    @property
    def is_whole(self):
        """Whether it says all that is shown. No link holds a user's data or lesson."""
        return not self.has_own_data and self["lesson"] != "mine"

    @property
    def step(self):
        """On the Tour, the step as its lesson's file has it."""
        path = cases.ROOT / "pages" / "tour" / "lessons" / f"{self['lesson']}.toml"
        return tomllib.loads(path.read_text(encoding="utf-8"))["step"][int(self["step"]) - 1]

    @property
    def staged(self):
        """The link of what a step of the Tour shows, with its controls where they now stand."""
        parts, moves = urlsplit(self.step.get("view", "")), dict(parse_qsl(self["moved"] or ""))
        query = dict(parse_qsl(parts.query))
        for name, value in moves.items():
            whole, _, part = name.partition(".")
            if part:
                name, _, rest = query[whole].partition(":")
                others = [x for x in rest.split(",") if x and not x.startswith(f"{part}=")]
                value = f"{name}:{','.join([*others, f'{part}={value}'])}"
            query[whole] = value
        return Link(f"{parts.path}?{urlencode(query)}")

    def number(self, name):
        return None if self[name] is None else float(self[name])

    def numbers(self, name):
        return [float(text) for text in self[name].split(";")]

    @property
    def div(self):
        return div_of(self["divergence"] or "chi2")

    @property
    def loss(self):
        if self.page == "Geometry":
            return fd.empirical(self.numbers("losses"), self.numbers("pi"))
        usual = "example" if self.page == "Data" else "pareto:alpha=3"
        return self.shape(self["loss"] or usual)

    def shape(self, text, share=None):
        """The loss of an outcome, by docs/interface.md. An excess comes after a fitted tail."""
        loss, step = (
            loss_of(text),
            self["transform"] and Spec.parse("", TRANSFORMS, self["transform"]),
        )
        share = (self.number("fit_tail") if share is None else share) if text == "example" else None
        is_excess = bool(step) and step.name == "excess"
        loss = fd.fitted_tail(loss, share) if share and is_excess else loss
        loss = getattr(loss, step.name)(*dict(step.values).values()) if step else loss
        loss = fd.fitted_tail(loss, share) if share and not is_excess else loss
        return loss.clip(self.number("clip")) if self["clip"] else loss

    def budget_of(self, div):
        if self["match"] == "nu" and self.page == "Compare":
            return split(self.loss, self.number("tail")).divergence(self.number("boost"), div)
        return self.number("budget") * (div.curvature if self["match"] == "curvature" else 1)

    @property
    def case(self):
        if self.page in ("Compare", "Geometry"):
            return self.div, self.loss, self.budget_of(self.div)
        return self.div, self.loss, float(self["budget"] or 0.1)

    @property
    def compared(self):
        chosen = [self["divergence"]] * (self.page == "Geometry")
        return list(dict.fromkeys(text for text in [*self["compare"].split(";"), *chosen] if text))

    def shown_by(self, control):
        """What the control with this name must show. None if the link leaves that to the page."""
        setting = setting_of(control)
        text = self[setting]
        if self.page == "Tour" and setting != "step":
            if setting == "lesson":
                return LESSONS.get(text)
            is_power = (control, self.staged.div.label[:5]) == ("p", "Power")
            return self.staged.div.p if is_power else self.staged.shown_by(control)
        match control.split("-"):
            case ["Divergence"] | ["Also" | "Draw", *_]:
                if text.startswith("reverse:"):
                    return self.div.label
                return _OWN_TITLES.get(text[:8]) or parse_divergence(text).entry.title
            case ["Distribution" | "Noise"]:
                return "Synthetic example" if text == "example" else parse_loss(text).entry.title
            case ["truth" | "model", "family"]:
                return "Two bumps, or a mixture" if "*" in text else parse_loss(text).entry.title
            case ["truth" | "model", parameter]:
                return dict(parse_loss(text).values)[parameter]
            case ["truth" | "model" | "loss"]:
                return text
            case ["transform"]:
                return TRANSFORMS[text.split(":")[0]].title if text else "x itself"
            case ["range_x" | "range_y"]:
                return div_of(text).label
            case ["top"] if self["fit_tail"]:
                return self.number("fit_tail")
            case ["divergence" | "loss" | "transform", family, parameter, _]:
                parsers = {"loss": parse_loss, "divergence": parse_divergence}
                spec = parsers.get(setting, partial(Spec.parse, "", TRANSFORMS))(text)
                if spec.name != family:
                    return f"nothing, since the {setting} is {text}"
                return dict(spec.values)[parameter]
            case ["loss", place] if setting == "losses":
                return self.numbers("losses")[int(place)]
            case [*_, parameter] if setting == "loss":  # a slider of Explore's
                return dict(parse_loss(text).values)[parameter]
            case ["pi" | "probe"]:
                return text
            case ["formula", key]:
                return text[9:] if text.startswith(f"custom:{key}=") else None
            case ["clip" | "cap", "on"] | ["fit_tail"]:
                return text is not None
            case ["exercise" | "printed" | "follow" | "matched" | "detail" | "log_density"]:
                return text in ("1", "curvature", "full")
            case ["form" | "match" | "assume" | "certificates" | "part"]:
                return _OPTIONS[setting].index(text)
            case ["step"]:
                return int(text) - 1
            case ["compare"]:
                return sorted(div_of(x).label for x in self.compared if not x.startswith("power:"))
            case ["powers"]:
                return ", ".join(x[8:] for x in self.compared if x.startswith("power:"))
            case ["lambda" | "c"] if self["follow"] == "1":
                return None
        assert setting in self.settings or self.page == "Tour", f"no setting for {control}"
        return self.number(setting)
