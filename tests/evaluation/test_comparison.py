import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_array_equal
from sklearn.base import BaseEstimator
from sklearn.datasets import load_digits, make_blobs
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from sslcore import AutoClassifier, PoissonLearning, compare, datasets, rows_to_label
from sslcore.evaluation import candidates, learned_features

MARKUP = "<script>alert(1)</script> $x$"


@pytest.fixture(scope="module")
def clusters():
    """Two Gaussians in 300 dimensions: the labels alone cannot find the direction between them."""
    X, truth = datasets.gaussians(1000, dim=300, delta=1.8)
    y = datasets.hide_labels(truth, 25)
    return AutoClassifier().fit(X, y), y, truth


@pytest.fixture(scope="module")
def table():
    """The class is a threshold on one column among several, flipped by a category."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(size=(700, 3)) * [1, 1e3, 1e6], columns=["a", "b", "c"])
    X["kind"] = rng.choice(["p", "q"], 700)
    truth = np.where((X.a > 0.5) == (X.kind == "p"), MARKUP, "plain")
    X[MARKUP], X.loc[::9, "b"] = 1, np.nan
    y = pd.Series(truth).where(np.arange(700) < 250)
    before = X.copy()
    model = AutoClassifier().fit(X, y)
    pd.testing.assert_frame_equal(X, before)
    return model, X, truth


@pytest.mark.slow
def test_clusters_help_and_the_choice_uses_them(clusters):
    model, y, truth = clusters
    result = model.comparison_
    assert result.verdict == "helps" and model.uses_unlabeled_
    assert result.scores.gain[result.baseline] == 0
    assert result.scores.uses_unlabeled[result.choice] and result.weights.sum() == pytest.approx(1)
    accuracy = np.mean((model.transduction_ == truth)[y == -1])
    assert accuracy > 0.93
    confidence = model.label_distributions_[y == -1].max(axis=1).mean()
    assert confidence == pytest.approx(accuracy, abs=0.05)


@pytest.mark.slow
def test_a_rule_that_ignores_the_density_keeps_the_choice_supervised(table):
    model, X, truth = table
    assert model.comparison_.verdict != "helps" and not model.uses_unlabeled_
    assert model.score(X[250:], truth[250:]) > 0.9
    with pytest.raises(ValueError, match="feature names"):
        model.predict(X.drop(columns="kind"))


@pytest.mark.slow
def test_names_stay_text_in_html(table):
    result = table[0].comparison_
    assert "<script>" not in result._repr_html_()
    assert "&lt;script&gt;" in result._repr_html_()
    assert MARKUP in " ".join(repr(result).split())


@pytest.mark.slow
def test_the_plot_draws_every_interval(clusters):
    result = clusters[0].comparison_
    ax = result.plot(Figure().subplots())
    ends = [segment[:, 0] for lines in ax.collections for segment in lines.get_segments()]
    expected = 100 * result.scores[result.scores.uses_unlabeled][["low", "high"]].to_numpy()
    assert sorted(map(tuple, ends)) == sorted(map(tuple, expected))


class Memorizer(BaseEstimator):
    """Right on exactly the rows whose label it was given."""

    def fit(self, X, y):
        assert np.sum(y == -1) > 40  # all unlabeled rows and the held-out ones
        self.known = dict(zip(X[:, 0], y, strict=True))
        return self

    def predict_proba(self, X):
        return np.array([[self.known[x] == 0, self.known[x] == 1] for x in X[:, 0]], float)


class Oracle(Memorizer):
    def fit(self, X, y):
        assert y.min() == 0  # a baseline sees labeled rows only
        return self

    def predict_proba(self, X):
        return np.eye(2)[np.round(X[:, 0] * 1e9).astype(int) % 2]


@pytest.mark.slow
def test_held_out_labels_stay_hidden_the_graph_is_shared_and_a_far_better_baseline_hurts(
    monkeypatch,
):
    searches, search = [], candidates.Neighbors
    monkeypatch.setattr(
        candidates, "Neighbors", lambda *a, **k: searches.append(a) or search(*a, **k)
    )
    X = np.random.default_rng(0).normal(size=(150, 2))
    y = np.where(np.arange(150) < 90, Oracle().predict_proba(X).argmax(axis=1), -1)
    own = {"methods": {"memory": Memorizer()}, "baselines": {"oracle": Oracle()}}
    result = compare(X, y, max_unlabeled=40, **own)
    assert result.scores.balanced_accuracy["memory [your features]"] == 0.5
    assert (result.verdict, result.choice) == ("hurts", "oracle [your features]")
    assert "Of 60 unlabeled rows, 40 were sampled" in result.reason
    assert [k for _, k in searches] == [10, 5]  # one for each metric, whatever the folds


@pytest.mark.slow
def test_texts_work_and_parallel_runs_agree():
    rng = np.random.default_rng(0)
    topics = [["rain", "wind", "snow", "cloud", "today"], ["goal", "match", "team", "win", "today"]]
    texts = [" ".join(rng.choice(topics[i % 2], 4)) for i in range(60)]
    y = ["weather", "sport"] * 2 + [None] * 56
    model = AutoClassifier().fit(texts, y)
    assert model.predict(["snow and wind", "our team will win"]).tolist() == ["weather", "sport"]
    bayes = {"Bayes": make_pipeline(CountVectorizer(), MultinomialNB())}
    scores = compare(texts, y, baselines=bayes, n_jobs=2).scores
    expected = model.comparison_.scores.log_loss.filter(like="[")  # the blends gain a member
    assert scores.log_loss[expected.index].to_numpy() == pytest.approx(expected.to_numpy())


@pytest.mark.parametrize(
    "y", [[0, 1, -1, -1, -1, -1], [0, 1, 0, -1, -1, -1], [0, 1, 2, 1, -1, -1], [0, 1] * 3]
)
def test_very_few_labels_cannot_tell_and_still_give_a_model(y):
    X = [[0.0], [9.0], [1.0], [8.0], [0.5], [8.5]]
    model = AutoClassifier().fit(X, y)
    assert model.comparison_.verdict == "cannot tell"
    assert "cannot tell" in repr(model.comparison_)
    assert_array_equal(model.predict([[-0.5], [9.5]]), [0, 1])


def test_identical_rows_are_refused():
    with pytest.raises(ValueError, match="each is constant"):
        AutoClassifier().fit(np.ones((12, 60)), [0, 1] * 2 + [-1] * 8)


def test_one_label_a_class_gives_the_graph_answer_with_a_fair_confidence():
    X, truth = load_digits(return_X_y=True)
    y = datasets.hide_labels(truth[:700], 1)
    model = AutoClassifier().fit(X[:700], y)
    accuracy = np.mean((model.transduction_ == truth[:700])[y < 0])
    poisson = PoissonLearning().fit(X[:700], y).transduction_
    assert accuracy > np.mean((poisson == truth[:700])[y < 0]) - 0.03
    assert model.label_distributions_[y < 0].max(axis=1).mean() == pytest.approx(accuracy, abs=0.1)
    assert model.suspect_labels_.probability.isna().all()


@pytest.mark.slow
def test_groups_stop_a_model_from_recognising_the_person():
    rng, person = np.random.default_rng(0), np.arange(240) // 6
    X = rng.normal(size=(40, 8))[person] + 0.1 * rng.normal(size=(240, 8))
    y = np.where(person < 24, person % 2, -1)  # X says who it is, and nothing of the class
    assert compare(X, y).sample == "shifted"
    grouped = compare(X, y, groups=[f"p{i}" for i in person])
    assert grouped.sample == "fair" and grouped.scores.accuracy["blend of all models"] < 0.75


@pytest.mark.slow
def test_labels_from_one_end_of_a_column_get_no_verdict():
    X, truth = datasets.moons(600)
    age = np.random.default_rng(0).normal(size=600)
    y = np.where((age < -0.3) & (np.arange(600) % 3 == 0), truth, -1)
    with pytest.warns(UserWarning, match="not a fair sample"):
        result = AutoClassifier().fit(np.c_[X, age], y).comparison_
    assert (result.verdict, result.sample) == ("cannot tell", "shifted")
    assert "%" not in repr(result) and result.scores.low["blend of all models"] == -1


@pytest.mark.slow
def test_picked_rows_get_no_verdict_until_random_ones_are_named():
    X, truth = load_digits(return_X_y=True)
    X, truth, y = X[:600], truth[:600], np.full(600, -1)
    picked = rows_to_label(X, 30)
    y[picked] = truth[picked]
    assert compare(X, y).sample == "picked"
    drawn = np.random.default_rng(0).choice(np.flatnonzero(y < 0), 120, replace=False)
    y[drawn] = truth[drawn]
    model = AutoClassifier().fit(X, y, random_rows=drawn)
    assert model.comparison_.sample == "fair" and "On 120 held-out" in model.comparison_.reason
    assert len(model.suspect_labels_.dropna()) == 150


@pytest.mark.slow
def test_wrong_labels_lead_the_suspects_by_position():
    X, truth = make_blobs(300, centers=3, cluster_std=0.5, random_state=1)
    names, wrong = np.array(["ash", "elm", "oak"], object), [10, 125, 290]
    y = np.where(np.arange(300) % 5 == 0, names[truth], None)
    y[wrong] = names[truth[wrong] - 1]
    index = np.arange(300)[::-1]
    model = AutoClassifier(max_unlabeled=100).fit(pd.DataFrame(X, index), pd.Series(y, index))
    first = model.suspect_labels_.head(3).sort_index()
    assert first.index.tolist() == wrong and len(model.suspect_labels_) == 60
    assert first.label.tolist() == y[wrong].tolist()
    assert first.likelier.tolist() == names[truth[wrong]].tolist()


def test_own_models_may_come_in_a_list():
    X, y, _ = datasets.chapter_moons()
    own = {"methods": PoissonLearning(), "baselines": [GaussianNB(), GaussianNB(), ("svm", SVC())]}
    names = compare(X[::4], np.r_[0, [-1] * 98, 1], **own).scores.index
    found = {name.split(" [")[0] for name in names if "your features" in name}
    assert found == {"PoissonLearning", "GaussianNB", "GaussianNB 2", "svm"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["spreading"]}, "not an estimator"),
        ({"baselines": {"bayes": GaussianNB}}, "Pass objects"),
        ({"groups": "patient"}, "column itself"),
        ({"groups": [1, 2]}, "groups has 2"),
        ({"groups": [1, 2, None, 3]}, "missing in 1 rows"),
        ({"random_rows": [0, 3]}, "holds 3"),
        ({"random_rows": [0.5]}, "as integers"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        compare([[0.0], [1], [2], [3]], [0, 1, 0, -1], **options)


@pytest.mark.slow
def test_graph_members_share_one_search_and_answer_as_they_would_alone(monkeypatch):
    X, truth = datasets.moons(400)
    model = AutoClassifier().fit(X[:300], datasets.hide_labels(truth[:300], 3))
    on_graphs = [m for m in model._members if hasattr(m.model, "graph_")]
    searches, search = [], learned_features.nearest_nodes
    monkeypatch.setattr(
        learned_features, "nearest_nodes", lambda *a: searches.append(a[0]) or search(*a)
    )
    model.predict(X[300:])
    assert len(searches) == len(set(searches)) < len(on_graphs)
    for member in on_graphs:
        Z = X[300:]
        for step in member.steps[:-1]:
            Z = step.transform(Z)
        shared = member.output(member.steps[-1].transform(Z))
        assert_array_equal(shared, member.model.predict_proba(Z))
