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


def assert_prints(expected, got):
    """The words must be the same. Numbers may differ as they do on another processor."""
    wanted, found = expected.splitlines(), got.splitlines()
    if wanted[-1:] in ([], ["..."]):
        wanted, found = wanted[:-1], found[: len(wanted[:-1])]
    words = [[re.sub(NUMBER, "0", line).split() for line in lines] for lines in (wanted, found)]
    assert words[0] == words[1], got
    for lines in zip(wanted, found, strict=True):
        shown, printed = (np.array(re.findall(NUMBER, line), float) for line in lines)
        ends = re.findall(rf"({NUMBER})\$? to \$?({NUMBER})", lines[0])
        sampling = max([float(high) - float(low) for low, high in ends], default=0) / 2
        assert printed == pytest.approx(shown, rel=0.01, abs=sampling), got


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
    assert any("image/gif" in output.get("data", {}).get("text/html", "") for output in outputs)
    own, new = (float(output["text"].split()[-1]) for output in outputs if "text" in output)
    assert own > 0.58 > 0.53 > new


def test_docstrings():
    tried = 0
    for package in (hotpot, hotpot_core):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            module = importlib.import_module(found.name)
            failed, attempted = doctest.testmod(module, extraglobs={"hotpot": hotpot, "np": np})
            assert not failed
            tried += attempted
    assert tried > 15


def test_links_lead_somewhere():
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        for link in re.findall(r'(?:\]\(|src=")([\w./#-]+)[)"]', text):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), (page, link)
            if anchor:
                headings = target.read_text(encoding="utf-8").lower().replace(" ", "-")
                assert f"#-{anchor}\n" in headings, (page, link)


def test_the_api_page_has_every_public_name():
    text = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in hotpot.__all__ if f"`{name}" not in text] == ["__version__"]
