"""Whole jobs as a careful user would script them with numpy and scikit-learn.

`python -m benchmarks.workflow_scripts JOB FOLDER` reads the folder's files first. The scripts check
nothing about the data, and write no report.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import RFE, SelectKBest, f_regression
from sklearn.linear_model import LogisticRegression, RidgeClassifier, RidgeCV
from sklearn.metrics import f1_score
from sklearn.model_selection import (
    GridSearchCV,
    LeaveOneGroupOut,
    RepeatedKFold,
    RepeatedStratifiedKFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import survival_script as cox

FOLDS = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0)
SIZES = [5, 10, 20, 50]


def read(folder):
    """The values, and the label sheet as records."""
    with Path(folder, "values.csv").open() as file:
        X = np.loadtxt(file, delimiter=",", usecols=range(1, file.readline().count(",") + 1))
    sheet = Path(folder, "labels.csv")
    return X, np.genfromtxt(sheet, delimiter=",", names=True, dtype=None, encoding="utf-8")


def lda():
    return LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")


def anova_panel():
    return Pipeline([("best", SelectKBest(k=20)), ("lda", lda())])


def estimate_and_fit(model, X, y, scoring="f1_macro", **folds):
    return cross_val_score(model, X, y, scoring=scoring, **folds).mean(), model.fit(X, y)


def classes(X, sheet):
    return estimate_and_fit(anova_panel(), X, sheet["class"], cv=FOLDS)


def clinical(X, sheet):
    """Genes with age, beside each alone, with a threshold for 90% sensitivity and a calibration."""
    y, age = sheet["class"] == "case", sheet["age"][:, None]

    def scores(train, test, genes, covariates):
        kept = SelectKBest(k=20).fit(X[train], y[train]).get_support() if genes else []
        columns = np.c_[X[:, kept], age[:, :covariates]]
        return lda().fit(columns[train], y[train]).decision_function(columns[test])

    def fit(train, *parts):
        held_out = np.empty(len(train))
        for a, b in RepeatedStratifiedKFold(n_repeats=1, random_state=0).split(train, y[train]):
            held_out[b] = scores(train[a], train[b], *parts)
        LogisticRegression().fit(held_out[:, None], y[train])
        return np.quantile(held_out[y[train]], 0.1)

    found = [
        f1_score(y[test], scores(train, test, *parts) > fit(train, *parts), average="macro")
        for parts in [(1, 1), (0, 1), (1, 0)]
        for train, test in FOLDS.split(X, y)
    ]
    return found, fit(np.arange(len(y)), 1, 1)


def studies(X, sheet):
    X, groups = X.copy(), sheet["lab"]
    for lab in np.unique(groups):
        X[groups == lab] = StandardScaler().fit_transform(X[groups == lab])
    return estimate_and_fit(anova_panel(), X, sheet["class"], cv=LeaveOneGroupOut(), groups=groups)


def gene_pairs(X, sheet):
    """Top-scoring pairs among the 200 genes whose ranks within a sample differ most."""
    y, ranks = sheet["class"] == "case", X.argsort(axis=1).argsort(axis=1)

    def predict(train, test):
        own, cases = ranks[train], y[train]
        order = (own[cases].mean(axis=0) - own[~cases].mean(axis=0)).argsort()
        low, high = order[:100], order[-100:]
        above = own[:, high, None] > own[:, None, low]
        leads, votes = above[cases].mean(axis=0) - above[~cases].mean(axis=0), 0
        for _ in range(10):
            a, b = np.unravel_index(leads.argmax(), leads.shape)
            votes += ranks[test, high[a]] > ranks[test, low[b]]
            leads[a], leads[:, b] = -1, -1
        return votes > 5

    found = [f1_score(y[b], predict(a, b), average="macro") for a, b in FOLDS.split(X, y)]
    return found, predict(np.arange(len(y)), np.arange(len(y)))


def survival(X, sheet):
    y = np.rec.fromarrays([sheet["event"] == 1, sheet["time"]], names="event,time")

    def risks(train, test):
        kept = np.argpartition(-cox.cox_scores(X[train], y[train]), 20)[:20]
        own, new = cox.scale(X[np.ix_(train, kept)], X[np.ix_(test, kept)])
        return new @ cox.newton_cox(own, y[train], cox.at_risk_of(y[train]))[:, None]

    found = [cox.concordance(risks(a, b), y[b]) for a, b in FOLDS.split(X, y["event"])]
    return found, risks(np.arange(len(y)), np.arange(len(y)))


def quantity(X, sheet):
    model = make_pipeline(SelectKBest(f_regression, k=20), StandardScaler(), RidgeCV())
    return estimate_and_fit(model, X, sheet["dose"], "r2", cv=RepeatedKFold(n_repeats=3))


def tune(X, sheet):
    model = GridSearchCV(anova_panel(), {"best__k": SIZES}, scoring="f1_macro")
    return cross_val_score(model, X, sheet["class"], scoring="f1_macro", cv=FOLDS)


def grid(X, sheet):
    model = GridSearchCV(anova_panel(), {"best__k": SIZES}, scoring="f1_macro", cv=FOLDS)
    return model.set_params(refit=False).fit(X, sheet["class"])


def imported(X, sheet):
    model = make_pipeline(RFE(RidgeClassifier(), n_features_to_select=20, step=0.2), lda())
    return cross_val_predict(model, X, sheet["class"], cv=5)


def inspect(X, sheet):
    return np.isnan(X).sum(), X.min(), X.max(), np.corrcoef(X)


def apply(X, sheet):
    scores = StandardScaler().fit_transform(X[:, :20]).sum(axis=1)
    return f1_score(sheet["class"] == "case", scores > 0, average="macro")


if __name__ == "__main__":
    globals()[sys.argv[1]](*read(sys.argv[2]))
