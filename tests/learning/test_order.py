"""Classes in order."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from statsmodels.miscmodels.ordinal_model import OrderedModel

import hotpot
from support import shared_data

LINE, STAGES, FEATURES = "y = a*x + b", ["none", "mild", "moderate", "severe"], ("p", "q")


def patients(rows=600, seed=0, by_age=0.0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 3)), columns=["p", "q", "age"])
    score = table.q - 0.5 * table.p - by_age * table.age + random.logistic(size=rows) / 3
    return table.assign(stage=np.take(STAGES, np.digitize(score, [-0.6, 0.3, 0.8])))


def fitted(table, boundary=LINE, **options):
    return hotpot.fit(table, "stage", boundary, features=FEATURES, **{"order": STAGES} | options)


@pytest.mark.parametrize(("rows", "by_age"), [(600, 0), (8000, 0), (600, 0.4)])
def test_lines_agree_with_the_proportional_odds_model(rows, by_age):
    table, names = patients(rows, by_age=by_age), ["p", "q", "age"][: 2 + bool(by_age)]
    stages = pd.Series(pd.Categorical(table.stage, STAGES, ordered=True))
    peer = OrderedModel(stages, table[names], distr="logit")
    found = peer.fit(method="newton", disp=0)
    model = fitted(table, f"{LINE} + c*age", covariates=["age"]) if by_age else fitted(table)
    cuts = peer.transform_threshold_params(found.params.to_numpy())[1:-1] / found.params["q"]
    within = 0.4 / np.sqrt(rows)  # a third of a standard error
    assert [step.label for step in model.steps] == STAGES[:-1]
    for step, cut in zip(model.steps, cuts, strict=True):
        slopes = -found.params[names].drop("q") / found.params["q"]
        expected = dict(zip("ac", slopes, strict=False)) | {"b": cut}
        assert step.params == pytest.approx(expected, abs=within)
    chances = pd.DataFrame(model.predict_proba(), columns=model.classes)[STAGES]
    assert np.abs(chances - found.predict(table[names]).to_numpy()).to_numpy().mean() < within / 2
    assert chances.sum(axis=1).tolist() == pytest.approx([1] * rows)


@pytest.mark.parametrize(
    "boundary", ["sigmoid", "auto", "ellipse", "y = a*x^2 + b*x + c", "x > a and y < b", "y < b"]
)
def test_no_step_crosses_another(boundary):
    rule = fitted(patients(), boundary).rule
    grid = tuple(np.random.default_rng(0).standard_cauchy((2, 20_000)).clip(-1e3, 1e3))
    held = [region.holds(region.margin(grid)) for region in rule.regions]
    assert len({region.shape.name for region in rule.regions}) == 1
    for earlier, later in pairwise(held):
        assert (later >= earlier).all()
        assert (later > earlier).any()


def test_rings_share_a_centre():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform(-3, 3, (1500, 2)), columns=FEATURES)
    radii = np.hypot(table.p - 0.5, table.q) + 0.05 * random.logistic(size=1500)
    table["stage"] = np.take(STAGES, np.digitize(radii, [1, 1.5, 2.2]))
    found = [step.params for step in fitted(table, "(x - a)^2 + (y - b)^2 < r^2").steps]
    for params, radius in zip(found, [1, 1.5, 2.2], strict=True):
        assert params == pytest.approx({"a": 0.5, "b": 0, "r": radius}, abs=0.04)


def test_the_order_reversed_and_counts_give_the_same_boundaries():
    table = patients(300)
    cuts = [step.params["b"] for step in fitted(table).steps]
    backwards = fitted(table, order=STAGES[::-1])
    assert [step.params["b"] for step in backwards.steps] == pytest.approx(cuts[::-1], abs=0.01)
    counts = np.arange(300) % 3
    counted, repeated = fitted(table, counts=counts), fitted(table.loc[table.index.repeat(counts)])
    assert counted.predict_proba(table) == pytest.approx(repeated.predict_proba(table), abs=1e-6)


@pytest.mark.parametrize("boundary", [LINE, "line"])
def test_the_printed_steps_keep_one_slope(boundary):
    for seed in range(5):
        lines = fitted(patients(seed=seed), boundary).equation().splitlines()[:-1]
        assert len({line.split("<= ")[1].split("*")[0] for line in lines}) == 1


@pytest.mark.parametrize("positive", ["none", "severe"])
def test_a_target_moves_its_own_step_and_no_probability(positive):
    table, fresh = patients(2000), patients(30_000, seed=1)
    plain, model = fitted(table), fitted(table, positive=positive, target="sensitivity >= 0.9")
    assert model.classes.tolist() == sorted(STAGES)
    assert model.evaluate(fresh, "stage").sensitivity == pytest.approx(0.9, abs=0.03)
    assert np.array_equal(model.predict_proba(), plain.predict_proba())
    far = 0 if positive == "severe" else -1
    assert model.steps[far].params == pytest.approx(plain.steps[far].params)
    cuts = [step.params["b"] for step in model.steps]
    assert cuts == sorted(cuts)


def test_a_saved_model_keeps_its_probabilities_and_intervals(tmp_path):
    model = fitted(table := patients(300), positive="severe", target="sensitivity >= 0.9")
    intervals = str(model.uncertainty())
    model.save(tmp_path / "m.json")
    loaded = hotpot.load(tmp_path / "m.json")
    assert np.array_equal(loaded.predict_proba(table), model.predict_proba())
    assert str(loaded.uncertainty()) == intervals


def test_steps_that_are_not_parallel_get_a_warning():
    table = patients(1500)
    assert not fitted(table).uncertainty().warnings
    table["stage"] = np.select(
        [table.q < -0.5, table.p + 0.3 * table.q > 0.5], ["none", "severe"], "mild"
    )
    assert fitted(table, order=["none", "mild", "severe"]).uncertainty().warnings


def test_ordered_categories_get_a_hint():
    table = patients(200)
    table["stage"] = pd.Categorical(table.stage, STAGES, ordered=True)
    assert any(f"order={STAGES}" in hint for hint in fitted(table, order=None).hints())
    assert not any("order=" in hint for hint in fitted(table).hints())


def test_the_fibrosis_field_holds_some_of_its_patients():
    table = pd.read_csv(shared_data("fields/liver.csv")).dropna()
    table = table[~table.Category.str.contains("suspect")]
    model = hotpot.fit(table, "Category", order=sorted(set(table.Category)))
    assert model.confusion[2, 2] >= 5


def test_the_command_takes_an_order(cli, tmp_path):
    (table := patients(300)).drop(columns="age").to_csv(path := tmp_path / "t.csv", index=False)
    cli("fit", path, "--order", *STAGES, "--boundary", LINE, "-o", tmp_path / "m.json")
    assert hotpot.load(tmp_path / "m.json").equation() == fitted(table).equation()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": STAGES[:3]}, "omits 'severe'"),
        ({"order": [*STAGES, "mild"]}, "'mild' more than once"),
        ({"order": [*STAGES, "sever"]}, "no label 'sever'"),
        ({"order": "mild"}, "takes a list"),
        ({"positive": "mild"}, "first or the last"),
        ({"boundary": "y = a*x"}, "differ by an offset"),
        ({"boundary": dict.fromkeys(STAGES[:3], LINE)}, "same shape"),
        ({"boundary": "sigmoid", "learn": "angle"}, "free to move"),
    ],
)
def test_what_cannot_be_fitted_is_named(options, message):
    with pytest.raises(hotpot.InputError, match=message):
        fitted(patients(100), **options)
