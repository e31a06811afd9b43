"""Each check of 48.3 and 48.4 passes, and fails on a wrong formula or without its condition."""

import numpy as np
import pytest

from sslcore.claims import wrappers
from sslcore.maths.losses import entropy

CASES = [
    ("entropy_is_density_over_steepness", {"entropy": lambda P: entropy(P) / np.log(2)}),
    ("best_soft_label_is_a_vertex", {"best": lambda P: P}),
    ("alternation_descends", {"loss": lambda P: -np.log(P.min(axis=1))}),
    ("capped_loss_descends", {"loss": lambda P, tau: -np.log(p := P.max(axis=1)) * (p > tau)}),
    ("entropy_outgrows_the_hard_loss", {"ratio": np.ones_like}),
    ("selection_is_fair_within_a_class", {"correlation": 0.5}),
    ("selection_shifts_the_class_mix", {"mix": lambda prior, passing: prior}),
    ("the_other_view_is_label_noise", {"correlation": 0.5}),
    ("disagreement_bounds_the_error", {"correlation": 0.8}),
    ("disagreement_bounds_the_error", {"cuts": (100,)}),  # two equal constant rules
]


@pytest.mark.parametrize(("name", "wrong"), CASES)
def test_check_tells_right_from_wrong(name, wrong):
    check = getattr(wrappers, name)
    assert check.holds()
    assert not check.holds(**wrong)
