"""All of a model that may be shared."""

from typing import NamedTuple

from hotpot.learning.findings import Findings, StepDraws
from hotpot.rules import Rule
from hotpot_core.arrays import Pair

FORMAT = "hotpot-model"
VERSION = 3
#: The constants of a drawn region, which its free parameters follow.
DRAWN = ("origin1", "origin2", "u1", "u2", "v1", "v2", "height", "inside")
SIDES = ("low", "high")


class About(NamedTuple):
    """What a rule that was not fitted knows of itself."""

    #: The least and greatest value of each feature that its figure shows.
    frame: tuple[Pair, Pair] | None = None
    citation: str = ""
    conditions: str = ""
    #: Columns with their units, for people; and the figure's label for each feature.
    units: tuple[tuple[str, str], ...] = ()
    labels: tuple[str, ...] = ()
    #: Of three parts, the place of the one at the top of the triangle.
    apex: int = 1


class Record(NamedTuple):
    name: str
    rule: Rule
    #: The rule as its equation shows it.
    printed: Rule
    #: None for a defined rule.
    findings: Findings | None
    #: Empty unless the uncertainty has been worked out.
    draws: tuple[StepDraws, ...]
    about: About
