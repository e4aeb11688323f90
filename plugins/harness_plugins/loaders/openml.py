"""`openml:ID`: a data set of OpenML, which scikit-learn downloads into the cache."""

import re
from http.client import HTTPException
from typing import Any

import numpy as np

import harness
from harness import Contents, InputError, Source
from harness.toolkit import cache_folder
from harness_plugins.loaders.delimited import is_number


@harness.traits(scheme="openml")
def openml(source: Source) -> Contents:
    """A data set of OpenML by its number, downloaded once: openml:1137."""
    if not re.fullmatch(r"[1-9][0-9]{0,8}", source.address):
        raise InputError("name an OpenML data set by its number, as in openml:1137.")
    bunch = _fetch(int(source.address))
    targets = list(bunch.target_names)
    if bunch.frame is None:  # sparse
        X, features = source.check_matrix(bunch.data), bunch.feature_names
        columns = np.reshape(bunch.target, (len(X), -1)).T if targets else ()
        annotations = dict(zip(targets, columns, strict=True))
    else:
        frame = bunch.frame
        source.check_shape(bunch.data.shape)
        features = [name for name in bunch.feature_names if _is_numeric(frame[name])]
        X = frame[features].to_numpy(float, na_value=np.nan)
        others = frame.drop(columns=features)
        annotations = {name: others[name].to_numpy(object, na_value=None) for name in others}
    return Contents(
        X,
        features=features,
        annotations=annotations,
        target=targets[0] if len(targets) == 1 else None,
        credit=f"OpenML data set {source.address}: {bunch.details['name']}",
        notes=["An OpenML data set."],
    )


def _fetch(number: int) -> Any:
    from sklearn.datasets import fetch_openml

    try:
        return fetch_openml(data_id=number, data_home=cache_folder())
    except PermissionError:
        raise
    except (OSError, HTTPException) as error:
        raise InputError(
            f"the download from OpenML failed ({error}). Without a network, download the set's"
            " ARFF file on a machine that has one, and give its path."
        ) from None
    except ValueError as error:
        raise InputError(f"OpenML did not give this data set ({error}).") from None


def _is_numeric(column: Any) -> bool:
    """Whether a column holds numbers, or levels that are numbers as in discretised data."""
    if column.dtype == "category":
        return all(is_number(str(level)) for level in column.cat.categories)
    return column.dtype.kind in "iuf"
