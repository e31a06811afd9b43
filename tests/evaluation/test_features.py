from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from sslcore.evaluation.columns import as_numbers, column_kinds
from sslcore.evaluation.features import read_features, scalings

N = 60
rng = np.random.default_rng(0)
WORDS = np.array(["red", "green", "blue", "round", "flat", "sweet", "sour", "ripe"])
SENTENCES = [" ".join(rng.choice(WORDS, 5)) for _ in range(N)]
DAYS = pd.date_range("2020-01-01", periods=N)
COLUMNS = {
    "weight": (rng.normal(size=N), "number"),
    "income": (rng.choice(10**6, N, replace=False), "number"),
    "paid": (rng.normal(size=N), "number"),
    "typed": (["?", " ", *map(str, rng.normal(size=N - 2))], "number"),
    "nullable": (pd.array([None, *rng.integers(5, size=N - 1)], "Int64"), "number"),
    "flag": (rng.random(N) < 0.5, "number"),
    "maybe": ([None, *(rng.random(N - 1) < 0.5).tolist()], "category"),
    "colour": ([None, *rng.choice(WORDS, N - 1)], "category"),
    "mixed": ([1, "a", 2.5] * (N // 3), "category"),
    "coded": (pd.Categorical(rng.integers(3, size=N)), "category"),
    "answer": (["would not say", "agree very strongly"] * (N // 2), "category"),
    "day": (DAYS.where(DAYS.day != 3), "date"),
    "zoned": (DAYS.tz_localize("Europe/Paris"), "date"),
    "written": (DAYS.strftime("%Y-%m-%d"), "date"),
    "wait": (DAYS - DAYS[0], "date"),
    "note": ([None, *SENTENCES[1:]], "text"),
    "title": ([f"{a} {b}" for a in WORDS for b in WORDS][:N], "text"),
    "row": (rng.permutation(N) + 1000, "left out: identifier"),
    "userId": (rng.choice(10**6, N, replace=False), "left out: identifier"),
    "serial": ([f"A{i}" for i in range(N)], "left out: identifier"),
    "uuid_like": ([f"{i:02x}fe-12ab-34cd-56ef" for i in range(N)], "left out: identifier"),
    "site": (["here"] * N, "left out: constant"),
    "nothing": ([None] * N, "left out: constant"),
}
TABLE = pd.DataFrame({name: values for name, (values, _) in COLUMNS.items()})


def prepared(X):
    X = read_features(X)
    kinds = column_kinds(X) if isinstance(X, pd.DataFrame) else None
    return {name: steps.fit(X) for name, steps in scalings(X, kinds).items()}


def test_each_kind_of_column_is_recognised():
    assert column_kinds(TABLE).to_dict() == {name: kind for name, (_, kind) in COLUMNS.items()}


def test_a_row_is_prepared_alike_alone_and_in_its_table():
    (steps,) = prepared(TABLE).values()
    whole = steps.transform(TABLE).toarray()
    assert np.isfinite(whole).all()
    assert whole.var(axis=0).sum() == pytest.approx(1)
    for i in (0, 2):
        alone = pd.DataFrame([TABLE.iloc[i].to_dict()])  # pandas guesses other types for one row
        assert_allclose(steps.transform(alone).toarray()[0], whole[i])


def test_identifiers_never_reach_the_model_and_new_categories_are_accepted():
    (steps,) = prepared(TABLE.drop(columns=["note", "title"])).values()
    table = TABLE.drop(columns=["note", "title"])
    assert_allclose(steps.transform(table.assign(row=0, serial="B")), steps.transform(table))
    assert np.isfinite(steps.transform(table.assign(colour="mauve"))).all()


def test_scalings_are_offered_only_where_they_differ():
    X = rng.normal(size=(N, 3))
    assert list(prepared(X)) == ["original units"]
    assert list(prepared(X * [1, 1, 50])) == ["standardized", "original units"]
    counts = sparse.csr_array(rng.poisson(0.05, (N, 400)))
    assert list(prepared(counts)) == ["tf-idf", "unit-length rows"]
    assert sparse.issparse(prepared(counts)["tf-idf"].transform(counts))


def test_rounding_noise_in_a_constant_column_is_not_a_feature():
    X = np.c_[rng.normal(size=(N, 2)), np.full(N, 0.1)]
    assert list(prepared(X)) == ["original units"]


def test_a_table_with_nothing_to_learn_from_is_refused():
    with pytest.raises(ValueError, match="constant or identifies"):
        prepared(TABLE[["row", "site"]])


@pytest.mark.parametrize("make", [np.array, pd.DataFrame, sparse.csr_array])
def test_infinity_is_refused_with_its_place(make):
    with pytest.raises(ValueError, match="infinite.*row 1, column 0.*NaN"):
        read_features(make([[1.0, np.nan], [np.inf, 2.0]]))


AMOUNTS = np.linspace(-40.5, 1100, N).round(1)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([f"{x:,}" for x in AMOUNTS], "such as '1,0.*thousands="),
        ([str(x).replace(".", ",") for x in AMOUNTS], "such as '-40,5'.*decimal="),
        ([f"${x:.2f}" for x in AMOUNTS], "Remove units"),
        ([f"{x}%" for x in AMOUNTS], "Remove units"),
        ([f"{x} kg" for x in AMOUNTS], "Remove units"),
        (["<5" if x < 5 else str(x) for x in AMOUNTS], "such as '<5'"),
        (DAYS.strftime("%d/%m/%Y"), "such as '01/01/2020'.*dayfirst="),
        (DAYS.strftime("%d %b %Y"), "to_datetime"),
        (["Yes", "yes ", "no"] * (N // 3), "'Yes', 'yes'.*category"),
    ],
)
def test_cells_that_need_a_guess_are_refused_unless_declared_categories(cells, message):
    table = pd.DataFrame({"price": cells})
    with pytest.raises(ValueError, match=f"Column 'price'.*{message}"):
        column_kinds(table)
    assert column_kinds(pd.concat([table, table]).astype("category")).price == "category"


def test_typed_numbers_that_need_no_guess_equal_the_clean_ones():
    typed = [f" {x} ".replace("-", "−") if i % 3 else "N/A" for i, x in enumerate(AMOUNTS)]
    table = pd.DataFrame({"price": typed})
    assert column_kinds(table).price == "number"
    assert_allclose(as_numbers(table)[:, 0], np.where(np.arange(N) % 3, AMOUNTS, np.nan))


@pytest.mark.parametrize("change", [{"weight": "1,200"}, {"written": "01/02/2020"}])
def test_new_rows_are_not_guessed_at_either(change):
    (steps,) = prepared(TABLE).values()
    with pytest.raises(ValueError, match="without guessing"):
        steps.transform(TABLE.assign(**change))


SHOPS = rng.permutation(np.arange(600) % 100)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("refractive_index", rng.normal(size=N), "number"),
        ("price_index", rng.choice(10**4, N, replace=False), "number"),
        ("sensor_id", rng.normal(size=N), "number"),
        ("index", rng.choice(10**4, N, replace=False), "left out: identifier"),
        ("year", np.arange(1950, 1950 + N), "number"),
        ("shop_id", SHOPS, "category"),
        ("shop", [f"High Street {i}" for i in SHOPS], "category"),
        ("postcode", [f"{97 * i:05}" for i in SHOPS], "category"),
        ("city", ["北京", "上海", "广州"] * 20, "category"),
        ("chinese", ["".join(rng.choice(list("好坏今天我你他的"), 8)) for _ in range(N)], "text"),
        ("hindi", [" ".join(rng.choice(["किताब", "पानी", "लिखा"], 5)) for _ in range(N)], "text"),
        ("month", pd.period_range("2020-01", periods=N, freq="M"), "date"),
        ("month", pd.period_range("2020-01", periods=N, freq="M").astype(str), "date"),
        ("day", DAYS.date, "date"),
        ("clock", pd.date_range("2020", periods=N, freq="17min").time, "date"),
        ("lap", [f"{i}:{i % 7:02}" for i in range(N)], "date"),
        ("band", pd.interval_range(0, N), "number"),
        ("money", [Decimal(i) / 8 for i in range(N)], "number"),
        ("ratio", [Fraction(i, 7) for i in range(N)], "number"),
        ("half", rng.normal(size=N).astype("float16"), "number"),
        ("long", rng.normal(size=N).astype("longdouble"), "number"),
        ("fits", rng.normal(size=N).astype(">f8"), "number"),
        ("thin", pd.arrays.SparseArray(rng.poisson(1, N)), "number"),
        ("typed", [*["unknown"] * 20, *map(str, rng.normal(size=N))], "number"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_column_is_read_as_what_it_holds_and_keeps_its_values_apart(name, cells, kind):
    table = read_features(pd.DataFrame({name: cells}))
    assert column_kinds(table).tolist() == [kind]
    if kind in ("number", "date", "category"):
        Z = next(iter(prepared(table).values())).transform(table)
        assert len(np.unique(Z, axis=0)) >= table[name].nunique() - 1


def test_thousands_of_categories_stay_sparse():
    table = pd.DataFrame({"shop": [f"s{i % 1000}" for i in range(3000)]})
    Z = prepared(table)["standardized"].transform(table)
    assert Z.shape == (3000, 1000) and Z.count_nonzero() == 3000


def test_polars_and_arrow_tables_are_prepared_like_the_pandas_table():
    pl, pa = pytest.importorskip("polars"), pytest.importorskip("pyarrow")
    table = TABLE.drop(columns="mixed").assign(coded=TABLE.coded.astype(str).astype("category"))
    expected = prepared(table)["standardized"].transform(table).toarray()
    arrow = pa.Table.from_pandas(table)
    for other in (pl.from_arrow(arrow), arrow, arrow.to_pandas(types_mapper=pd.ArrowDtype)):
        read = read_features(other)
        assert column_kinds(read).equals(column_kinds(table))
        assert_allclose(prepared(read)["standardized"].transform(read).toarray(), expected)


def test_a_cell_with_several_values_is_refused_by_name():
    with pytest.raises(ValueError, match="Column 'vector' has several values.*column of its own"):
        prepared(pd.DataFrame({"vector": list(rng.normal(size=(N, 3)))}))


def test_hashed_text_keeps_only_the_columns_in_use():
    X = sparse.random_array((50, 2**20), density=1e-5, format="csr", rng=0)
    assert prepared(X)["unit-length rows"].transform(X).shape[1] <= X.nnz


def test_one_wild_row_does_not_squeeze_the_others():
    X = rng.normal(size=(200, 3))
    X[0], X[1, 0] = -9999, np.nan
    for steps in prepared(X).values():
        assert steps.transform(X)[1:].var(axis=0).sum() > 0.9
