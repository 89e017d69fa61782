"""Tables with known groups, of the kinds that people bring. Each takes a seed, and has its classes in `label`."""

import numpy as np
import polars as pl

ROWS = 1000


def _groups(seed, rows, shares):
    random = np.random.default_rng(seed)
    return random, random.choice(len(shares), rows, p=shares)


def _around(random, groups, centres, spread=1.0):
    return np.asarray(centres, dtype=float)[groups] + random.normal(0, spread, len(groups))


def measurements(seed, rows=ROWS):
    """Three groups in three columns of unlike units. Most other kinds spoil this one in some way."""
    random, groups = _groups(seed, rows, [0.45, 0.35, 0.2])
    columns = {
        "age": _around(random, groups, [28, 45, 62], 4).round(),
        "height": _around(random, groups, [1.80, 1.62, 1.75], 0.035).round(3),
        "income": _around(random, groups, [40_000, 42_000, 65_000], 5000).round(-1),
    }
    return pl.DataFrame(columns | {"label": groups})


def customers(seed, rows=ROWS):
    """Log-normal spend, orders and recency, an id, and a few accounts a hundred times the size of the rest."""
    random, groups = _groups(seed, rows, [0.4, 0.3, 0.2, 0.1])
    spend = np.exp(_around(random, groups, [3, 5.5, 5.5, 8], 0.5))
    spend[random.choice(np.flatnonzero(groups == 3), 4)] *= 100
    columns = {
        "customer_id": random.permutation(rows) + 10_000,
        "spend": spend.round(2),
        "orders": np.ceil(np.exp(_around(random, groups, [0.5, 3, 1, 4], 0.35))),
        "days_idle": np.ceil(np.exp(_around(random, groups, [5, 2, 3, 1.5], 0.4))),
        "region": random.choice(["north", "south", "east", "west"], rows),
    }
    return pl.DataFrame(columns | {"label": groups})


def _embedded(seed, rows, width=96):
    random, groups = _groups(seed, rows, [0.3, 0.25, 0.2, 0.15, 0.1])
    vectors = random.normal(size=(5, width))[groups] + random.normal(0, 1.2, (rows, width)) + random.normal(size=width)
    strays = random.choice(rows, rows // 100, replace=False)
    vectors[strays] = random.normal(0, 3, (len(strays), width))
    return random, groups, vectors


def embeddings(seed, rows=ROWS):
    """Vectors of uneven lengths with 1% strays, beside columns that say nothing."""
    random, groups, vectors = _embedded(seed, rows)
    vectors *= random.lognormal(0, 0.5, (rows, 1))
    return pl.DataFrame({"embedding": vectors, "year": random.integers(2000, 2025, rows), "label": groups})


def embeddings_as_columns(seed, rows=ROWS):
    _, groups, vectors = _embedded(seed, rows)
    return pl.DataFrame(vectors).with_columns(label=groups)


def zero_inflated(seed, rows=ROWS):
    """Each group spends in its own department, and seldom in the others."""
    random, groups = _groups(seed, rows, [0.4, 0.35, 0.25])
    own = groups == np.arange(3)[:, np.newaxis]
    spend = np.where(own, random.lognormal(5, 0.9, own.shape), random.lognormal(2, 0.9, own.shape))
    spend *= own | (random.random(own.shape) < 0.3)
    return pl.DataFrame(dict(zip(["food", "toys", "garden"], spend.round(2), strict=True)) | {"label": groups})


def counts(seed, rows=ROWS):
    """Overdispersed counts, from ones to hundreds."""
    random, groups = _groups(seed, rows, [0.5, 0.3, 0.2])
    rates = np.array([[1, 2, 0.3, 20], [12, 3, 5, 25], [15, 40, 0.5, 300]])[groups] * random.gamma(6, 1 / 6, (rows, 4))
    return pl.DataFrame(random.poisson(rates), ["posts", "likes", "shares", "views"]).with_columns(label=groups)


def likert(seed, rows=ROWS):
    random, groups = _groups(seed, rows, [0.4, 0.35, 0.25])
    leanings = np.array([[4, 4, 2, 2, 3] * 2, [2, 4, 4, 3, 1.5] * 2, [2, 2, 2, 4, 4.5] * 2])[groups]
    answers = (leanings + random.normal(0, 0.8, leanings.shape)).round().clip(1, 5).astype(int)
    return pl.DataFrame(answers, [f"q{number}" for number in range(10)]).with_columns(label=groups)


def likert_in_words(seed, rows=ROWS):
    words = dict(enumerate(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"], 1))
    return likert(seed, rows).with_columns(pl.exclude("label").replace_strict(words))


def signed_heavy_tails(seed, rows=ROWS):
    """Losses, small gains and large gains."""
    random, groups = _groups(seed, rows, [0.3, 0.5, 0.2])
    profit = np.array([-1, 1, 1])[groups] * np.exp(_around(random, groups, [5, 3, 8], 0.9))
    balance = np.array([-1, 1, 1])[groups] * np.exp(_around(random, groups, [6, 4, 9], 0.9))
    return pl.DataFrame({"profit": profit.round(2), "balance": balance.round(2), "label": groups})


def _spoilt(seed, rows, columns):
    table = measurements(seed, rows)
    return table.with_columns(**columns(np.random.default_rng([seed, 1]), table))


def one_wild_value(seed, rows=ROWS):
    return _spoilt(seed, rows, lambda _, table: {"age": table["age"].scatter(7, 99_999)})


def sentinels(seed, rows=ROWS):
    """A code of the table's own for "unknown", in one row of two hundred."""
    return _spoilt(seed, rows, lambda _, table: {"height": table["height"].scatter(range(0, rows, 200), -500)})


def wild_value_in_a_heavy_tail(seed, rows=ROWS):
    table = customers(seed, rows)
    return table.with_columns(table["orders"].scatter(7, 999_999_999))


def rare_categories(seed, rows=ROWS):
    kinds = ["usual", "odd", "rare", "rarer"]
    return _spoilt(seed, rows, lambda random, _: {"kind": random.choice(kinds, rows, p=[0.96, 0.03, 0.007, 0.003])})


def many_categories(seed, rows=ROWS):
    def columns(random, _):
        return {name: np.char.add(name, random.integers(count, size=rows).astype(str)) for name, count in sizes.items()}

    sizes = {"state": 40, "town": 300}
    return _spoilt(seed, rows, columns)


def flags_as_numbers(seed, rows=ROWS):
    def columns(random, _):
        shares = {"mobile": 0.5, "newsletter": 0.3, "staff": 0.02}
        return {name: (random.random(rows) < share).astype(int) for name, share in shares.items()}

    return _spoilt(seed, rows, columns)


def nearly_constant(seed, rows=ROWS):
    def columns(random, _):
        return {
            "tax_rate": np.where(random.random(rows) < 0.98, 20, random.choice([0, 5], rows)),
            "refund": np.where(random.random(rows) < 0.98, 0, random.lognormal(3, 1.2, rows).round(2)),
        }

    return _spoilt(seed, rows, columns)


def codes(seed, rows=ROWS):
    """Numbers that name things."""

    def columns(random, _):
        return {
            "account_no": random.permutation(rows) * 7 + 500_000,
            "zip": random.choice([10001, 30301, 60601, 94105, 98101], rows),
            "store_code": random.choice([110, 120, 905, 910], rows),
        }

    return _spoilt(seed, rows, columns)


def cohorts(seed, rows=ROWS):
    """Groups that differ in their dates, one of which stands for "never"."""
    random, groups = _groups(seed, rows, [0.4, 0.35, 0.25])
    joined = _around(random, groups, [17_000, 18_500, 18_500], 150).round().astype(np.int32)
    joined[7] = 2_932_896
    visits = _around(random, groups, [20, 20, 40], 3).round()
    return pl.DataFrame({"joined": pl.Series(joined).cast(pl.Date), "visits": visits, "label": groups})


def small_far_groups(seed, rows=ROWS):
    """Two groups of 2% each lie far out in one column. They are no wild values."""
    random, groups = _groups(seed, rows, [0.96, 0.02, 0.02])
    return pl.DataFrame({"load": _around(random, groups, [50, 150, 250]), "label": groups})


KINDS = (
    measurements,
    customers,
    embeddings,
    embeddings_as_columns,
    zero_inflated,
    counts,
    likert,
    likert_in_words,
    signed_heavy_tails,
    one_wild_value,
    sentinels,
    wild_value_in_a_heavy_tail,
    rare_categories,
    many_categories,
    flags_as_numbers,
    nearly_constant,
    codes,
    cohorts,
    small_far_groups,
)
