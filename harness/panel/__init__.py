"""Gene panels: a method refitted on all samples, kept as JSON, and applied to a second cohort.

`select` and `export` make one, through `plan`, `refit` and `description`. `format` and `files`
store it. `panel` predicts with it, and `cohort` writes out what it predicted.
"""

FIT_MODULES = ["sklearn.base"]
"""What a worker needs to fit a panel's model, beyond what the method itself imports."""
