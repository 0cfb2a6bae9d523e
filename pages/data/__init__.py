"""Data: from a file of losses to a bound."""

from pages.data.page import PAGE as PAGE
