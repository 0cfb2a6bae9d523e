"""Files that raise a question, for the tests of the library, the command line and the app."""

PAID = [120, 80, 400, 95, 2200, 310, 60, 735]
NAMES = ["Anna", "Bob", "Carl", "Dora", "Emil", "Fay", "Gus", "Hana"]


def claims(labels):
    return "Claim,Paid\n" + "".join(f"{x},{paid}\n" for x, paid in zip(labels, PAID, strict=True))


CLAIMS = claims(f"c{k}" for k in range(1, 9))
NAMED, NUMBERED = claims(NAMES), claims(range(101, 109))
LONE = "".join(f"{x}\n" for x in PAID)
LOSS = {"column": "loss"}


def footer(content, *numbers):
    return content, {"column": "Paid"}, [PAID, [*PAID, *numbers]]


def marked(values, mark):
    content = "\n".join(map(str, ["loss", *values]))
    return content, {}, [[x for x in values if x != mark], values]


# The file, the arguments that are given, and the values that each answer leads to.
DOUBTS = {
    "measures after a blank row": footer(CLAIMS + "\nVaR 95%,2200\nCVaR 95%,2200\n", 2200, 2200),
    "a measure below names": footer(NAMED + "Expected shortfall,1900\n", 1900),
    "any word after a blank row": footer(NAMED + ",\nRückstellung,900\n", 900),
    "any word below numbers": footer(NUMBERED + "Plan,3500\n", 3500),
    "a stale total": footer(NAMED + "Total,3265\nPlan,3500\n", 3265, 3500),
    "a stale total with no label": footer(CLAIMS + ",3265\n", 3265),
    "a stale total below its label": footer(f"Paid\n{LONE}Total\n3265\n", 3265),
    "a footer that cannot be kept": (NAMED + "Total,3265\nLoss ratio,65%\n", {}, [PAID]),
    "nothing but marks": ("loss\n-999\n-999\n", {}, [[-999, -999]]),
    "a stale average": footer(NAMED + "Average,466\n", 466),
    "a person or the largest": footer(NAMED + "Max,2200\n", 2200),
    "a claim below the range of the total": (
        CLAIMS + "c9,50\nTotal,4000\n",
        {},
        [[*PAID, 50], [*PAID, 50, 4000]],
    ),
    "a claim below the total": (CLAIMS + "Total,4000\nc9,50\n", {}, [[*PAID, 4000, 50]]),
    "a stale total at the top": ("a,loss\nTotal,9\nb,5\nc,7\n", {}, [[5, 7], [9, 5, 7]]),
    "subtotals with no label": ("a,x\nb,1\nc,2\n,3\nd,5\ne,6\n,11\n", {}, [[1, 2, 3, 5, 6, 11]]),
    "a sum by chance": ("1\n2\n3\n4\n5\n6\n21\n", {}, [[*range(1, 7)], [*range(1, 7), 21]]),
    "a sum in a list": ("1, 5, 7, 13", {}, [[1, 5, 7], [1, 5, 7, 13]]),
    "a sum and a mean": (LONE + "4000\n500\n", {}, [PAID, [*PAID, 4000, 500]]),
    "one mark": marked([120, -99.99, 2200], -99.99),
    "marks among returns": marked([-99.99, 20, -99.99, -70, 75], -99.99),
    "a large mark": marked([*PAID, 9999], 9999),
    "a short mark": marked([1.5, 99, 2.5], 99),
    "a fill value": marked([1.5, 9.969209968386869e36, 2.5], 9.969209968386869e36),
    "two marks": ("loss\n5\n-999\n7\n9999\n", {}, [[5, 7], [5, -999, 7, 9999]]),
    "a second mark": ("loss\n5\n-1\n7\n-9999\n", {"missing": -1}, [[5, 7], [5, 7, -9999]]),
    "a mistyped mark": ("loss\n5\n7\n-9999\n", {"missing": -999}, [[5, 7], [5, 7, -9999]]),
    "a mark among weights": ("loss,w\n5,1\n7,9999\n", {"weights": "w"}, [[5], [5, 7]]),
    "damaged cells": ("loss\n5\n-\n-x5\n7\n#DIV/0!\n12x4\n", {}, [[5, 7]]),
    "a wrapped loss": ("step,loss\n10,tensor(0.5)\n20,tensor(0.4)\n", {}, [[10, 20]]),
    "two columns": ("it's,-b c\n5,6\n7,8\n", {}, [[5, 7], [6, 8]]),
    "a name in two header rows": ("Net,Loss\nloss,Ratio\n300,0.5\n", LOSS, [[300], [0.5]]),
    "a name of two weights": ("x,w,w\n5,1,\n7,,1\n", {"column": "x", "weights": "w"}, [[5], [7]]),
    "another order, and back": (
        "step,loss,acc\n1,5,0.1\nstep,acc,loss\n2,0.2,7\n3,0.3,8\nstep,loss,acc\n4,9,0.4\n",
        LOSS,
        [[5], [7, 8], [9]],
    ),
    "another order of words": ("a,loss\nb,5\nc,6\nd,4\nloss,a\n7,e\n", LOSS, [[5, 6, 4], [7]]),
    "another order in a comment": ("# t loss\n1 5\n# loss t\n7 2\n8 3\n", LOSS, [[5], [7, 8]]),
    "another order in the rows": (
        "t,loss\n1,5\nloss,t\n7,2\n",
        LOSS | {"rows": (2, 4)},
        [[5], [7]],
    ),
    "one more column": ("t,loss\n1,5\nt,lr,loss\n2,0.1,7\n", LOSS, [[5], [7]]),
    "two tables": ("a,Fire\nb,5\nc,6\n\na,Motor\nd,7\ne,8\n", {}, [[5, 6], [7, 8]]),
    "a damaged first value": ("a,loss\nb,tensor(0.5)\nc,6\nd,7\n", {}, [[6, 7]]),
    "nil": ("a,loss\nb,5\nc,Nil\nd,7\n", {}, [[5, 7]]),
    "a new page": ("a,loss\nb,5\nc,6\n\na,loss\nd,7\n", {}, [[5, 6, 7], [5, 6], [7]]),
    "a new section": ("a,loss\nb,5\n\nSouth\nc,6\nd,7\n", LOSS, [[5, 6, 7], [5], [6, 7]]),
    "a row cut short": ("a,loss,w\nb,5,1\nc,6,1\nd,7\n", LOSS, [[5, 6]]),
    "a damaged last value": ("loss\n5\n6\ntensor(7.5)\n", {}, [[5, 6]]),
    "stray quotation marks": ('id,loss,memo\n1,5,"a\n2,6,b\n3,7,c"\n', LOSS, [[5, 6, 7], [5]]),
    "ditto marks": ('a,loss\n"b, c",4\n",5\n",7\n', LOSS, [[4, 5, 7], [4, 7]]),
    "an open quotation mark": ('a,loss\n"b,5\nc,7\n', {}, [[5, 7]]),
    "a header of years": ("2023,2024\n5,6\n", {"column": 2}, [[6], [2024, 6]]),
    "years below names": ("a,Fire,Fire\nb,2023,2024\nc,5,6\n", {"column": 3}, [[6], [2024, 6]]),
    "pandas' header": ("0\n1.5\n2.5\n", {}, [[1.5, 2.5], [0, 1.5, 2.5]]),
    "thousands or decimals": ("loss\n1,234\n56\n", {}, [[1234, 56], [1.234, 56]]),
}
