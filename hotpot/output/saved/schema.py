"""The keys of a saved model, and what each may hold on its own. `reading` checks the rest."""

import sys
from typing import Annotated, Literal, NotRequired, TypedDict

from msgspec import Meta

from hotpot.rules.rule import MAX_REGIONS

_LARGEST = sys.float_info.max

Finite = Annotated[float, Meta(ge=-_LARGEST, le=_LARGEST)]
Positive = Annotated[float, Meta(gt=0, le=_LARGEST)]
NotNegative = Annotated[float, Meta(ge=0, le=_LARGEST)]
Probability = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0)]
Label = str | bool | int | Finite
Pair = tuple[Finite, Finite]
PositivePair = tuple[Positive, Positive]
#: Such as a reason and its condition.
TextPairs = tuple[tuple[str, str], ...]
Texts = tuple[str, ...]


class SavedColumn(TypedDict, total=False):
    name: str
    unit: str | None
    aliases: Texts
    formulas: Texts
    wordings: TextPairs
    at_least: int | Finite | None
    above: int | Finite | None
    at_most: int | Finite | None
    equivalents: tuple[tuple[str, int | Finite | str], ...]
    usual: tuple[int | Finite, ...]
    other_units: Texts
    either_sign: bool
    words: TextPairs
    signal_to_noise: int | Positive | None
    error_names: Texts
    limit_flags: TextPairs


class SavedWhole(TypedDict, total=False):
    parts: Texts
    minor: Texts
    within: tuple[int | Finite, int | Finite]
    totals: tuple[int | Positive, ...]
    may_lack_one: bool
    outside: Texts
    description: str


class SavedCovariate(TypedDict):
    name: str
    levels: list[str]
    typical: tuple[Finite, ...]
    extent: Pair | None


class SavedPlane(TypedDict):
    features: Texts
    formulas: list[bool]
    triangle: Literal["ternary", "logratio"] | None
    axes: tuple[str, str]
    columns: list[SavedColumn]
    published: frozenset[str]
    whole: SavedWhole | None
    excludes: TextPairs
    cautions: TextPairs
    unplaced: TextPairs
    related: list["SavedModel"]
    fitted: bool
    covariates: NotRequired[list[SavedCovariate]]
    pointed: dict[str, str]


class SavedParam(TypedDict):
    value: int | Finite
    bounds: tuple[Finite | None, Finite | None]
    fixed: bool


class SavedShape(TypedDict):
    """A polygon has vertices, and any other shape the keys that follow them."""

    name: str
    formula: str
    vertices: NotRequired[tuple[Pair, ...]]
    params: NotRequired[dict[str, SavedParam]]
    symmetry: NotRequired[str | None]
    description: NotRequired[str]
    domain: NotRequired[str | None]
    covariates: NotRequired[Texts]


class SavedConstants(TypedDict):
    origin: Pair
    u: Pair
    v: Pair
    height: Finite
    values: dict[str, Finite]
    scales: tuple[Positive, ...]


class SavedPrinted(SavedConstants):
    formula: str
    domain: str | None


class SavedCalibration(TypedDict):
    sharpness: PositivePair
    ceilings: PositivePair
    is_proportional: bool
    is_asinh: bool
    noise: NotRequired[PositivePair | None]


class SavedPlacement(TypedDict):
    centre: Pair
    scale: Pair
    angle: Finite
    shift: Finite
    offset: Finite
    width: Finite
    height: Finite


class SavedDraws(TypedDict):
    converged: bool
    agreement: Finite
    lack_of_fit: Probability | None
    unbounded: dict[str, list[Literal["low", "high"]]]
    columns: list[str]
    rows: Annotated[list[list[Finite]], Meta(min_length=1)]
    links: list[tuple[Positive, Positive, Positive]]


class SavedStep(TypedDict):
    label: Count
    inside: bool
    decimal: bool
    shape: SavedShape
    rule: SavedConstants
    calibration: SavedCalibration | None
    # Only the rule's own steps have these.
    printed: NotRequired[SavedPrinted | None]
    learn: NotRequired[str | None]
    placement: NotRequired[SavedPlacement | None]
    draws: NotRequired[SavedDraws | None]


class SavedMultinomial(TypedDict):
    centre: Pair
    scale: PositivePair
    scores: list[tuple[Finite, Finite, Finite]]


class SavedSteps(TypedDict):
    steps: Annotated[list[SavedStep], Meta(min_length=1, max_length=MAX_REGIONS)]
    otherwise: Count
    ordered: NotRequired[bool]
    multinomial: NotRequired[SavedMultinomial]


class SavedReference(TypedDict):
    distances: Annotated[tuple[Finite, ...], Meta(min_length=1)]
    shares: tuple[Probability, ...]
    is_proportional: bool


class SavedTarget(TypedDict):
    measure: str
    least: Probability
    confidence: Probability | None
    prevalence: NotRequired[Probability | None]


#: A share, the rows that it is worth, and any limit on its degrees of freedom.
Reached = tuple[Probability, NotNegative, NotNegative | None]


class SavedAim(TypedDict):
    target: SavedTarget
    reached: Reached


class SavedFit(TypedDict):
    reference: SavedReference | None
    rows: Count
    confusion: list[list[Count | NotNegative]]
    extent: tuple[Pair, Pair]
    target: SavedTarget | None
    reached: Reached | None
    two_targets: NotRequired[tuple[SavedAim, SavedAim]]
    probabilities: SavedSteps | None


class SavedGuide(TypedDict):
    path: str | list[list[Finite]]
    label: str
    dashed: bool


class SavedAbout(TypedDict):
    frame: tuple[Pair, Pair] | None
    extent: tuple[Pair, Pair] | None
    names_fields: bool
    labels: Texts
    apex: Literal[0, 1, 2]
    corners: Texts
    codes: Texts
    guides: list[SavedGuide]
    dashed: tuple[tuple[Count, Count], ...]
    order: tuple[Count, ...]
    citation: str
    conditions: str
    notes: NotRequired[Texts]
    label_column: NotRequired[str | None]


class SavedModel(SavedSteps):
    name: str
    plane: SavedPlane
    classes: Annotated[list[Label], Meta(min_length=2)]
    positive: Count | None
    merged: tuple[Label, ...]
    merged_positive: tuple[Label, ...]
    enclosed: Label | None
    grey_zone: NotRequired[bool]
    about: SavedAbout
    fit: SavedFit | None
