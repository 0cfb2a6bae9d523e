"""The two ways in which a call can fail."""


class InputError(ValueError):
    """An argument is outside its valid range. The message names both."""


class ConvergenceError(ArithmeticError):
    """An integral or a solve did not reach its accuracy, so no number is returned."""
