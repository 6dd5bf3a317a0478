"""Bias and coverage for every pair of the things that a fit can be told, as Markdown.

Usage: python tests/benchmarks/pairs.py [SAMPLES] [ROLE ...]
"""

import sys
from functools import cache, partial
from itertools import combinations
from multiprocessing import Pool

import numpy as np
from scipy.special import logit, ndtr

import hotpot

ROLES = ("errors", "limits", "covariates", "order", "groups", "weights", "targets", "log axes")
STAGES, CUTS, ROWS = ["mild", "moderate", "severe"], [-0.7, 0.3], 400
#: In standard deviations of the first feature: its error, and its limit of detection.
ERROR, LIMIT = 0.4, -0.5


def population(roles, random, rows):
    """The boundary is q = 0.5*p + 0.03*(age - 50) + cut. A subject's visits share much of each."""
    groups = np.arange(rows)
    if "groups" in roles:
        groups = np.repeat(np.arange(rows // 5), random.geometric(1 / 5, rows // 5))
    own = random.normal(size=(4, groups.max() + 1))[:, groups]
    p, q, _, noise = 0.5**0.5 * (own + random.normal(size=own.shape))
    age = 50 + 15 * own[2] * ("covariates" in roles)
    score = q - 0.5 * p - 0.03 * (age - 50) + logit(ndtr(noise)) / 3
    seen = p + ERROR * random.normal(size=len(p)) * ("errors" in roles)
    return {"p": seen, "q": q, "age": age, "subject": groups}, np.digitize(score, CUTS)


@cache
def cut_for_target(roles):
    """Where the true line keeps 90% of the last class, in rows as they are scored."""
    table, stages = population(roles, np.random.default_rng(0), 1_000_000)
    p = table["p"]
    if "limits" in roles:  # such a row is scored at the mean of its true values
        true = population(tuple(set(roles) - {"errors"}), np.random.default_rng(0), 1_000_000)[0][
            "p"
        ]
        p = np.where(p < LIMIT, true[p < LIMIT].mean(), p)
    return np.quantile((table["q"] - 0.5 * p - 0.03 * (table["age"] - 50))[stages == 2], 0.1)


def study(roles, random, rows=ROWS):
    """Return a table, the options of its fit, and the last step's true parameters."""
    table, stages = population(roles, random, rows * 3 // 2 if "weights" in roles else rows)
    table["label"] = np.take(STAGES, stages) if "order" in roles else stages == 2
    options, truth = {"features": ("p", "q"), "boundary": "y = a*x + b"}, {"a": 0.5, "b": CUTS[1]}
    if "weights" in roles:  # a survey that takes every case, and half of the others
        table["weight"] = np.where(stages == 2, 1.0, 2.0)
        is_taken = random.random(len(stages)) < 1 / table["weight"]
        table = {name: column[is_taken] for name, column in table.items()}
        options["sample_weight"] = "weight"
    if "targets" in roles:
        options |= {"positive": "severe" if "order" in roles else True}
        options["target"], truth["b"] = "sensitivity >= 0.9", cut_for_target(tuple(roles))
    if "covariates" in roles:
        options |= {"boundary": "y = a*x + b + c*age", "covariates": ["age"]}
        truth |= {"b": truth["b"] - 1.5, "c": 0.03}
    limit, error = LIMIT, ERROR
    if "log axes" in roles:  # each feature is ten to the power of a tenth of what it was
        table |= {name: 10 ** (table[name] / 10) for name in "pq"}
        truth |= {name: truth[name] / 10 for name in truth.keys() - {"a"}}
        options["axes"], limit, error = "log", 10 ** (LIMIT / 10), f"{ERROR * 10 * np.log(10)}%"
    if "limits" in roles:
        table["p"] = np.where(table["p"] < limit, f"<{limit}", table["p"].astype(str))
    given = {"errors": {"p": error}, "order": STAGES, "groups": "subject"}
    return table, options | {role: given[role] for role in given if role in roles}, truth


def one_sample(roles, seed):
    table, options, truth = study(roles, np.random.default_rng(seed))
    model = hotpot.fit(table, "label", **options)
    ends = model.uncertainty(0.9).steps[-1].params
    held = [ends[name][0] <= truth[name] <= ends[name][1] for name in sorted(truth)]
    return model.steps[-1].params["a"] - truth["a"], *held


def main(samples="200", *wanted):
    print("| Roles | bias of a slope of 0.5 | its standard error | coverage of a, b and any c |")
    print("| --- | --- | --- | --- |")
    with Pool() as pool:
        for roles in filter(set(wanted).issubset, combinations(ROLES, 2)):
            errors, *held = np.transpose(pool.map(partial(one_sample, roles), range(int(samples))))
            coverage = ", ".join(f"{each.mean():.2f}" for each in held)
            bias = f"{errors.mean():+.3f} | {errors.std() / len(errors) ** 0.5:.3f}"
            print(f"| {', '.join(roles)} | {bias} | {coverage} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
