"""All of a model that may be shared."""

from typing import NamedTuple

from hotpot.learning.findings import Findings, StepDraws
from hotpot.rules import Rule

FORMAT = "hotpot-model"
VERSION = 2
#: The constants of a drawn region, which its free parameters follow.
DRAWN = ("origin1", "origin2", "u1", "u2", "v1", "v2", "height", "inside")


class Record(NamedTuple):
    name: str
    rule: Rule
    #: The rule as its equation shows it.
    printed: Rule
    #: None for a defined rule.
    findings: Findings | None
    #: Empty unless the uncertainty has been worked out, and the level last asked of it.
    draws: tuple[StepDraws, ...]
    level: float
