# %% about
title = "Score only what was hidden"
kind = "implement"
difficulty = "easy"
minutes = 10
points = 2

# %% statement
r"""
A transductive method is judged on the unlabeled set $U$. In an experiment we know every true class,
hide most of them, and mark each hidden one by $-1$ in `y_observed`.

Write `accuracies(y_observed, y_true, y_predicted)`, which returns two numbers: the accuracy on $U$,
and the accuracy on all $n = l + u$ points. Labeled and unlabeled points come in any order.

**For thought.** If a method repeats its $l$ labels and guesses the rest, which number flatters it,
and by how much?
"""

# %% hint
r"""
Membership of $U$ is decided by what the learner saw, and 0 is an ordinary class.
"""

# %% given
import numpy as np


# %% answer
def accuracies(y_observed, y_true, y_predicted):
    """Return (accuracy on U, accuracy on all points). Each argument has shape (n,)."""
    # BEGIN SOLUTION
    right = y_predicted == y_true
    return right[y_observed == -1].mean(), right.mean()
    # END SOLUTION


# %% explanation
r"""
A method that repeats its labels, and has accuracy $a$ on $U$, scores $(l + u a) / n$ on all the
points. That is $a + (1 - a)\,l / n$: it is paid for answers that it was given. With half the points
labeled, coin flips on two classes appear to be 75% accurate.

The bonus grows with $l$, so it also bends any plot of accuracy against the number of labels.
"""

# %% check
y_true = np.array([0, 1, 0, 1, 1, 0, 1, 0])
y_observed = np.array([-1, 1, 0, -1, -1, 0, -1, -1])
result = accuracies(y_observed.copy(), y_true.copy(), y_true.copy())
assert np.shape(result) == (2,), "Return two numbers."
assert np.allclose(result, 1), "Perfect predictions should score 1 on both counts."
on_U, on_all = accuracies(y_observed, y_true, np.where(y_observed == -1, 1 - y_true, y_true))
assert on_U == 0, f"Every hidden label is predicted wrongly, yet the accuracy on U is {on_U:.2f}."
assert np.isclose(on_all * 8, 3), "The second number should count every point, labeled or not."

# %% hidden
rng = np.random.default_rng(4821)
for l, u in [(5, 40), (30, 11)]:
    y_true, y_predicted = rng.integers(3, size=(2, l + u))
    order = rng.permutation(l + u)
    y_observed = np.r_[y_true[:l], np.full(u, -1)]
    right = y_true == y_predicted
    result = accuracies(y_observed[order], y_true[order], y_predicted[order])
    assert np.allclose(result, [sum(right[l:]) / u, sum(right) / (l + u)])


# %% wrong
def accuracies(y_observed, y_true, y_predicted):
    right = y_predicted == y_true
    return right[y_observed <= 0].mean(), right.mean()  # takes class 0 for unlabeled
