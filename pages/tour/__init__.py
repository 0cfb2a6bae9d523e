"""Tour: from expectations to a generalisation bound, one idea a step."""

from pages.tour.page import PAGE as PAGE
