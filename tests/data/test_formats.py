"""Each format's own rules, and what damage does to our parsers."""

import random
import sys
from decimal import Decimal
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import dump_svmlight_file

import harness

FILES = Path(__file__).with_name("files")
X = np.array([[1.5, 0, 3], [0, 5, np.nan], [7, 8, 0], [2, 0, 4.25]])
Y = ["a b", "c", "c", "a b"]
GENES = "g1\t1.5\t0\t7\t2\ng2\t0\t5\t8\t0\ng3\t3\tnull\t0\t4.25\n"
IDS = "GSM1\tGSM2\tGSM3\tGSM4\n"
ARFF = "% note\n@relation r\n@attribute 'g 1' real\n@attribute g numeric\n@attribute g REAL\n"
ARFF += "@attribute kind { 'a b' , c }\n@data\n"
TEXTS = {
    "dense.arff": ARFF + "1.5,0,3,'a b'\n0, 5, ?, c % note\n7,8,0,c,{2}\n2,0,4.25,\"a b\"\n",
    "sparse.arff": ARFF + "{0 1.5,2 3}\n{1 5, 2 ?, 3 c}\n{0 7,1 8,3 c}\n{0 2,2 4.25,3 'a b'}\n",
    "spaces.arff": "@relation r\n@attribute a real {0.5}\n@attribute b numeric\n@attribute c real\n"
    "@attribute kind {'a b' c} {2}\n@data\n"
    "1.5 0 3 'a b' {1.0E-4}\n0 5 ? c\n7\t8\t0\tc\n2 0 4.25 'a b'\n",
    "sparse-spaces.arff": ARFF.replace("{ 'a b' , c }", "{'a b' c} {0.5}")
    + "{0 1.5,2 3} {2}\n{1 5, 2 ?, 3 c}\n{0 7,1 8,3 c}\n{0 2,2 4.25}\n",
    "unquoted.arff": ARFF.replace("'a b'", "a b") + "1.5,0,3,a b\n0,5,?,c\n7,8,0,c\n2,0,4.25,a b\n",
    "numeric.tab": "g1\tg2\tg3\tk\nnumeric\tn\tnumeric\tcategorical\n\t\t\tclass\n"
    "1.5\t0\t3\ta b\n0\t5\t~\tc\n7\t8\t0\tc\n2\t0\t4.25\ta b\n",
    "discrete.tab": "g1\tg2\tg3\tk\tsex\nd\t0 5 8\tdiscrete\ta\\ b c\td\n\t\t\tclass\t\n"
    "1.5\t0\t3\ta b\t~\n0\t5\t~\tc\tf\n7\t8\t0\tc\tm\n2\t0\t4.25\ta b\tf\n",
    "three.tab": "k\tg1\tg2\tg3\tn\nd\tc\tc\tc\tc\nclass\t\t\t\tmeta\n"
    "a b\t1.5\t0\t3\t1\nc\t0\t5\t?\t2\nc\t7\t8\t0\t3\na b\t2\t0\t4.25\t4\n",
    "one.tab": "cD#k\tC#g1\tg2\tg3\na b\t1.5\t0\t3\nc\t0\t5\t?\nc\t7\t8\t0\na b\t2\t0\t4.25\n",
    "new.gct": f"#1.3\n3\t4\t0\t1\nid\t{IDS}kind\ta b\tc\tc\ta b\n{GENES}",
    "GDS1.soft": "^DATASET = GDS1\n!dataset_feature_count = 3\n"
    "^SUBSET = 1\n!subset_description = c\n!subset_sample_id = GSM3,GSM2\n!subset_type = kind\n"
    "^SUBSET = 2\n!subset_description = a b\n!subset_sample_id = GSM1,GSM4\n!subset_type = kind\n"
    f"!dataset_table_begin\nID_REF\t{IDS}{GENES}!dataset_table_end\n",
    "GSE12345_series_matrix.txt": f'!Series_title\t"t"\n!Sample_geo_accession\t{IDS}'
    '!Sample_characteristics_ch1\t"age: 1"\t"kind: c"\t"age: 3"\t"age: 4"\n'
    '!Sample_characteristics_ch1\t"kind: a b"\t""\t"kind: c"\t"kind: a b"\n'
    f"!series_matrix_table_begin\nID_REF\t{IDS}{GENES}!series_matrix_table_end\n",
    "genes.tsv": f"gene\t{IDS}kind\ta b\tc\tc\ta b\n{GENES}",
    "rows.csv": 'id;g1;g2;g3;kind\nw;1,5;0;3;"a b"\nx;0;5;;c\ny;7;8;0;c\nz;2;0;4,25;a b\n',
}
LABELLED_APART = {
    "old.gct": f"#1.2\n3\t4\nName\tDescription\t{IDS}" + GENES.replace("g", "p\tg"),
    "calls.res": "Description\tAccession\ts1\t\ts2\t\ts3\t\ts4\t\n\n3\n"
    + "".join("d\t{}\t{}\tP\t{}\tA\t{}\tA\t{}\tP\n".format(*r.split()) for r in GENES.splitlines()),
}
CLS = "4 2 1\n# u v\n0 1 1 0\n"


def assert_study(data, y=Y):
    np.testing.assert_array_equal(data.X, X)
    assert data.y.tolist() == y and len(set(data.features)) == 3


@pytest.mark.parametrize("misnamed", [False, True])
@pytest.mark.parametrize("name", TEXTS)
def test_text_formats(tmp_path, name, misnamed):
    (path := tmp_path / ("download.txt" if misnamed else name)).write_text(TEXTS[name])
    assert_study(harness.load(path))


@pytest.mark.parametrize("name", LABELLED_APART)
def test_cls_labels(tmp_path, name):
    (tmp_path / name).write_text(LABELLED_APART[name])
    (labels := tmp_path / "y.cls").write_text(CLS)
    assert_study(harness.load(tmp_path / name, labels=labels), [*"uvvu"])
    labels.write_text("3 2 1\n# u v\n0 1 1\n")
    with pytest.raises(harness.InputError, match="3 labels, and the data 4"):
        harness.load(tmp_path / name, labels=labels)


@pytest.mark.parametrize("name", [*TEXTS, *LABELLED_APART, "y.cls"])
def test_damage_is_read_or_refused_with_a_cause(tmp_path, name):
    rng, files = random.Random(name), TEXTS | LABELLED_APART | {"y.cls": CLS}
    for each in ("old.gct", "y.cls"):
        (tmp_path / each).write_text(files[each])
    source = tmp_path / ("old.gct" if name == "y.cls" else name)
    labels = None if name in TEXTS else tmp_path / "y.cls"
    for _ in range(250):
        damaged = files[name]
        for _ in range(rng.randint(1, 3)):
            start = rng.randint(0, len(damaged))
            stop = start + rng.choice([0, 0, 1, 1, 4, 30, 999])
            damaged = damaged[:start] + rng.choice(["", *"\t\n,;\"'{}#%-.9e \0é"]) + damaged[stop:]
        (tmp_path / name).write_text(damaged, encoding="utf-8")
        try:
            data = harness.load(source, labels=labels)
        except harness.InputError as error:
            assert "cannot read it" not in str(error), damaged
        else:
            assert data.X.shape == (len(data.y), len(data.features))


def test_arrays(tmp_path):
    np.savez(tmp_path / "a.npz", values=X.T, labels=Y, genes=["p", "q", "r"])
    assert_study(data := harness.load(tmp_path / "a.npz"))
    assert data.features.tolist() == ["p", "q", "r"]
    np.savez(tmp_path / "a.npz", X=X, y=np.array(Y, object))
    with pytest.raises(harness.InputError, match="pickle"):
        harness.load(tmp_path / "a.npz")


def test_matlab(tmp_path):
    path = tmp_path / "a.mat"
    scipy.io.savemat(path, {"s": {"fea": scipy.sparse.csc_array(X), "gnd": np.array(Y, object)}})
    assert_study(harness.load(path))
    with h5py.File(path, "w", userblock_size=512) as root:
        root["X"], root["Y"] = X.T, [[1.0, 2, 2, 1]]
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    assert_study(harness.load(path), [*"1221"])


@pytest.mark.parametrize("kind", ["csr", "csc"])
def test_h5ad(tmp_path, kind):
    matrix = scipy.sparse.coo_array(X).asformat(kind)
    with h5py.File(tmp_path / "a.h5ad", "w") as root:
        for part in ("data", "indices", "indptr"):
            root[f"X/{part}"] = getattr(matrix, part)
        root["X"].attrs.update({"encoding-type": f"{kind}_matrix", "shape": X.shape})
        root["obs/_index"], root["var/_index"] = [*"wxyz"], [*"pqr"]
        root["obs/kind/codes"], root["obs/kind/categories"] = [1, 0, 0, 1], ["c", "a b"]
        root["obs"].attrs["column-order"] = ["kind"]
    assert_study(harness.load(tmp_path / "a.h5ad"))


def test_lines_of_title_are_no_orange_header(tmp_path):
    rows = "".join(f"{','.join(map(str, x))},{y}\n" for x, y in zip(X, Y, strict=True))
    (tmp_path / "a.csv").write_text(f"A study,,,\nMade up,,,\n,,,\np,q,r,kind\n{rows}")
    assert_study(harness.load(tmp_path / "a.csv"))


def test_a_tilde_is_no_class_in_orange(tmp_path):
    (path := tmp_path / "a.tab").write_text(TEXTS["numeric.tab"] + "1\t1\t1\t~\n")
    with pytest.raises(harness.InputError, match="1 of 5 samples have no label"):
        harness.load(path)
    assert_study(harness.load(path, drop_unlabelled=True))


@given(st.integers(4, 9), st.integers(2, 9), st.booleans(), st.sampled_from([".npz", ".mat"]))
def test_arrays_are_read_the_right_way_or_refused(tmp_path, samples, features, turned, suffix):
    values = np.random.default_rng(samples).normal(size=(samples, features))
    arrays = {"values": values.T if turned else values, "kind": np.arange(samples) % 2}
    path = tmp_path / f"a{suffix}"
    np.savez(path, **arrays) if suffix == ".npz" else scipy.io.savemat(path, arrays)
    options = {}
    if samples == features:
        with pytest.raises(harness.InputError, match="`samples_in`"):
            harness.load(path)
        options = {"samples_in": "columns" if turned else "rows"}
    np.testing.assert_array_equal(harness.load(path, **options).X, values)


def test_labels_that_fit_no_side_are_refused(tmp_path):
    np.savez(tmp_path / "a.npz", X=X, y=[0, 1, 0, 1, 1])
    with pytest.raises(harness.InputError, match='"y" has 5 labels, and "X" has 4 samples'):
        harness.load(tmp_path / "a.npz")


def test_an_npy_header_is_held_to_the_size_limit(tmp_path):
    with (tmp_path / "a.npy").open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(harness.InputError, match="max_gb"):
        harness.load(tmp_path / "a.npy")


@pytest.mark.parametrize("name", ["objects-v7.mat", "objects-v7.3.mat.gz"])
def test_matlab_objects_are_listed_and_passed_over(name):
    assert_study(data := harness.load(FILES / name), [*"1221"])
    note = next(note for note in data.notes if "objects" in note)
    assert all(f'"{each}"' in note for each in ("note", "info", "when", "kinds"))
    with pytest.raises(harness.InputError, match="cellstr"):
        harness.load(FILES / name, target="kinds")


def test_matlab_level_4(tmp_path):
    scipy.io.savemat(tmp_path / "a.mat", {"X": X, "y": [1.0, 2, 2, 1]}, format="4")
    assert_study(harness.load(tmp_path / "a.mat"), [*"1221"])


@pytest.mark.parametrize("matrix", ["log/counts", "raw"])
def test_anndata_with_numbered_columns(matrix):
    data = harness.load(FILES / "compat-0.14.h5ad.gz", matrix=matrix, target="kind/type")
    assert_study(data)
    assert data.samples.tolist() == [*"wxyz"] and data.names.tolist() == ["TP53", "ESR1", "MYC"]


def test_an_obs_column_that_is_also_the_index_is_kept():
    data = harness.load(FILES / "index-column.h5ad.gz", target="kind", groups="patient")
    assert_study(data)
    assert data.groups.tolist() == data.samples.tolist() == [*"wxyz"]


@pytest.mark.parametrize(
    "name",
    ["frame.rds", "list.rds", "named.rds", "sparse.rds", "workspace.RData", "eset.rda"],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_r_files(name, tmp_path):
    assert_study(harness.load(FILES / name))
    (misnamed := tmp_path / "download.txt").write_bytes((FILES / name).read_bytes())
    assert_study(harness.load(misnamed))


@pytest.mark.parametrize("name", ["matrix.rds", "gene-rows.rds"])
def test_r_values_with_labels_in_another_file(name):
    data = harness.load(FILES / name, labels=FILES / "pheno.rds")
    assert_study(data)
    assert data.samples.tolist() == [*"wxyz"] and data.features.tolist() == [*"pqr"]


@pytest.mark.parametrize("name", ["workspace.RData", "eset.rda"])
def test_r_symbols(name):
    assert harness.load(FILES / name).names.tolist() == ["TP53", "TGFβ", "r"]


def test_another_assay_of_an_expression_set():
    np.testing.assert_array_equal(harness.load(FILES / "eset.rda", matrix="se.exprs").X, 2 * X)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("square.rds", "`samples_in`"),
        ("two.rds", '"train", "test". Choose with `matrix`'),
        ("other-ids.rds", "none of their ids"),
        ("short.rds", r'no label \("z"\)'),
        ("huge.rds", "max_gb"),
    ],
)
def test_r_refusals(name, cause):
    with pytest.raises(harness.InputError, match=cause):
        harness.load(FILES / name)


@pytest.fixture
def frame():
    columns = {"p": [Decimal(str(value)) for value in X[:, 0]], "q": X[:, 1].astype(int)}
    columns |= {"r": X[:, 2], "kind": pd.Categorical(Y), "tags": [[1]] * 4}
    return pd.DataFrame(columns, index=[*"wxyz"])


@pytest.mark.parametrize("index", [None, "sample"])
def test_parquet(tmp_path, frame, index):
    frame.rename_axis(index).to_parquet(tmp_path / "a.parquet", row_group_size=3)
    assert_study(data := harness.load(tmp_path / "a.parquet"))
    assert data.samples.tolist() == [*"wxyz"] and '"tags"' in " ".join(data.notes)


def test_parquet_with_genes_in_rows_and_a_parquet_of_labels(tmp_path, frame):
    pd.DataFrame(X.T, [*"pqr"], [*"wxyz"]).rename_axis("gene").to_parquet(tmp_path / "a.parquet")
    frame[["kind"]][::-1].to_parquet(tmp_path / "y.parquet")
    assert_study(harness.load(tmp_path / "a.parquet", labels=tmp_path / "y.parquet"))


def test_parquet_refusals(tmp_path, frame, monkeypatch):
    pd.DataFrame(np.zeros((100_000, 2)), columns=[*"ab"]).to_parquet(path := tmp_path / "a.parquet")
    with pytest.raises(harness.InputError, match="100,000 × 2 is larger"):
        harness.load(path, max_gb=0.001)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(harness.InputError, match='the extra "parquet"'):
        harness.load(path)


def test_the_libsvm_case():
    data = harness.load(FILES / "x.libsvm")
    assert data.X.shape == (12, 4) and data.y.tolist() == [*"01"] * 6
    assert data.X[0].tolist() == [1.02, 1.41, -0.52, 0.81]


@pytest.mark.parametrize("first", [0, 1])
def test_libsvm_features_are_named_by_index(tmp_path, first):
    values = np.nan_to_num(X)
    dump_svmlight_file(values, [1, -1, -1, 1], str(tmp_path / "a.txt"), zero_based=not first)
    data = harness.load(tmp_path / "a.txt")
    np.testing.assert_array_equal(data.X, values)
    assert data.features.tolist() == [f"f{first + index}" for index in range(3)]


@pytest.mark.parametrize(
    ("line", "cause"), [("1 2:1 1:1", "label index:value"), ("1 2000000000:1", "max_gb")]
)
def test_libsvm_refusals(tmp_path, line, cause):
    (tmp_path / "a.libsvm").write_text(f"0 1:1\n{line}\n")
    with pytest.raises(harness.InputError, match=cause):
        harness.load(tmp_path / "a.libsvm")


def test_matrix_market_is_refused_by_name(tmp_path):
    scipy.io.mmwrite(tmp_path / "matrix.mtx", scipy.sparse.eye_array(4))
    with pytest.raises(harness.InputError, match=r"Matrix Market.*h5ad"):
        harness.load(tmp_path / "matrix.mtx")


MTX_PLUGIN = """
import harness, scipy.io

@harness.traits(suffixes=(".mtx",))
def mtx(source):
    return harness.Contents(scipy.io.mmread(source.path).toarray())

@harness.hookimpl
def harness_loaders():
    return {"mtx": mtx}
"""


@pytest.mark.parametrize("options", [{}, {"format": "mtx"}])
def test_a_plugin_may_read_matrix_market(tmp_path, options):
    scipy.io.mmwrite(path := tmp_path / "matrix.mtx", scipy.sparse.eye_array(4))
    (plugin := tmp_path / "mtx_loader.py").write_text(MTX_PLUGIN)
    data = harness.load(path, target="none", plugins=[plugin], **options)
    assert data.X.tolist() == np.eye(4).tolist()
