"""What fitting found out about a rule. None of it holds a training row."""

from dataclasses import dataclass
from typing import NamedTuple

from hotpot.learning.probabilities.calibration import Calibration, Odds
from hotpot.learning.probabilities.percentiles import Reference
from hotpot.learning.probabilities.softmax import SoftmaxOdds
from hotpot.measuring.estimates import Share
from hotpot.measuring.targets import Target, TwoTargets
from hotpot.rules import Region
from hotpot_core.arrays import Array, Pair
from hotpot_core.placing import Placement


class StepDraws(NamedTuple):
    """Plausible versions of a region, and the sides on which the data leave a parameter free."""

    regions: tuple[Region, ...]
    unbounded: dict[str, tuple[bool, bool]]
    has_converged: bool
    #: The least share of them that put any one training row on the side that the fit does.
    agreement: float = 1.0
    #: The p-value of the test that the shape suits the labels, if one could be made.
    lack_of_fit: float | None = None
    #: Each one's own link, if the rule's contours can be drawn from them.
    links: tuple[Calibration, ...] = ()


@dataclass(frozen=True, eq=False)
class Findings:
    #: For each step, the way in which it was learned, and where its shape was put.
    learn: tuple[str, ...]
    placements: tuple[Placement, ...]
    #: Even on the rule's own boundaries. None under two targets and, like the odds, for a region
    #: from one class.
    scores: Odds | None
    #: The chances of the classes. These are the scores, unless a target or a class weight has
    #: moved the boundary: then they are those of the fit without it.
    odds: Odds | None
    rows: int
    #: By true class and then predicted, each row counted by its weight.
    confusion: Array
    #: The least and greatest value of each feature.
    extent: tuple[Pair, Pair]
    target: Target | None = None
    #: The target's rate on the training rows.
    reached: Share | None = None
    reference: Reference | None = None
    #: In place of a target, those of a grey zone, each with its rate on the training rows.
    two_targets: TwoTargets | None = None
    both_reached: tuple[Share, ...] = ()

    @property
    def aims(self) -> list[tuple[Target, Share]]:
        """Each target, with its rate on the training rows."""
        if self.two_targets:
            return list(zip(self.two_targets, self.both_reached, strict=True))
        return [(self.target, self.reached)] if self.target and self.reached else []

    @property
    def lines_meet(self) -> bool:
        """Whether the rule is a multinomial logistic regression, and was not fitted in steps."""
        return isinstance(self.scores, SoftmaxOdds)

    @property
    def is_placed(self) -> bool:
        """Whether hotpot placed the shapes, as it does not a formula in the user's own units."""
        return self.lines_meet or "params" not in self.learn

    @property
    def accuracy(self) -> float:
        """A row that is undecided is neither right nor wrong."""
        decided = self.confusion[:, :2] if self.two_targets else self.confusion
        return float(self.confusion.trace() / decided.sum())
