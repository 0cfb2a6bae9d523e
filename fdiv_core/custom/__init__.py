"""Divergences from a user's own f, or from a moment function g. See docs/numerics.md."""
