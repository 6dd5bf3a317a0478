"""The manual's examples run, and print what it says. test_install.py runs its sh blocks."""

import doctest
import importlib
import pkgutil
import re
import shlex
import shutil
from itertools import pairwise

import numpy as np
import pytest
from matplotlib import pyplot

import hotpot
import hotpot_core
from support import ROOT, blocks

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("plugins/*/README.md")]


def assert_prints(expected, got):
    assert doctest.OutputChecker().check_output(expected, got, doctest.ELLIPSIS), got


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
