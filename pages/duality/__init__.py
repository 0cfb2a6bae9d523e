"""Duality: why the bound holds, and divergences of one's own."""

from pages.duality.page import PAGE as PAGE
