"""Tails: which divergences a tail allows, and why a sample cannot tell."""

from pages.tails.page import PAGE as PAGE
