"""Pseudo-labeling for a small neural network (section 48.8)."""

from typing import Self

import numpy as np
from sklearn.neural_network import MLPClassifier
from tqdm import trange

from sslcore.estimators.base import SemiSupervisedClassifier
from sslcore.estimators.noisy_rows import NoisyRows
from sslcore.estimators.rare_classes import rare_class_shifts, shifted
from sslcore.estimators.validation import check_choice, check_number, draw_seed
from sslcore.inputs.labels import UNLABELED
from sslcore.maths.selection import most_probable
from sslcore.types import Features, Labels, Matrix

# Steps between two relabelings. One call of partial_fit takes them all, since a call costs
# several times as much as a step.
BLOCK = 10


def ramp_weight(progress: float, start: float, end: float) -> float:
    """Return the share of its final value that λ(t) has reached: 0 until `start`, 1 from `end`.

    >>> [ramp_weight(t, 0.25, 0.75) for t in (0.0, 0.5, 1.0)]
    [0.0, 0.5, 1.0]
    """
    return 1.0 if progress >= end else max(progress - start, 0.0) / (end - start or 1.0)


def loss_weights(n_labeled: int, admitted: np.ndarray, weight: float) -> np.ndarray:
    """Weigh a batch, labeled rows first, so that its weighted sum is L_sup + λ L_unsup.

    L_unsup averages over all unlabeled rows, with zero for those not admitted. scikit-learn
    divides loss and penalty by the sum of the weights: the gradient keeps its direction.

    >>> loss_weights(2, np.array([True, False, True, True]), 1.0)
    array([0.5 , 0.5 , 0.25, 0.  , 0.25, 0.25])
    """
    labeled = np.full((*admitted.shape[:-1], n_labeled), 1 / n_labeled)
    return np.concatenate([labeled, weight * admitted / admitted.shape[-1]], axis=-1)


class PseudoLabelNetwork(SemiSupervisedClassifier):
    """A ReLU network trained by Adam on L_sup + λ(t) L_unsup + alpha ‖weights‖² / 2.

    A confident prediction for a weakly perturbed row is the target for a strongly perturbed
    copy; labeled rows are strongly perturbed too. That pushes the boundary into low density, so
    it hurts where classes overlap. Training takes a set number of steps, whatever the number of
    rows.

    Parameters
    ----------
    threshold : float
        The confidence τ from which a pseudo-label counts.
    unlabeled_weight : float
        The final value of λ(t). With 0 this is the supervised twin.
    ramp : pair of float
        The fractions of training at which λ(t) starts to rise and stops rising.
    weak_noise : float
        The length of the Gaussian noise added to a row before its class is guessed, in units of
        the distance between neighbours. Data that is over 90% zeros is multiplied by 1 + noise
        instead, which keeps it sparse.
    strong_noise : float
        The same for the rows that are trained on. With both 0 this is plain pseudo-labeling.
    align : bool
        Shift predictions towards the labels' class shares before the threshold, so that one
        class does not take over.
    rescale : bool
        Draw in wild values, even out columns in different units, and bring X to a size that suits
        the network. With False, X is used as it is given.
    n_rounds : int
        With 0 one network teaches itself as it trains. Otherwise a supervised teacher is followed
        by this many new students, each given all the pseudo-labels admitted so far.
    hidden_layer_sizes : tuple of int
        The number of units in each hidden layer.
    n_steps : int
        Steps of Adam for each network.
    batch_size : int
        Labeled rows in a step, and as many unlabeled ones.
    learning_rate : float
        The size of Adam's steps.
    alpha : float
        The strength of the penalty on the weights.
    random_state : int
        Seeds the first weights, the batches and the noise.
    verbose : bool
        Show a progress bar.

    Attributes
    ----------
    network_ : MLPClassifier
        The last network. Its outputs are the classes in order of first appearance. If most
        columns of X were empty, as in hashed text, it reads only the others.
    class_shifts_ : ndarray of shape (C,)
        Added to the scores so that a rare class does not vanish; finding that out costs a second
        fit. Zero if no class is starved, or if `align` is False or `unlabeled_weight` is 0.
    history_ : list of dict
        For every ten steps: the "round", the "step", the "weight" λ(t), the share of unlabeled
        rows "admitted", and the "loss".

    Examples
    --------
    >>> from sslcore import PseudoLabelNetwork
    >>> X = [[0], [1], [2], [7], [8], [9]]
    >>> PseudoLabelNetwork(n_steps=50).fit(X, [0, -1, -1, -1, -1, 1]).transduction_
    array([0, 0, 0, 1, 1, 1])
    """

    def __init__(
        self,
        *,
        threshold: float = 0.95,
        unlabeled_weight: float = 1.0,
        ramp: tuple[float, float] = (0.1, 0.4),
        weak_noise: float = 0.25,
        strong_noise: float = 1.25,
        align: bool = True,
        rescale: bool = True,
        n_rounds: int = 0,
        hidden_layer_sizes: tuple[int, ...] = (64, 64),
        n_steps: int = 600,
        batch_size: int = 64,
        learning_rate: float = 0.01,
        alpha: float = 3e-4,
        random_state: int | None = 0,
        verbose: bool = False,
    ) -> None:
        self.threshold = threshold
        self.unlabeled_weight = unlabeled_weight
        self.ramp = ramp
        self.weak_noise = weak_noise
        self.strong_noise = strong_noise
        self.align = align
        self.rescale = rescale
        self.n_rounds = n_rounds
        self.hidden_layer_sizes = hidden_layer_sizes
        self.n_steps = n_steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.alpha = alpha
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Features, y: Labels) -> Self:
        """Train on labeled and unlabeled rows together.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, p)
            The rows, as numbers.
        y : array-like of shape (n,)
            Each row's class, with a missing value or -1 where there is none.
        """
        self._check_parameters()
        X, codes = self._check_fit(X, y)
        # Each output starts from its own random weights, so class names must not pick outputs.
        _, first = np.unique(codes[codes != UNLABELED], return_index=True)
        self._outputs = first.argsort(kind="stable").argsort(kind="stable")
        y = np.where(codes == UNLABELED, UNLABELED, self._outputs[codes])
        views = NoisyRows(X, y, self.rescale, draw_seed(self.random_state))
        self.history_: list[dict[str, float]] = []
        kept, hidden = y.copy(), y == UNLABELED
        network = self._train(views, y, kept, 0)
        for round_ in range(1, self.n_rounds + 1):
            if not (pool := kept == UNLABELED).any():
                break
            kept[pool] = self._admit(network, views.X[hidden], y[~hidden])[pool[hidden]]
            network = self._train(views, y, kept, round_)
        Z = np.log(network.predict_proba(views.X)[:, self._outputs] + 1e-300)
        self.class_shifts_ = np.zeros(len(self.classes_))
        if self.align and self.unlabeled_weight:
            self.class_shifts_ = rare_class_shifts(self, X, codes, Z)
        predicted = most_probable(Z + self.class_shifts_)
        self.transduction_ = self.classes_[np.where(hidden, predicted, codes)]
        # Fold the scaling into the first layer, so that the network reads rows in their own units.
        network.coefs_[0] /= views.scale[:, None]
        network.intercepts_[0] -= views.coordinates.center_ @ network.coefs_[0]
        self.network_, self._coordinates = network, views.coordinates
        return self

    def predict_proba(self, X: Features) -> np.ndarray:
        """Return the network's (m, C) class probabilities.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (m, p)
            Rows with the columns that `fit` saw.
        """
        X = self._check_predict(X)
        P = self.network_.predict_proba(self._coordinates.select(X))[:, self._outputs]
        return shifted(P, self.class_shifts_)

    def _admit(self, network: MLPClassifier, X: Matrix, given: np.ndarray) -> np.ndarray:
        """Return the pseudo-label of each row, or -1 where confidence is below the threshold."""
        P = network.predict_proba(X)
        if self.align:
            # The cap keeps a class that is truly rare among the unlabeled rows from being inflated.
            shares = np.bincount(given) / len(given)
            P = P * np.clip(shares / (P.mean(axis=0) + 1e-9), 0.5, 2)
            P /= P.sum(axis=1, keepdims=True)
        return np.where(P.max(axis=1) >= self.threshold, P.argmax(axis=1), UNLABELED)

    def _train(
        self, views: NoisyRows, y: np.ndarray, kept: np.ndarray, round_: int
    ) -> MLPClassifier:
        """Train a new network on its own pseudo-labels or, as a student, on those `kept`."""
        L, U = np.flatnonzero(y != UNLABELED), np.flatnonzero(y == UNLABELED)
        network = MLPClassifier(
            self.hidden_layer_sizes,
            alpha=self.alpha,
            learning_rate_init=self.learning_rate,
            shuffle=False,
            random_state=self.random_state,
        )
        first_teacher = self.n_rounds > 0 and round_ == 0  # learns from the real labels alone
        final_weight = 0 if first_teacher or len(U) == 0 else self.unlabeled_weight
        for step in trange(0, self.n_steps, BLOCK, disable=not self.verbose, unit_scale=BLOCK):
            k = min(BLOCK, self.n_steps - step)  # the arrays below have one row per step
            rows = views.batches(L, k, self.batch_size)
            n_labeled = rows.shape[1]
            targets, weights, share = y[rows], np.full(rows.shape, 1 / n_labeled), 0.0
            weight = final_weight * ramp_weight(step / self.n_steps, *self.ramp) * (step > 0)
            if weight:
                batch = views.batches(U, k, self.batch_size)
                if round_ == 0:
                    weak = views.perturb(batch, self.weak_noise)
                    pseudo = self._admit(network, weak, y[L]).reshape(batch.shape)
                else:
                    pseudo = kept[batch]
                admitted = pseudo != UNLABELED
                rows, targets = np.hstack([rows, batch]), np.hstack([targets, pseudo * admitted])
                weights, share = loss_weights(n_labeled, admitted, weight), float(admitted.mean())
            network.batch_size = rows.shape[1]
            strong = views.perturb(rows, self.strong_noise)
            _partial_fit(network, strong, targets, weights, len(self.classes_))
            loss = float(network.loss_ * weights.sum() / k)
            self.history_.append(
                {"round": round_, "step": step, "weight": weight, "admitted": share, "loss": loss}
            )
        return network

    def _check_parameters(self) -> None:
        check_number("threshold", self.threshold, 0, 1)
        check_number("learning_rate", self.learning_rate, 0, ends="(]")
        for name in ("align", "rescale"):
            check_choice(name, getattr(self, name), (True, False))
        for name in ("unlabeled_weight", "weak_noise", "strong_noise", "alpha"):
            check_number(name, getattr(self, name), 0)
        for name, least in (("n_rounds", 0), ("n_steps", 1), ("batch_size", 1)):
            check_number(name, getattr(self, name), least, integer=True)
        if np.shape(self.ramp) != (2,):
            raise ValueError(f"ramp={self.ramp!r} is not a pair. Give (start, end), as (0.1, 0.4).")
        check_number("ramp[0]", self.ramp[0], 0, 1)
        check_number("ramp[1]", self.ramp[1], self.ramp[0], 1)


def _partial_fit(
    network: MLPClassifier, X: Matrix, targets: np.ndarray, weights: np.ndarray, n_classes: int
) -> None:
    done = len(getattr(network, "loss_curve_", ()))
    classes = None if done else np.arange(n_classes)
    network.partial_fit(X, targets.ravel(), weights.ravel(), classes=classes)
    if len(network.loss_curve_) == done:  # scikit-learn turns Ctrl-C into a warning and returns
        raise KeyboardInterrupt
