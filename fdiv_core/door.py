"""The one way from the core to the app, which is imported only when one of these is called."""

import sys
from dataclasses import dataclass, field
from functools import cache
from html import escape
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any


def find_app() -> Path:
    """Find the app's folder. A wheel carries it inside the package, and a checkout next door."""
    package = Path(__file__).parent
    return package / "_app" if (package / "_app").is_dir() else package.parent


def _take_pages() -> dict[str, Any]:
    names = [name for name in sys.modules if name.partition(".")[0] == "pages"]
    return {name: sys.modules.pop(name) for name in names}


@cache
def import_app() -> Any:
    """Import pages/tour/notebook.py, without disturbing a caller's own package named `pages`."""
    folder = find_app()
    if getattr(sys.modules.get("pages"), "__file__", None) == str(folder / "pages" / "__init__.py"):
        return import_module("pages.tour.notebook")
    callers = _take_pages()
    sys.path.insert(0, str(folder))
    try:
        return import_module("pages.tour.notebook")
    finally:
        sys.path.remove(str(folder))
        _take_pages()
        sys.modules.update(callers)


def chart(name: str, **settings: Any) -> Any:
    """Draw one of the app's charts, as a `plotly.graph_objects.Figure`.

    `name` is a page and one of its charts, as in a lesson. The `settings` are those of a link to
    that page. A loss or a divergence may have any form that the other functions take.

    >>> figure = chart("compare/budgets", loss=[1, 2, 3, 10], compare=["kl", "chi2"], match="raw")
    >>> [trace.name for trace in figure.data if trace.showlegend][-2:]
    ['Pearson χ²', 'KL']
    """
    return import_app().draw_chart(name, settings)


@dataclass(frozen=True)
class SavedView:
    """A page of the app as one HTML file. A notebook shows it, with its sliders working."""

    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        looks = 'style="width: 100%; height: 800px; border: 0" title="fdiv explorer"'
        rights = 'sandbox="allow-scripts allow-downloads allow-forms allow-modals" allowfullscreen'
        return f'<iframe {looks} {rights} srcdoc="{escape(self.html)}"></iframe>'

    def save(self, path: str | PathLike[str]) -> None:
        """Write the file, which opens in a browser with no server and no network."""
        Path(path).write_text(self.html, encoding="utf-8")


def show(link: str = "/", **settings: Any) -> SavedView:
    """Make a page of the app that works with no server, such as `show("/geometry", budget=0.5)`.

    `link` is a page, or a whole link to one. The `settings` are as for `chart`, and win over it.
    """
    return SavedView(import_app().write_view(link, settings))
