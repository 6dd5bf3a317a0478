"""Edges that move with covariates are drawn at stated values, and rows keep their own classes."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import hotpot

FORMULA = "y > x + age/100 + sex"


def drawn(model, *rows, **options):
    return model.plot(*rows, ax=Figure(layout="constrained").add_subplot(), **options)


def words(plot):
    return [text.get_text() for text in plot.legend.get_texts()]


def intercept(line):
    x, y = line.get_data()
    assert np.nanstd(y - x) < 1e-6
    return np.nanmean(y - x)


@pytest.fixture(scope="module")
def rule():
    covariates = {"age": None, "sex": ("F", "M")}
    return hotpot.define({"high": FORMULA}, "low", ("p", "q"), covariates=covariates)


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform(-2, 2, (200, 2)), columns=["p", "q"])
    return table.assign(age=random.uniform(20, 80, 200), sex=random.choice(["F", "M"], 200))


def test_each_value_has_a_named_line_of_its_own_dashes_and_nothing_is_filled(rule):
    plot = drawn(rule, at={"age": ["20", 60]}, xlim=(-2, 2), ylim=(-2, 2))
    assert words(plot) == [f"age = {age}, sex = {sex}" for age in (20, 60) for sex in "FM"]
    assert list(map(intercept, plot.edges)) == pytest.approx([0.2, 1.2, 0.6, 1.6])
    assert len({str(line._unscaled_dash_pattern) for line in plot.edges}) == 4
    assert not any(patch.get_facecolor()[3] for patch in plot.regions)
    above = {text.get_text(): np.diff(text.get_position())[0] for text in plot.labels}
    assert above["high"] > 1.6
    assert above["low"] < 0.2


def test_one_value_is_an_ordinary_figure_whose_rows_go_by_their_own(rule, table):
    is_high = table.q > table.p + table.age / 100 + (table.sex == "M")
    labels = np.where(is_high ^ (table.index < 3), "high", "low")
    plot = drawn(rule, table, labels, at={"age": 50, "sex": "M"})
    assert intercept(plot.curve) == pytest.approx(1.5)
    assert plot.legend.get_title().get_text() == "edges at age = 50 and sex = M"
    assert all(patch.get_facecolor()[3] for patch in plot.regions)
    assert plot.rings.get_xdata() == pytest.approx(table.p[:3].to_numpy())


def test_covariates_that_would_make_too_many_lines_are_held_at_their_middle(table):
    rule = hotpot.define({1: "y > x + age/100 + w"}, 0, ("p", "q"), covariates=["age", "w"])
    plot = drawn(rule, table.assign(w=[0, 0.5, 0.5, 1] * 50))
    ages = [float(line.get_label().removeprefix("age = ")) for line in plot.edges]
    assert ages == pytest.approx(np.quantile(table.age, [0.1, 0.5, 0.9]), abs=1)
    assert list(map(intercept, plot.edges)) == pytest.approx(np.divide(ages, 100) + 0.5)
    assert plot.legend.get_title().get_text() == "edges at w = 0.5"


@pytest.mark.parametrize(
    ("at", "cause"),
    [
        (None, "move with 'age'.*at="),
        ({"aeg": 1}, "not 'aeg'"),
        ({"age": "old"}, "takes a number"),
        ({"age": range(40)}, "40 lines"),
    ],
)
def test_values_that_cannot_be_drawn(rule, at, cause):
    with pytest.raises(hotpot.InputError, match=cause):
        drawn(rule, at=at)


def test_an_overlay_is_drawn_at_the_pictures_values_or_at_those_given(rule, table):
    other = hotpot.define({"a": "y > x - age/100"}, "b", ("p", "q"), covariates=["age"])
    plot = drawn(rule, table, at={"age": [20, 60], "sex": "F"}, overlay={"old": other})
    assert words(plot)[-2:] == ["old, age = 20", "old, age = 60"]
    assert list(map(intercept, plot.overlays)) == pytest.approx([-0.2, -0.6])
    plain = hotpot.define({"a": "y > x"}, "b", ("p", "q"))
    [line] = drawn(plain, table, at={"age": 30}, overlay=other).overlays
    assert intercept(line) == pytest.approx(-0.3)


def test_a_band_follows_each_line(table):
    noise = np.random.default_rng(1).logistic(size=len(table))
    labels = 8 * (table.q - table.p - (table.age - 50) / 25) > noise
    model = hotpot.fit(
        table, labels, "y = a*x + b + c*age", features=("p", "q"), covariates=["age"]
    )
    band = drawn(model, band=0.9, at={"age": [25, 75]}).band.get_path()
    heights = [model.params["b"] + model.params["c"] * age for age in (25, 50, 75)]
    assert [band.contains_point((0, height)) for height in heights] == [True, False, True]
    with pytest.raises(hotpot.InputError, match="no angle"):
        model.animate()


def test_lines_on_a_log_axis_and_in_a_triangle():
    rule = hotpot.define({1: "q > k*p"}, 0, ("p", "q"), axes="log", covariates=["k"])
    for k, line in zip((2, 5), drawn(rule, at={"k": [2, 5]}).edges, strict=True):
        assert line.get_ydata() / line.get_xdata() == pytest.approx(k, rel=1e-3)
    rule = hotpot.define({1: "b > k"}, 0, ("a", "b", "c"), axes="ternary", covariates=["k"])
    heights = [line.get_ydata().mean() for line in drawn(rule, at={"k": [20, 50]}).edges]
    assert heights == pytest.approx([0.2, 0.5])


def test_an_outline_needs_one_value_of_each(rule):
    [ring] = rule.outline((0, 1), (0, 3), at={"age": 50, "sex": "M"})["low"]
    assert set(map(tuple, ring.round(6).tolist())) == {(0, 0), (1, 0), (1, 2.5), (0, 1.5)}
    with pytest.raises(hotpot.InputError, match="one value"):
        rule.outline(at={"age": 50})


def test_a_field_need_be_reached_at_only_one_value():
    rule = hotpot.define({"a": "x > k", "b": "x > 2"}, "c", covariates=["k"])
    assert not hotpot.check_diagram(rule, at={"k": [1, 3]}).faults
    [fault] = hotpot.check_diagram(rule, at={"k": [0, 1]}).faults
    assert "'b'" in fault
    assert "k = 0" in fault
    assert "at=" in hotpot.check_diagram(rule).faults[0]


def test_a_plate_states_its_values_and_makes_room_for_its_panels_legends():
    random = np.random.default_rng(0)
    names = ["NII", "SII", "Ha", "OIII", "Hb", "U", "V", "J"]
    table = pd.DataFrame(random.lognormal(0, 0.6, (150, 8)), columns=names).assign(z=1)
    found = hotpot.classify(table, ["uvj", "bpt-nii-z", "bpt-nii", "bpt-sii"])
    with pytest.warns(UserWarning, match="outside the frame"):
        plate = found.plot(at={"z": [0, 0.6, 1, 1.5, 2]}, figure=Figure(), size=(5, 7))
    assert plate.caption.count("Edges at z = 0, 0.6, 1, 1.5, 2.") == 2
    plate.figure.draw_without_rendering()
    for above, below in zip(plate.panels[:2], plate.panels[2:], strict=True):
        assert below.ax.bbox.y1 < above.legend.get_window_extent().y0 < above.ax.bbox.y0
    quiescent = plate.panels[0].points[0].get_offsets()
    assert 0 < len(quiescent) <= (found["uvj"] == "quiescent").sum()
    with pytest.raises(hotpot.InputError, match="not 'age'"):
        found.plot(at={"age": 1}, figure=Figure())


def test_the_command_draws_at_given_values(cli, tmp_path):
    assert cli("plot", "uvj", "--at", "z=0.1,1.9", "-o", "uvj.svg").code == 0
    assert "z = 1.9" in (tmp_path / "uvj.svg").read_text(encoding="utf-8")
