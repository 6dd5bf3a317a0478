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


class Column(TypedDict, total=False):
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


class Whole(TypedDict, total=False):
    parts: Texts
    minor: Texts
    within: tuple[int | Finite, int | Finite]
    totals: tuple[int | Positive, ...]
    may_lack_one: bool
    outside: Texts
    description: str


class Covariate(TypedDict):
    name: str
    levels: list[str]
    typical: tuple[Finite, ...]
    extent: Pair | None


class Plane(TypedDict):
    features: Texts
    formulas: list[bool]
    triangle: Literal["ternary", "logratio"] | None
    axes: tuple[str, str]
    columns: list[Column]
    published: frozenset[str]
    whole: Whole | None
    excludes: TextPairs
    cautions: TextPairs
    unplaced: TextPairs
    related: list["Model"]
    fitted: bool
    covariates: NotRequired[list[Covariate]]
    pointed: dict[str, str]


class Param(TypedDict):
    value: int | Finite
    bounds: tuple[Finite | None, Finite | None]
    fixed: bool


class Shape(TypedDict):
    """A polygon has vertices, and any other shape the keys that follow them."""

    name: str
    formula: str
    vertices: NotRequired[tuple[Pair, ...]]
    params: NotRequired[dict[str, Param]]
    symmetry: NotRequired[str | None]
    description: NotRequired[str]
    domain: NotRequired[str | None]
    covariates: NotRequired[Texts]


class Constants(TypedDict):
    origin: Pair
    u: Pair
    v: Pair
    height: Finite
    values: dict[str, Finite]
    scales: tuple[Positive, ...]


class Printed(Constants):
    formula: str
    domain: str | None


class Calibration(TypedDict):
    sharpness: PositivePair
    ceilings: PositivePair
    is_proportional: bool
    is_asinh: bool
    noise: NotRequired[PositivePair | None]


class Placement(TypedDict):
    centre: Pair
    scale: Pair
    angle: Finite
    shift: Finite
    offset: Finite
    width: Finite
    height: Finite


class Draws(TypedDict):
    converged: bool
    agreement: Finite
    lack_of_fit: Probability | None
    unbounded: dict[str, list[Literal["low", "high"]]]
    columns: list[str]
    rows: Annotated[list[list[Finite]], Meta(min_length=1)]
    links: list[tuple[Positive, Positive, Positive]]


class Step(TypedDict):
    label: Count
    inside: bool
    decimal: bool
    shape: Shape
    rule: Constants
    calibration: Calibration | None
    # Only the rule's own steps have these.
    printed: NotRequired[Printed | None]
    learn: NotRequired[str | None]
    placement: NotRequired[Placement | None]
    draws: NotRequired[Draws | None]


class Multinomial(TypedDict):
    centre: Pair
    scale: PositivePair
    scores: list[tuple[Finite, Finite, Finite]]


class Steps(TypedDict):
    steps: Annotated[list[Step], Meta(min_length=1, max_length=MAX_REGIONS)]
    otherwise: Count
    ordered: NotRequired[bool]
    multinomial: NotRequired[Multinomial]


class Reference(TypedDict):
    distances: Annotated[tuple[Finite, ...], Meta(min_length=1)]
    shares: tuple[Probability, ...]
    is_proportional: bool


class Target(TypedDict):
    measure: str
    least: Probability
    confidence: Probability | None
    prevalence: NotRequired[Probability | None]


#: A share, the rows that it is worth, and any limit on its degrees of freedom.
Reached = tuple[Probability, NotNegative, NotNegative | None]


class Aim(TypedDict):
    target: Target
    reached: Reached


class Fit(TypedDict):
    reference: Reference | None
    rows: Count
    confusion: list[list[Count | NotNegative]]
    extent: tuple[Pair, Pair]
    target: Target | None
    reached: Reached | None
    two_targets: NotRequired[tuple[Aim, Aim]]
    probabilities: Steps | None


class Guide(TypedDict):
    path: str | list[list[Finite]]
    label: str
    dashed: bool


class About(TypedDict):
    frame: tuple[Pair, Pair] | None
    extent: tuple[Pair, Pair] | None
    names_fields: bool
    labels: Texts
    apex: Literal[0, 1, 2]
    corners: Texts
    codes: Texts
    guides: list[Guide]
    dashed: tuple[tuple[Count, Count], ...]
    order: tuple[Count, ...]
    citation: str
    conditions: str
    notes: NotRequired[Texts]


class Model(Steps):
    name: str
    plane: Plane
    classes: Annotated[list[Label], Meta(min_length=2)]
    positive: Count | None
    merged: tuple[Label, ...]
    merged_positive: tuple[Label, ...]
    enclosed: Label | None
    grey_zone: NotRequired[bool]
    about: About
    fit: Fit | None
