# %% about
title = "How far can the labels travel?"
kind = "implement"
difficulty = "easy"
minutes = 15
points = 2
forbidden = ["CoTraining", "reachable", "reachability", "components"]

# %% statement
r"""
Each object is a web page, seen as a pair: one word from its text, and one word from a link to it.
Words are given as numbers, and the two views have separate vocabularies: word 3 in the text has
nothing to do with word 3 in a link. Within a view, a word always signals the same class.

Each view's learner simply memorises. It is sure of a page if it has seen that page's word with a
label, and otherwise it abstains. Write `co_train_words(pairs, y)`, which lets the two teach each
other until nothing changes. Return every page's class, or $-1$ if neither learner is ever sure.
"""

# %% hint
r"""
A page that is labeled through its text teaches its link word, and the other way round. One pass
over the pages is not enough.
"""

# %% given
import numpy as np


# %% answer
def co_train_words(pairs, y):
    """Return (n,) classes, given (n, 2) words and (n,) labels with -1 for unlabeled pages."""
    # BEGIN SOLUTION
    y = y.copy()
    while True:
        before = y.copy()
        for words in pairs.T:
            memory = dict(zip(words[y >= 0], y[y >= 0], strict=True))
            y = np.array([memory.get(word, -1) for word in words])
        if np.array_equal(y, before):
            return y
    # END SOLUTION


# %% explanation
r"""
Draw the words as nodes, and each page as an edge from its text word to its link word. Co-training
labels exactly the connected components that hold a labeled page, so it needs one label per
component.

With independent views, any text word of a class can occur with any of its link words. Enough
unlabeled pages then join the whole class into one component. With redundant views each word has a
single partner, every pair is its own component, and unlabeled pages add no new word.
"""

# %% check
pairs = np.array([[2, 6], [1, 6], [1, 5], [0, 5], [3, 7], [4, 7], [5, 0]])
y = np.array([-1, -1, -1, 0, 1, -1, -1])
got = np.asarray(co_train_words(pairs.copy(), y.copy()))
assert got.shape == y.shape, "Return one class for each page."
assert (got == y)[y >= 0].all(), "A real label was changed."
for view, name in enumerate(["text", "link"]):
    for word in set(pairs[:, view]):
        classes = set(got[pairs[:, view] == word].tolist())
        assert len(classes) == 1, f"Pages with {name} word {word} end with labels {classes}."
assert got[6] == -1, "Page 6 got a label, though neither of its words is on any other page."
chain = np.c_[np.arange(30) // 2, np.arange(1, 31) // 2]  # each page shares a word with the next
got = co_train_words(chain, np.r_[np.full(29, -1), 1])
assert np.all(np.equal(got, 1)), "On a chain of 30 pages, the label stops before the far end."

# %% hidden
rng = np.random.default_rng(4841)
for n in (30, 70, 120):
    truth = np.arange(n) % 3
    pairs = 3 * rng.integers(20, size=(n, 2)) + truth[:, None]
    joined = (pairs[:, None] == pairs).any(axis=2)
    reached = np.arange(n) < 6
    for _ in range(n):
        reached = joined[reached].any(axis=0)
    got = co_train_words(pairs.copy(), np.where(np.arange(n) < 6, truth, -1))
    assert np.array_equal(got, np.where(reached, truth, -1))
place = rng.permutation(230)  # a chain that takes over a hundred rounds
got = co_train_words(np.c_[place // 2, (place + 1) // 2], np.where(place == 0, 0, -1))
assert np.array_equal(got, np.zeros(230))


# %% wrong
def co_train_words(pairs, y):
    for words in pairs.T:  # a single round
        memory = dict(zip(words[y >= 0], y[y >= 0], strict=True))
        y = np.array([memory.get(word, -1) for word in words])
    return y
