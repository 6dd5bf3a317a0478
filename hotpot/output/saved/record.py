"""All of a model that may be shared."""

from typing import NamedTuple

from hotpot.learning.findings import Findings, StepDraws
from hotpot.output.presentation import Presentation
from hotpot.rules import Rule

FORMAT = "hotpot-model"
VERSION = 5
#: The constants of a drawn region, which its free parameters follow.
DRAWN = ("origin1", "origin2", "u1", "u2", "v1", "v2", "height", "inside")
SIDES = ("low", "high")


class Record(NamedTuple):
    name: str
    rule: Rule
    #: The rule as its equation shows it.
    printed: Rule
    #: None for a defined rule.
    findings: Findings | None
    #: Empty unless the uncertainty has been worked out.
    draws: tuple[StepDraws, ...]
    presentation: Presentation
