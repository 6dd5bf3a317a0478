"""How often a score's 95% interval holds the truth, and a paired test rejects a true null.

Usage: python tests/benchmarks/scores.py [SAMPLES [WORD]]    (only the rows whose title has WORD)

The second table is of the held-out AUC. It fits a linear discriminant, which takes microseconds and
whose true AUC and calibration are known in closed form.
"""

import sys
from functools import cache, partial
from multiprocessing import Pool

import numpy as np
from scipy.special import expit, ndtr

import hotpot
from hotpot.data.roles import Roles
from hotpot.data.sources import as_source
from hotpot.data.training import select
from hotpot.measuring.holding_out import Split

MEASURES = (
    "accuracy",
    "balanced_accuracy",
    "sensitivity",
    "specificity",
    "auc",
    "npv",
    "lr_positive",
    "lr_negative",
)
PAIRED = ("accuracy", "sensitivity", "specificity", "auc")
#: The rows of each class, the number of groups, how far groups differ, and the classes' distance.
DESIGNS = {
    "100 and 100 rows": (100, 100, 0, 0, 1.2),
    "10 and 500 rows": (10, 500, 0, 0, 2.5),
    "5 and 100 rows": (5, 100, 0, 0, 1.8),
    "3 groups that are alike": (150, 150, 3, 0, 1.2),
    "5 groups that differ": (150, 150, 5, 0.5, 1.2),
    "30 groups that differ": (150, 150, 30, 0.7, 1.2),
}


def draw(ill, well, groups, spread, distance, seed):
    """Two markers that are equally good. Groups differ in each marker's level, for each class."""
    random, y = np.random.default_rng(seed), np.repeat([1, 0], [ill, well])
    X = random.standard_normal((len(y), 2)) + distance * y[:, None]
    if not groups:
        return X, y, None
    group = np.arange(len(y)) % groups
    return X + spread * random.standard_normal((groups, 2, 2))[group, y], y, group


@cache
def twins(design):
    """Return a rule on one marker, the same rule on the other, and the truth about either."""
    ill, well, groups, *rest = DESIGNS[design]
    X, y, _ = draw(2000, 2000, groups and 4000, *rest, 10**6)
    models = [hotpot.fit(X[:, ::way], y, cut) for way, cut in ((1, "x > a"), (-1, "y > a"))]
    times = 400_000 // (ill + well)
    X, y, _ = draw(ill * times, well * times, groups and 400_000, *rest, 10**6 + 1)
    return models, models[0].evaluate(X, y)


def fixed_rule(design, seed):
    (first, second), truth = twins(design)
    X, y, groups = draw(*DESIGNS[design], seed)
    result = first.evaluate(X, y, groups=groups)
    held = [(span := result.interval(m))[0] <= getattr(truth, m) <= span[1] for m in MEASURES]
    paired = result.versus(second.evaluate(X, y, groups=groups))
    spans = map(paired.interval, PAIRED)
    return (
        held,
        [low <= 0 <= high for low, high in spans],
        [paired.p_value(m) < 0.05 for m in PAIRED],
    )


def cross_validated(shape, rows, distance, seed):
    """The truth is the score on new rows of the rule that is fitted to all the rows."""
    X, y, _ = draw(rows // 2, rows // 2, 0, 0, distance, seed)
    result = hotpot.cross_validate(X, y, shape)
    truth = hotpot.fit(X, y, shape).evaluate(*draw(10_000, 10_000, 0, 0, distance, 10**6)[:2])
    held = [(span := result.interval(m))[0] <= getattr(truth, m) <= span[1] for m in MEASURES]
    first, second = (hotpot.cross_validate(X, y, cut) for cut in ("x > a", "y > a"))
    paired = first.versus(second)
    spans = map(paired.interval, PAIRED)
    return (
        held,
        [low <= 0 <= high for low, high in spans],
        [paired.p_value(m) < 0.05 for m in PAIRED],
    )


#: As for DESIGNS; and then the options of the cross-validation.
HELD_OUT = {
    "held out: 50 and 50 rows": ((50, 50, 0, 0, 0.6), {}),
    "held out: 30 and 30 rows of noise": ((30, 30, 0, 0, 0), {}),
    "held out: 10 and 200 rows": ((10, 200, 0, 0, 1), {}),
    "held out: 20 and 20 rows, one at a time": ((20, 20, 0, 0, 0.8), {"folds": 40}),
    "held out: 5 groups that differ": ((100, 100, 5, 0.4, 0.8), {}),
    "held out: 30 groups that differ": ((100, 100, 30, 0.7, 0.8), {}),
    "held out: 8 groups, each of one class": (
        (40, 40, 8, 0.4, 0.8),
        {"folds": 8, "is_nested": True},
    ),
    "held out: uneven weights": ((100, 100, 0, 0, 0.6), {"is_weighted": True}),
    "held out: 50 and 50 rows, 5 repeats": ((50, 50, 0, 0, 0.6), {"repeats": 5}),
}


def discriminant(columns, fits):
    """Return a method for `Split.hold_out`, which adds each fit's coefficients to a list."""

    def method(known):
        X, each = np.transpose(known.columns), known.weights.each(len(known))
        sides = [each * (known.codes == code) for code in (0, 1)]
        means = np.array([side @ X / side.sum() for side in sides])
        residuals, slopes = (X - means[known.codes])[:, columns], np.zeros(2)
        covariance = residuals.T * each @ residuals / each.sum()
        slopes[columns] = np.linalg.solve(covariance, (means[1] - means[0])[columns])
        intercept = np.log(sides[1].sum() / sides[0].sum()) - slopes @ means.mean(axis=0)
        fits.append(slopes)

        def predict(rows):
            chances = expit(slopes @ rows.columns + intercept)
            return chances > 0.5, np.column_stack([1 - chances, chances])

        return predict

    return method


def held_out_auc(case, seed):
    """Return the AUC's error, and that of pooled probabilities; whether the AUC's and the slope's
    intervals hold the truth; and whether two markers that are equally good are told apart.

    The truth is the mean, over the folds' fits, of the figure on new rows.
    """
    design, options = HELD_OUT[case]
    X, y, groups = draw(*design, seed)
    if options.get("is_nested"):  # each class's rows of a group become a group of their own
        X, y, groups = draw(*design[:2], design[2] // 2, *design[3:], seed)
        groups = 2 * groups + y
    weights = None
    if options.get("is_weighted"):
        weights = np.random.default_rng([seed, 1]).lognormal(0, 0.7, len(y))
    rows = select(as_source(X), Roles(label=y, groups=groups, sample_weight=weights)).rows
    split, fits = Split(rows, options.get("folds", 5), options.get("repeats", 1)), []
    result = split.hold_out(discriminant([0, 1], fits))
    gaps, variances = design[4] * np.sum(fits, 1), (1 + design[3] ** 2) * np.square(fits).sum(1)
    auc, slope = ndtr(gaps / np.sqrt(2 * variances)).mean(), gaps.mean() / variances.mean()
    pooled = split.scored(result.outcomes.predicted, result.probabilities, None).auc
    first, second = (split.hold_out(discriminant([column], [])) for column in (0, 1))
    spans = result.interval("auc"), result.interval("calibration_slope")
    each = zip(spans, (auc, slope), strict=True)
    held = [np.nan if np.isnan(low) else low <= truth <= high for (low, high), truth in each]
    return result.auc - auc, pooled - auc, *held, first.versus(second).p_value("auc") < 0.05


def rare_class(seed, **options):
    """Compare a line and an ellipse, where 4% of the rows lie in a knot amid the others."""
    random = np.random.default_rng(seed)
    y = random.random(1000) < 0.04
    X = random.normal(size=(1000, 2)) * np.where(y, 0.35, 1)[:, None]
    return hotpot.compare(X, y, ["line", "ellipse"], **options)


def is_rare_class_told(seed):
    table = rare_class(seed)
    return table.best.name == "ellipse" and not table.tied


def main(samples="1000", word=""):
    cases = {design: (partial(fixed_rule, design), int(samples)) for design in DESIGNS}
    for shape, rows, distance in (("sigmoid", 60, 0), ("sigmoid", 60, 1), ("line", 400, 1)):
        title = f"cross-validated {shape}, {rows} rows{'' if distance else ' of noise'}"
        cases[title] = partial(cross_validated, shape, rows, distance), int(samples) // 4
    print(f"| Case | {' | '.join(MEASURES)} | differences, at worst | rejected, at worst |")
    print("| --- " * (len(MEASURES) + 3) + "|")
    with Pool() as pool:
        for title, (case, count) in cases.items():
            if word in title:
                found = zip(*pool.map(case, range(count)), strict=True)
                held, differences, rejected = (np.mean(each, axis=0) for each in found)
                figures = (*held, differences.min(), rejected.max())
                print(
                    f"| {title} |", " | ".join(f"{each:.3f}" for each in figures), "|", flush=True
                )
        print("\n| Case | AUC's bias | standard error | if pooled | AUC | slope | rejected |")
        print("| --- " * 7 + "|")
        for title in (title for title in HELD_OUT if word in title):
            runs = np.array(pool.map(partial(held_out_auc, title), range(int(samples))))
            found = np.insert(runs.mean(axis=0), 1, runs[:, 0].std() / np.sqrt(len(runs)))
            print(f"| {title} |", " | ".join(f"{each:z.3f}" for each in found), "|", flush=True)
        if word in "a rare class":
            told = pool.map(is_rare_class_told, range(int(samples) // 50))
            print(f"\nA rare class: the ellipse alone is best in {sum(told)} of {len(told)}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
