"""FCS files as instruments write them, slips included. FlowKit checks the gates."""

import flowio
import flowkit
import numpy as np
import pandas as pd
import pytest

import hotpot
from hotpot.tables.formats import cytometry

EVENTS = np.random.default_rng(0).normal([140, 90], 20, (200, 2)).round()
FIRST = 1024


def fcs(events=EVENTS, types=("<f4", "<f4"), past=0, header=None, is_last=True, **changes):
    """Return a data set. ``past`` is added to its last offset, and ``header`` replaces both."""
    data = np.rec.fromarrays(events.T, formats=list(types)).tobytes()
    last = FIRST + len(data) - 1 + past
    keywords = {
        "BEGINDATA": FIRST,
        "ENDDATA": last,
        "NEXTDATA": 0 if is_last else FIRST + len(data),
        "BYTEORD": "4,3,2,1" if ">" in types[0] else "1,2,3,4",
        "DATATYPE": {"f4": "F", "f8": "D"}.get(types[0][1:], "I"),
        "MODE": "L",
        "PAR": 2,
        "TOT": len(events),
    }
    for n, kind in enumerate(types, 1):
        keywords |= {f"P{n}N": f"FL{n}-A", f"P{n}B": 8 * int(kind[-1]), f"P{n}R": 256}
    text = "/" + "".join(f"${key}/{value}/" for key, value in (keywords | changes).items())
    offsets = (58, 57 + len(text), *(header or (FIRST, last)), 0, 0)
    return ("FCS3.0    " + "".join(f"{n:8}" for n in offsets) + text).ljust(FIRST).encode() + data


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "a.fcs").write_bytes(content)
        return hotpot.read_table(tmp_path / "a.fcs", **options)

    return read


def values(table):
    return np.column_stack([table["FL1-A"], table["FL2-A"]])


@pytest.mark.parametrize("past", [0, 1])
@pytest.mark.parametrize("types", ["<f4 <f4", ">f8 >f8", ">u2 >u2", "<u1 <u1", "<u2 <u4"])
def test_the_last_offset_may_be_one_byte_out(read, types, past):
    assert np.array_equal(values(read(fcs(types=types.split(), past=past))), EVENTS)


def test_a_file_too_large_for_its_header(read, monkeypatch):
    monkeypatch.setattr(cytometry, "_LARGEST_IN_HEADER", FIRST)
    assert np.array_equal(values(read(fcs(past=1, header=(0, 0)))), EVENTS)


@pytest.mark.parametrize("slip", [{"header": (900, 2623)}, {"BEGINDATA": 900}, {"ENDDATA": 2000}])
def test_of_two_sets_of_offsets_the_one_that_fits_is_taken(read, slip):
    assert np.array_equal(values(read(fcs(**slip))), EVENTS)


def test_sheet_chooses_a_data_set(read):
    content = b"".join(fcs(EVENTS + k, is_last=k == 2) for k in range(3))
    with pytest.raises(hotpot.InputError, match="several data sets") as question:
        read(content)
    assert [answer.value for answer in question.value.answers] == ["1", "2", "3"]
    for k in range(3):
        assert np.array_equal(values(read(content, sheet=str(k + 1))), EVENTS + k)
    assert np.array_equal(values(read(content[:-9], sheet="2")), EVENTS + 1)
    with pytest.raises(hotpot.InputError, match="cut-off"):
        read(content[:-9], sheet="3")


def test_only_integers_are_exponentiated(read):
    scales = {"P1E": "4,1", "P2G": 2}
    assert np.array_equal(values(read(fcs(**scales))), EVENTS / [1, 2])
    integers = read(fcs(types=("<u2", "<u2"), **scales))
    assert integers["FL1-A"] == pytest.approx(10 ** (4 * EVENTS[:, 0] / 256))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (fcs(TOT=250), "250 events .* holds 200"),
        (fcs(TOT=199), "199 events .* holds 200"),
        (fcs(TOT=0), "0 events .* holds 200"),
        (fcs(EVENTS[:0]), "no events"),
        *((fcs()[:end], "cut-off") for end in (-1, -8, -800, 100, 20, 10)),
        (fcs(header=(1020, 2619)), "damaged"),
        (fcs(P1R="NA"), r"'NA' for \$P1R"),
        (fcs(DATATYPE="I", P1B=24, P2B=24), "24-bit integers"),
        (fcs(DATATYPE="A", P1B="*"), "as text"),
        (fcs(MODE="U"), "histograms"),
        (fcs(BYTEORD="3,4,1,2"), "order '3,4,1,2'"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_refusal_says_what_to_do(read, content, cause):
    with pytest.raises(hotpot.InputError, match=rf"{cause}.*\. (Export it again|Choose another)"):
        read(content)


def test_markers_name_their_channels(read):
    table = read(fcs(P1S="CD4", P2S="CD8"))
    assert list(table) == ["FL1-A", "FL2-A"]
    assert np.array_equal(np.column_stack([table["CD4"], table["cd8"]]), EVENTS)
    with pytest.raises(hotpot.InputError, match=r"FL1-A \(CD4\).*FL2-A \(CD8\)"):
        table["CD3"]


def test_a_marker_neither_hides_a_channel_nor_picks_one_of_two(read):
    assert np.array_equal(values(read(fcs(P1S="FL2-A", P2S="FL1-A"))), EVENTS)
    with pytest.raises(hotpot.InputError, match=r"FL1-A.*FL2-A.*name one"):
        read(fcs(P1S="CD4", P2S="CD4"))["CD4"]


MARKERS = {"P1S": "CD4", "P2S": "CD8"}


@pytest.mark.parametrize(
    ("content", "sheet", "flowkit_options"),
    [
        (fcs(**MARKERS, P1G=4), 1, {}),
        (fcs(**MARKERS, past=1), 1, {}),
        (fcs(**MARKERS, types=("<u2", "<u2"), P1E="2,1"), 1, {}),
        (fcs(**MARKERS, P1E="4,1"), 1, {"preprocess": False}),
        (fcs(EVENTS + 30, is_last=False) + fcs(**MARKERS), 2, {}),
    ],
    ids=["gain", "one byte out", "log integers", "log floats", "second set"],
)
@pytest.mark.filterwarnings("ignore:FCS file .* incorrect data offset")
def test_a_gate_on_markers_selects_the_same_in_flowkit(
    cli, tmp_path, content, sheet, flowkit_options
):
    (tmp_path / "a.fcs").write_bytes(content)
    file, shape = ("a.fcs", "--sheet", sheet), ("--boundary", "ellipse", "--coverage", 0.6)
    assert cli("enclose", *file, *shape, "--features", "CD8", "CD4", "-o", "m.json").code == 0
    assert cli("export", "m.json", "--to", "gatingml", "-o", "gate.xml").code == 0
    assert cli("predict", "m.json", *file, "-o", "out.csv").code == 0
    assert 'name="FL1-A"' in (tmp_path / "gate.xml").read_text()
    ours = pd.read_csv("out.csv").prediction == "inside"
    data = flowio.read_multiple_data_sets("a.fcs", ignore_offset_error=True)[sheet - 1]
    sample = flowkit.Sample(data, sample_id="a", **flowkit_options)
    theirs = flowkit.parse_gating_xml("gate.xml").gate_sample(sample).get_gate_membership("inside")
    assert 0.5 < ours.mean() < 0.7
    assert np.array_equal(ours, theirs)


def test_a_rule_written_in_markers_reads_their_channels(read):
    rule = hotpot.define({"P": "CD4 > 150 and CD8 < 90"}, "rest", ("CD4", "CD8"))
    found = rule.predict(read(fcs(**MARKERS))) == "P"
    assert np.array_equal(found, (EVENTS[:, 0] > 150) & (EVENTS[:, 1] < 90))
