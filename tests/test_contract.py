"""What every estimator promises: scikit-learn's conventions, real input, clear errors."""

import pickle
import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import sslcore
from sslcore import LabeledKFold, labeled_scorer
from sslcore.datasets import hide_labels

NAMES = [name for name in sslcore.__all__ if name[0].isupper() and name != "LabeledKFold"]
EXEMPT = {
    "check_classifiers_classes": "it fits on classes -1 and 1 alone, and here -1 means unlabeled",
    **dict.fromkeys(
        [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")],
        "weights go to the base learner; the scale of X is measured on the rows as they come",
    ),
}
seeded = settings(max_examples=4, deadline=None, derandomize=True, database=None)


@pytest.fixture(scope="module", params=NAMES)
def model(request):
    return getattr(sslcore, request.param)()


def blobs(seed=0, spread=1.0):
    """Three classes of 30 rows, four labels each, that any column can tell apart."""
    centres = 6 * np.array([[0, 1, 2, 0], [1, 2, 0, 2], [2, 0, 1, 1]])
    X, truth = make_blobs(90, centers=centres, cluster_std=spread, random_state=seed)
    return X, hide_labels(truth, 4, seed), truth


X, y, truth = blobs()


@pytest.fixture(scope="module")
def fitted(model):
    return clone(model).fit(X, y)


def with_cell(value):
    changed = X.copy()
    changed[5, 2] = value
    return changed


def scores(model, X):
    return model.predict_proba(X) if hasattr(model, "predict_proba") else model.decision_function(X)


@pytest.mark.filterwarnings("ignore")  # the checks feed noise, on which fits need not converge
@pytest.mark.slow
def test_scikit_learn_estimator_checks(model):
    quick = {"n_steps": 200} if "n_steps" in model.get_params() else {}
    check_estimator(clone(model).set_params(**quick), expected_failed_checks=EXEMPT, on_skip=None)


def test_defaults_fill_in_separated_blobs(fitted):
    assert_array_equal(fitted.classes_, [0, 1, 2])
    assert_array_equal(fitted.transduction_, truth)
    new, _, new_truth = blobs(seed=1)
    assert fitted.score(new, new_truth) > 0.97


def test_refitting_and_pickling_repeat_exactly(fitted):
    assert_array_equal(scores(clone(fitted).fit(X, y), X), scores(fitted, X))
    assert_array_equal(scores(pickle.loads(pickle.dumps(fitted)), X), scores(fitted, X))


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        lambda X: X.astype("float32"),
        lambda X: (100 * X).astype(int),
        lambda X: pd.DataFrame(X, columns=list("abcd"), index=np.arange(len(X))[::-1]),
        lambda X: pd.DataFrame(X).convert_dtypes(),
        sparse.csr_matrix,
        sparse.coo_array,
        lambda X: X.astype("float16"),
        lambda X: X.astype("longdouble"),
        lambda X: X.astype(">f8"),
        lambda X: pd.DataFrame(X).map(Decimal),
        lambda X: pd.DataFrame(X, columns=["a", 1, "c", 3]),
    ],
    ids=["list", "fortran", "float32", "int", "frame", "nullable", "csr", "coo"]
    + ["float16", "longdouble", "big-endian", "decimal", "mixed names"],
)
@pytest.mark.slow
def test_any_container_of_features_works(model, convert):
    fitted = clone(model).fit(convert(X), y)
    assert_array_equal(fitted.transduction_, truth)
    assert fitted.score(convert(X), truth) > 0.97


@pytest.mark.parametrize("dtype", ["category", "string", "object"])
@pytest.mark.slow
def test_text_labels_in_pandas_types(model, dtype):
    names = np.array(["oak", "elm", "ash", None])
    fitted = clone(model).fit(X, pd.Series(names[y], dtype=dtype))
    assert fitted.classes_.tolist() == ["ash", "elm", "oak"]
    assert_array_equal(fitted.transduction_, names[truth])


def test_minus_one_is_a_class_when_rows_are_missing(model):
    fitted = clone(model).fit(X, np.where(y == -1, np.nan, y - 1))
    assert_array_equal(fitted.transduction_, truth - 1)
    assert fitted.score(X, np.full(len(X), -1)) == pytest.approx(1 / 3, abs=0.02)


def test_inputs_are_never_changed_and_later_edits_do_not_reach_the_model(model):
    X_given, y_given = X.copy(), y.copy()
    fitted = clone(model).fit(X_given, y_given)
    before = scores(fitted, X)
    assert_array_equal(X_given, X)
    assert_array_equal(y_given, y)
    X_given[:], y_given[:] = 0, 0
    assert_array_equal(scores(fitted, X), before)


def test_one_label_per_class_is_enough(model):
    assert np.mean(clone(model).fit(X, hide_labels(truth, 1)).transduction_ == truth) > 0.9


def test_a_constant_column_changes_nothing(model):
    assert_array_equal(clone(model).fit(np.c_[X, np.full(len(X), 7.0)], y).transduction_, truth)


def test_a_distant_query_gets_the_nearer_blob(model):
    X, truth = make_blobs(80, centers=[[-3, -3], [3, 3]], cluster_std=0.5, random_state=0)
    fitted = clone(model).fit(X, hide_labels(truth, 3))
    far = [[-900, -900], [900, 900]]
    assert np.isfinite(scores(fitted, far)).all()
    assert fitted.predict(far).tolist() == [0, 1]


def test_duplicate_rows_agree_with_their_labeled_twin(model):
    X = np.repeat([0.0, 1, 5, 6], 10)[:, None] * [1, 1]
    y = np.full(40, -1)
    y[::10] = [0, 0, 1, 1]
    fitted = clone(model).fit(X, y)
    assert np.isfinite(scores(fitted, X)).all()
    assert_array_equal(fitted.transduction_, np.repeat([0, 1], 20))


def test_only_labeled_rows_are_scored(fitted):
    one_wrong = y.copy()
    first = np.flatnonzero(y != -1)[0]
    one_wrong[first] = (y[first] + 1) % 3
    assert fitted.score(X, one_wrong) == pytest.approx(11 / 12)
    assert labeled_scorer("balanced_accuracy")(fitted, X, y) == 1
    with pytest.raises(ValueError, match="nothing to score.*LabeledKFold"):
        fitted.score(X, np.full(len(X), -1))


@pytest.mark.slow
def test_pipelines_and_model_selection_with_unlabeled_rows(model):
    pipeline = make_pipeline(StandardScaler(), clone(model))
    assert cross_val_score(pipeline, X, y, cv=LabeledKFold(2)).min() == 1
    search = GridSearchCV(pipeline, {"standardscaler__with_std": [False]}, cv=LabeledKFold(2))
    assert search.fit(X, y).best_score_ == search.score(X, y) == 1


@pytest.mark.parametrize(
    ("X_bad", "y_bad", "message"),
    [
        (X[:-1], y, "89 rows and y has 90"),
        (X, np.full(90, -1), "Label at least one row"),
        (X, np.where(y == 0, 1, -1), "only one class.*NaN or None"),
        (X, np.array(["Spam", "spam ", "ham", ""])[y], "'Spam', 'spam '"),
        (with_cell(np.inf), y, "infinite.*row 5, column 2"),
        (pd.DataFrame(X), pd.Series(y)[::-1], "another order.*y.loc"),
        (X, np.r_[np.nan, y[1:]], "-1 may be a class"),
    ],
    ids=["lengths", "no labels", "one class", "spellings", "infinity", "index", "stray NaN"],
)
def test_bad_input_is_refused_with_the_cause(model, X_bad, y_bad, message):
    with pytest.raises(ValueError, match=message):
        clone(model).fit(X_bad, y_bad)


def test_empty_cells_are_refused_with_their_place_or_filled(model):
    holed = with_cell(np.nan)
    if type(model).__name__ == "AutoClassifier":
        assert np.mean(clone(model).fit(holed, y).transduction_ == truth) > 0.97
    else:
        with pytest.raises(ValueError, match="row 5, column 2.*SimpleImputer"):
            clone(model).fit(holed, y)


def test_every_numeric_or_named_parameter_is_checked(model):
    for name, default in model.get_params(deep=False).items():
        if name not in {"random_state", "n_jobs", "verbose"} and type(default) in (int, float, str):
            with pytest.raises(ValueError, match=name):
                clone(model).set_params(**{name: -7}).fit(X, y)


@seeded
@given(
    seed=st.integers(0, 99),
    unit=st.sampled_from([2.0**-20, 2.0**20]),
    names=st.permutations(["ash", "elm", "oak"]),
)
@pytest.mark.slow
def test_units_and_class_names_do_not_matter(model, seed, unit, names):
    X, y, _ = blobs(seed, spread=3.0)
    names = np.array([*names, None])
    plain = clone(model).fit(X, y)
    changed = clone(model).fit(X * unit, names[y])
    assert_array_equal(changed.transduction_, names[plain.transduction_])


@seeded
@given(seed=st.integers(0, 99), reach=st.sampled_from([1, 1e3, 1e9]))
def test_probabilities_are_finite_and_sum_to_one(fitted, seed, reach):
    queries = reach * np.random.default_rng(seed).normal(size=(20, 4))
    values = scores(fitted, queries)
    assert np.isfinite(values).all()
    assert_array_equal(fitted.predict(queries), values.argmax(axis=1))
    if hasattr(fitted, "predict_proba"):
        assert values.min() >= 0
        assert_allclose(values.sum(axis=1), 1, atol=1e-6)


@pytest.mark.parametrize(
    "cells",
    [np.array(["clay", "loam", "sand"])[truth], pd.to_datetime(truth, unit="D")],
    ids=["category", "date"],
)
def test_a_column_that_is_not_numbers_is_read_or_named(model, cells):
    table = pd.DataFrame(X, columns=list("abcd")).assign(extra=cells)
    if type(model).__name__ == "AutoClassifier":
        assert_array_equal(clone(model).fit(table, y).transduction_, truth)
    else:
        with pytest.raises(ValueError, match="Column 'extra'.*AutoClassifier"):
            clone(model).fit(table, y)


@pytest.mark.slow
@pytest.mark.parametrize("library", ["polars", "pyarrow", "pandas"])
def test_columns_in_another_order_are_refused(model, library):
    module = pytest.importorskip(library)
    make = module.table if library == "pyarrow" else module.DataFrame
    columns = list(zip(range(4) if library == "pandas" else "abcd", X.T, strict=True))
    fitted = clone(model).fit(make(dict(columns)), y)
    assert fitted.score(make(dict(columns)), y) == 1
    with pytest.raises(ValueError, match="order"):
        fitted.predict(make(dict(columns[::-1])))


@pytest.mark.slow
def test_pandas_output_mode_changes_nothing(model, fitted):
    with config_context(transform_output="pandas"):
        assert_allclose(scores(clone(model).fit(X, y), X), scores(fitted, X))


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["wild row", "other units"])
def test_one_wild_row_or_one_column_in_other_units_does_no_harm(model, fault):
    faulty = np.c_[X, np.random.default_rng(0).normal(size=len(X))]
    if fault == "wild row":
        faulty[y.argmin()] = -9999
    else:
        faulty[:, -1] *= 1e5
    assert np.mean(clone(model).fit(faulty, y).transduction_ == truth) > 0.9


@pytest.mark.slow
def test_hashed_text_costs_little_memory(model):
    rng = np.random.default_rng(0)
    words = rng.choice(2**20, (3, 30))[truth[:, None], rng.integers(30, size=(90, 20))]
    rows = np.repeat(np.arange(90, dtype="int32"), 20)
    hashed = sparse.csr_array((np.ones(1800), (rows, words.ravel().astype("int32"))), (90, 2**20))
    tracemalloc.start()
    try:
        assert clone(model).fit(hashed, y).score(hashed, truth) > 0.9
        assert tracemalloc.get_traced_memory()[1] < 200e6
    finally:
        tracemalloc.stop()


@pytest.mark.slow
def test_intervals_from_pandas_cut_serve_as_classes(model):
    bands = pd.cut(pd.Series(truth), 3)
    fitted = clone(model).fit(X, bands.where(y >= 0))
    assert fitted.transduction_.tolist() == bands.tolist()
