import numpy as np
import pytest
from scipy.special import ndtr

from sslcore.claims import margins

WRONG = [
    (margins.hat_is_the_smaller_hinge, {"hat": lambda z: np.maximum(0, 1 - z**2)}),
    (margins.one_class_wins_only_without_a_gap, {"cost": lambda C, a, b: 2 * C * max(a, b)}),
    (margins.one_class_wins_only_without_a_gap, {"cost": lambda C, a, b: 0}),
    (margins.a_mixture_needs_separation_to_dip, {"has_dip": lambda delta: delta > 0}),
    (
        margins.labels_name_the_components,
        {"excess": lambda d, l: (1 - 2 * ndtr(-d)) * ndtr(-d) / l},
    ),
    (margins.unlabeled_points_locate_the_components, {"power": -0.5}),
    (margins.a_wrong_model_can_hurt, {"covariance_type": "tied"}),
    (margins.a_wrong_model_can_help, {"mean": (1, 0)}),
]


@pytest.mark.parametrize(("claim", "wrong"), WRONG, ids=[claim.key for claim, _ in WRONG])
def test_the_check_accepts_the_claim_and_rejects_a_wrong_one(claim, wrong):
    assert claim.holds()
    assert not claim.holds(**wrong)
