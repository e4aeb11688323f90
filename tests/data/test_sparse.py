"""Sparse data stays sparse, and gives what the same data gives as an array."""

import tracemalloc
from types import SimpleNamespace

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import dump_svmlight_file

import harness
from harness.core.data import matrix, sparse, training
from harness.core.data.sparse import SparseMatrix, compress_rows
from harness.core.job import Split
from harness.core.resampling.protocol import Resampling
from harness.core.resampling.splitters import KFold
from harness.core.selection import Selection
from harness.data.screening import screen
from harness.plugins.registry import Registry
from harness.suite.methods import MethodConfig, resolve_methods


@pytest.fixture
def small_is_large(monkeypatch):
    monkeypatch.setattr(sparse, "DENSE_CELLS", 0)
    monkeypatch.setattr("harness.data.gene_matching.DENSE_CELLS", 0)


def counts(rows=60, columns=150):
    """Counts with a signal, a constant gene and a copy."""
    rng, y = np.random.default_rng(3), np.arange(rows) % 2
    shares = np.full((rows, columns), 0.3)
    shares[:, 10:16] += 0.5 * y[:, None]
    X = (rng.random((rows, columns)) < shares) * (1.0 + rng.geometric(0.03, (rows, columns)))
    X[:, 50], X[:, 60] = 0, X[:, 10]
    return X, y


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.integers(1, 9), st.integers(1, 9))
def test_a_sparse_matrix_reads_as_its_array_does(seed, height, width):
    rng = np.random.default_rng(seed)
    values = rng.choice([0, 1.5, -2, np.nan], (height, width))
    dense = np.where(rng.random((height, width)) < 0.4, values, rng.integers(2, size=(height, 1)))
    X = compress_rows(np.array_split(dense, min(2, height)))
    rows, columns = rng.integers(-height, height, 5), rng.integers(width, size=3)
    keys = [0, (slice(None), -1), slice(1, None, 2), np.ix_(rows, columns), (rows, 0), (0, columns)]
    for key in [*keys, (slice(0), columns), (slice(None), dense[0] > 0)]:
        np.testing.assert_array_equal(X[key], dense[key], strict=True)
    for order in "CF":
        values, missing = matrix.take(X, rows % height, columns, order)
        np.testing.assert_array_equal(values, dense[np.ix_(rows, columns)])
        assert missing == np.isnan(values).sum() and values.flags[f"{order}_CONTIGUOUS"]
    np.testing.assert_array_equal(X.T, dense.T)
    np.testing.assert_array_equal(list(X), dense)
    np.testing.assert_array_equal(X == 0, dense == 0)
    np.testing.assert_array_equal(X.part(rows, columns), dense[np.ix_(rows, columns)])
    weights = rng.normal(size=(2, height))
    np.testing.assert_allclose(weights @ X, weights @ dense, atol=1e-12)
    with pytest.raises(IndexError):
        X[:, width]


def test_repeated_entries_add_up_and_the_callers_matrix_is_left_alone():
    given = scipy.sparse.csc_array(([1.0, 2.0, 4.0], [2, 0, 2], [0, 3, 3]), (3, 2))
    assert np.asarray(SparseMatrix(given)).tolist() == [[2, 0], [0, 0], [5, 0]]
    assert given.indices.tolist() == [2, 0, 2]


def write(kind, X, y, folder):
    csr, path = scipy.sparse.csr_array(X), folder / f"data.{kind}"
    if kind == "npz":
        scipy.sparse.save_npz(path, csr)
        (folder / "y.csv").write_text("class\n" + "\n".join(map(str, y)))
        return path, {"labels": folder / "y.csv"}
    if kind == "libsvm":
        dump_svmlight_file(X, y, str(path), zero_based=False)
    elif kind == "mat":
        scipy.io.savemat(path, {"X": csr, "y": scipy.sparse.csc_array(y[:, None] * 1.0)})
    elif kind == "h5ad":
        with h5py.File(path, "w") as file:
            for part in ("data", "indices", "indptr"):
                file[f"X/{part}"] = getattr(csr, part)
            file["X"].attrs.update({"shape": X.shape, "encoding-type": "csr_matrix"})
            file["obs/_index"], file["obs/class"] = np.arange(len(X)), y
            file["var/_index"] = [f"g{index}" for index in range(X.shape[1])]
            file["obs"].attrs["column-order"] = ["class"]
    elif kind == "pair":
        return (csr.tocoo(), y), {}
    else:
        obs, var = pd.DataFrame({"class": y}), pd.DataFrame(index=range(X.shape[1]))
        return SimpleNamespace(X=csr, obs=obs, var=var, layers={}), {}
    return path, {}


@pytest.mark.parametrize("kind", ["npz", "libsvm", "mat", "h5ad", "pair", "anndata"])
def test_each_format_stays_sparse(kind, tmp_path, small_is_large):
    X, y = counts()
    source, options = write(kind, X, y, tmp_path)
    data = harness.load(source, **options)
    assert isinstance(data.X, SparseMatrix)
    np.testing.assert_array_equal(data.X, X)
    assert data.y.tolist() == list(map(str, y))


def test_a_small_sparse_matrix_becomes_an_array():
    X, y = counts()
    assert isinstance(harness.load((scipy.sparse.csr_array(X), y)).X, np.ndarray)


def test_a_sparse_matrix_counts_for_little_towards_the_size_limit(small_is_large):
    X = scipy.sparse.eye_array(400, 500, format="csr")
    assert harness.load(X, target="none", max_gb=0.0005).X.shape == (400, 500)
    with pytest.raises(harness.InputError, match="400 × 500 is larger than the size limit"):
        harness.load(X, target="none", max_gb=0.0001)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"transform": "log-cpm"},
        {"transform": {"name": "log2", "offset": 1}, "recode": {"7": "NA"}, "exclude": ["f3"]},
    ],
)
def test_loading_and_checking_find_the_same(options, small_is_large):
    X, y = counts()
    X[7] = X[5]
    dense, kept = (harness.load((each, y), **options) for each in (X, scipy.sparse.csr_array(X)))
    assert kept.X.stored.nnz <= np.count_nonzero(X)
    np.testing.assert_array_equal(kept.X, dense.X)
    assert screen(kept).findings == screen(dense).findings
    assert {"constant", "duplicate_samples"} & screen(kept).findings.keys()
    assert screen(kept).stops == screen(dense).stops
    np.testing.assert_array_equal(kept.near_empty, dense.near_empty)


def first_job(data, **method):
    registry = Registry().for_outcome("classes")
    (method,) = resolve_methods(MethodConfig(name="m", classifier="lda", **method), registry)
    protocol = Resampling(0, KFold(3), KFold(3))
    rows, test = protocol.rows(screen(data).problem, Split("d", 0, 0, 0))
    result = Selection(rows, method, registry.get("metric", "accuracy")).finish(test)
    return result.selected, result.predicted


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ({"selector": "recommended"}, {}),
        ({"selector": "recommended"}, {"transform": "log-cpm"}),
        ({"selector": "recommended"}, {"recode": {"7": "NA"}}),
        ({"selector": "recommended"}, {"covariates": ["f1"], "annotations": ["f1"]}),
        ({"selector": "forward-ridge", "sizes": [3, 6], "choose_size": True}, {}),
        ({"selector": {"name": "mrmr", "form": "f-correlation"}}, {}),
        ({"selector": "cmim"}, {}),
        ({"selector": "gene-pairs"}, {}),
        ({"selector": "lasso"}, {}),
        ({"measures": ["anova", "spearman"]}, {}),
    ],
)
def test_a_job_gives_the_same_on_data_that_is_read_in_blocks(
    method, options, monkeypatch, small_is_large
):
    X, y = counts()
    names = [f"f{index + 1}" for index in range(X.shape[1])]

    def load(values):
        contents = harness.Contents(values, features=names, annotations={"class": y})
        return harness.load(contents, **options)

    expected = first_job(load(X), **method)
    monkeypatch.setattr(training, "COPY_LIMIT", 0)
    monkeypatch.setattr(matrix, "BLOCK_CELLS", 2000)
    assert first_job(load(X), **method) == expected
    assert first_job(load(scipy.sparse.csr_array(X)), **method) == expected


def test_the_selector_makes_no_dense_copy(monkeypatch, small_is_large):
    monkeypatch.setattr(training, "COPY_LIMIT", 0)
    monkeypatch.setattr(matrix, "BLOCK_CELLS", 20_000)
    monkeypatch.setattr("harness.core.data.copies._BLOCK_CELLS", 20_000)
    X = scipy.sparse.random_array((600, 2000), density=0.05, rng=0, format="csr")
    y = np.arange(600) % 2
    expected = harness.Selector().fit(X.toarray(), y)
    harness.Selector().fit(X[:50, :50], y[:50])  # loads the kernels
    tracemalloc.start()
    selector = harness.Selector().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.5 * 8 * 600 * 2000
    assert selector.selected_.tolist() == expected.selected_.tolist()
    chosen = expected.transform(X.toarray())
    np.testing.assert_array_equal(selector.transform(X).toarray(), chosen)
    np.testing.assert_array_equal(selector.transform(SparseMatrix(X)), chosen)
    assert (
        harness.measure("anova")(X, y).tolist() == harness.measure("anova")(X.toarray(), y).tolist()
    )


def test_a_panel_of_sparse_counts_is_that_of_the_array(small_is_large):
    X, y = counts()
    forms = X, scipy.sparse.csr_array(X)
    dense, kept = (
        harness.select(harness.load((each, y), transform="log-cpm"), size=4, repeats=1, workers=1)
        for each in forms
    )
    assert kept.genes == dense.genes
    with pytest.warns(UserWarning, match="training samples"):
        np.testing.assert_allclose(kept.predict_proba(forms[1]), dense.predict_proba(X))


def test_a_quantity_is_screened_before_anything_is_made_dense(monkeypatch, small_is_large):
    monkeypatch.setattr(training, "COPY_LIMIT", 0)
    monkeypatch.setattr("harness_plugins.selectors.preconditioned.SCREEN_ABOVE_CELLS", 0)
    monkeypatch.setattr("harness_plugins.selectors.preconditioned.SCREENED_CELLS", 0)
    X = counts()[0]
    selector = harness.Selector(selector={"name": "recommended", "k": 2}, outcome="continuous")
    for values in X, scipy.sparse.csr_array(X):
        assert {*selector.fit(values, X[:, 30] + X[:, 140]).selected_} == {30, 140}
