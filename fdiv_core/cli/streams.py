"""Printing χ², λ and ≤ where the output's encoding, such as cp1252 or ASCII, does not have them."""

import codecs
import io
import sys
import unicodedata

_HANDLER = "fdiv_spell_out"
_SIGNS = {"≤": "<=", "≥": ">=", "−": "-", "–": "-", "∞": "inf", "√": "sqrt ", "→": "->", "·": "*"}
_SIGNS |= {"×": "*", "′": "'", "″": "''", "…": "...", "≈": "~", "‖": "||", "₊": "_+", "½": "1/2"}
_SIGNS |= {"²": "^2", "³": "^3", "λ": "lambda", "“": '"', "”": '"', "‘": "'", "’": "'"}


def _spell(character: str) -> str:
    if character in _SIGNS:
        return _SIGNS[character]
    name = unicodedata.name(character, "").split()
    if len(name) == 4 and name[0] == "GREEK":
        return name[3].lower() if name[1] == "SMALL" else name[3].title()
    bare = unicodedata.normalize("NFKD", character).encode("ascii", "ignore")  # é becomes e
    return (bare or character.encode("ascii", "backslashreplace")).decode()


def _spell_out(error: UnicodeError) -> tuple[str | bytes, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    text, at = error.object, error.start
    if "\udc80" <= text[at] <= "\udcff":  # a byte that Python could not decode goes back as it came
        return bytes([ord(text[at]) - 0xDC00]), at + 1
    # λσ² must not run together as lambdasigma^2.
    crowded = "Α" <= text[at] <= "ω" and text[at + 1 : at + 2].isalpha()
    return _spell(text[at]) + " " * crowded, at + 1


def spell_out_symbols() -> None:
    """Make standard output and error spell out what they cannot encode, instead of raising."""
    codecs.register_error(_HANDLER, _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_HANDLER)
