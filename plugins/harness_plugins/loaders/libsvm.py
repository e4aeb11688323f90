"""The sparse text format of libsvm and SVMlight, read by scikit-learn."""

import harness
from harness import Contents, InputError, Source

_NUMBER = r"[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?"
_SIGNATURE = (
    rf"(?:\s*+#[^\n]*+)*+\s*+{_NUMBER}(?:[ \t]++(?:qid|[0-9]++):{_NUMBER})++[ \t]*+(?:[#\r\n]|$)"
)


@harness.traits(suffixes=(".libsvm", ".svm", ".svmlight"), signature=_SIGNATURE)
def libsvm(source: Source) -> Contents:
    """libsvm's lines of `label index:value ...`. A value that is left out is 0."""
    from sklearn.datasets import load_svmlight_file

    try:
        with source.open() as file:
            # Never "auto": a cohort without the index 0 would have every feature shifted by one.
            matrix, labels, queries = load_svmlight_file(file, zero_based=True, query_id=True)
    except (ValueError, OverflowError) as error:
        raise InputError(f"a libsvm line is `label index:value ...` ({error}).") from None
    known = {int(name[1:]) for name in source.known_features if _is_index_name(name)}
    first = 0 if 0 in known or (matrix.indices == 0).any() else 1
    # A cohort's last features may be 0 throughout, and so never be written.
    stop = max(matrix.shape[1], max(known, default=0) + 1)
    matrix.resize(len(labels), stop)
    annotations = {"class": labels}
    if len(queries):
        annotations["qid"] = queries
    return Contents(
        source.check_matrix(matrix[:, first:]),
        features=[f"f{index}" for index in range(first, stop)],
        annotations=annotations,
        target="class",
        notes=["libsvm text; each feature is named after its index."],
    )


def _is_index_name(name: str) -> bool:
    return name.startswith("f") and name[1:].isdecimal()
