"""A classifier that uses the unlabeled rows as far as the real labels support them (48.10)."""

import warnings
from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn import config_context
from sklearn.utils import Tags, gen_batches

from sslcore.estimators.base import SemiSupervisedClassifier
from sslcore.evaluation.comparison import Study, study
from sslcore.evaluation.evidence import best_class
from sslcore.evaluation.features import read_features
from sslcore.evaluation.folds import make_folds
from sslcore.evaluation.spaces import Step, unnamed
from sslcore.evaluation.verdict import UNFAIR
from sslcore.inputs.rows import take_rows
from sslcore.numerics.quiet import filters_restored
from sslcore.types import Features, Labels, Seed

BATCH = 4_096


class AutoClassifier(SemiSupervisedClassifier):
    """Run `compare`, then fit a blend of its best models to all labels.

    Up to eight models are averaged, with weights that fall with their held-out log loss. So the
    unlabeled rows count as far as the labels support them: not at all after the verdict "hurts",
    or when a hundred labels favour the supervised models. Probabilities are calibrated on the
    held-out labels. New rows refit nothing.

    X may be an array, a sparse matrix, a list of texts, or a DataFrame with categories, dates,
    free text and empty cells.

    Parameters
    ----------
    max_unlabeled : int or None, default=20000
        Past this many unlabeled rows, a random sample of them is learned from, and the others are
        predicted like new rows. None uses all.
    n_jobs : int, optional
        How many models to try at once, as in joblib.
    random_state : int, default=0
        Seeds the folds and the models.
    verbose : bool, default=False
        Show a progress bar once a fit has taken three seconds.

    Attributes
    ----------
    comparison_ : Comparison
        The result of `compare`. Its `weights` name the models of the blend.
    uses_unlabeled_ : bool
        Whether any of those models is semi-supervised.
    estimator_ : estimator
        The fitted model of most weight, which works on prepared features and class codes.
    transduction_ : ndarray of shape (n,)
        Each training row's real label, or else its prediction.
    label_distributions_ : ndarray of shape (n, C)
        The probabilities behind `transduction_`.
    suspect_labels_ : DataFrame
        The given labels, indexed by row position, the most doubtful first. `probability` is what
        the blend gave `label` while it was held out, and `likelier` is the class that it favoured
        then, which further down is the label itself. A label that could not be held out, such as
        a class's only one, comes last, with no probability.

    Examples
    --------
    >>> from sslcore import AutoClassifier
    >>> X = [[0], [1], [2], [7], [8], [9]]
    >>> AutoClassifier().fit(X, ["low", None, None, None, None, "high"]).predict([[2], [7]])
    array(['low', 'high'], dtype=object)
    """

    def __init__(
        self,
        *,
        max_unlabeled: int | None = 20_000,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
    ) -> None:
        self.max_unlabeled = max_unlabeled
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(
        self,
        X: Features,
        y: Labels,
        groups: Labels = None,
        random_rows: Sequence[int] | np.ndarray | None = None,
    ) -> Self:
        """Weigh the models by the labeled rows of y, and fit the best.

        Parameters
        ----------
        X : array, sparse matrix, list of texts, or DataFrame
            All rows, labeled or not.
        y : array-like of shape (n,)
            The classes, with a missing value or -1 where there is no label.
        groups : array-like of shape (n,), optional
            What each row belongs to, such as a patient. A group's labels are held out together.
        random_rows : array-like of int, optional
            The positions of the labeled rows that were drawn at random, if others were picked.
            Only these judge and calibrate the models.
        """
        features, codes = self._check_fit(read_features(X), y, raw=True)
        with filters_restored():
            found = study(X, y, groups, random_rows, None, None, **self.get_params())
            self._adopt(found)
            self.suspect_labels_ = self._suspects(found)
        if self.comparison_.sample == "shifted":
            warnings.warn(UNFAIR["shifted"], stacklevel=2)
        P = np.eye(len(self.classes_))[codes]
        if len(unlabeled := np.flatnonzero(codes < 0)):
            P[unlabeled] = self._probabilities(take_rows(features, unlabeled))
        self.label_distributions_, self.transduction_ = P, self.classes_[P.argmax(axis=1)]
        return self

    def _adopt(self, found: Study) -> None:
        """Fit the blend's members to all labels, and keep only what prediction needs."""
        members = [trial.candidate for trial in found.chosen.members]
        self._members = [member.fit(found.codes, np.empty(0, int))[0] for member in members]
        self._slopes = found.chosen.slopes
        self._offset = found.chosen.offset + np.log(found.held.shares)
        self.comparison_, self.estimator_ = found.comparison, self._members[0].model
        self.uses_unlabeled_ = any(member.uses_unlabeled for member in members)

    def _suspects(self, found: Study) -> pd.DataFrame:
        codes = found.codes
        logits = np.full((len(codes), len(self.classes_)), np.nan)
        logits[found.held.rows] = found.chosen.logits + np.log(found.held.shares)
        left = (codes >= 0) & np.isnan(logits[:, 0])  # labels that the verdict had no use for
        if left.any() and (folds := make_folds(codes, found.related, left, found.seed)):
            scores = [t.candidate.held_out_scores(codes, folds) for t in found.chosen.members]
            logits[np.concatenate(folds)] = np.tensordot(self._slopes, scores, 1) + self._offset
        rows = np.flatnonzero(codes >= 0)
        P = softmax(logits[rows], axis=1)
        given = P[np.arange(len(rows)), codes[rows]]
        likelier = np.where(np.isnan(given), codes[rows], best_class(P))
        table = pd.DataFrame(
            {
                "label": self.classes_[codes[rows]],
                "probability": given,
                "likelier": self.classes_[likelier],
                "likelier_probability": P.max(axis=1),
            },
            index=pd.Index(found.rows[rows], name="row"),
        )
        return table.iloc[np.argsort(np.log(given + 1e-300).round(6), kind="stable")]

    def predict_proba(self, X: Features) -> np.ndarray:
        """Return the calibrated probability of each class, (m, C).

        Parameters
        ----------
        X : array, sparse matrix, list of texts, or DataFrame
            Rows in the form that `fit` saw.
        """
        return self._probabilities(self._check_predict(read_features(X), raw=True))

    @config_context(transform_output="default")
    def _probabilities(self, X: Features) -> np.ndarray:
        logits = np.tile(self._offset, (X.shape[0], 1))
        for batch in gen_batches(len(logits), BATCH):
            rows = unnamed(take_rows(X, batch))
            prepared: dict[Step, Features] = {}  # members share most of their steps
            for slope, member in zip(self._slopes, self._members, strict=True):
                Z = rows
                for step in member.steps:
                    if step not in prepared:
                        prepared[step] = step.transform(Z)
                    Z = prepared[step]
                logits[batch] += slope * member.evidence(member.output(Z))
        return softmax(logits, axis=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
