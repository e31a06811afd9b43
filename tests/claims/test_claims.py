"""Each check passes as it stands, with other seeds too, and fails on a plausible wrong formula."""

from itertools import islice

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import ndtr

from sslcore import check_claims
from sslcore.claims import (
    all_claims,
    co_training,
    graph_methods,
    mixtures,
    practice,
    pseudo_labeling,
    self_training,
    transductive_svm,
    two_moons,
)
from sslcore.claims.core import agree
from sslcore.evaluation.simulation import accuracies
from sslcore.maths import diffusion, graph
from sslcore.maths.graph import normalized_affinity, transition_matrix
from sslcore.maths.losses import entropy


def ignoring_weights(function):
    return lambda W, *rest: function(1.0 * (W > 0), *rest)


def skipping_steps(steps):
    return lambda *args: islice(steps(*args), 1, None, 2)


def blocks_of_s(W, labeled):
    S_U = normalized_affinity(W).toarray()[~labeled]
    return S_U[:, ~labeled], S_U[:, labeled]


def spreading_without_its_factor(W, Y, alpha):
    return diffusion.spreading_solution(W, Y / (1 - alpha), alpha)


def energy_with_mu_inverted(W, F, Y, alpha):
    return graph.spreading_energy(W, F, Y, 1 - alpha)


def scored_on_the_labels_too(X, y, y_true):
    return (394 * accuracies(X, y, y_true) + 6) / 400


WRONG = [
    (graph_methods.energy_is_a_trace, {"energy": lambda W, F: 2 * graph.energy(W, F)}),
    (
        graph_methods.harmonic_minimises_energy,
        {"harmonic": ignoring_weights(diffusion.harmonic_solution)},
    ),
    (graph_methods.walk_form_agrees, {"blocks": blocks_of_s}),
    (
        graph_methods.definite_when_reachable,
        {"reachable": lambda W, labeled: labeled | W.any(axis=1)},
    ),
    (graph_methods.definite_when_reachable, {"reachable": lambda W, _: graph.components(W) == 0}),
    (
        graph_methods.iteration_meets_closed_form,
        {"harmonic": ignoring_weights(diffusion.harmonic_solution)},
    ),
    (graph_methods.steps_sum_the_series, {"steps": skipping_steps(diffusion.propagation_steps)}),
    (graph_methods.propagation_rate, {"radius": lambda M: np.linalg.norm(M, 2)}),
    (
        graph_methods.walks_are_absorbed,
        {"absorption": ignoring_weights(diffusion.absorption_probabilities)},
    ),
    (graph_methods.spreading_minimises_energy, {"spreading": spreading_without_its_factor}),
    (graph_methods.spreading_minimises_energy, {"energy": energy_with_mu_inverted}),
    (graph_methods.spectrum_of_s, {"affinity": lambda W: transition_matrix(W) / W.sum(axis=0)}),
    (graph_methods.spectrum_of_s, {"affinity": csr_array}),
    (graph_methods.spreading_rate, {"steps": skipping_steps(diffusion.spreading_steps)}),
    (graph_methods.clamped_spreading, {"power": 0}),  # the textbook's wording
    (graph_methods.spreading_repairs_labels, {"alpha": 0.9}),
    (graph_methods.spreading_repairs_labels, {"alpha": 1 - 1e-7}),
    (graph_methods.spreading_collapses, {"power": 1}),
    (two_moons.gap_is_truncation, {"tail_from": 5010}),
    (two_moons.settling_depends_on_the_draw, {"quick": 30}),
    (two_moons.table_is_reproduced, {"score": scored_on_the_labels_too}),
    (two_moons.gain_survives_fresh_draws, {"score": lambda *draw: accuracies(*draw)[::-1]}),
    (two_moons.median_weights_do_nothing, {"bandwidth": 0.05}),
    (
        self_training.entropy_is_density_over_steepness,
        {"entropy": lambda P: entropy(P) / np.log(2)},
    ),
    (self_training.best_soft_label_is_a_vertex, {"best": lambda P: P}),
    (self_training.alternation_descends, {"loss": lambda P: -np.log(P.min(axis=1))}),
    (
        self_training.capped_loss_descends,
        {"loss": lambda P, tau: -np.log(p := P.max(axis=1)) * (p > tau)},
    ),
    (self_training.entropy_outgrows_the_hard_loss, {"ratio": np.ones_like}),
    (self_training.entropy_minimisation_finds_the_gap, {"delta": 0.75}),
    (co_training.only_independent_views_teach, {"independent": False}),
    (co_training.selection_is_fair_within_a_class, {"correlation": 0.5}),
    (co_training.selection_shifts_the_class_mix, {"mix": lambda prior, passing: prior}),
    (co_training.the_other_view_is_label_noise, {"correlation": 0.5}),
    (co_training.disagreement_bounds_the_error, {"correlation": 0.8}),
    (co_training.disagreement_bounds_the_error, {"cuts": (100,)}),  # two equal constant rules
    (transductive_svm.hat_is_the_smaller_hinge, {"hat": lambda z: np.maximum(0, 1 - z**2)}),
    (
        transductive_svm.one_class_wins_only_without_a_gap,
        {"cost": lambda C, a, b: 2 * C * max(a, b)},
    ),
    (transductive_svm.the_boundary_moves_to_the_gap, {"C_star": 0}),
    (mixtures.a_mixture_needs_separation_to_dip, {"has_dip": lambda delta: delta > 0}),
    (
        mixtures.labels_name_the_components,
        {"excess": lambda d, l: (1 - 2 * ndtr(-d)) * ndtr(-d) / l},
    ),
    (mixtures.unlabeled_points_locate_the_components, {"power": -0.5}),
    (mixtures.a_wrong_model_can_hurt, {"covariance_type": "tied"}),
    (mixtures.a_wrong_model_can_help, {"mean": (1, 0)}),
    (pseudo_labeling.pooling_fixes_the_weight, {"weight": lambda n_l, n_u: 1}),
    (pseudo_labeling.network_trains_on_the_ramped_loss, {"loss": lambda s, lam, u: s + 3 * u}),
    (
        pseudo_labeling.network_trains_on_the_ramped_loss,
        {"loss": lambda s, lam, u: (s + lam * u) / (1 + lam)},
    ),
    (practice.search_must_reach_small_bandwidths, {"small": 1 / 2}),
    (practice.components_need_labels, {"given": [0, 1]}),
    (practice.standardise_only_mixed_units, {"standardise": lambda X: X / X.std()}),
    (practice.search_outweighs_a_sparse_solve, {"cost": lambda W, steps: W.shape[0] ** 3 / 3}),
    (practice.steps_follow_the_radius, {"steps": lambda eps, rho: 1 / (1 - rho)}),
    (practice.steps_grow_with_the_graph, {"growth": lambda factor: 1}),
    (practice.anchors_are_cheap_if_sparse, {"m": 50}),
    (practice.more_points_hurt_the_harmonic_solution, {"sizes": (400, 200)}),
]
CLAIMS = all_claims()


def test_every_claim_has_a_wrong_formula():
    assert {checked for checked, _ in WRONG} == set(CLAIMS)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, 2])
@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.key)
def test_the_claim_holds(claim, seed):
    assert [str(m) for m in claim.measure(seed) if not m.passed] == []


@pytest.mark.slow
@pytest.mark.parametrize(("claim", "wrong"), WRONG, ids=[claim.key for claim, _ in WRONG])
def test_a_wrong_formula_fails(claim, wrong):
    assert not claim.holds(**wrong)


def test_the_table_has_each_value_beside_its_bound():
    results = check_claims("48.5", seed=3)
    assert results.passed.all() and (results.gap <= results.tolerance).all()
    repaired = results.measures["C14a"][0]
    assert str(repaired).endswith(f"{repaired.value:.3g} (must be at least 0.7)")
    assert list(results.section) == sorted(results.section)


def test_only_rounding_error_is_left_out_of_the_book():
    assert agree(0, 3e-16, 1e-10).describe(rounding=False).startswith("largest gap: under 1e-11")
    assert "3e-16" in str(agree(0, 3e-16, 1e-10))
    assert "2e-10" in agree(0, 2e-10, 1e-10).describe(rounding=False)
