"""Generalisation bounds over a finite set of predictors; docs/pac-bayes.md derives each."""
