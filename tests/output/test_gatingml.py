"""A gate goes from an FCS file to Gating-ML by commands alone, and FlowKit reads it."""

from importlib.resources import files

import flowio
import flowkit
import numpy as np
import pandas as pd
import pytest
from lxml import etree

import hotpot
from support import shared_data

CHANNELS = ("--features", "FSC-H", "SSC-H")
SCHEMA = etree.XMLSchema(file=str(files("flowkit") / "_resources" / "Gating-ML.v2.0.xsd"))


@pytest.fixture(params=["made up", "blood"])
def events(request, tmp_path):
    if request.param == "blood":
        return shared_data("fields/blood.fcs")
    values = np.random.default_rng(0).lognormal([4.2, 3.2, 1], 0.3, (3000, 3))
    with (tmp_path / "cells.fcs").open("wb") as file:
        flowio.create_fcs(file, values.ravel().tolist(), ["FSC-H", "SSC-H", "FL1-H"])
    return tmp_path / "cells.fcs"


@pytest.mark.parametrize(
    "command",
    [
        ("enclose", "--boundary", "ellipse", "--coverage", 0.6),
        ("enclose", "--boundary", "ellipse", "--axes", "log", "asinh:150"),
        ("enclose", "--boundary", "a < x < b and c < y < d", "--axes", "asinh:5"),
        ("enclose", "--boundary", "abs(x - a)/b + abs(y - c)/d < 1"),
        (
            "define",
            "inside: (50.1, 15.1) (90.1, 20.1) (70.1, 25.1) (60.1, 40.1)",
            "--otherwise",
            "out",
        ),
    ],
)
def test_flowkit_selects_the_same_events(cli, tmp_path, events, command):
    given = [events] * (command[0] == "enclose")
    assert cli(*command, *CHANNELS, *given, "-o", "m.json").code == 0
    assert cli("export", "m.json", "--to", "gatingml", "-o", "gate.xml").code == 0
    SCHEMA.assertValid(etree.parse(tmp_path / "gate.xml"))
    cli("predict", "m.json", events, "-o", "out.csv")
    ours = pd.read_csv(tmp_path / "out.csv").prediction == "inside"
    gates = flowkit.parse_gating_xml(str(tmp_path / "gate.xml"))
    theirs = gates.gate_sample(flowkit.Sample(str(events))).get_gate_membership("inside")
    assert 0.1 < ours.mean() < 0.99
    assert np.count_nonzero(ours != theirs) <= 2 * ("abs" in command[2])  # an outline is a polygon


@pytest.mark.parametrize(
    ("region", "features", "cause"),
    [("y > x", ("a", "b"), "open region"), ("x^2 + y^2 < 1", ("a/b", "c"), "two channels")],
)
def test_what_it_cannot_express_is_refused(region, features, cause):
    with pytest.raises(hotpot.CurveError, match=cause):
        hotpot.define({"in": region}, "out", features).export("gatingml")
