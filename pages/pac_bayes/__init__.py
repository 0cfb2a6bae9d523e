"""PAC-Bayes: from a change of measure to a generalisation bound."""

from pages.pac_bayes.page import PAGE as PAGE
