"""Where a rule is applied, each unusable cell gives its own row a reason."""

import numpy as np
import pytest

import hotpot
from hotpot.tables.questions import Question

GOOD = ["1.5", "2.5", "3.5", "4.5", "5.5"]
RULE = hotpot.define({"low": "x < 0.001"}, "high", ("a", "b"), name="r")


@pytest.fixture
def read(saved):
    def read(cells, **reading):
        """Return the values, and by row each reason but a mere gap."""
        rows = "".join(f"s{row};{cell};{row}\n" for row, cell in enumerate(cells))
        found = hotpot.classify(hotpot.read_table(saved("id;a;b\n" + rows), **reading), RULE)
        each = enumerate(found.reasons["r"])
        return found.prepared["r"]["a"], {n: r for n, r in each if r not in (None, "a is missing")}

    return read


@pytest.mark.parametrize(
    "cell", ["bdl", "n.d.", "<0.01", "4.5.1", "inf", "1e999", "7%", "-9999", "9999", "2,5"]
)
def test_an_unusable_cell_is_noted(read, cell):
    values, reasons = read([*GOOD, "NA", cell, ""])
    assert list(reasons) == [6]
    assert {"<0.01": "only a limit", "1e999": "inf"}.get(cell, cell) in reasons[6]
    np.testing.assert_equal(values, [*map(float, GOOD), np.nan, np.nan, np.nan])


def test_the_cell_without_a_sign_among_percentages(read):
    assert list(read(["1.5%", "2.5%", "0.035", "0"])[1]) == [2]


def test_codes_at_both_ends_and_in_a_short_table(read):
    assert list(read([*GOOD, "-999", "9999"])[1]) == [5, 6]
    assert list(read(["1.5", "-9999"])[1]) == [1]


def test_a_repeated_outlier_is_a_value(read):
    values, reasons = read([*GOOD, "5000", "5000"])
    assert (values[-1], reasons) == (5000, {})


def test_the_users_answers_hold(read):
    cells = [*GOOD, "<0.5", "bdl", "9999"]
    values, reasons = read(cells, below_limit="half", missing="bdl", keep=9999)
    assert not reasons
    np.testing.assert_equal(values[5:], [0.25, np.nan, 9999])


def test_a_doubt_about_the_decimal_mark_still_asks(read):
    with pytest.raises(Question, match="decimal mark"):
        read(["1,250", "980"])
