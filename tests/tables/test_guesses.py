"""What a column is taken for, when the user has not said."""

import pytest

from hotpot.tables import open_table
from hotpot.tables.guessing import likely_columns
from table_samples import FRAME

ROWS = range(len(FRAME))
TWO = ["length", "depth"]


@pytest.mark.parametrize(
    ("added", "numbers", "labels"),
    [
        ({"Patient": ROWS}, TWO, ["kind"]),
        ({"Subject no.": [n // 2 for n in ROWS]}, TWO, ["kind"]),
        ({"Comments": ["ok", "redo"] * 20}, TWO, ["kind"]),
        ({"flag": ["redo", "late", *[None] * 38]}, TWO, ["kind"]),
        ({"name": [f"rock {n}" for n in ROWS]}, TWO, ["kind"]),
        ({"sex": ["F", "M"] * 20}, TWO, ["kind", "sex"]),
        ({"grade": [1, 2, 3, 4] * 10}, [*TWO, "grade"], ["grade", "kind"]),
        ({"kind": [0, 1] * 20}, TWO, ["kind"]),
        ({"Sample": [n + 0.5 for n in ROWS]}, [*TWO, "Sample"], ["kind"]),
    ],
)
def test_the_page_s_first_choices(tmp_path, added, numbers, labels):
    FRAME.assign(**added).to_csv(path := tmp_path / "t.csv", index=False)
    assert likely_columns(open_table(str(path))) == (numbers, labels)


def test_the_command_takes_no_id_for_a_measurement_unless_told(cli):
    FRAME.assign(length=ROWS).rename(columns={"length": "Patient"}).to_csv("t.csv", index=False)
    refused = cli("fit", "t.csv")
    assert refused.code
    assert "'Patient' looks like an ID" in refused.err
    assert "--features Patient depth" in refused.err
    assert cli("fit", "t.csv", "--features", "Patient", "depth").code == 0


def test_the_command_takes_no_notes_for_the_labels(cli):
    FRAME.assign(Notes=["ok", "redo"] * 20).to_csv("t.csv", index=False)
    assert "kind from length and depth" in cli("fit", "t.csv", "--features", *TWO).out
