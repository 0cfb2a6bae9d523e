"""The ways in which a call can fail."""


class InputError(ValueError):
    """An argument is outside its valid range. The message names both."""


class ConvergenceError(ArithmeticError):
    """An integral or a solve did not reach its accuracy, so no number is returned."""


class Undecided(InputError):
    """It is not known whether the bound is finite on this loss, so neither answer is given."""
