from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from threadpoolctl import threadpool_limits

from sslcore.datasets import chapter_moons, gaussians, hide_labels, moons
from sslcore.maths import diffusion
from sslcore.maths.diffusion import harmonic_solution, poisson_solution, spreading_solution
from sslcore.maths.graph import knn_graph
from sslcore.numerics.row_sums import normalize_rows

SOLVERS = ["direct", "iterate", "cg", "multigrid"]


def problem(X, truth, **graph):
    y = hide_labels(truth, 5)
    return knn_graph(X, **graph), np.eye(y.max() + 2)[y, :-1], y != -1


def path(weights):
    """A path with these edge weights, whose two ends carry different labels."""
    W = sparse.diags_array([weights, weights], offsets=[1, -1], format="csr", dtype=float)
    Y = np.zeros((W.shape[0], 2))
    Y[[0, -1]] = np.eye(2)
    return W, Y, Y.any(axis=1)


@pytest.mark.parametrize("solver", SOLVERS)
def test_every_solver_agrees_with_the_dense_formulas(solver):
    X = np.random.default_rng(0).uniform(size=(450, 3))
    W, Y, known = problem(X, (3 * X[:, 0]).astype(int))
    dense, d = W.toarray(), W.sum(axis=1)
    P, S = dense / d[:, None], dense / np.sqrt(np.outer(d, d))
    options = {"solver": solver, "tol": 1e-10}

    F_U = np.linalg.solve(np.eye(435) - P[~known][:, ~known], P[~known] @ Y)
    assert_allclose(harmonic_solution(W, Y[known], known, **options).value, F_U, atol=1e-8)
    F = 0.1 * np.linalg.solve(np.eye(450) - 0.9 * S, Y)
    assert_allclose(spreading_solution(W, Y, 0.9, **options).value, F, atol=1e-9)
    F = np.linalg.pinv(np.diag(d) - dense) @ (Y - known[:, None] / 3)
    F -= np.average(F, axis=0, weights=d)
    assert_allclose(poisson_solution(W, Y[known], known, **options).value, F, atol=1e-8)


def test_5000_steps_leave_the_textbooks_gap():
    X, y, _ = chapter_moons()
    given = knn_graph(X, 10, "median"), np.eye(2)[y[y != -1]], y != -1
    last = next(islice(diffusion.propagation_steps(*given), 4999, None))
    assert abs(last - harmonic_solution(*given).value).max() == pytest.approx(7.63e-12, rel=5e-3)


def test_one_step_from_a_given_start():
    W, Y, known = path([1, 3, 1])
    start = np.array([[0.0, 1], [1, 0]])
    assert_allclose(next(diffusion.propagation_steps(W, Y[known], known, start)), np.eye(2))
    S = W.toarray() / np.sqrt(np.outer([1, 4, 4, 1], [1, 4, 4, 1]))
    assert_allclose(next(diffusion.spreading_steps(W, Y, 0.8, Y + 1)), 0.8 * S @ (Y + 1) + 0.2 * Y)


def test_absorption_on_a_path_is_the_gamblers_ruin():
    W, _, ends = path(np.ones(8))
    assert_allclose(diffusion.absorption_probabilities(W, ends)[:, 1], np.arange(1, 8) / 8)


@pytest.mark.parametrize("ends", [[0, 0, 1, 1], [0, 0, 1, 0]], ids=["agreeing", "mixed"])
def test_labels_in_separate_components_give_the_solved_answer(ends):
    W, _, _ = path([1, 2, 3, 0, 3, 2, 1])
    given = W, np.eye(2)[ends], np.isin(np.arange(8), [0, 3, 4, 7])
    assert_allclose(
        harmonic_solution(*given).value, harmonic_solution(*given, solver="cg").value, atol=1e-9
    )


def test_a_component_without_a_label_is_refused():
    W, _, _ = path([1, 0, 1])
    with pytest.raises(ValueError, match="2 of 4 points.*no label"):
        harmonic_solution(W, np.eye(2), np.arange(4) < 2)


@pytest.mark.parametrize("solver", ["cg", "multigrid"])
@pytest.mark.parametrize("alpha", [0.5, 0.99])
def test_minute_spreading_scores_keep_their_ratios(solver, alpha):
    X = np.random.default_rng(0).uniform(size=(3_000, 2)) * [40, 1]
    Y = np.zeros((3_000, 2))
    Y[X[:, 0].argsort()[[0, -1]]] = np.eye(2)
    W = knn_graph(X)
    exact = spreading_solution(W, Y, alpha, solver="direct").value
    assert exact.sum(axis=1).min() < 1e-10 * exact.max()
    found = spreading_solution(W, Y, alpha, solver=solver)
    assert found.converged
    assert_allclose(*map(normalize_rows, (found.value, exact)), atol=2e-3)


@pytest.mark.parametrize("solver", ["direct", "cg", "multigrid"])
@pytest.mark.parametrize("faint", [1e-5, 1e-9, 1e-16, 1e-40])
def test_a_faintly_attached_cluster_follows_its_attachments(solver, faint):
    weights = np.ones(899)
    weights[[300, 600]] = faint, 3 * faint
    W, Y, ends = path(weights)
    found = harmonic_solution(W, Y[ends], ends, solver=solver)
    resistance = np.cumsum(1 / weights)
    assert found.converged
    assert_allclose(found.value[:, 1], resistance[:-1] / resistance[-1], atol=1e-3)


@pytest.mark.parametrize("data", [moons(20_000), gaussians(6_000, 12)], ids=["moons", "12-d"])
def test_large_graphs_take_few_steps_and_repeat_on_any_number_of_threads(data):
    W, Y, known = problem(*data)
    state = np.random.get_state()[1].copy()  # noqa: NPY002
    assert harmonic_solution(W, Y[known], known).n_iter < 50
    assert poisson_solution(W, Y[known], known).n_iter < 50
    with threadpool_limits(1):
        one = spreading_solution(W, Y)
    with threadpool_limits(2):
        assert_array_equal(spreading_solution(W, Y).value, one.value)
    assert one.n_iter < 50
    assert_array_equal(np.random.get_state()[1], state)  # noqa: NPY002


def test_class_mass_normalisation_by_hand():
    F = np.array([[0.9, 0.1], [0.6, 0.4]])  # masses 1.5 and 0.5
    assert_allclose(diffusion.class_mass_normalize(F, [0.5, 0.5]), [[3 / 4, 1 / 4], [1 / 3, 2 / 3]])


def test_multigrid_takes_a_graph_with_64_bit_indices():
    W, Y, labeled = problem(*moons(1000))
    wide = sparse.csr_array((W.data, W.indices.astype(np.int64), W.indptr.astype(np.int64)))
    found = harmonic_solution(wide, Y[labeled], labeled, solver="multigrid", tol=1e-10).value
    assert_allclose(
        found, harmonic_solution(W, Y[labeled], labeled, solver="direct").value, atol=1e-6
    )
