"""A message names only what its reader has: Python's keywords, flags, or the page's controls."""

import ast
import re
import warnings
from contextlib import nullcontext

import numpy as np
import pandas
import pytest

import hotpot
from hotpot.app.wording import TITLES, in_the_pages_words
from hotpot.data.files import open_file
from hotpot.jobs import ApplyJob, ClassifyJob, CompareJob, EncloseJob, FitJob, run
from hotpot.options.declaring import command_voice
from hotpot.options.voice import offers, speaking, spelled
from hotpot.output.notation.intervals import Entry, _drawn
from hotpot.output.report import remarks
from hotpot.rules.names import in_words
from hotpot.tables import Reading
from hotpot_core import InputError
from support import ROOT

COMMAND = command_voice(Reading, FitJob, CompareJob, EncloseJob, ApplyJob, ClassifyJob)
#: What means nothing to someone who does not code.
CODE = re.compile(
    r"\b[Ff]eatures?\b|(?<![\w-])--[a-z]|\b[a-z_]{2,}=(?!=)|\bX\b|\bparams\b|dropna|\w\(\)"
    r"|hotpot\.\w|hotpot (fit|classify)|predict_proba|pip install|Piecewise"
    r"|\b(sample_weight|class_weight|random_state|[xy]lim)\b"
)
LACKING = re.compile(r"more folds|bound a parameter|best pair|\b(learn|repeats|seed) (must|takes)")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("voices"), np.random.default_rng(0)
    count, kinds = 60, np.arange(60) % 2
    table = pandas.DataFrame(
        {
            "mass": (random.normal(10, 1, count) + 2 * kinds).round(2),
            "span": random.normal(5, 1, count).round(2),
            "change": random.normal(0, 1, count).round(2),
            "skewed": np.exp(random.normal(0, 2.5, count) + 3 * kinds).round(4),
            "age": random.integers(20, 80, count),
            "sex": random.choice(["F", "M"], count),
            "code": random.choice([1, 2], count),
            "kind": np.where(kinds, "ill", "well"),
            "stage": np.resize(["mild", "moderate", "severe"], count),
            "name": [f"P{n}" for n in range(count)],
            "flat": 1,
            "zero": 0,
            "blank": None,
            "x": random.normal(size=count).round(2),
            "early": [1.5 + n if n < 30 else None for n in range(count)],
            "late": [None if n < 30 else 1.5 + n for n in range(count)],
        }
    )
    table.to_csv(folder / "rows.csv", index=False)
    (folder / "wide.csv").write_text(
        "sample,A,B,C,D,E,F\nmass,1,2,-3,4,5,6\nspan,2,1,4,,6,5\nkind,a,a,a,b,b,b\n"
    )
    (folder / "iron.csv").write_text(
        "SiO2,TiO2,Al2O3,Fe2O3,FeO,MgO,CaO,Na2O,K2O\n50,2,15,12,9,7,10,3,1\n51,2,15,11,8,7,9,3,1\n"
    )
    return folder


def fit(**options):
    usual = {"features": ("mass", "span"), "label": "kind", "boundary": "line"}
    return FitJob(**usual | options, skips_gaps=True)


def enclose(**options):
    usual = {"features": ("mass", "span"), "boundary": "ellipse", "coverage": 0.8}
    return EncloseJob(**usual | options, skips_gaps=True)


def classify(**options):
    return ClassifyJob(**options, skips_gaps=True)


def score(condition="y > x", features=("mass", "span"), covariates=None, **options):
    model = hotpot.define({"ill": condition}, "well", features=features, covariates=covariates)
    return ApplyJob(model=model, **options, skips_gaps=True)


def all_that_is_said(job, path, **reading):
    """Return the error or the result's tables and remarks, and any warnings."""
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        try:
            result = run(job, open_file(str(path), Reading(**reading)))
            tables = result.sections().items()
            said = [text for title, rows in tables for row in rows for text in (title, *row)]
            if not isinstance(job, ClassifyJob):
                heading, lines = remarks(result.model.record())
                said += [heading, *lines]
        except InputError as error:
            said = [str(error)]
    return "\n".join(said + [str(each.message) for each in raised])


#: Jobs that the page can build, each with some words of what it must be told.
BAD_JOBS = [
    (fit(features=("mass", "mass")), "two different names, not 'mass', 'mass'"),
    (fit(features=("mass", "mass", "span"), axes="ternary"), "three different parts"),
    (fit(features=("mass", "span", "change"), axes="ternary"), "cannot be negative"),
    (fit(features=("mass", "1 + 2")), "depends on no column"),
    (fit(features=("mass", "ln(change)")), "has no finite value on line"),
    (fit(features=("mass", "height")), "no column 'height'"),
    (fit(features=("mass", "flat")), "is constant"),
    (fit(features=("mass", "blank")), "is empty"),
    (fit(features=("mass", "name")), "is not a number"),
    (fit(features=("early", "late")), "no rows with a value in every column"),
    (fit(features=("mass", "change"), axes="log"), "on a log axis"),
    (fit(features=("mass", "skewed")), "may fit better with “Scales” as linear, log"),
    (fit(axes="asinh:-1"), "cofactor must be a positive number"),
    (fit(label="mass"), "Column 'mass' has two roles"),
    (fit(features=("mass", "span/code"), label="code"), "Column 'code' has two roles"),
    (fit(label="name"), "looks like an ID"),
    (fit(label="flat"), "only one class"),
    (fit(groups="kind"), "Column 'kind' has two roles"),
    (fit(sample_weight="zero"), "weight or count is zero"),
    (fit(sample_weight="change"), "“Weight” must be finite"),
    (fit(counts="skewed"), "give “Weight”"),
    (fit(covariates=["mass"]), "'mass' is on an axis"),
    (fit(covariates=["x"]), "cannot be called x"),
    (fit(covariates=["age"], boundary="sigmoid"), "cannot move with age"),
    (fit(covariates=["age"], boundary="y = a*x + b"), "No formula has the covariate"),
    (fit(covariates=["age"], boundary="y > a*x and age > b"), "neither x nor y"),
    (fit(boundary="y = a*x + b*age"), "give “Covariates” as age"),
    (fit(boundary="y = a*x + mass"), "is a parameter, rename it"),
    (fit(boundary="y = a*x + `no such`"), "not the name of an axis"),
    (fit(boundary="y = 1/(x - 11) + a"), "pole"),
    (fit(boundary="auto", domain="x < 3"), "“Where it holds” belongs to one curve"),
    (fit(target="sensitivity >= -1.0", positive="ill"), "“Target” must be like"),
    (fit(target="sensitivity >= 0.9"), "needs a positive class"),
    (fit(positive="ill", prevalence=5.0), "“Prevalence” must be between"),
    (fit(label="stage", order=("mild", "mild", "severe")), "“Order of the classes” has 'mild'"),
    (fit(errors={"mass": "change"}), "the error of mass is negative"),
    (enclose(coverage=95.0), "“Share to hold” must be between"),
    (enclose(coverage=0.999), "too few rows"),
    (enclose(boundary="line"), "“The rows lie” as above"),
    (classify(), "name it with “Diagrams”"),
    (classify(diagrams=("tas",)), "“Your columns” as SiO2"),
    (score(features=("mass", "height")), "“Your columns” as height"),
    (score(features=None, label="kind"), "does not name its columns"),
    (score("y > x + sex", covariates=["sex"]), "put for each word the number"),
    (score(features=("mass", "ln(change)"), label="kind"), "has no finite value"),
    (score("y > ln(x - 11)", label="kind"), "undefined"),
    (score(label="stage"), "which the model does not know"),
]


@pytest.mark.parametrize(("job", "expected"), BAD_JOBS, ids=[words for _, words in BAD_JOBS])
def test_the_page_hears_only_of_what_it_has(folder, job, expected):
    with speaking(in_the_pages_words):
        said = all_that_is_said(job, folder / "rows.csv")
    assert expected in said
    assert not CODE.search(said)
    assert not LACKING.search(said)
    assert set(re.findall("“(.*?)”", said)) <= set(TITLES.values())


@pytest.mark.parametrize(
    ("job", "in_python", "in_the_command"),
    [
        (fit(boundary="y = a*x + mass"), "list it in params", "list it in --param."),
        (fit(features=("mass", "span", "age")), "axes='ternary'", "need --axes ternary"),
        (fit(features=None, label=None), "features='auto'", "or --features auto"),
        (fit(class_weight={"ill": -1}), "Each class_weight", "Each --class-weight"),
        (enclose(boundary="line"), "side='above'", "--side above"),
    ],
)
def test_python_and_the_command_each_hear_their_own(folder, job, in_python, in_the_command):
    for voice, expected in ((nullcontext(), in_python), (speaking(COMMAND), in_the_command)):
        with voice:
            assert expected in all_that_is_said(job, folder / "rows.csv")


def test_advice_is_only_for_those_who_can_follow_it():
    def offered():
        return [offers(name) for name in ("domain", "folds", "dropna")]

    assert offered() == [True, True, True]
    with speaking(COMMAND):
        assert offered() == [True, True, False]
        assert spelled("probability") == "probability"
    with speaking(in_the_pages_words):
        assert offered() == [True, False, False]


def test_the_columns_of_an_unnamed_model_can_be_given_as_advised(folder):
    path = folder / "rows.csv"
    advice = all_that_is_said(score(features=None, label="kind"), path)
    first, second = re.findall(r"'(\w+)': 'NAME'", advice)
    job = score(features=None, label="kind", columns={first: "mass", second: "span"})
    assert "Read 60 rows: kind from mass and span." in all_that_is_said(job, path)


def test_a_sample_of_a_transposed_table_is_in_a_column(folder):
    path = folder / "wide.csv"
    assert "holds -3 in column 4." in all_that_is_said(fit(axes="log"), path, transpose=True)
    assert "missing cell (column 5)" in all_that_is_said(score(), path, transpose=True)


def test_a_column_that_is_worked_out_in_pieces_is_told_in_words(folder):
    said = all_that_is_said(classify(diagrams=("tas",)), folder / "iron.csv")
    assert "Worked out Fe2O3T as Fe2O3, since the total shows that it includes FeO, for" in said
    assert in_words("2*Piecewise((max(a, b), a > 0), (piecewise((c, b < 1)), True)) + 1") == (
        "2*(max(a, b) if a > 0, else (c if b < 1)) + 1"
    )


def test_a_covariates_codes_are_told_from_what_they_count_as():
    model = hotpot.define({"ill": "y > x + sex"}, "well", covariates={"sex": (2, 1)})
    assert model.equation().endswith("sex = 1 if coded 1 and 0 if coded 2")


@pytest.mark.parametrize(
    ("interval", "expected"),
    [
        ((2.0, 3.0), "a from 2.0 to 3.0"),
        ((2.0, np.inf), "a at least 2.0"),
        ((-np.inf, 0.0), "a at most 0.0"),
        ((np.inf, np.inf), "no finite value of a"),
    ],
)
def test_draws_that_are_open_at_an_end_make_a_sentence(interval, expected):
    assert _drawn(Entry("a", 1.0, interval, True)) == expected


# The source

#: Each of these speaks only to Python's users or the command's, or writes code for them.
ONE_READER = (
    "hotpot/api/",
    "hotpot/cli/",
    "hotpot/options/forms.py",
    "hotpot/app/recipes.py",
    "hotpot_core/testing.py",
)
#: The start of each other text that the page cannot meet.
NOT_FOR_THE_PAGE = (
    # About arrays and frames, or a keyword, method or attribute of Python's alone
    "X and {}",
    "X has ",
    "X must ",
    "X could hold",
    "{} must have length",
    "y was given without X",
    "params must be a dict",
    "Each class has its own",
    "Only a probability is of one class",
    "Only a region from enclose has percentiles",
    # Given only if the voice offers it
    " hotpot.classify gives",
    " hotpot.read_table takes",
    " That is for hotpot.classify",
    ". dropna leaves",
    "Call uncertainty()",
    # The command's report, the log, and a reader that the extra `app` would have brought
    "Each feature alone",
    "noise in both features",
    "Reading this {} file needs",
)
#: These write code, markup or a value's repr.
NOT_PROSE = re.compile(r"\n|^\s*<|^\) AS |^Step\(|^np\.|^\[|^width=|dtype=|^, is_exact=")


def trees():
    for package in ("hotpot", "hotpot_core"):
        for path in (ROOT / package).rglob("*.py"):
            yield path.relative_to(ROOT).as_posix(), ast.parse(path.read_text(encoding="utf-8"))


def calls(tree, *names):
    return (
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) in names
    )


def texts(node):
    """Yield the strings under a node, with {} for each value, but no docstring or flag's help."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(
            each.value if isinstance(each, ast.Constant) else "{}" for each in node.values
        )
        for each in node.values:
            if isinstance(each, ast.FormattedValue):
                yield from texts(each.value)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif not (
        (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        or (isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("option", "required"))
    ):
        for child in ast.iter_child_nodes(node):
            yield from texts(child)


def test_no_message_has_a_flag_or_a_keyword_written_into_it():
    found = {
        (path, text)
        for path, tree in trees()
        if not path.startswith(ONE_READER)
        for text in texts(tree)
        if " " in text.strip() and CODE.search(text) and not NOT_PROSE.search(text)
    }
    assert not {each for each in found if not each[1].startswith(NOT_FOR_THE_PAGE)}
    needless = [own for own in NOT_FOR_THE_PAGE if not any(t.startswith(own) for _, t in found)]
    assert not needless


def test_the_command_can_spell_every_option_that_a_message_names():
    names = {
        call.args[0].value
        for _, tree in trees()
        if "hotpot.options.voice" in ast.dump(tree) or "hotpot.tables.questions" in ast.dump(tree)
        for call in calls(tree, "spelled", "named", "Answer")
        if isinstance(call.args[0], ast.Constant)
    }
    assert len(names) > 20
    with speaking(COMMAND):
        assert not [name for name in names if not spelled(name).startswith("--")]
