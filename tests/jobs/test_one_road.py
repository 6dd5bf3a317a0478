"""Python, the command and the page's recipes do one job alike."""

import contextlib
import inspect
import io
import shlex
from dataclasses import fields

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import hotpot
from hotpot.app import recipes
from hotpot.jobs import CompareJob, CrossValidateJob, EncloseJob, FitJob, run
from hotpot.models.model import Model
from hotpot.tables import Reading

LINE = "y = a*x + b"
SUBJECTS = {
    "numbered": lambda n: n + 1,
    "long": lambda n: 1237654321987654321 + 7 * n,
    "lettered": lambda n: np.char.add("P", (n + 1).astype(str)),
}


def random_table(seed, subjects="numbered", labels=("ill", "well"), has_gaps=False):
    random, rows = np.random.default_rng(seed), 120
    p, q = random.lognormal(0, 0.5, (2, rows)).round(3)
    is_first = np.log(q / p) + 0.3 * random.logistic(size=rows) > 0
    table = pd.DataFrame(
        {
            "subject": SUBJECTS[subjects](random.integers(0, 25, rows)),
            "p": p,
            "CA-125": q,
            "kind": np.where(is_first, *labels),
            "w": random.uniform(0.5, 2, rows).round(2),
            "n": random.integers(1, 4, rows),
        }
    )
    table["age"], table["p_err"] = random.integers(20, 80, rows), (0.03 + 0.05 * p).round(3)
    table["stage"] = np.digitize(np.log(q / p) + 0.2 * random.logistic(size=rows), [-0.4, 0.4])
    if has_gaps:
        table.loc[random.choice(rows, 4), "p"] = np.nan
        table.loc[random.choice(rows, 4), "w"] = np.nan
    return table


@st.composite
def jobs(draw):
    """Return a kind of job, its options, and a table for it."""

    def maybe(**choices):
        picked = {name: draw(st.sampled_from([None, *each])) for name, each in choices.items()}
        return {name: value for name, value in picked.items() if value is not None}

    labels = draw(st.sampled_from([("ill", "well"), (10, 2), ("-x", "it's")]))
    table = random_table(
        draw(st.integers(0, 99)), draw(st.sampled_from(list(SUBJECTS))), labels, draw(st.booleans())
    )
    options = maybe(groups=["subject"], sample_weight=["w"], counts=["n"])
    options |= maybe(axes=["log", ("linear", "asinh:0.5")], params=[{"b": (-5.0, 5.0)}])
    options["features"] = draw(st.sampled_from([("p", "CA-125"), ("p", "`CA-125` + p")]))
    options |= maybe(covariates=[("age",)])
    options["boundary"] = f"{LINE} + c*age" if "covariates" in options else LINE
    if draw(st.booleans()):
        table["p"] = table["p"].where(~(table["p"] < 0.6), "<0.6")
    if draw(st.booleans()):
        options |= {"side": "below", **maybe(coverage=[0.8])}
        if draw(st.booleans()):
            options |= {"label": "kind", "inside": labels[0]}
        return EncloseJob, options, table
    options |= {"label": "kind", **maybe(folds=[3], errors=[{"p": "p_err"}, {"p": "10%"}])}
    if draw(st.booleans()):
        options |= {"label": "stage", "order": (labels := (0, 1, 2))}
    options |= maybe(positive=[labels[0], labels[-1]])
    if "positive" in options:
        options |= maybe(target=["sensitivity >= 0.8"], prevalence=[0.1])
    else:
        options |= maybe(class_weight=["balanced", {labels[0]: 3.0}])
    return FitJob, options, table


def in_python(function, table, options):
    options = options | {"y": options.get("label")}
    taken = {
        name: options[name] for name in inspect.signature(function).parameters if name in options
    }
    return function(table, **taken)


def saved(model, path):
    model.save(path)
    return path.read_text(encoding="utf-8")


@settings(max_examples=30, phases=[Phase.generate])
@given(jobs())
def test_a_random_job_gives_one_result_by_every_road(cli, tmp_path, monkeypatch, drawn):
    kind, options, table = drawn
    table.to_csv("t.csv", index=False)
    complete = table.dropna(subset=["p", *filter(None, [options.get("sample_weight")])])
    for_rule = {name: value for name, value in options.items() if name != "prevalence"}
    model = in_python(hotpot.fit if kind is FitJob else hotpot.enclose, complete, for_rule)
    expected = saved(model, tmp_path / "python.json")

    job = kind(**options, skips_gaps=True)
    study = run(job, hotpot.read_table("t.csv"))
    assert saved(study.model, tmp_path / "page.json") == expected

    line = recipes.commands(study, Reading(), "t.csv", None).splitlines()[0]
    printed = cli(*shlex.split(line.replace("--plot figure.png", ""))[1:])
    assert printed.code == 0, printed.err
    assert (tmp_path / "model.json").read_text(encoding="utf-8") == expected

    script, names, out = recipes.script(study, Reading(), "t.csv", None), {}, io.StringIO()
    with contextlib.redirect_stdout(out):
        exec(script.partition("\ndrawn")[0], names)  # all but the figure
    assert saved(names["model"], tmp_path / "script.json") == expected

    if kind is FitJob:
        held_out = in_python(hotpot.cross_validate, complete, options)
        assert str(study.held_out) == str(held_out)
        assert str(held_out) in out.getvalue()
        assert held_out.stated("accuracy") in printed.out


@pytest.mark.parametrize(
    ("function", "kind"),
    [
        (hotpot.fit, FitJob),
        (hotpot.cross_validate, CrossValidateJob),
        (hotpot.compare, CompareJob),
        (hotpot.enclose, EncloseJob),
    ],
)
def test_a_functions_keywords_are_its_jobs_fields(function, kind):
    defaults = {each.name: each.default for each in fields(kind)}
    for name, parameter in inspect.signature(function).parameters.items():
        if (
            name not in ("X", "y", "axes", "boundaries")
            and parameter.default is not parameter.empty
        ):
            assert parameter.default == defaults[name]


@pytest.mark.parametrize("role", ["groups", "counts", "sample_weight"])
def test_a_columns_name_serves_for_its_values(role):
    table = random_table(0)[["p", "CA-125", "kind", "n"]]
    by_name = hotpot.cross_validate(table, "kind", LINE, **{role: "n"})
    X = table[["p", "CA-125"]]
    assert str(by_name) == str(hotpot.cross_validate(X, table.kind, LINE, **{role: table.n}))
    assert str(by_name) != str(hotpot.cross_validate(X, table.kind, LINE))
    model = hotpot.fit(X, table.kind, LINE)
    assert str(model.evaluate(table, "kind", **{role: "n"})) == str(
        model.evaluate(X, table.kind, **{role: table.n})
    )


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize("first", [1237654321987654321, 2**63 + 5])
def test_long_ids_stay_apart(tmp_path, suffix, first):
    ids, path = [first + 7 * n for n in range(100)], tmp_path / f"t{suffix}"
    frame = pd.DataFrame({"id": ids, "p": np.arange(100.0), "q": 1.5})
    frame.to_csv(path, index=False) if suffix == ".csv" else frame.to_parquet(path)
    assert hotpot.read_table(path)["id"].tolist() == ids


def test_mixed_ids_are_names_and_other_mixtures_stay_text(tmp_path):
    (path := tmp_path / "t.csv").write_text(
        "id,p,q,r\n101,1,2,3.5\n102,2,3,bdl\n102b,3,1,4\n7,2,2,1\n"
    )
    table = hotpot.read_table(path)
    assert table["id"].tolist() == ["101", "102", "102b", "7"]
    with pytest.warns(UserWarning, match="'r' is left as text"):
        frame = table.to_pandas()
    assert frame.r.tolist() == ["3.5", "bdl", "4", "1"]
    assert frame.p.tolist() == [1, 2, 3, 2]


def test_a_message_spells_an_option_as_its_reader_would(cli, tmp_path):
    (tmp_path / "t.csv").write_text("a,b,kind\n1,2,x\n2,bdl,y\n3,1,x\n4,4,y\n")
    assert "--missing bdl" in cli("fit", "t.csv").err
    with pytest.raises(hotpot.InputError, match="missing='bdl'"):
        hotpot.fit(hotpot.read_table("t.csv"), "kind")


def test_what_a_model_lacks_is_no_attribute():
    diagram = hotpot.get_diagram("tas")
    assert not any(hasattr(diagram, name) for name in ("accuracy", "rows", "confusion", "angle"))
    with pytest.raises(hotpot.InputError, match="learned nothing"):
        diagram.accuracy  # noqa: B018


def test_a_diagram_needs_no_citation_for_its_frame_and_names(tmp_path):
    from hotpot.models.records import of_diagram

    diagram = hotpot.Diagram(
        "mine", {"low": "y < x"}, "high", ("a", "b"), "", frame=((0, 7), (0, 9))
    )
    Model.of_record(of_diagram(diagram)).save(tmp_path / "m.json")
    drawn = hotpot.load(tmp_path / "m.json").plot({"a": [1, 2], "b": [2, 1]})
    assert (drawn.ax.get_xlim(), drawn.ax.get_ylim()) == ((0, 7), (0, 9))
    assert {label.get_text() for label in drawn.labels} == {"low", "high"}
    plt.close(drawn.figure)


def test_single_precision_keeps_its_side_of_an_edge(tmp_path):
    g = np.arange(1500, 2300) / 100
    stars = pd.DataFrame({"u": np.round(g + 0.6, 2), "g": g}, dtype="float32")
    stars.to_parquet(tmp_path / "t.parquet")
    rule = hotpot.define({"wrong": "x < 0.6"}, "right", ("u - g", "g"))
    for table in (stars, hotpot.read_table(tmp_path / "t.parquet")):
        assert set(rule.predict(table)) == {"right"}


def test_the_best_pair_passes_over_text_in_a_frame():
    table = random_table(0, "lettered").drop(columns=["age", "p_err", "stage"])
    assert hotpot.fit(table, "kind", "line", features="auto").features == ("p", "CA-125")


def test_a_formula_feature_in_a_condition_gets_advice():
    with pytest.raises(hotpot.InputError, match="`u - g`"):
        hotpot.define({"blue": "u - g < 0.6"}, "red", ("u - g", "g"))
