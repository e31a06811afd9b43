# %% about
title = "Measure an error without labels"
kind = "derive"
difficulty = "medium"
minutes = 15
points = 2

# %% statement
r"""
Two rules classify objects into two classes. Each is wrong with the same unknown probability
$a < 1/2$, whatever the class, and their mistakes are independent. On a large unlabeled sample they
disagree on a share $d$ of the objects.

Derive $a$ from $d$, and return it from `error_from_disagreement(d)`.

**For thought.** If the mistakes were in fact positively correlated, would your estimate be too high
or too low?
"""

# %% hint
r"""
With two classes, the rules disagree exactly when one is right and the other is wrong. You will get
two solutions. Which one is better than chance?
"""

# %% given
import numpy as np


# %% answer
def error_from_disagreement(d):
    """Return each rule's error rate, given the share d of objects on which they disagree."""
    # BEGIN SOLUTION
    return (1 - np.sqrt(1 - 2 * d)) / 2
    # END SOLUTION


# %% explanation
r"""
$d = 2a(1 - a)$, so $a = \frac12\big(1 \pm \sqrt{1 - 2d}\big)$. The two roots are a pair of good
rules and the same pair with the class names swapped. Unlabeled data cannot tell these apart, and
"better than chance" picks the smaller. For good rules, $a$ is close to $d/2$.

Correlated rules are more often wrong together, which lowers $d$ and leaves $a$ as it was. The
estimate is then too low: it flatters the very learners that you should trust least.
"""

# %% check
assert np.isclose(error_from_disagreement(0.0), 0), "Rules that never disagree get an error."
rng = np.random.default_rng(0)
for a in (0.05, 0.3):
    first, second = rng.random((2, 200_000)) < a
    d = np.mean(first != second)
    got = error_from_disagreement(d)
    assert got < 0.5, f"An error of {got:.3f} is no better than chance."
    assert abs(got - a) < 0.005, f"Simulated rules with d = {d:.3f} do not have error {got:.3f}."

# %% hidden
for a in np.random.default_rng(4842).uniform(0.01, 0.48, 8):
    assert abs(error_from_disagreement(1 - a**2 - (1 - a) ** 2) - a) < 1e-4


# %% wrong
def error_from_disagreement(d):
    return d / 2  # forgets that the rules agree when both are wrong
