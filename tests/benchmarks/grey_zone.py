"""Whether a grey zone's two targets hold on new rows, as Markdown.

Usage: python tests/benchmarks/grey_zone.py [SAMPLES]
"""

import sys
from functools import partial
from multiprocessing import Pool

import numpy as np

import hotpot

RATES = ["sensitivity >= 0.95", "specificity >= 0.95"]
PREDICTIVE = ["npv >= 0.98", "precision >= 0.6"]
#: For each: the options of the fit, and of the rows.
CASES = {
    "line": ({"boundary": "line", "target": RATES}, {}),
    "sigmoid": ({"target": RATES}, {}),
    "ellipse": ({"boundary": "ellipse", "target": RATES}, {}),
    "line, a fifth are ill": ({"boundary": "line", "target": RATES}, {"ill": 0.2}),
    "line, 90% confidence": ({"boundary": "line", "target": RATES, "confidence": 0.9}, {}),
    "sigmoid, 90% confidence": ({"target": RATES, "confidence": 0.9}, {}),
    "NPV and precision at a prevalence of 0.2": (
        {"boundary": "line", "target": PREDICTIVE, "prevalence": 0.2},
        {},
    ),
    "a covariate": (
        {"boundary": "y = a*x + b + c*age", "covariates": ["age"], "target": RATES},
        {"ageing": 1},
    ),
    "four visits each, 90% confidence": (
        {"boundary": "line", "target": RATES, "groups": "subject", "confidence": 0.9},
        {"visits": 4},
    ),
}


def patients(random, rows, ill=0.5, ageing=0, visits=1):
    """Two Gaussian classes, 1.7 standard deviations apart. Visits share half their variance."""
    subject = np.arange(rows).repeat(visits)
    is_ill, age = (random.random(rows) < ill)[subject], random.normal(size=len(subject))
    noise = random.normal(size=(2, rows))[:, subject] + random.normal(size=(2, len(subject)))
    a, b = (noise + 1.7 * is_ill) / np.sqrt(2)
    table = {"a": a, "b": b + ageing * age, "age": age, "subject": subject}
    return table | {"state": np.where(is_ill, "ill", "well")}


def study(name, seed):
    """Return each target's rate on new rows, and the share undecided."""
    options, design = CASES[name]
    table = patients(np.random.default_rng(seed), 400, **design)
    try:
        model = hotpot.fit(table, "state", features=("a", "b"), positive="ill", **options)
    except hotpot.InputError:  # too few rows
        return [np.nan] * 3
    new = patients(np.random.default_rng(10**6 + seed), 40_000, **design | {"visits": 1})
    result = model.evaluate(new, "state", prevalence=options.get("prevalence"))
    return [*(getattr(result, t.split()[0]) for t in options["target"]), result.undecided]


if __name__ == "__main__":
    samples = int(sys.argv[1]) if sys.argv[1:] else 200
    print(
        "| Case | To rule out | To rule in | Both held | Undecided | Refused |\n"
        + "| --- " * 6
        + "|"
    )
    with Pool(2) as pool:
        for name, (options, _) in CASES.items():
            found = np.array(pool.map(partial(study, name), range(samples)))
            refused, found = np.isnan(found[:, 0]).mean(), found[~np.isnan(found[:, 0])]
            least = [float(each.split()[-1]) for each in options["target"]]
            out, into, undecided = found.mean(axis=0)
            held = np.mean((found[:, :2] >= least).all(axis=1))
            cells = f"{out:.3f} | {into:.3f} | {held:.2f} | {undecided:.3f} | {refused:.2f}"
            print(f"| {name} | {cells} |", flush=True)
