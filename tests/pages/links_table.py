"""The table of docs/links.md, from the settings' declarations. `make docs` writes it."""

import re

from app import PAGES
from pages.shell.links import list_linked, spell_changes
from pages.shell.view import View
from tests.cases import ROOT

DOC = ROOT / "docs" / "links.md"


def linked_settings():
    """By name: the setting, and the titles of the pages whose links hold it."""
    found = {}
    for page in PAGES:
        for setting in list_linked(page):
            found.setdefault(setting.name, (setting, []))[1].append(page.title)
    return found


def list_defaults(name, setting):
    usual = spell_changes({setting: setting.default})[name] or "none"
    texts = [f"`{usual}`"]
    for page in PAGES:
        own = spell_changes(page.defaults(View())).get(name, usual)
        texts += [f"`{own}` on {page.title}"] * (own != usual)
    return "; ".join(texts)


def table():
    rows = [("Setting", "Pages", "Meaning", "Values", "Default"), ("---",) * 5]
    for name, (setting, titles) in linked_settings().items():
        pages = "All" if len(titles) == len(PAGES) else ", ".join(titles)
        rows.append((f"`{name}`", pages, setting.doc, setting.values, list_defaults(name, setting)))
    return "".join("| " + " | ".join(x.replace("|", r"\|") for x in row) + " |\n" for row in rows)


def up_to_date():
    return re.sub(r"(?m)^(\|.*\n)+", lambda _: table(), DOC.read_text(encoding="utf-8"), count=1)


if __name__ == "__main__":
    DOC.write_text(up_to_date(), encoding="utf-8")
