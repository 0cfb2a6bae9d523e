"""Geometry: with three outcomes, the balls of several divergences can be drawn."""

from pages.geometry.page import PAGE as PAGE
