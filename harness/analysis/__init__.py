"""Statistics over stored runs: intervals, tests, stability and the regression verdict.

Three words recur. A *merit* is a score, negated if the metric is a loss, so that higher is always
better. A *unit* is an independent sample, or a whole group of samples. A unit's *influence* is how
much a score falls when that unit is left out of the held-out predictions.
"""
