"""The settings that only Explore has."""

from fdiv_core.bounds import FORMS, check_form
from pages.shell.settings import Setting, choice, switch
from pages.shell.view import FOLLOW, LAM, C

FORM: Setting[str] = choice(
    "form",
    "plain",
    {form: form.capitalize() for form in FORMS},
    "Form of the bound",
    doc="The refined form is tighter, but holds only for KL and for powers 1 < p ≤ 2.",
    check=lambda view: check_form(view.div, view[FORM]),
)
EXERCISE = switch(
    "exercise",
    "Exercise: hide the optimum",
    "Hides the optimum, so that a student can hunt for it.",
    implies=lambda view, on: {LAM: None, C: None, FOLLOW: False} if on else {},
)
