"""How people write numbers, and what else a cell can be. Patterns suit both `re` and RE2."""

import re
from typing import NamedTuple

MARKS = (".", ",")
_SPACES = " \u00a0\u2007\u2009\u200a\u202f"
PADDING = _SPACES + "\t\n\r\f\v\x1a\u3000\u200b\u200e\u200f\ufeff"
NOT_AVAILABLE = r"^(?i:\.?|na|#?n/a|n\.a\.|<na>|-?nan|null|none|\\n)$"
# A workbook's own numbers are written with the Arabic decimal mark, which never parts thousands.
STORED_MARK = "\u066b"
UNSAVED_FORMULA = "#FORMULA!"

_MINUS = "-−–‐‑"
_CODES = (
    "AED ARS AUD BDT BGN BRL CAD CHF CLP CNY COP CZK DEM DKK EGP EUR GBP HKD HUF IDR ILS INR ISK "
    "JPY KES KRW KWD MAD MXN MYR NGN NOK NZD PEN PHP PKR PLN QAR RMB RON RSD RUB SAR SEK SGD THB "
    "TRY TWD UAH USD VND ZAR usd eur gbp chf zł Kč Ft lei TL RM Rp руб 円 元"
)
CURRENCY = (
    r"(?:US|AU|CA|NZ|HK|MX|NT|[ACRS])?\$|[¢£¤¥฿₠-₿￥]|(?:[Kk]r|S?Fr|Rs)\.?|"
    + _CODES.replace(" ", "|")
)
# Other ways to write the same currency.
_SYMBOLS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "KR.": "kr"}
_GAP = f"[{_SPACES}]*"
_POWERS = {"K": 3, "k": 3, "M": 6, "m": 6, "MM": 6, "mn": 6, "B": 9, "b": 9, "bn": 9, "Bn": 9}
_ZERO = f"(?:{CURRENCY}){_GAP}[{_MINUS}—]|[{_MINUS}—]{_GAP}(?:{CURRENCY})"


def _pattern(mark: str) -> str:
    separators = ["," if mark == "." else r"\.", f"[{_SPACES}]", "['’ʼ]"]
    grouped = [f"[1-9][0-9]{{0,2}}(?:{separator}[0-9]{{3}})+" for separator in separators]
    if mark == ".":
        grouped.append("[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}")  # lakhs and crores
    # A dash stands for no cents, and "1," is a cell with its delimiter.
    fraction = f"(?:[{mark}{STORED_MARK}](?:[{_MINUS}]|[0-9]{'*' if mark == '.' else '+'}))?"
    plain = f"(?:[0-9]+{fraction}|[{mark}][0-9]+)(?:[eED][{_MINUS}+]?[0-9]+)?"
    before = f"(?:(?:[{_MINUS}+(]|{CURRENCY}){_GAP}){{0,3}}"
    power = f"(?:[{_SPACES}]?({'|'.join(_POWERS)}))?"
    after = f"(?:{_GAP}(?:[{_MINUS})%]|{CURRENCY})){{0,3}}"
    return f"'?({before})((?:{'|'.join(grouped)}){fraction}|{plain}){power}({after})'?"


_PATTERNS = {mark: re.compile(_pattern(mark)) for mark in MARKS}
NUMBER = {mark: f"^(?:{pattern.pattern}|{_ZERO})$" for mark, pattern in _PATTERNS.items()}
_ANY_NUMBER = re.compile("|".join(NUMBER.values()))

SHEET_ERROR = "#[A-Z][A-Z/0]*[!?]|###+$"
INFINITE = f"[{_MINUS}+]?(?i:inf|infinity|∞)$"
DASH = f"(?:[{_MINUS}—]|(?i:nil|zero))$"
# Surely meant as an amount, such as "12 kg".
AMOUNT = (
    f"^(?:{SHEET_ERROR}|{INFINITE}|(?:{CURRENCY})?[{_MINUS}]?[0-9][0-9.,]* ?[^-0-9 :/]{{1,8}}$)"
)
# After a number, such a word changes its meaning.
UNIT = rf"^(?:{CURRENCY}|{'|'.join(_POWERS)}|%|[CD]R|(?i:thousand|[mb]illion|mio|lakh|crore).*)$"
# One number in brackets, or a decimal among words: "tensor(0.5)", "[3]", "0.5 ± 0.1".
WRAPPED = r"(?:^|\S)[(\[{]-?[0-9][0-9.e+-]*[)\]},]|(?:^|[^\w.:])[0-9]+\.[0-9]+(?:$|[^0-9.])"
# It starts like a number or a date, and does not go on as a phrase or as "2020=100".
DAMAGED = (
    f"^(?:{DASH}|(?i:about |approx\\.? |ca\\. )?[{_MINUS}+(<>~≈$€£ ]*\\.?[0-9]"
    r"[^= ]*(?: +(?:[^=\pL ][^= ]*|\pL{1,2}))*$)"
)
# These stand in for a number, and are never taken for the header of a table.
PLACEHOLDER = (
    r"^(?i:[-–—*.…:?_=/ ]+|#|tb[acd]|n\.?[/ ]?[acdkr]\.?|pending|unknown|missing|no data"
    r"|not (?:available|applicable|known|reported)|withheld|suppressed|confidential)$"
)
SUM = "(?:grand |sub-? ?)?tota+l[es]?|(?:gesamt|zwischen)?summe|sum|summa|suma|somme|(?:ins)?gesamt"
BARE_TOTAL = f"(?i)(?:{SUM}):?"
TOTAL = rf"(?i)^(?:{SUM}|mean|average)\b|\btotal:?$"
# Whatever its number, a row with such a label is unlikely to be data.
MEASURE = (
    rf"{TOTAL}|\b(?:m[eé]dian|varian[cz]e?|st(?:d|andard)?\.? ?dev|(?:percen|quan|quar)tile)"
    r"|^(?:[ct]?var|avg|std|sd|number of|rows|records|value.at.risk|m(?:ax|in)imum)\b|^[0-9.]+ ?%$"
    r"|^(?:(?:over)?all|worst.case|count|range|budget|reserves?|limit|mode|iqr|p[0-9]{2}):?$"
    r"|shortfall|^es[ (]*[0-9]|^(?:skew|kurtosis)"
)
# Not "#N/A", "#12" or "#REF!".
COMMENT = r"^#(?:$|[^A-Z0-9-]|[A-Z]+(?:$|[^A-Z0-9/!?-]))"


class Spelling(NamedTuple):
    """How a number is written. `template` is its plain form, with "#" for each of its digits."""

    template: str
    unit: str = ""  # "%" or a currency


def spelling(cell: str, mark: str) -> Spelling | None:
    """Work out how to read a cell under a decimal mark. Return None if it is no number.

    >>> spelling("($1,234.5K)", ".")
    Spelling(template='-####.#e3', unit='$')
    """
    if not (match := _PATTERNS[mark].fullmatch(cell)):
        return Spelling("0") if re.fullmatch(_ZERO, cell) else None
    before, body, power, after = match.groups()
    signs = re.sub(f"[^{_MINUS}+()]", "", before + after)
    symbols = {_SYMBOLS.get(x.upper(), x) for x in re.findall(CURRENCY, f"{before} {after}")}
    currency = "".join(sorted(symbols))
    # Scaling afterwards would round twice.
    exponents = ["e-2"] * after.count("%") + ([f"e{_POWERS[power]}"] if power else [])
    if signs not in ("", "+", "()", *_MINUS) or len(exponents + re.findall("[eED]", body)) > 1:
        return None
    if ("%" in after and currency) or (power in ("m", "b") and not currency):  # 5m may be metres
        return None
    plain = {mark: ".", STORED_MARK: "."} | dict.fromkeys("eED", "e") | dict.fromkeys(_MINUS, "-")
    digits = "".join("#" if c.isdigit() else plain.get(c, "") for c in body.rstrip(_MINUS))
    sign, exponent = "" if signs in ("", "+") else "-", "".join(exponents)
    return Spelling(sign + digits + exponent, "%" if "%" in after else currency)


def value(cell: str, mark: str) -> float:
    """Read one cell, under this decimal mark or else the other. Return NaN if it is no number."""
    found = spelling(cell, mark) or spelling(cell, ".") or spelling(cell, ",")
    digits = re.findall("[0-9]", cell)
    return float(found.template.replace("#", "{}").format(*digits) if found else "nan")


def is_number(cell: str, mark: str | None = None) -> bool:
    """Tell whether a cell has the form of a number, under one decimal mark or under either."""
    pattern = _PATTERNS[mark] if mark else _ANY_NUMBER
    return len(cell) < 1000 and pattern.fullmatch(cell) is not None


def narrowed(text: str) -> str:
    """Put ASCII for full-width digits. NFKC would also turn 10² into 102."""
    if text.isascii() or not re.search("[０-９]", text):
        return text
    return text.translate(str.maketrans("０１２３４５６７８９．－", "0123456789.-"))
