"""Every job's options. To add one, add a field here, and a keyword to its function in api/."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hotpot.data.roles import Roles
from hotpot.learning.options import DEFAULT
from hotpot.measuring.folds import FOLDS
from hotpot.options.declaring import option, required
from hotpot.options.forms import (
    BOUNDARY,
    CLASS_WEIGHTS,
    MARKS,
    NUMBER,
    ONE_OR_MORE,
    PAIRS,
    PANELS,
    PARAMS,
    REPEATED,
    SEVERAL,
    SWITCH,
    TWO_NUMBERS,
    VALUES,
    WHOLE_NUMBER,
)
from hotpot.output.report import LEVEL
from hotpot_core.arrays import Pair

# Groups of options that several jobs share


@dataclass(frozen=True, kw_only=True, eq=False)
class Scaled:
    axes: Any = option(
        "--axes A [B]",
        "linear, log, asinh or asinh:150 for each; to fit, also auto. For three parts of a whole, "
        "ternary or logratio.",
        SEVERAL,
        default="linear",
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class Constrained:
    params: dict[str, Any] | None = option(
        "--param NAME=VALUE", "Fix a parameter (a=0.2) or bound it (b=0:1).", PARAMS
    )
    domain: Any = option("--domain CONDITION", "Where the formula holds, such as 'x < b'.")


@dataclass(frozen=True, kw_only=True, eq=False)
class Assured:
    confidence: float | None = option(
        "--confidence SHARE", "The chance that the target or coverage holds on new rows.", NUMBER
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class Favouring:
    positive: Any = option(
        "--positive VALUE",
        "The positive class. Repeat it to make one class of several.",
        ONE_OR_MORE,
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class InPopulation:
    prevalence: float | None = option(
        "--prevalence SHARE", "The positive class's share, for precision and NPV.", NUMBER
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class WithIntervals:
    intervals: bool = option("--intervals", "Find error bars, and the band.", SWITCH, default=False)
    level: float = option("--level SHARE", "The intervals' level.", NUMBER, default=LEVEL)


@dataclass(frozen=True, kw_only=True, eq=False)
class Renaming:
    columns: Mapping[str, str] | None = option(
        "--column NAME=YOURS",
        "Your table's name for a column of a model, or a formula of your columns.",
        PAIRS,
    )
    as_is: bool = option(
        "--as-is",
        "Take a diagram's columns as they stand: recalculate and exclude nothing.",
        SWITCH,
        default=False,
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class Styled:
    style: str | None = option(
        "--style NAME", "colour, or print for a greyscale journal, as a published diagram is."
    )
    at: Mapping[str, Any] | None = option(
        "--at COVARIATE=VALUES", "Draw the edges at these values, such as age=40,60.", VALUES
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class Marked:
    by: Any = option("--by COLUMN", "Mark the rows by this column, of names or numbers.")
    marks: Mapping[Any, Any] | None = option(
        "--mark NAME=MARKER,COLOUR", "The mark of one group of --by, such as Arc=^,red.", MARKS
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class Framed:
    xlim: Pair | None = option("--xlim LOW HIGH", "The first axis's limits.", TWO_NUMBERS)
    ylim: Pair | None = option("--ylim LOW HIGH", "The second axis's limits.", TWO_NUMBERS)
    xlabel: str | None = option("--xlabel TEXT", "The first axis's label.")
    ylabel: str | None = option("--ylabel TEXT", "The second axis's label.")
    tex: bool = option("--tex", "Set $...$ in the labels as mathematics.", SWITCH, default=False)


@dataclass(frozen=True, kw_only=True, eq=False)
class Looks(Marked, Framed, Styled):
    """How the figure is drawn. Each is a keyword of `Model.plot`."""

    overlay: Sequence[Any] = option(
        "--overlay MODEL", "Another rule, to draw as lines.", REPEATED, default=()
    )


# The jobs


@dataclass(frozen=True, kw_only=True, eq=False)
class Job(Renaming, Roles):
    #: Whether long work shows a bar.
    progress: bool = False


@dataclass(frozen=True, kw_only=True, eq=False)
class LabelsJob(Assured, Favouring, Scaled, Job):
    """What the jobs that fit shapes to labels have in common."""

    learn: str | None = option("--learn WHAT", "all; angle alone; or params, in your own units.")
    scale: bool = option(
        "--scale/--no-scale", "Scale the features before turning the curve.", SWITCH, default=True
    )
    class_weight: Mapping[Any, float] | str | None = option(
        "--class-weight LABEL=WEIGHT", "A class's weight, or balanced.", CLASS_WEIGHTS
    )
    target: str | Sequence[str] | None = option(
        "--target GOAL",
        "Such as 'sensitivity >= 0.9', for --positive. Twice, for a grey zone.",
        ONE_OR_MORE,
    )
    order: Sequence[Any] | None = option(
        "--order A B C...", "Every class in order, for boundaries that cannot cross.", SEVERAL
    )
    folds: int = option("--folds N", "The number of folds.", WHOLE_NUMBER, default=FOLDS)
    repeats: int = option(
        "--repeats N", "Average over this many splits into folds.", WHOLE_NUMBER, default=1
    )
    random_state: int | None = option("--seed N", "Shuffle the folds by this seed.", WHOLE_NUMBER)
    #: If so, a class of very few rows gets a warning, and not a refusal.
    allows_small_classes: bool = False


@dataclass(frozen=True, kw_only=True, eq=False)
class ShapeJob(InPopulation, Constrained, LabelsJob):
    #: A curve argument, or a dict of them by label.
    boundary: Any = option(
        "--boundary CURVE", "A name, formula or condition, or auto.", BOUNDARY, default=DEFAULT
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class CrossValidateJob(ShapeJob):
    pass


@dataclass(frozen=True, kw_only=True, eq=False)
class FitJob(Looks, WithIntervals, ShapeJob):
    cv: bool = option(
        "--cv/--no-cv",
        "Estimate the figures on new rows by cross-validation.",
        SWITCH,
        default=True,
    )
    versus: str | None = option("--versus COLUMN", "An existing score, to compare by its AUC.")
    #: Whether cross-validation also tries a cut on each feature alone.
    tries_each_alone: bool = False


@dataclass(frozen=True, kw_only=True, eq=False)
class CompareJob(LabelsJob):
    boundaries: Sequence[Any] = option(
        "--boundary CURVE",
        "A shape to compare. Default: all installed.",
        REPEATED,
        default=("auto",),
    )
    rules: Sequence[Any] = option(
        "--rule MODEL", "A model or a diagram, scored as it stands.", REPEATED, default=()
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class EncloseJob(Looks, WithIntervals, Assured, Constrained, Scaled, Job):
    boundary: Any = required(
        "--boundary CURVE", "A closed shape or a condition; or a curve, with --side."
    )
    coverage: float = option(
        "--coverage SHARE", "The share of new rows to hold.", NUMBER, default=0.95
    )
    side: str | None = option("--side WHERE", "above or below: where the rows lie, for a curve.")
    inside: Any = option("--inside --positive VALUE", "The one class to enclose.")


@dataclass(frozen=True, kw_only=True, eq=False)
class ApplyJob(Looks, InPopulation, Favouring, Job):
    #: A model, its file, or a diagram's name.
    model: Any
    versus: Any = option("--versus MODEL", "Another model, or a column of scores, to compare with.")
    band: float | None = option(
        "--band LEVEL", "Such as 0.9. Needs a fit with --intervals.", NUMBER
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class ClassifyJob(Framed, Styled, Marked, Job):
    diagrams: Sequence[Any] = option(
        "--diagram NAME",
        "A diagram, a scheme or a saved model. Default: all that the columns allow.",
        REPEATED,
        default=(),
    )
    panels: Sequence[str] | Mapping[str, Any] | None = option(
        "--panel NAME[=LIMITS]",
        "A panel of the plate, in order, with any limits such as tas=40:80,0:15.",
        PANELS,
    )
