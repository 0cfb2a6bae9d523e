"""Explore: one divergence, one loss, and the bound over (λ, c)."""

from pages.explore.page import PAGE as PAGE
