"""Two distributions: how far apart are they, and what does that say about a mean?"""

from pages.two_distributions.page import PAGE as PAGE
