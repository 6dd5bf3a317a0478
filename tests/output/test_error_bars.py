"""Bars reach one standard error each way, on whatever axes."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import hotpot

ERRORS = {"p": 0.5, "q": "10%"}


def drawn(model, *rows, **options):
    return model.plot(*rows, ax=Figure().add_subplot(), **options)


def bars(plot):
    return np.array(plot.error_bars.get_segments())


def rows(count):
    return pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (count, 2)), columns=["p", "q"])


def above(axes="linear"):
    return hotpot.define({"a": "y > x"}, "b", ("p", "q"), axes=axes)


@pytest.mark.parametrize("axes", ["linear", "log", "asinh"])
def test_bars_end_one_error_from_the_value_and_lie_beneath_the_marks(axes):
    plot = drawn(above(axes), table := rows(20), errors=ERRORS)
    expected = [
        [[(p - 0.5, q), (p + 0.5, q)], [(p, 0.9 * q), (p, 1.1 * q)]] for p, q in table.to_numpy()
    ]
    assert bars(plot) == pytest.approx(np.reshape(expected, (-1, 2, 2)))
    assert plot.error_bars.get_zorder() < min(group.get_zorder() for group in plot.points)
    assert plot.legend.get_texts()[-1].get_text() == "±1 standard error"
    assert drawn(above(axes), table).error_bars is None


def test_a_bar_past_zero_leaves_a_log_axis():
    plot = drawn(above("log"), rows(20), errors={"p": 10})
    assert (bars(plot)[::2, 0, 0] > 0).all()
    assert (bars(plot)[::2, 0, 0] < plot.ax.get_xlim()[0]).all()


@pytest.mark.parametrize("axes", ["ternary", "logratio"])
def test_in_a_triangle_each_bar_spans_its_parts_simulated_scatter(axes):
    parts, errors = np.array([50, 30, 20]), np.array([1, 0.2, 0.6])
    rule = hotpot.define({1: "y > x"}, 0, ("a", "b", "c"), axes=axes)
    table = pd.DataFrame([parts], columns=list("abc"))
    ends = bars(drawn(rule, table, errors=dict(zip("abc", errors.tolist(), strict=True))))
    across, up = ends[..., 0], ends[..., 1]
    shares = np.array([1 - across - up / 2, up, across - up / 2])  # b is at the apex
    copies = np.random.default_rng(0).normal(parts, errors, (100_000, 3))
    for part, scatter in enumerate((copies / copies.sum(axis=1, keepdims=True)).std(axis=0)):
        assert shares[part, part] - parts[part] / 100 == pytest.approx([-scatter, scatter], 0.02)
        low, high = (shares[:, part] - parts[:, None] / 100).T
        assert low / low[part] == pytest.approx(high / high[part])  # it runs through its row


def test_a_crowd_has_bars_on_a_stated_sample():
    plot = drawn(above(), rows(20_000), errors=ERRORS)
    count = len(bars(plot)) // 2
    assert 30 < count <= 64
    assert f"on {count} of 20,000 rows" in plot.legend.get_texts()[-1].get_text()


def test_a_row_that_lacks_an_error_has_no_bar_and_the_others_take_their_marks_hue():
    table = rows(3).assign(e=[np.nan, 0.1, 0.1], kind=["x", "x", "y"])
    plot = drawn(above(), table, errors={"p": "e"}, by="kind")
    assert bars(plot)[::2].mean(axis=1) == pytest.approx(table[["p", "q"]][1:].to_numpy())
    for colour, group in zip(plot.error_bars.get_colors()[::2], plot.points, strict=True):
        face = group.get_facecolor()[0, :3]
        assert colour[:3] / colour[:3].sum() == pytest.approx(face / face.sum())


def test_a_fit_with_errors_and_a_plate_draw_them():
    table = rows(60)
    model = hotpot.fit(table, table.q > table.p, "y = a*x + b", errors=ERRORS)
    assert np.ptp(bars(drawn(model))[::2, :, 0], axis=1) == pytest.approx(np.ones(60))
    plate = hotpot.classify(table, above(), errors=ERRORS).plot(figure=Figure())
    assert bars(plate.panels[0]) == pytest.approx(bars(drawn(model)))
    assert plate.caption.endswith("Bars are ±1 standard error.")
    with pytest.raises(hotpot.InputError, match="give the table"):
        model.plot(errors=ERRORS)
