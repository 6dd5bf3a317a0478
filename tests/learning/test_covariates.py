"""Edges that move with further columns."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.model_selection import cross_val_score

import hotpot

FORMULA = "y = a*x + b + c*age + d*sex"
ROLES = {"features": ("p", "q"), "covariates": ["age", "sex"]}


def patients(rows=2000, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 2)), columns=["p", "q"])
    table = table.assign(age=random.uniform(20, 80, rows), sex=random.choice(["F", "M"], rows))
    edge = 0.5 * table.p + 0.03 * (table.age - 50) - 0.6 * (table.sex == "M")
    return table.assign(ill=3 * (table.q - edge) > random.logistic(size=rows))


@pytest.mark.parametrize("rows", [500, 5000, 60_000])
def test_a_line_agrees_with_logistic_regression(rows):
    table = patients(rows)
    design = np.column_stack([table.p, np.ones(rows), table.age, table.sex == "M", table.q])
    peer = sm.Logit(table.ill.to_numpy(), design).fit(disp=0)
    *terms, of_q = peer.params
    expected = -np.array(terms) / of_q
    by_terms = np.column_stack([-np.eye(4), -expected]) / of_q  # the delta method
    errors = np.sqrt(np.diag(by_terms @ peer.cov_params() @ by_terms.T))
    model = hotpot.fit(table, "ill", FORMULA, **ROLES)
    assert (np.abs(list(model.params.values()) - expected) < 0.4 * errors).all()
    assert np.abs(model.predict_proba()[:, 1] - peer.predict()).mean() < 0.4 / np.sqrt(rows)
    widths = np.ptp(list(model.uncertainty().params.values()), axis=1)
    assert widths == pytest.approx(2 * 1.645 * errors, rel=0.2)


def test_a_pole_that_moves_with_redshift_is_recovered():
    random = np.random.default_rng(0)
    x, y, z = random.uniform([[-1.5], [-1.2], [0]], [[0.6], [1.4], [3]], (3, 3000))
    label = (x < 0.02 + 0.18 * z) & (y < 0.61 / (x - 0.02 - 0.18 * z) + 1.2)
    formula = "x < b + c*z and y < a/(x - b - c*z) + d"
    model = hotpot.fit({"p": x, "q": y, "z": z}, label, formula, covariates="z")
    assert model.accuracy > 0.998
    assert model.params == pytest.approx({"a": 0.61, "b": 0.02, "c": 0.18, "d": 1.2}, abs=0.04)
    assert model.params["c"] == pytest.approx(0.18, abs=0.01)


@pytest.mark.parametrize("rows", [1000, 40_000])
def test_each_sex_may_have_a_comparison_of_its_own(rows):
    table = patients(rows).assign(ill=lambda t: t.q > np.where(t.sex == "M", 0.5 * t.p, 0.4))
    formula = "(sex == 1 and y > a*x + b) or (sex != 1 and y > c)"
    model = hotpot.fit(table, "ill", formula, features=("p", "q"), covariates=["sex"])
    assert model.params == pytest.approx({"a": 0.5, "b": 0, "c": 0.4}, abs=0.03)


def test_a_reference_limit_moves_with_age_as_quantile_regression_s_does():
    def donors(rows, seed):
        return patients(rows, seed).assign(q=lambda t: t.q + 0.05 * t.age)

    table, fresh = donors(2000, 0), donors(40_000, 1)
    roles = {"features": ("p", "q"), "covariates": ["age"]}
    limit = hotpot.enclose(table, "y = a + c*age", 0.9, side="below", **roles)
    peer = sm.QuantReg(table.q, sm.add_constant(table.age)).fit(0.9)
    assert (np.abs(list(limit.params.values()) - peer.params) < peer.bse / 2).all()
    disc = hotpot.enclose(table, "(x - a)^2 + (y - b - c*age)^2 < r^2", 0.9, **roles)
    assert disc.params["c"] == pytest.approx(0.05, abs=0.005)
    for model in (limit, disc):
        held = pd.Series(model.predict(fresh) == "inside").groupby(fresh.age // 20).mean()
        assert held.tolist() == pytest.approx([0.9] * 3, abs=0.025)


def test_neither_a_covariate_s_name_nor_its_units_nor_its_words_change_the_fit():
    table = patients(500)
    model = hotpot.fit(table, "ill", FORMULA, **ROLES)
    other = table.assign(**{"Age (s)": 3e7 * table.age + 1e9, "sex": table.sex == "F"})
    formula, names = "y = a*x + b + c*`Age (s)` + d*sex", ["Age (s)", "sex"]
    twin = hotpot.fit(other, "ill", formula, features=("p", "q"), covariates=names)
    assert twin.predict_proba() == pytest.approx(model.predict_proba(), abs=0.005)
    covariates = {"sex": ("M", "F"), "age": None}
    flipped = hotpot.fit(table, "ill", FORMULA, features=("p", "q"), covariates=covariates)
    assert flipped.params["d"] == pytest.approx(-model.params["d"], abs=0.005)


def test_a_saved_model_and_a_pickle_carry_them(tmp_path):
    model = hotpot.fit(table := patients(400), "ill", FORMULA, **ROLES)
    intervals = model.uncertainty().params
    model.save(tmp_path / "m.json")
    for twin in (hotpot.load(tmp_path / "m.json"), pickle.loads(pickle.dumps(model))):
        men = table[table.sex == "M"]  # whose one word must still count as 1
        assert np.array_equal(twin.predict_proba(men), model.predict_proba()[men.index])
        assert (twin.equation(), twin.uncertainty().params) == (model.equation(), intervals)
        assert (twin.covariates, twin.columns) == (("age", "sex"), ("p", "q", "age", "sex"))


def test_a_defined_rule_switches_on_its_edges():
    regions = {"quiet": "(z < 0.5 and y > x) or (z >= 0.5 and y > x - 0.1*z)"}
    rule = hotpot.define(regions, "forming", ("V - J", "U - V"), covariates=["z"])
    table = {"U": [21.96] * 3, "V": [21.0] * 3, "J": [20.0] * 3, "z": [0.49, 0.5, np.nan]}
    found = hotpot.classify(table, rule)
    assert found[rule.name].tolist() == ["forming", "quiet", None]
    assert found.reasons[rule.name][2] == "z is missing"


def test_it_works_in_scikit_learn_and_in_a_comparison():
    table = patients(600)
    estimator = hotpot.HotpotClassifier(FORMULA, covariates=["age", "sex"])
    assert cross_val_score(estimator, table.drop(columns="ill"), table.ill, cv=3).mean() > 0.83
    true = hotpot.define({True: "y > 0.5*x + 0.03*(age - 50)"}, False, ("p", "q"), covariates="age")
    scores = hotpot.compare(table, "ill", [FORMULA, "y = a*x + b", true], **ROLES)
    accuracy = {each.name: each.accuracy for each in scores}
    assert accuracy[FORMULA] > accuracy["y = a*x + b"] + 0.03
    assert accuracy[FORMULA] == pytest.approx(accuracy["logistic regression"], abs=0.01)
    assert accuracy[true.name] == pytest.approx(np.mean(true.predict(table) == table.ill))


def test_the_command_reads_a_file_s_own_spellings(cli, tmp_path):
    table = patients(400)
    typed = table.rename(columns={"age": "Age"}).assign(
        sex=table.sex.map({"F": "female", "M": "male"})
    )
    typed.loc[::7, "sex"] = typed.sex[::7].str.upper()
    typed.to_csv(path := tmp_path / "t.csv", index=False)
    options = ["--covariate", "age", "--covariate", "sex", "--label", "ill", "--no-cv"]
    cli("fit", path, "--boundary", FORMULA, *options, "-o", saved := tmp_path / "m.json")
    expected = hotpot.fit(table, "ill", FORMULA, **ROLES)
    assert hotpot.load(saved).params == pytest.approx(expected.params)
    cli("predict", saved, path, "-o", tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv").prediction.tolist() == expected.predict().tolist()


@pytest.mark.parametrize(
    ("formula", "changes", "message"),
    [
        ("sigmoid", {}, r"turned cannot move with age.*'y = a\*x \+ b \+ c\*age'"),
        ("a*x + c*age + d*sex", {}, "turned cannot move"),
        ("y = a*x + b + c*age", {}, "No formula has the covariate 'sex'"),
        (FORMULA, {"covariates": ["age"]}, r"'sex' is a column.*covariates=\['sex'\]"),
        (FORMULA, {"covariates": ["height"]}, "covariate is missing.*'height'"),
        (FORMULA, {"covariates": ["p"]}, "'p' is on an axis"),
        ("y = a*x + c*site", {"covariates": ["site"]}, "'site' must hold numbers or two"),
        ("y = a*x + c*year", {"covariates": ["year"]}, "'year' is constant"),
        ("y = a*x + c*gaps", {"covariates": ["gaps"]}, "'gaps' has NaN"),
        ("y = a*x + c*code", {"covariates": ["code"]}, "'code' holds 1 or 2, but 9 in 30"),
        ("age > k and y > a + d*sex", {}, "k cannot be learned"),
    ],
)
def test_what_cannot_be_fitted_is_named(formula, changes, message):
    table = patients(90).assign(site=list("ABC") * 30, year=2020, gaps=[1, 2, None] * 30)
    table["code"] = [1, 2, 9] * 30
    with pytest.raises(hotpot.InputError, match=message):
        hotpot.fit(table, "ill", formula, **ROLES | changes)


def test_what_cannot_be_predicted_is_named():
    model = hotpot.fit(table := patients(200), "ill", FORMULA, **ROLES)
    for X, message in [
        (table.drop(columns="age"), "move with the covariate 'age'"),
        (table.assign(sex="unknown"), "sex is neither F nor M.*'unknown'"),
        (table.assign(age=np.nan), "'age' has NaN"),
        (table[["p", "q"]].to_numpy(), "covariates included"),
    ]:
        with pytest.raises(hotpot.InputError, match=message):
            model.predict(X)
    rule = hotpot.define({"a": "y > sex"}, "b", ("p", "q"), covariates=["sex"])
    with pytest.raises(hotpot.InputError, match=r"covariates=\{'sex': \('F', 'M'\)\}"):
        rule.predict(table)


def test_with_weak_features_the_intervals_are_still_those_of_logistic_regression():
    """A prior on the slope itself, and not on the angle, would draw them towards the vertical."""
    random, ends = np.random.default_rng(0), []
    for _ in range(6):
        table = pd.DataFrame(random.normal(size=(400, 4)), columns=["p", "q", "age", "sex"])
        ill = 0.55 * (table.q - table.p - table.age) > random.logistic(size=400)
        peer = sm.Logit(ill, sm.add_constant(table)).fit(disp=0)
        _, of_p, of_q, *_ = random.multivariate_normal(peer.params, peer.cov_params(), 10_000).T
        own = hotpot.fit(table, ill, FORMULA, **ROLES).uncertainty().params["a"]
        ends.append(own / np.quantile(-of_p / of_q, [0.05, 0.95]))
    assert np.median(ends, axis=0) == pytest.approx([1, 1], abs=0.1)


def test_a_limit_that_moves_with_a_covariate_alone_is_drawn_level():
    table, roles = patients(300), {"features": ("p", "q"), "covariates": ["age"]}
    limit = hotpot.enclose(table, "y = a + b*age", side="below", **roles)
    [field] = limit.outline(at={"age": 60})["inside"]
    assert field[:, 1].max() == pytest.approx(limit.params["a"] + 60 * limit.params["b"])
