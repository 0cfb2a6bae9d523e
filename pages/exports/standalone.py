"""A page as one HTML file, which needs no server and no network."""

import base64
import json
from collections.abc import Iterable, Sequence
from html import escape

from pages.charts.bundle import encoded, plotly_folder, script_files
from pages.charts.panel import Panel

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; \
script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data: blob:">
<title>{title}</title>
<style>
:root {{ --st-text-color: #1d2733; --st-background-color: #fff; color-scheme: light dark; }}
@media (prefers-color-scheme: dark) {{
  :root {{
    --st-text-color: #e8edf2; --st-background-color: #11161d;
    --st-secondary-background-color: #1c232d;
  }}
}}
html {{ font: 15px/1.5 sans-serif; }}
body {{ color: var(--st-text-color); background: var(--st-background-color); }}
body {{ max-width: 80rem; margin: 0.5rem auto 2rem; padding: 0 1rem; }}
h1, h2 {{ margin: 0.5rem 0 0; font-size: 1.3rem; }}
p {{ margin: 0.2rem 0; }}
{css}
</style>
<h1>{title}</h1>
{body}
<p><small>A saved view. Values marked ≈ are interpolated. After Picard-Weibel and Guedj,
<i>On change of measure inequalities for f-divergences</i>
(arXiv 2202.05568, version 1).</small></p>
<script src="{plotly}"></script>
<script type="importmap">{imports}</script>
<script type="module">
import {{ Panel }} from "fdiv/panel.js";
const contents = {contents};
document.querySelectorAll("section").forEach((host, k) => {{
  new Panel(host, window.Plotly).receive({{ content: contents[k] }});
}});
</script>
</html>
"""


def _address(script: str) -> str:
    return f"data:text/javascript;charset=utf-8;base64,{base64.b64encode(script.encode()).decode()}"


def page(title: str, summary: Iterable[str], shown: Sequence[str | Panel]) -> str:
    """The file's text. `shown` holds the page's headings and panels, in order."""
    files = script_files()
    modules = {
        f"fdiv/{name}": _address(script.replace('from "./', 'from "fdiv/'))
        for name, script in files.items()
        if name.endswith(".js")
    }
    parts = [f"<p>As saved: {escape(' '.join(summary))}</p>"]
    parts += [
        f"<h2>{escape(x)}</h2>" if isinstance(x, str) else "<section></section>" for x in shown
    ]
    contents = json.dumps([encoded(x) for x in shown if isinstance(x, Panel)])
    return _PAGE.format(
        title=escape(title),
        css=files["panel.css"],
        body="\n".join(parts),
        plotly=_address((plotly_folder() / "plotly.min.js").read_text(encoding="utf-8")),
        imports=json.dumps({"imports": modules}),
        contents=contents.replace("<", "\\u003c"),
    )
