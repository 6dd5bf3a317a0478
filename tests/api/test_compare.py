import io
import sys

import numpy as np
import pytest

import hotpot
from benchmarks.scores import rare_class
from hotpot.options import progress
from support import SHAPES, blobs, clouds


def test_the_table_is_ranked_beside_its_baselines():
    X, y = hotpot.make_hotpot(250, "wave", noise=0.02, random_state=0)
    table = hotpot.compare(X, y)
    assert {row.name for row in table} == {*SHAPES, "logistic regression", "majority class"}
    assert [row.accuracy for row in table] == sorted((row.accuracy for row in table), reverse=True)
    assert table[0].name == table.best.name == hotpot.fit(X, y, "auto").boundary.name == "wave"
    assert table["majority class"].balanced_accuracy == 0.5
    assert table["majority class"].accuracy == pytest.approx(max(y.mean(), 1 - y.mean()))
    assert 0 < table["wave"].accuracy_spread < 0.1


def test_a_rare_class_is_ranked_and_tested_by_its_auc():
    table = rare_class(0)
    assert (table.ranked_by, table[0].name, table.best.name) == ("auc", "ellipse", "ellipse")
    assert table["ellipse"].auc > 0.8 > 0.6 > table["line"].auc
    assert table["majority class"].auc == pytest.approx(0.5)
    assert not table.tied
    assert "DeLong's" in str(table)


def test_a_rare_class_that_can_be_found_is_ranked_by_accuracy():
    y = np.arange(200) < 20
    X = np.random.default_rng(0).normal(size=(200, 2)) + 6 * y[:, None]
    table = hotpot.compare(X, y, ["x > a"], repeats=2, random_state=1)
    assert (table.ranked_by, table["x > a"].result.repeats) == ("accuracy", 2)


def test_the_figures_are_held_out():
    X, y = hotpot.make_hotpot(80, noise=0.5, random_state=0)
    assert hotpot.compare(X, y, "wave")["wave"].accuracy < hotpot.fit(X, y, "wave").accuracy - 0.08


def test_row_order_does_not_matter():
    X, y = clouds(n=100)
    assert list(hotpot.compare(X, y, "m")) == list(hotpot.compare(X[::-1], y[::-1], "m"))


def test_the_classes_names_do_not_matter():
    X, y = blobs(n=31, spread=0.6)
    renamed = np.where(y == "a", "z", y)
    assert list(hotpot.compare(X, y, "line")) == list(hotpot.compare(X, renamed, "line"))


def test_auto_takes_the_simpler_on_a_tie():
    X, _ = clouds(n=60)
    y = np.arange(60) % 2
    assert hotpot.fit(X + 99 * y[:, None], y, "auto").boundary.name == "line"


def test_auto_takes_a_line_for_straight_data():
    for seed in range(4):
        X = np.random.default_rng(seed).standard_normal((200, 2))
        assert hotpot.fit(X, X @ [1, 2] > 0.3, "auto").boundary.name == "line"


def test_a_class_of_one():
    X, _ = clouds(n=20)
    assert hotpot.fit(X, np.arange(20) == 0, "auto").accuracy >= 0.95
    with pytest.raises(hotpot.InputError, match="two rows of each class"):
        hotpot.compare(X, np.arange(20) == 0)


def test_names_are_escaped_in_html():
    html = hotpot.compare(*clouds(n=40), [hotpot.Boundary("<b>", "x")])._repr_html_()
    assert "&lt;b&gt;" in html


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_only_on_a_terminal(monkeypatch, is_terminal):
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(progress, "_PATIENCE", 0)
    hotpot.compare(*clouds(n=40), "line", progress=True)
    hotpot.fit(*clouds(n=40), "line").uncertainty(progress=True)
    for work in ("Comparing curves", "Sampling"):
        assert (work in screen.getvalue()) == is_terminal


def test_make_hotpot():
    X, clean = hotpot.make_hotpot(5000, "line", angle=90, random_state=3)
    assert np.array_equal(clean, X[:, 0] >= 0)
    _, noisy = hotpot.make_hotpot(5000, "line", angle=90, noise=0.2, random_state=3)
    assert np.mean(clean != noisy) == pytest.approx(0.2, abs=0.02)
    with pytest.raises(hotpot.InputError, match="noise"):
        hotpot.make_hotpot(noise=2)
