"""Errors, covariates and classes in order, against a known truth.

    python tests/benchmarks/roles.py [SAMPLES] [NAME...]

For each case: the mean error of the slope, and how often each 90% interval holds its true value.
"""

import sys
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

import hotpot

LINE, ROWS, STAGES = "y = a*x + b", 400, ["mild", "moderate", "severe"]
FEATURES = ("p", "q")


class Study(NamedTuple):
    table: dict
    options: dict
    #: The true parameters of each step.
    truth: list[dict]


def cloud(kind, random, rows):
    """Two features of about unit spread."""
    p, q = random.normal(size=(2, rows))
    if kind == "skewed":
        p = random.gamma(2, 0.5**0.5, rows) - 2**0.5
    if kind == "two humps":
        side = random.choice([-1, 1], rows, p=[0.4, 0.6])
        p, q = 0.45 * p + 0.9 * side, 0.8 * q + 0.5 * side
    return p, q


def with_errors(kind="normal", is_unequal=False, in_both=False, sharpness=3, rows=ROWS):
    def study(random):
        p, q = cloud(kind, random, rows)
        label = sharpness * (q - p) > random.logistic(size=rows)
        sizes = random.uniform(0.1, 0.8, (2, rows)) if is_unequal else np.full((2, rows), 0.5)
        sizes[1] *= 0.6 * in_both
        p, q = [p, q] + sizes * random.normal(size=sizes.shape)
        table = {"p": p, "q": q, "dp": sizes[0], "dq": sizes[1], "label": label}
        return Study(
            table, {"boundary": LINE, "errors": {"p": "dp", "q": "dq"}}, [{"a": 1, "b": 0}]
        )

    return study


def parabola_with_errors(random, rows=ROWS):
    p, q = random.normal(size=(2, rows)) * [[1], [1.5]]
    label = 3 * (q - 0.5 * p**2 + 0.5) > random.logistic(size=rows)
    table = {"p": p + 0.4 * random.normal(size=rows), "q": q, "label": label}
    options = {"boundary": "y = a*x^2 + b", "errors": {"p": 0.4}}
    return Study(table, options, [{"a": 0.5, "b": -0.5}])


def errors_in_percent(random, rows=ROWS):
    p, q = 10 * np.exp(0.5 * random.normal(size=(2, rows)))
    label = 0.6 * (q - p) > random.logistic(size=rows)
    table = {"p": p * (1 + 0.2 * random.normal(size=rows)), "q": q, "label": label}
    return Study(table, {"boundary": LINE, "errors": {"p": "20%"}}, [{"a": 1, "b": 0}])


def on_log_axes(error=0, limits=(0, 0), sharpness=9, rows=ROWS):
    def study(random):
        p, q = 10 ** random.normal(1, 0.35, (2, rows))
        label = sharpness * np.log10(q / p) > random.logistic(size=rows)
        p = p + error * random.normal(size=rows)
        table = {"p": with_limit(p, limits[0]), "q": with_limit(q, limits[1]), "label": label}
        options = {"boundary": LINE, "axes": "log", "errors": {"p": error} if error else None}
        return Study({n: c[p > 0] for n, c in table.items()}, options, [{"a": 1, "b": 0}])

    return study


def limits_in_a_cloud(kind, rows=ROWS):
    def study(random):
        p, q = np.add(cloud(kind, random, rows), 10)
        label = 3 * (q - p) > random.logistic(size=rows)
        table = {"p": with_limit(p, 9.3), "q": q, "label": label}
        return Study(table, {"boundary": LINE}, [{"a": 1, "b": 0}])

    return study


def with_limit(values, limit):
    return np.where(values < limit, f"<{limit}", values.astype(str)) if limit else values


def subjects(random, is_grouped):
    """Return features, an age and logistic noise. A subject's visits share most of each."""
    from scipy.special import logit, ndtr

    groups = (
        np.repeat(np.arange(60), random.geometric(1 / 7, 60)) if is_grouped else np.arange(ROWS)
    )
    own, each = (
        random.normal(size=(4, groups.max() + 1))[:, groups],
        random.normal(size=(4, len(groups))),
    )
    p, q, _, noise = 0.7**0.5 * own + 0.3**0.5 * each
    table = {"p": p, "q": q, "age": 50 + 15 * own[2], "subject": groups}
    return table, logit(ndtr(noise)), {"groups": "subject"} if is_grouped else {}


def cut_for_sensitivity(spread, edge, wanted=0.9):
    """Where a normal score must be cut to keep that share of those over a blurred edge."""
    scores = np.linspace(-8, 8, 16001) * spread
    held = np.exp(-((scores / spread) ** 2) / 2) * expit(3 * (scores - edge))
    return brentq(lambda cut: held @ expit((scores - cut) * 1e3) / held.sum() - wanted, -5, 5)


def with_covariate(is_grouped=False, has_target=False):
    def study(random):
        table, noise, options = subjects(random, is_grouped)
        table["label"] = 3 * (table["q"] - 0.5 * table["p"] - 0.03 * (table["age"] - 50)) > noise
        options |= {"boundary": f"{LINE} + c*age", "covariates": ["age"]}
        b = -1.5
        if has_target:
            options |= {"positive": True, "target": "sensitivity >= 0.9"}
            b += cut_for_sensitivity(np.linalg.norm([1, 0.5, 0.45]), 0)
        return Study(table, options, [{"a": 0.5, "b": b, "c": 0.03}])

    return study


def with_weak_features(random):
    p, q, age, dose = random.normal(size=(4, ROWS))
    label = 0.55 * (q - p - age) > random.logistic(size=ROWS)
    options = {"boundary": f"{LINE} + c*age + d*dose", "covariates": ["age", "dose"]}
    table = {"p": p, "q": q, "age": age, "dose": dose, "label": label}
    return Study(table, options, [{"a": 1, "b": 0, "c": 1, "d": 0}])


def in_order(is_grouped=False, has_target=False, error=0):
    def study(random):
        table, noise, options = subjects(random, is_grouped)
        cuts = [-0.5, 0.8]
        stage = np.digitize(table["q"] - 0.5 * table["p"] + noise / 3, cuts)
        table["label"] = np.take(STAGES, stage)
        options |= {"boundary": LINE, "order": STAGES}
        if has_target:
            options |= {"positive": "severe", "target": "sensitivity >= 0.9"}
            cuts[1] = cut_for_sensitivity(np.hypot(1, 0.5), cuts[1])
        if error:
            table["p"] = table["p"] + error * random.normal(size=len(noise))
            options["errors"] = {"p": error}
        return Study(table, options, [{"a": 0.5, "b": cut} for cut in cuts])

    return study


CASES = {
    "errors, equal": with_errors(),
    "errors, unequal": with_errors(is_unequal=True),
    "errors, skewed": with_errors("skewed"),
    "errors, skewed, unequal": with_errors("skewed", is_unequal=True),
    "errors, two humps": with_errors("two humps"),
    "errors, two humps, unequal": with_errors("two humps", is_unequal=True),
    "errors, in both": with_errors(is_unequal=True, in_both=True),
    "errors, exact labels": with_errors(sharpness=1e9),
    "errors, 100 rows": with_errors(rows=100),
    "errors, skewed, 4,000 rows": with_errors("skewed", rows=4000),
    "errors, parabola": parabola_with_errors,
    "errors, in percent": errors_in_percent,
    "errors, constant on a log axis": on_log_axes(error=2),
    "limits, a third of one feature": on_log_axes(limits=(7, 0)),
    "limits, a third of each": on_log_axes(limits=(7, 7)),
    "limits, two thirds, exact labels": on_log_axes(limits=(14, 0), sharpness=1e9),
    "limits, skewed": limits_in_a_cloud("skewed"),
    "limits, two humps": limits_in_a_cloud("two humps"),
    "covariate": with_covariate(),
    "covariate, groups": with_covariate(is_grouped=True),
    "covariate, target": with_covariate(has_target=True),
    "covariate, two, and much overlap": with_weak_features,
    "order": in_order(),
    "order, groups": in_order(is_grouped=True),
    "order, target": in_order(has_target=True),
    "order, errors": in_order(error=0.5),
}


def measure(case, samples, level=0.9):
    """Return the slope's mean error, and each parameter's coverage."""
    errors, held = [], {}
    for seed in range(samples):
        table, options, truth = case(np.random.default_rng(seed))
        model = hotpot.fit(table, "label", features=FEATURES, **options)
        errors.append(model.steps[0].params["a"] - truth[0]["a"])
        for number, (step, true) in enumerate(
            zip(model.uncertainty(level).steps, truth, strict=True), 1
        ):
            for name, (low, high) in step.params.items():
                key = f"{name}{number}" if len(truth) > 1 and name == "b" else name
                held.setdefault(key, []).append(low <= true[name] <= high)
    return float(np.mean(errors)), {name: float(np.mean(each)) for name, each in held.items()}


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 200
    for title, each in CASES.items():
        if not sys.argv[2:] or any(title.startswith(name) for name in sys.argv[2:]):
            bias, coverage = measure(each, count)
            shares = ", ".join(f"{name} {share:.2f}" for name, share in coverage.items())
            print(f"| {title} | {bias:+.3f} | {shares} |", flush=True)
