import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_wine
from sklearn.metrics import balanced_accuracy_score

from sslcore import AnchorPropagation, LabelPropagation, LabelSpreading, PoissonLearning
from sslcore.datasets import chapter_moons, hide_labels, moons
from sslcore.numerics.shares import matching_shifts

pytestmark = pytest.mark.filterwarnings("error")
GRAPHS = [LabelPropagation, LabelSpreading, PoissonLearning]
each_graph = pytest.mark.parametrize("Model", GRAPHS)
each_model = pytest.mark.parametrize("Model", [*GRAPHS, AnchorPropagation])


def clouds(n, p, share, labels, seed=0):
    """Two Gaussians four deviations apart, whose first rows keep their labels."""
    rng = np.random.default_rng(seed)
    truth = (np.diff(np.floor(np.arange(n + 1) * share)) > 0).astype(int)
    X = rng.normal(size=(n, p)) + truth[:, None] * 4 / p**0.5
    return X, np.where(np.arange(n) < labels, truth, -1), truth


def balanced(model, X, y, truth):
    return balanced_accuracy_score(truth[y < 0], model.fit(X, y).transduction_[y < 0])


@each_model
@pytest.mark.parametrize(("p", "share", "labels"), [(10, 0.1, 100), (30, 0.4, 50), (10, 0.3, 20)])
def test_no_class_takes_over(Model, p, share, labels):
    assert balanced(Model(), *clouds(1_000, p, share, labels)) > 0.85


@each_model
@pytest.mark.parametrize(("questions", "share"), [(2, 0.5), (3, 0.2), (4, 0.5)])
def test_no_class_takes_over_a_table_of_few_distinct_rows(Model, questions, share):
    rng = np.random.default_rng(0)
    truth = (rng.random(800) < share).astype(int)
    X = rng.random((800, questions)) < np.where(truth[:, None], 0.8, 0.2)
    assert balanced(Model(), X, np.where(np.arange(800) < 60, truth, -1), truth) > 0.7


def test_the_argmax_collapses_on_the_very_same_scores():
    X, y, truth = clouds(1_000, 10, 0.1, 100)
    textbook, default = LabelSpreading(class_mass=False), LabelSpreading().fit(X, y)
    assert balanced(textbook, X, y, truth) < 0.55
    assert_array_equal(textbook.transduction_, textbook.scores_.argmax(axis=1))
    assert_array_equal(default.scores_, textbook.scores_)
    assert_array_equal(default.transduction_, (default.scores_ * default.class_weights_).argmax(1))
    assert np.mean(default.transduction_[y == 1]) > 0.8


def test_spreading_keeps_a_small_class_when_every_row_is_labeled():
    X, y, _ = clouds(600, 10, 0.1, 600)
    new, _, truth = clouds(600, 10, 0.1, 0, seed=1)
    assert balanced_accuracy_score(truth, LabelSpreading().fit(X, y).predict(new)) > 0.85


def test_poisson_learning_does_not_inflate_a_rare_class():
    X, y, truth = clouds(1_500, 2, 0.05, 100)
    assert PoissonLearning(class_mass=False).fit(X, y).score(X, truth) < 0.8
    assert PoissonLearning().fit(X, y).score(X, truth) > 0.95


@pytest.mark.parametrize("Model", [LabelPropagation, LabelSpreading])
@pytest.mark.parametrize(("n", "counts"), [(1_000, (5, 5)), (1_800, (10, 50))])
@pytest.mark.parametrize("seed", range(3))
def test_labels_out_of_proportion_do_not_move_a_clear_boundary(Model, n, counts, seed):
    X, truth = (part[:n] for part in moons(1_800, seed=seed))  # 90/10, and even
    y = np.where(truth, hide_labels(truth, counts[1], seed), hide_labels(truth, counts[0], seed))
    model = Model().fit(X, y)
    assert model.score(X, truth) >= np.mean(model.scores_.argmax(axis=1) == truth)


@each_model
@pytest.mark.parametrize("class_mass", ["auto", True, [3, 1]])
def test_the_three_answers_agree(Model, class_mass):
    X, y, _ = clouds(500, 10, 0.1, 40)
    model = Model(class_mass=class_mass).fit(X, y)
    assert_allclose(model.predict_proba(X)[y < 0], model.label_distributions_[y < 0])
    assert_array_equal(model.predict(X)[y < 0], model.transduction_[y < 0])
    assert_array_equal(model.label_distributions_.argmax(axis=1), model.transduction_)


@each_graph
def test_a_precomputed_graph_predicts_its_own_unlabeled_rows(Model):
    X, y, _ = clouds(400, 10, 0.1, 40)
    W = Model().fit(X, y).graph_
    model = Model(metric="precomputed", class_mass=True).fit(W, y)
    assert_allclose(model.predict_proba(W)[y < 0], model.label_distributions_[y < 0], atol=1e-6)


@each_model
@pytest.mark.parametrize("class_mass", [True, [0.6, 0.3, 0.1], [1, 1, 8]])
def test_the_shares_asked_for_are_delivered(Model, class_mass):
    X, truth = load_wine(return_X_y=True)
    y = hide_labels(truth, 4)
    wanted = np.ones(3) if class_mass is True else np.array(class_mass)
    found = np.bincount(Model(class_mass=class_mass).fit(X, y).transduction_[y < 0])
    assert_allclose(found, wanted / wanted.sum() * found.sum(), atol=1.1)


def test_shares_that_would_split_equal_rows_are_reported():
    X = np.r_[np.arange(30), 1_000 + np.arange(10)][:, None]
    with pytest.warns(UserWarning, match=r"\[0.5, 0.5\].*nearest possible are \[0.76, 0.24\]"):
        LabelPropagation(3, class_mass=True, rescale=False).fit(X, [0] + [-1] * 38 + [1])


def test_matching_many_classes_does_not_depend_on_their_order():
    rng = np.random.default_rng(0)
    Z, shares = rng.normal(size=(1_000, 30)) + np.arange(30), rng.dirichlet(np.full(30, 5))
    b = matching_shifts(Z, shares)
    assert_allclose(np.bincount((Z + b).argmax(axis=1)), 1_000 * shares, atol=2)
    assert_allclose(matching_shifts(Z[:, ::-1], shares[::-1])[::-1], b, atol=1e-9)


@each_graph
@pytest.mark.parametrize("n", [7, 21, 41])
def test_the_middle_of_a_path_goes_to_the_first_class(Model, n):
    W = sparse.diags_array([0.3, 0.3], offsets=[-1, 1], shape=(n, n))
    for ends in ([0, 1], [1, 0]):
        y = [ends[0]] + [-1] * (n - 2) + [ends[1]]
        assert Model(metric="precomputed").fit(W, y).transduction_[n // 2] == 0


@each_model
@pytest.mark.parametrize("class_mass", ["equal", [1], [1, 0], [1, np.nan], 0.5])
def test_a_bad_option_is_refused(Model, class_mass):
    with pytest.raises(ValueError, match="class_mass.*2 classes"):
        Model(class_mass=class_mass).fit(*chapter_moons()[:2])


def test_with_repeated_rows_the_equations_on_graph_give_the_fit():
    X, y, _ = chapter_moons()
    X, y = np.r_[X[:150], X[y >= 0], X], np.r_[np.full(156, -1), y]  # labels on the later copies
    known, Y = y >= 0, np.eye(2)[y] * (y >= 0)[:, None]
    model = LabelPropagation().fit(X, y)
    W = model.graph_.toarray()
    P = W / W.sum(axis=1, keepdims=True)
    assert_allclose((P @ model.scores_)[~known], model.scores_[~known], atol=1e-9)
    model = LabelSpreading().fit(X, y)
    S = W / np.sqrt(np.outer(W.sum(axis=1), W.sum(axis=1)))
    F = np.linalg.solve(np.eye(len(y)) - 0.99 * S, 0.01 * Y)
    assert_allclose(F / F.sum(axis=1, keepdims=True), model.label_distributions_, atol=1e-6)
    holders = W.sum(axis=1) > 1e-9
    assert holders.sum() == 400
    assert_allclose(F[holders], model.scores_[holders], atol=1e-9)


def test_anchors_of_unit_rows_are_unit_rows():
    rng = np.random.default_rng(0)
    X = sparse.csr_array(rng.multinomial(8, np.full(300, 1 / 300), 200).astype(float))
    X = sparse.diags_array(1 / np.sqrt((X * X).sum(axis=1))) @ X
    anchors = AnchorPropagation().fit(X, hide_labels(np.arange(200) % 2)).anchors_
    assert_allclose((anchors * anchors).sum(axis=1), 1)
