import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_digits, load_wine
from sklearn.decomposition import PCA

from sslcore import AnchorPropagation, LabelPropagation, LabelSpreading, MixtureEM, PoissonLearning
from sslcore.datasets import chapter_moons, gaussians, hide_labels
from sslcore.inputs.scaling import Scaler, needed_scaler
from sslcore.maths.neighbors import Neighbors

pytestmark = pytest.mark.filterwarnings("error")
each_model = pytest.mark.parametrize(
    "Model", [LabelPropagation, LabelSpreading, PoissonLearning, AnchorPropagation, MixtureEM]
)
rng = np.random.default_rng(0)
truth = np.arange(300) % 2
X, y = rng.normal(size=(300, 4)) + 3 * truth[:, None], hide_labels(truth, 10)
OTHER_UNITS = {
    "income": rng.normal(5e4, 2e4, 300),
    "nanoseconds": 1.7e18 + 3e16 * rng.random(300),
    "yearly waves": 1.7e9 + 3e7 * rng.integers(5, size=300),
    "mostly zero": (rng.random(300) < 0.1) * rng.normal(5e3, 2e3, 300),
    "three columns": rng.normal(size=(300, 3)) * [1e2, 1e4, 1e6],
}


def test_pixels_moons_and_far_apart_clusters_stay_as_they_are():
    digits, digit = load_digits(return_X_y=True)
    far, side = gaussians(300, 50, delta=30)
    for rows, labels in [(digits, digit), (far, side), chapter_moons()[::2]]:
        for per_class in (1, 3, 30):
            assert needed_scaler(rows, hide_labels(labels, per_class)) is None
    assert Scaler(unit=None).fit_transform(digits) is digits
    components = PCA(40, svd_solver="full").fit_transform(digits)
    assert not Scaler().fit(components, hide_labels(digit, 3)).equalized_


@each_model
@pytest.mark.parametrize("name", OTHER_UNITS)
def test_a_column_in_other_units_does_not_drown_the_rest(Model, name):
    wide = np.c_[X, OTHER_UNITS[name]]
    model = Model().fit(wide, y)
    assert np.mean(model.transduction_ == truth) > 0.95
    assert_array_equal(model.predict(wide)[y < 0], model.transduction_[y < 0])


@each_model
@pytest.mark.parametrize("cells", [np.s_[7], np.s_[np.argmax(y)], np.s_[::11, 2]])
def test_codes_for_missing_values_do_not_spoil_the_other_rows(Model, cells):
    coded = X.copy()
    coded[cells] = -9999
    assert np.mean(Model().fit(coded, y).transduction_ == truth) > 0.95


def test_the_labels_keep_a_wide_column_that_matters_and_raise_a_narrow_one():
    noise = np.random.default_rng(1).normal(size=(300, 20))
    signal = 6 * truth + X[:, 0] - 3 * truth
    assert Scaler().fit(np.c_[100 * signal, noise]).equalized_
    assert not Scaler().fit(np.c_[100 * signal, noise], y).equalized_
    assert not Scaler().fit(np.c_[signal / 1e3, noise[:, :4]]).equalized_
    assert Scaler().fit(np.c_[signal / 1e3, noise[:, :4]], y).equalized_


def test_a_small_distant_class_is_not_wild():
    rows = np.r_[X, 500 + X[:6]]
    assert Scaler().fit(rows, np.r_[y, [-1] * 6]).clip(rows).max() < X.max() + 0.1
    assert Scaler().fit(rows, np.r_[y, 2, [-1] * 5]).clip(rows) is rows


def test_rare_categories_are_not_inflated():
    table = np.c_[OTHER_UNITS["income"], truth, np.arange(300) < 2]
    assert_allclose(np.ptp(Scaler(unit=None).fit_transform(table)[:, 1:], axis=0), 1)


@pytest.mark.parametrize(("unit", "total"), [("column", 5), ("row", 1)])
def test_sparse_and_dense_differ_only_by_the_centre(unit, total):
    table = np.c_[X, OTHER_UNITS["mostly zero"]]
    table[3, 0] = 1e9
    scaler = Scaler(unit).fit(table, y)
    Z = scaler.transform(table)
    assert_allclose([*Z.mean(axis=0), Z.var(axis=0).sum()], [0] * 5 + [total], atol=1e-9)
    assert_allclose(scaler.inverse_transform(Z), scaler.clip(table), atol=1e-9)
    kept_sparse = Scaler(unit).fit_transform(sparse.csr_array(table), y).toarray()
    assert_allclose(kept_sparse - kept_sparse.mean(axis=0), Z, atol=1e-9)


def test_a_price_beside_a_million_hashed_columns():
    words = sparse.random_array((300, 2**20), density=2e-5, format="csr", rng=0)
    Z = Scaler(unit=None).fit_transform(sparse.hstack([words, OTHER_UNITS["income"][:, None]]), y)
    assert Z.max() < 10


def test_wine_is_rescaled_unless_the_user_has_fixed_the_distances():
    wine, kind = load_wine(return_X_y=True)
    labels = hide_labels(kind, 5)
    model = LabelSpreading().fit(wine, labels)
    assert model.score(wine, kind) > 0.9
    assert_array_equal(LabelSpreading().fit(wine, labels, Neighbors(wine)).scores_, model.scores_)
    for fixed in ({"rescale": False}, {"bandwidth": 50.0}, {"metric": "cosine"}):
        assert LabelSpreading(**fixed).fit(wine, labels).scaler_ is None
    assert LabelSpreading(rescale=False).fit(wine, labels).score(wine, kind) < 0.8


def test_anchors_and_means_are_in_the_units_of_X():
    wide = np.c_[X, OTHER_UNITS["income"]]
    for points in (AnchorPropagation().fit(wide, y).anchors_, MixtureEM().fit(wide, y).means_):
        assert_allclose(points.mean(axis=0), wide.mean(axis=0), rtol=0.2)


@pytest.mark.parametrize(
    ("levels", "after"), [([0, 1, 5], [0, 1, 5]), ([1, 2, 3, 4, 5, 99], [1, 2, 3, 4, 5, 6])]
)
def test_the_levels_of_a_column_stay_distinct(levels, after):
    column = np.repeat(levels, 4)[:, None]
    assert np.unique(Scaler(unit=None).fit_transform(column)).tolist() == after
