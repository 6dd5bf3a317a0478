"""The manual's examples run, and print what it says. test_install.py runs its sh blocks."""

import doctest
import importlib
import pkgutil
import re
import shlex
import shutil
from collections import Counter
from itertools import pairwise

import nbclient
import nbformat
import numpy as np
import pytest
from matplotlib import pyplot

import hotpot
import hotpot_core
from support import ROOT, blocks, shared_table

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("plugins/*/README.md")]


NUMBER = r"-?\d+(?:\.\d+)?"
INTERVAL = rf"({NUMBER})\$? to \$?({NUMBER})"
#: A line of parameters, in text or LaTeX. Their intervals come from draws; a score's do not.
SAMPLED = rf" = {NUMBER} \(|As a power law.*coefficient|\$ to \$"
#: How far an end of a sampled interval may move with other draws, as a share of its width.
#: Other seeds moved the manual's ends by up to 0.12, and by 0.23 for a fit with a target.
MONTE_CARLO_ERROR = 0.25


def tolerances(line):
    """Return how far each number in a line may differ on another processor."""
    noise = {}
    if re.search(SAMPLED, line):
        for interval in re.finditer(INTERVAL, line):
            low, high = float(interval[1]), float(interval[2])
            widths = high - low, high - low
            if re.search(rf"coefficient {NUMBER} \($", line[: interval.start()]):
                widths = np.array([low, high]) * np.log(high / low)  # it is drawn as a logarithm
            for end, width in enumerate(widths, start=1):
                noise[interval.start(end)] = MONTE_CARLO_ERROR * width
    found = []
    for number in re.finditer(NUMBER, line):
        decimals = len(number[0].partition(".")[2])
        last_digit = 1.5 * 10.0**-decimals if decimals else 0
        found.append(max(0.01 * abs(float(number[0])), last_digit, noise.get(number.start(), 0)))
    return found


def assert_prints(expected, got):
    """The words must be the same. Numbers may differ as they do on another processor."""
    wanted, found = expected.splitlines(), got.splitlines()
    if wanted[-1:] in ([], ["..."]):
        wanted, found = wanted[:-1], found[: len(wanted[:-1])]
    words = [[re.sub(NUMBER, "0", line).split() for line in lines] for lines in (wanted, found)]
    assert words[0] == words[1], got
    for lines in zip(wanted, found, strict=True):
        shown, printed = (np.array(re.findall(NUMBER, line), float) for line in lines)
        assert np.all(np.abs(printed - shown) <= tolerances(lines[0])), f"{lines[0]}\nin\n{got}"


@pytest.mark.parametrize(
    ("shown", "close", "wrong"),
    [
        ("a = 0.744 (0.35 to 1.14)", "a = 0.745 (0.31 to 1.20)", "a = 1.1 (0.74 to 0.75)"),
        ("a = 0.744 (0.35 to 1.14)", "a = 0.743 (0.40 to 1.14)", "a = 0.76 (0.35 to 1.14)"),
        ("$0.744$ & $0.35$ to $1.14$", "$0.744$ & $0.3$ to $1.2$", "$0.744$ & $0.60$ to $0.90$"),
        ("AUC 0.931 (0.891 to 0.956)", "AUC 0.932 (0.892 to 0.956)", "AUC 0.931 (0.902 to 0.956)"),
        ("20 rows, p = 0.0009", "20 rows, p = 0.0008", "21 rows, p = 0.0009"),
        (
            "As a power law: coefficient 814.7 (400 to 2400), exponent -1.29 (-1.65 to -1.04)",
            "As a power law: coefficient 814.6 (400 to 2600), exponent -1.29 (-1.69 to -1.04)",
            "As a power law: coefficient 814.7 (400 to 2400), exponent -1.29 (-2.65 to -1.04)",
        ),
    ],
)
def test_rounding_and_sampling_pass_but_a_wrong_number_fails(shown, close, wrong):
    assert_prints(shown, close)
    with pytest.raises(AssertionError):
        assert_prints(shown, wrong)


@pytest.mark.parametrize(
    "page",
    [page for page in sorted(PAGES) if {"python", "console"} & dict(blocks(page)).keys()],
    ids=lambda page: page.name,
)
def test_examples(page, cli, capsys, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    names = {}
    for (language, code), (following, output) in pairwise([*blocks(page), ("", "")]):
        if language == "python":
            exec(code, names)
            printed = capsys.readouterr().out
            if following == "text":
                assert_prints(output, printed)
        elif language == "console":
            for step in re.split(r"^\$ hotpot ", code, flags=re.M)[1:]:
                command, _, expected = step.partition("\n")
                result = cli(*shlex.split(command))
                assert result.code == 0, result.err
                assert_prints(expected, result.out)
    pyplot.close("all")


def test_the_basalt_example_on_real_rocks():
    text = (ROOT / "docs" / "examples.md").read_text(encoding="utf-8")
    fields = hotpot.fit(*shared_table("classes/basalt_ti_v"), "y = a*x")
    score = fields.evaluate(*shared_table("classes/basalt_ti_v_test")).accuracy
    stated = float(re.search(rf"scores\s({NUMBER}) on his", text)[1])
    assert score == pytest.approx(stated, abs=0.01)


def test_the_notebook(tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)  # so that the kernel draws inline
    notebook = nbformat.read(ROOT / "examples" / "s-curve.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    kinds = Counter(kind for output in outputs for kind in output.get("data", ()))
    assert (kinds["image/png"], kinds["text/latex"]) == (4, 1)
    pages = [output.get("data", {}).get("text/html", "") for output in outputs]
    assert sum("image/gif" in page for page in pages) == 2
    printed = "".join(output.get("text", "") for output in outputs)
    own, new, full_own, full_new = map(float, re.findall(NUMBER, printed))
    assert own > 0.58 > 0.53 > new
    assert own > full_own > 0.53 > full_new


def test_docstrings():
    tried = 0
    for package in (hotpot, hotpot_core):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            module = importlib.import_module(found.name)
            failed, attempted = doctest.testmod(module, extraglobs={"hotpot": hotpot, "np": np})
            assert not failed
            tried += attempted
    assert tried > 15


def prose(page):
    """Return a page without its code, in which table["predict"](rows) is no link."""
    return re.sub(r"^```.*?^```$", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page).lower(), re.M)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_links_lead_somewhere():
    for page in PAGES:
        for link in re.findall(r'(?:\]\(|src=")([\w./#-]+)[)"]', prose(page)):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), (page, link)
            if anchor:
                assert anchor in anchors(target), (page, link)


def test_the_api_page_has_every_public_name():
    text = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in hotpot.__all__ if f"`{name}" not in text] == ["__version__"]
