"""Loss distributions: named laws and weighted samples."""
