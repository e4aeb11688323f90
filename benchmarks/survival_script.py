"""Survival as a careful user would script it with numpy and scikit-survival."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from sklearn.model_selection import StratifiedKFold

SIZES = [5, 10, 20]


def folds_of(y, seed=0):
    return StratifiedKFold(5, shuffle=True, random_state=seed).split(y, y["event"])


def at_risk_of(y):
    """Events × rows: 1 where the row is at risk."""
    return (y["time"] >= y["time"][y["event"], None]).astype(float)


def cox_scores(X, y):
    shares = at_risk_of(y)
    shares /= shares.sum(axis=1, keepdims=True)
    expected, means = shares.sum(axis=0), shares @ X
    information = expected @ (X * X) - np.einsum("ij,ij->j", means, means)
    return ((y["event"] - expected) @ X) ** 2 / np.maximum(information, 1e-12)


def concordance(values, y):
    """Harrell's C of each column."""
    later = (y["time"] > y["time"][:, None]) | (y["time"] == y["time"][:, None]) & ~y["event"]
    later &= y["event"][:, None]
    if values.shape[1] < 100:
        first, second = later.nonzero()
        return 0.5 + np.sign(values[first] - values[second]).mean(axis=0) / 2
    events = np.flatnonzero(y["event"])
    leads = sum(np.sign(values[row] - values[later[row]]).sum(axis=0) for row in events)
    return 0.5 + leads / (2 * later.sum())


def scale(train, test):
    mean, deviation = train.mean(axis=0), np.maximum(train.std(axis=0), 1e-12)
    return (train - mean) / deviation, (test - mean) / deviation


def coxnet(X, y, k=20):
    """The lasso's path, on the same penalties, in steps of eight until it has k genes."""
    from sksurv.linear_model import CoxnetSurvivalAnalysis

    for steps in range(8, 48, 8):
        model = CoxnetSurvivalAnalysis(l1_ratio=1.0, n_alphas=steps, alpha_min_ratio=0.9**steps)
        path = model.fit(X, y).coef_
        if np.count_nonzero(path[:, -1]) >= k:
            break
    return path


def scripted_lasso(X, y):
    return coxnet((X - X.mean(axis=0)) / X.std(axis=0), y)


def scripted_nested(X, y, refit=False):
    """The top 100 by Cox score, then a lasso whose size the inner folds choose.

    It predicts with the lasso's own weights or, with `refit`, by a Cox ridge as harness does.
    """

    def risks(train, test, known):
        train, test = scale(train, test)
        path = coxnet(train, known)
        sizes = np.count_nonzero(path, axis=0)
        weights = path[:, [np.argmax(sizes >= min(size, sizes.max())) for size in SIZES]]
        if refit:
            at_risk = at_risk_of(known)
            for own in weights.T:
                own[own != 0] = newton_cox(train[:, own != 0], known, at_risk)
        return test @ weights

    scores = []
    for train, test in folds_of(y):
        own, known = X[train], y[train]
        top = np.argpartition(-cox_scores(own, known), 100)[:100]
        own = own[:, top]
        inner = [concordance(risks(own[a], own[b], known[a]), known[b]) for a, b in folds_of(known)]
        outer = concordance(risks(own, X[np.ix_(test, top)], known), y[test])
        scores.append(outer[np.sum(inner, axis=0).argmax()])
    return np.mean(scores)


def newton_cox(X, y, at_risk):
    """Cox ridge by Newton's method, which is many times faster than scikit-survival's."""
    weights, penalty = np.zeros(X.shape[1]), 50 + X.shape[1]
    while True:
        shares = at_risk * np.exp(X @ weights)
        shares /= shares.sum(axis=1, keepdims=True)
        expected, means = shares.sum(axis=0), shares @ X
        hessian = X.T * expected @ X - means.T @ means + penalty * np.eye(len(weights))
        step = cho_solve(cho_factor(hessian), (y["event"] - expected) @ X - penalty * weights)
        weights += step
        if np.abs(step).max() < 1e-3:
            return weights


def sksurv_cox(X, y, at_risk):
    from sksurv.linear_model import CoxPHSurvivalAnalysis

    return CoxPHSurvivalAnalysis(alpha=50 + X.shape[1], tol=1e-5).fit(X, y).coef_
