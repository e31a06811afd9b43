"""Each check of 48.5 and 48.9 passes as it stands, and fails on a plausible wrong formula."""

from itertools import islice

import numpy as np
import pytest
from scipy.sparse import csr_array

from sslcore.claims import graphs, two_moons
from sslcore.claims.core import Claim
from sslcore.evaluation.simulation import accuracies
from sslcore.maths import diffusion, graph
from sslcore.maths.graph import normalized_affinity, transition_matrix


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
    (graphs.energy_is_a_trace, {"energy": lambda W, F: 2 * graph.energy(W, F)}),
    (graphs.harmonic_minimises_energy, {"harmonic": ignoring_weights(diffusion.harmonic_solution)}),
    (graphs.walk_form_agrees, {"blocks": blocks_of_s}),
    (graphs.definite_when_reachable, {"reachable": lambda W, labeled: labeled | W.any(axis=1)}),
    (graphs.definite_when_reachable, {"reachable": lambda W, _: graph.components(W) == 0}),
    (
        graphs.iteration_meets_closed_form,
        {"harmonic": ignoring_weights(diffusion.harmonic_solution)},
    ),
    (graphs.steps_sum_the_series, {"steps": skipping_steps(diffusion.propagation_steps)}),
    (graphs.propagation_rate, {"radius": lambda M: np.linalg.norm(M, 2)}),
    (
        graphs.walks_are_absorbed,
        {"absorption": ignoring_weights(diffusion.absorption_probabilities)},
    ),
    (graphs.spreading_minimises_energy, {"spreading": spreading_without_its_factor}),
    (graphs.spreading_minimises_energy, {"energy": energy_with_mu_inverted}),
    (graphs.spectrum_of_s, {"affinity": lambda W: transition_matrix(W) / W.sum(axis=0)}),
    (graphs.spectrum_of_s, {"affinity": csr_array}),
    (graphs.spreading_rate, {"steps": skipping_steps(diffusion.spreading_steps)}),
    (graphs.clamped_spreading, {"power": 0}),  # the textbook's wording
    (graphs.spreading_repairs_labels, {"alpha": 0.9}),
    (graphs.spreading_repairs_labels, {"alpha": 1 - 1e-7}),
    (graphs.spreading_collapses, {"power": 1}),
    (two_moons.gap_is_truncation, {"tail_from": 5010}),
    (two_moons.settling_depends_on_the_draw, {"quick": 30}),
    (two_moons.table_is_reproduced, {"score": scored_on_the_labels_too}),
    (two_moons.gain_survives_fresh_draws, {"score": lambda *draw: accuracies(*draw)[::-1]}),
    (two_moons.median_weights_do_nothing, {"bandwidth": 0.05}),
]
CLAIMS = [c for module in (graphs, two_moons) for c in vars(module).values() if type(c) is Claim]


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.key)
def test_the_claim_holds_and_has_a_wrong_formula(claim):
    assert claim.holds()
    assert claim in [checked for checked, _ in WRONG]


@pytest.mark.parametrize(("claim", "wrong"), WRONG, ids=[claim.key for claim, _ in WRONG])
def test_a_wrong_formula_fails(claim, wrong):
    assert not claim.holds(**wrong)
