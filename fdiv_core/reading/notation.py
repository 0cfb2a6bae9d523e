"""How people write numbers. The patterns are valid for both `re` and Arrow's RE2."""

import re
from typing import NamedTuple

MARKS = (".", ",")
# Starts a workbook's true numbers, to which no decimal mark applies. No file's text can hold it.
NATIVE = "\0"

_SPACES = " \u00a0\u2007\u2009\u200a\u202f"
PADDING = _SPACES + "\t\n\r\f\v\x1a\u3000\u200b\u200e\u200f\ufeff"
MISSING = ("", ".", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "null", "none", "\\n")

_MINUS = "-−–‐‑"
_CODES = (
    "AED ARS AUD BDT BGN BRL CAD CHF CLP CNY COP CZK DEM DKK EGP EUR GBP HKD HUF IDR ILS INR ISK "
    "JPY KES KRW KWD MAD MXN MYR NGN NOK NZD PEN PHP PKR PLN QAR RMB RON RSD RUB SAR SEK SGD THB "
    "TRY TWD UAH USD VND ZAR usd eur gbp chf zł Kč Ft lei TL RM Rp руб 円 元"
)
_CURRENCY = (
    r"(?:US|AU|CA|NZ|HK|MX|NT|[ACRS])?\$|[¢£¤¥฿₠-₿￥]|(?:[Kk]r|S?Fr|Rs)\.?|"
    + _CODES.replace(" ", "|")
)
_GAP = f"[{_SPACES}]*"


def _pattern(mark: str) -> str:
    separators = ["," if mark == "." else r"\.", f"[{_SPACES}]", "['’ʼ]"]
    grouped = [f"[1-9][0-9]{{0,2}}(?:{separator}[0-9]{{3}})+" for separator in separators]
    if mark == ".":
        grouped.append("[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}")  # lakhs and crores
    # A dash stands for no cents, and "1," is a cell with its delimiter.
    fraction = f"(?:[{mark}](?:[{_MINUS}]|[0-9]{'*' if mark == '.' else '+'}))?"
    plain = f"(?:[0-9]+{fraction}|[{mark}][0-9]+)(?:[eED][{_MINUS}+]?[0-9]+)?"
    before = f"(?:(?:[{_MINUS}+(]|{_CURRENCY}){_GAP}){{0,3}}"
    after = f"(?:{_GAP}(?:[{_MINUS})%]|{_CURRENCY})){{0,3}}"
    return f"'?({before})((?:{'|'.join(grouped)}){fraction}|{plain})({after})'?"


_PATTERNS = {mark: _pattern(mark) for mark in MARKS}
ANY_NUMBER = f"^(?:\\x00.*|{'|'.join(_PATTERNS.values())})$"
SHEET_ERROR = "#[A-Z][A-Z/0]*[!?]|###"
INFINITE = f"(?i)^\\x00?[{_MINUS}+]?(?:inf|infinity|∞)$"
UNSAVED_FORMULA = "#FORMULA!"
# Cells that were meant as amounts, such as "12k".
UNREADABLE = (
    f"^(?:(?:{SHEET_ERROR}).*|(?:{_CURRENCY})?[{_MINUS}]?[0-9][0-9.,]* ?[^-0-9 :/]{{1,8}})$"
)


class Spelling(NamedTuple):
    """How to turn a cell into a float.

    `stencil` has a character for each of the cell's UTF-8 bytes: what a float parser should see
    there, or a space for nothing.
    """

    stencil: str
    negative: bool = False
    currency: str = ""


def spelling(cell: str, mark: str) -> Spelling | None:
    """
    >>> spelling("($1,234.50)", ".")
    Spelling(stencil='  1 234.50 ', negative=True, currency='$')
    """
    if cell.startswith(NATIVE):
        return None if "n" in cell else Spelling(" " + cell[1:])  # inf and nan
    match = re.fullmatch(_PATTERNS[mark], cell)
    if not match:
        return None
    before, body, after = match.groups()
    signs = re.sub(f"[^{_MINUS}+()]", "", before + after)
    currency = "".join(re.findall(_CURRENCY, f"{before} {after}"))
    if signs not in ("", "+", "()", *_MINUS):
        return None
    if "%" in after and (currency or after.count("%") > 1 or re.search("[eED]", body)):
        return None

    kept = {mark: ".", "e": "e", "E": "E", "D": "e", "+": "+"}
    if body[-1] not in _MINUS:
        kept |= dict.fromkeys(_MINUS, "-")
    digits = "".join((c if c.isdigit() else kept.get(c, "")).ljust(len(c.encode())) for c in body)
    stencil = " " * len(cell[: match.start(2)].encode()) + digits + "%" * ("%" in after)
    return Spelling(stencil.ljust(len(cell.encode())), signs not in ("", "+"), currency)


def is_number(cell: str, marks: tuple[str, ...] = MARKS) -> bool:
    """Whether `cell` is a number in form. Infinity is, so that it is never taken for a name."""
    return (
        cell.startswith(NATIVE)
        or any(re.fullmatch(_PATTERNS[mark], cell) for mark in marks)
        or re.match(INFINITE, cell) is not None
    )


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def is_text(cell: str) -> bool:
    return not is_missing(cell) and not is_number(cell)


def narrowed(text: str) -> str:
    """With ASCII for full-width digits. NFKC would also turn 10² into 102."""
    if text.isascii() or not re.search("[０-９]", text):
        return text
    return text.translate(str.maketrans("０１２３４５６７８９．－", "0123456789.-"))


def shown(cell: str) -> str:
    return cell.removeprefix(NATIVE)
