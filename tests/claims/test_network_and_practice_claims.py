"""Each check of 48.8 and 48.10 passes, and fails on a wrong formula."""

import pytest

from sslcore import PoissonLearning
from sslcore.claims import networks, practice
from sslcore.maths.graph import components

WRONG = [
    (networks.pooling_fixes_the_weight, {"weight": lambda n_l, n_u: 1}),
    (networks.network_trains_on_the_ramped_loss, {"loss": lambda s, lam, u: s + 3 * u}),
    (
        networks.network_trains_on_the_ramped_loss,
        {"loss": lambda s, lam, u: (s + lam * u) / (1 + lam)},
    ),
    (practice.search_must_reach_small_bandwidths, {"factors": (1 / 2, 1, 2)}),
    (practice.every_component_needs_a_label, {"sound": lambda W, L: components(W).max() < 2}),
    (practice.standardise_only_mixed_units, {"standardise": lambda mixed: True}),
    (practice.standardise_only_mixed_units, {"standardise": lambda mixed: False}),
    (practice.search_outweighs_a_sparse_solve, {"cost": lambda A, steps: A.shape[0] ** 3 / 3}),
    (practice.steps_follow_the_radius, {"steps": lambda eps, rho: 1 / (1 - rho)}),
    (practice.steps_grow_with_the_graph, {"growth": lambda factor: 1}),
    (practice.anchors_are_cheap_if_sparse, {"cost": lambda n, m, s: n * m}),
    (practice.more_points_hurt_the_harmonic_solution, {"method": PoissonLearning}),
]


@pytest.mark.parametrize(("claim", "wrong"), WRONG, ids=[claim.key for claim, _ in WRONG])
def test_the_check_passes_and_fails_on_a_wrong_formula(claim, wrong):
    assert claim.holds()
    assert not claim.holds(**wrong)
