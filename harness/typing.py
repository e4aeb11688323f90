"""Types for plugins' annotations.

`Floats`, `Ints`, `Bools` and `Texts` are numpy arrays. `Count` (1 or more), `Positive` and `Share`
(0 to 1) are for options, whose range is then checked before any work starts.
"""

from typing import Annotated, Any, TypeAlias

import numpy as np
from annotated_types import Ge, Gt, Le
from numpy.typing import NDArray

__all__ = ["OUTCOMES", "Bools", "Count", "Floats", "Ints", "Positive", "Share", "Texts"]

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Texts: TypeAlias = NDArray[Any]

OUTCOMES = ("classes", "continuous", "survival")
"""The kinds of outcome, as the trait `outcomes` names them."""

Count: TypeAlias = Annotated[int, Ge(1)]
Positive: TypeAlias = Annotated[float, Gt(0)]
Share: TypeAlias = Annotated[float, Ge(0), Le(1)]
