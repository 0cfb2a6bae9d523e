"""Compare: several divergences on one loss, and every bound on offer for one of them."""

from pages.compare.page import PAGE as PAGE
