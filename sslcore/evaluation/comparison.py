"""Does unlabeled data help on my data? Ask the real labels (48.10)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.utils import indexable
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from sslcore.estimators.class_mass import likely_shares
from sslcore.estimators.validation import check_number, draw_seed
from sslcore.evaluation import candidates
from sslcore.evaluation.blending import Blend, HeldOut, Trial, blend, calibrate
from sslcore.evaluation.columns import column_kinds
from sslcore.evaluation.features import read_features, scalings
from sslcore.evaluation.fitting import Candidate
from sslcore.evaluation.folds import make_folds, read_groups, read_random_rows, related_rows
from sslcore.evaluation.report import Comparison
from sslcore.evaluation.sampling import check_sample
from sslcore.evaluation.spaces import Space, unnamed
from sslcore.evaluation.verdict import BASELINE, conclude, score_table
from sslcore.inputs.labels import encode_labels
from sslcore.inputs.rows import require_same_rows, take_rows
from sslcore.maths import graph
from sslcore.maths.neighbors import Neighbors
from sslcore.numerics.quiet import filters_restored
from sslcore.types import Features, Labels, Learner, Seed

Models: TypeAlias = "Mapping[str, Learner] | Sequence[Learner | tuple[str, Learner]] | None"

ENOUGH_HELD_OUT = 2_000
"""No further fold is run once this many labels have been scored."""


def compare(
    X: Features,
    y: Labels,
    *,
    groups: Labels = None,
    random_rows: Sequence[int] | np.ndarray | None = None,
    methods: Models = None,
    baselines: Models = None,
    max_unlabeled: int | None = 20_000,
    n_jobs: int | None = None,
    random_state: Seed = 0,
    verbose: bool = True,
) -> Comparison:
    """Say whether the unlabeled rows help, hurt, or the labels cannot tell.

    Supervised baselines and the book's methods predict the same held-out real labels, with the
    unlabeled rows always in training. The verdict compares the balanced accuracy of two blends:
    one of the best supervised models, and one of the best of all. It is "cannot tell" if the
    labeled rows are clearly not a fair sample.

    Parameters
    ----------
    X : array, sparse matrix, list of texts, or DataFrame
        The rows. Columns may hold numbers, categories, dates, free text and empty cells.
    y : array-like of shape (n,)
        The classes, with None, NaN or a blank (failing those, -1) where there is no label.
    groups : array-like of shape (n,), optional
        What each row belongs to, such as a patient. A group's labels are held out together, as
        duplicate rows always are, so the scores speak for groups that have no label.
    random_rows : array-like of int, optional
        The positions of the labeled rows that were drawn at random, if others were picked, as by
        `rows_to_label`. Only these are held out and scored. All labels are learned from.
    methods : dict or list of estimators, optional
        Further semi-supervised estimators to try. They get the rows of X as they are, and classes
        coded 0 to C - 1, with -1 for unlabeled. A dict's keys name them.
    baselines : dict or list of estimators, optional
        Further supervised estimators to try, which get the labeled rows only.
    max_unlabeled : int or None, default=20000
        Past this many unlabeled rows, a random sample of them is used. None uses all.
    n_jobs : int, optional
        How many models to try at once, as in joblib.
    random_state : int, default=0
        Seeds the folds and the models.
    verbose : bool, default=True
        Show a progress bar once a run has taken three seconds.

    Returns
    -------
    Comparison
        The verdict, its reason and every model's scores. Print it for a report.

    Examples
    --------
    >>> from sslcore import compare, datasets
    >>> X, truth = datasets.gaussians(100)
    >>> compare(X, datasets.hide_labels(truth, per_class=1)).verdict
    'cannot tell'
    """
    options = max_unlabeled, n_jobs, random_state, verbose
    return study(X, y, groups, random_rows, methods, baselines, *options).comparison


@dataclass(frozen=True)
class Study:
    """A comparison, with what `AutoClassifier` needs to go on from it."""

    comparison: Comparison
    chosen: Blend
    plain: Blend  # of the supervised models
    full: Blend | None  # of all models, if there are unlabeled rows
    held: HeldOut
    rows: np.ndarray  # the rows of X that were used; `codes`, `related` and `held` refer to these
    codes: np.ndarray
    related: np.ndarray
    seed: int


@filters_restored()
@config_context(transform_output="default")
def study(
    X: Features,
    y: Labels,
    groups: Labels,
    random_rows: Sequence[int] | np.ndarray | None,
    methods: Models,
    baselines: Models,
    max_unlabeled: int | None,
    n_jobs: int | None,
    random_state: Seed,
    verbose: bool,
) -> Study:
    """Do the work of `compare`."""
    own = _by_name(baselines, "baselines"), _by_name(methods, "methods")
    features, (classes, all_codes) = read_features(X), encode_labels(y)
    require_same_rows(features, all_codes)
    require_same_rows(X, y)
    seed = draw_seed(random_state)
    rows = _rows_to_use(all_codes, max_unlabeled, seed)
    group = None if groups is None else read_groups(X, groups)[rows]
    testable = read_random_rows(random_rows, all_codes)[rows]
    kinds = column_kinds(features) if isinstance(features, pd.DataFrame) else None
    features, codes = unnamed(take_rows(features, rows)), all_codes[rows]
    prepare = scalings(features, kinds, codes)
    spaces = [Space("", features).then(*item, codes=codes) for item in prepare.items()]
    given = Space("your features", take_rows(indexable(X)[0], rows) if any(own) else None)

    related = related_rows(spaces[0].Z, codes, group)
    folds = make_folds(codes, related, testable, seed)
    folds = folds[: 1 + np.searchsorted(np.cumsum([len(f) for f in folds]), ENOUGH_HELD_OUT)]
    scored = np.concatenate([np.empty(0, int), *folds])
    counts = np.bincount(codes[codes >= 0])
    held = HeldOut(scored, codes[scored], related[scored], likely_shares(counts))

    def run(entries: list[Candidate], title: str) -> list[Trial]:
        jobs = (delayed(entry.held_out_scores)(codes, folds) for entry in entries)
        found = Parallel(n_jobs, return_as="generator")(jobs)
        bar = tqdm(found, title, len(entries), leave=False, delay=3, disable=not verbose)
        return [calibrate(entry, scores, held) for scores, entry in zip(bar, entries, strict=True)]

    entries = candidates.supervised(spaces, codes)
    further = [Candidate(name, model, given) for name, model in own[0].items()]
    trials = run(
        [*entries, candidates.forest(spaces[0], codes, seed), *further], "supervised models"
    )
    plain, full, sample, diagnostics = blend(trials, held), None, "fair", pd.DataFrame()
    if np.any(codes < 0):
        space = _best_space(trials[: len(entries)])
        entries, neighbors = candidates.semi_supervised(space, codes, seed)
        further = [Candidate(name, model, given, True, True) for name, model in own[1].items()]
        trials += run(entries + further, "semi-supervised models")
        full, diagnostics = blend(trials, held), _graph_diagnostics(neighbors, codes)
        tested = testable | (codes < 0)
        sample = check_sample(entries[0].space.Z[tested], codes[tested], related[tested], seed)

    scores = score_table(trials, plain, full, held, seed)
    if sample != "fair":  # these labels set no limit on the gain among the other rows
        scores.loc[scores.gain.notna() & (scores.index != BASELINE), ["low", "high"]] = -1.0, 1.0
    verdict, reason = conclude(scores, len(scored), sample)
    if len(rows) < len(all_codes):
        reason += f" Of {np.sum(all_codes < 0):,} unlabeled rows, {max_unlabeled:,} were sampled."
    chosen = _choose(plain, full, verdict, held)
    weights = pd.Series(chosen.weights, [t.candidate.name for t in chosen.members], name="weight")
    labels = pd.Series(counts, classes, name="labels")
    found = Comparison(
        verdict,
        reason,
        scores,
        BASELINE,
        weights.index[0],
        diagnostics,
        labels,
        kinds,
        weights,
        sample,
    )
    return Study(found, chosen, plain, full, held, rows, codes, related, seed)


def _by_name(models: Models, argument: str) -> dict[str, Learner]:
    """Read a dict of estimators, a list of them or of (name, estimator) pairs, or just one."""
    if models is None:
        return {}
    items = models.items() if isinstance(models, Mapping) else models
    named: dict[str, Learner] = {}
    for item in items if isinstance(models, Mapping | list | tuple) else [models]:
        is_pair = isinstance(item, tuple) and len(item) == 2
        name, model = item if is_pair else (type(item).__name__, item)  # type: ignore[misc]
        scores = hasattr(model, "predict_proba") or hasattr(model, "decision_function")
        if isinstance(model, type) or not (scores and hasattr(model, "get_params")):
            raise ValueError(
                f"{argument} holds {model!r}, which is not an estimator with predict_proba or "
                f"decision_function. Pass objects, as in {argument}={{'my name': Model()}}."
            )
        named[f"{name} {len(named) + 1}" if str(name) in named else str(name)] = model
    return named


def _rows_to_use(codes: np.ndarray, max_unlabeled: int | None, seed: int) -> np.ndarray:
    if max_unlabeled is not None:
        check_number("max_unlabeled", max_unlabeled, 1, integer=True)
    unlabeled = np.random.default_rng(seed).permutation(np.flatnonzero(codes < 0))
    return np.sort(np.r_[np.flatnonzero(codes >= 0), unlabeled[:max_unlabeled]])


def _best_space(trials: list[Trial]) -> Space:
    """Let the supervised models choose the scaling, which halves the semi-supervised list.

    The first scaling stays unless another makes the held-out labels e² times as likely.
    """
    first = trials[0].candidate.space
    totals = [t.loss.sum() + 2 * (t.candidate.space is not first) for t in trials]
    return trials[np.argmin(np.round(totals, 6))].candidate.space


def _choose(plain: Blend, full: Blend | None, verdict: str, held: HeldOut) -> Blend:
    """Stay supervised after "hurts", or if that makes a hundred labels e times as likely."""
    if full is None or verdict == "hurts":
        return plain
    if verdict == "helps" or len(held.truth) < 100:
        return full
    lead = np.sum(held.log_loss(plain.logits) - held.log_loss(full.logits))
    return full if lead > -1 else plain


def _graph_diagnostics(neighbors: Neighbors, codes: np.ndarray) -> pd.DataFrame:
    """Can labels reach every row, and do neighbours share a class?"""
    node_codes = np.full(len(neighbors.row), -1)  # identical rows are one node
    node_codes[neighbors.node[codes >= 0]] = codes[codes >= 0]
    counts, rows = np.bincount(codes[codes >= 0]), {}
    for k in candidates.GRAPH_SIZES:
        W = graph.node_graph(neighbors, k, None)
        ends = node_codes[np.array(W.nonzero())]
        ends = ends[:, (ends >= 0).all(axis=0)]
        rows[k] = {
            "components": len(np.unique(graph.components(W))),
            "unreached_rows": np.sum(~graph.reachable(W, node_codes >= 0)[neighbors.node]),
            "labeled_edges": ends.shape[1] // 2,
            "same_class": np.mean(ends[0] == ends[1]) if ends.size else np.nan,
            "by_chance": counts @ (counts - 1) / (counts.sum() * (counts.sum() - 1)),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("k")
