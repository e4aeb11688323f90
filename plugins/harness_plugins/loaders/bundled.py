"""`bundled:NAME`: the published data sets that ship in the package."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import harness
from harness import Contents, InputError, Source
from harness.toolkit import unknown_name
from harness.typing import Floats

_PLSGENOMICS = "plsgenomics 1.5-3 (GPL ≥ 2)"
_SPLS = "spls 2.2-3 (GPL ≥ 2)"
_TH_DATA = "TH.data 1.1-1 (GPL-3)"
_MLBENCH = "mlbench 2.1-3 (GPL-2)"
_GENEFU = "genefu 2.39.1 (Artistic-2.0)"


class _Set(NamedTuple):
    shape: tuple[int, int]
    outcome: str
    authors: str
    package: str
    target: str = "class"

    @property
    def credit(self) -> str:
        return f"{self.authors}, from the R package {self.package}"


_SETS = {
    "colon": _Set((62, 2000), "2 classes", "Alon et al. 1999", _PLSGENOMICS),
    "srbct": _Set((83, 2308), "4 classes", "Khan et al. 2001", _PLSGENOMICS),
    "leukemia": _Set((38, 3051), "2 classes", "Golub et al. 1999", "multtest 2.54.0 (LGPL)"),
    "prostate": _Set((102, 6033), "2 classes", "Singh et al. 2002", _SPLS),
    "lymphoma": _Set((62, 4026), "3 classes", "Alizadeh et al. 2000", _SPLS),
    "breast-west": _Set((49, 7129), "2 classes", "West et al. 2001", _TH_DATA),
    "breast-vdx": _Set(
        (150, 966), "2 classes", "Wang et al. 2005; Minn et al. 2007", _GENEFU, "er"
    ),
    "breast-nki": _Set((150, 922), "2 classes", "van de Vijver et al. 2002", _GENEFU, "er"),
    "chop": _Set((181, 3833), "survival", "Lenz et al. 2008", "bujar 0.2-11 (GPL-2)", "time"),
    "riboflavin": _Set(
        (71, 4088), "continuous", "DSM; Bühlmann, Kalisch and Meier 2014", "hdi 0.1-10 (GPL)", "y"
    ),
    "ionosphere": _Set((351, 34), "2 classes", "Sigillito et al. 1989; UCI", _MLBENCH),
    "sonar": _Set((208, 60), "2 classes", "Gorman and Sejnowski 1988; UCI", _MLBENCH),
    "wpbc": _Set((194, 33), "2 classes", "Street, Mangasarian and Wolberg 1995; UCI", _TH_DATA),
}
_DECLARED = {"survival": {"event": "event"}, "continuous": {"outcome": "continuous"}}
_LEAKING = {"wpbc": ["time"]}
"""The time to recurrence, or else to the last visit."""


def _list_sets() -> dict[str, dict[str, Any]]:
    return {
        name: {"shape": entry.shape, "outcome": entry.outcome, "credit": entry.credit}
        for name, entry in _SETS.items()
    }


@harness.traits(scheme="bundled", catalogue=_list_sets)
def bundled(source: Source) -> Contents:
    """A data set that ships with harness, such as bundled:colon."""
    name = source.address
    if name not in _SETS:
        raise InputError(unknown_name("bundled set", name, _SETS))
    with np.load(Path(__file__).with_name("sets") / f"{name}.npz") as arrays:
        return Contents(
            _read_matrix(arrays),
            arrays.get("samples"),
            arrays.get("features"),
            arrays.get("symbols"),
            _read_annotations(arrays),
            target=_SETS[name].target,
            credit=_SETS[name].credit,
            layout=_DECLARED.get(_SETS[name].outcome, {}),
            notes=["A bundled set."],
            leaking=_LEAKING.get(name, ()),
        )


def _read_matrix(arrays: Mapping[str, Any]) -> Floats:
    """Read the values. Those with four decimals are stored as integers, which pack better."""
    if "X" in arrays:
        return arrays["X"]
    return np.where(arrays["missing"], np.nan, arrays["ten_thousandths"] / 10_000)


def _read_annotations(arrays: Mapping[str, Any]) -> dict[str, Any]:
    if "y" in arrays:
        return {"class": arrays["y"]}
    records = arrays["annotations"]
    return {name: records[name] for name in records.dtype.names}
