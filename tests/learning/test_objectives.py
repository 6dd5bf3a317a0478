"""The contract that every objective keeps."""

from typing import NamedTuple

import numpy as np
import pytest

import hotpot

LINE, CORNERS = "y = a*x + b", np.array([[0, 1.6], [-1.4, -0.8], [1.4, -0.8]])


def two_classes(random, rows, bend):
    p, q = random.normal(size=(2, rows))
    return p, q, 3 * (q - 0.5 * p - bend * p**2) > random.logistic(size=rows)


def in_order(random, rows, bend):
    p, q = random.normal(size=(2, rows))
    return p, q, np.digitize(q - 0.5 * p - bend * p**2 + random.logistic(size=rows) / 3, [-1, 0.3])


def three_clouds(random, rows, bend):
    label = random.integers(3, size=rows)
    p, q = CORNERS[label].T + random.normal(size=(2, rows))
    turn = 0.6 * bend * np.hypot(p, q)
    return p * np.cos(turn) - q * np.sin(turn), p * np.sin(turn) + q * np.cos(turn), label


def one_cloud(random, rows, bend):
    p, q = random.normal(size=(2, rows))
    return p, q + 0.5 * p + bend * p**2, None


def skewed_cloud(random, rows, bend):
    return *random.exponential(size=(2, rows)), None


class Kind(NamedTuple):
    draw: object
    options: dict
    #: What must have been fitted, for the case to be of this objective.
    name: str


KINDS = {
    "binary": Kind(two_classes, {"boundary": LINE}, "StepwiseFit"),
    "ordinal": Kind(in_order, {"boundary": LINE, "order": [0, 1, 2]}, "OrderedFit"),
    "multinomial": Kind(three_clouds, {"boundary": "line"}, "MultinomialFit"),
    "quantile": Kind(one_cloud, {"boundary": LINE, "side": "below", "coverage": 0.8}, "Envelope"),
    "density": Kind(one_cloud, {"boundary": "ellipse", "coverage": 0.8}, "DensityContour"),
    "area": Kind(skewed_cloud, {"boundary": "ellipse", "coverage": 0.5}, "LeastArea"),
}
OF_LABELS = ["binary", "ordinal", "multinomial"]
WITH_ERRORS = [None, {"p": 0.3, "q": 0.2}]


def fitted(kind, rows=300, bend=0, seed=0, copies=None, **options):
    p, q, label = KINDS[kind].draw(np.random.default_rng(seed), rows, bend)
    taken = np.arange(rows) if copies is None else np.arange(rows).repeat(copies)
    table = {"p": p[taken], "q": q[taken]}
    options = KINDS[kind].options | {
        name: each for name, each in options.items() if each is not None
    }
    if label is None:
        return hotpot.enclose(table, **options)
    return hotpot.fit(table, label[taken], **options)


def numbers(model):
    return np.hstack([[*s.params.values(), *np.ravel(s.region.frame)] for s in model.steps])


def widths(model):
    steps = model.uncertainty().steps
    return np.array([np.ptp(ends) for s in steps for ends in (s.params | s.derived).values()])


@pytest.mark.parametrize("kind", KINDS)
def test_each_case_is_of_its_objective(kind):
    fit = fitted(kind).learned.fit
    assert type(getattr(fit, "placed", fit)).__name__ == KINDS[kind].name


@pytest.mark.parametrize("errors", WITH_ERRORS)
@pytest.mark.parametrize("kind", OF_LABELS)
def test_the_derivatives_and_the_rows_terms_are_those_of_the_loss(kind, errors):
    fit = fitted(kind, errors=errors).learned.fit
    if kind == "multinomial":
        objective, state, rows = fit.regression, fit.regression.state, fit.linearised()
        free, of_prior = slice(None), state / objective.width**2
    else:
        own = fit if kind == "ordinal" else fit.steps[0].learned
        objective, state = own.estimate.posterior, own.estimate.state
        rows, free = own.sample.linearised(own.estimate), objective.prior.free
        of_prior = objective.prior.derivatives(state[None])[1][0]
    [gradient] = objective.derivatives(state[None])[1]
    assert -rows.scores.sum(axis=1) == pytest.approx((gradient - of_prior)[free], abs=1e-6)

    state, nudges = state + 0.2 * np.cos(np.arange(len(state))), 1e-6 * np.eye(len(state))
    ahead, behind = (objective.derivatives(state + way * nudges)[0] for way in (1, -1))
    loss, [gradient], _ = objective.derivatives(state[None])
    assert gradient == pytest.approx((ahead - behind) / 2e-6, rel=1e-3, abs=1e-3)
    assert objective.loss(state[None]) == pytest.approx(loss, rel=1e-5)


def test_an_envelope_s_scores_add_up_to_nothing():
    fit = fitted("quantile").learned.fit
    scores = fit.placed.linearisation(fit.cloud).scores
    assert np.abs(scores.sum(axis=1)).max() < 1e-4 * np.abs(scores).sum()


@pytest.mark.parametrize(
    ("kind", "errors"),
    [*((kind, None) for kind in KINDS), *((k, WITH_ERRORS[1]) for k in OF_LABELS)],
)
def test_counts_are_repeats(kind, errors):
    counts = np.random.default_rng(1).integers(1, 4, 300)
    counted, repeated = (fitted(kind, errors=errors, **{n: counts}) for n in ("counts", "copies"))
    assert numbers(counted) == pytest.approx(numbers(repeated), rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_copies_within_groups_narrow_no_interval(kind):
    grouped = fitted(kind, copies=4, groups=np.arange(300).repeat(4))
    assert 0.75 < np.median(widths(grouped) / widths(fitted(kind))) < 1.4


@pytest.mark.parametrize("errors", WITH_ERRORS)
@pytest.mark.parametrize("kind", [*OF_LABELS, "quantile"])
def test_a_shape_that_does_not_fit_is_told_from_one_that_does(kind, errors):
    errors = errors if kind in OF_LABELS else None

    def p_value(**case):
        return min(
            step.lack_of_fit for step in fitted(kind, errors=errors, **case).learned.sampled()
        )

    assert p_value(rows=1200, bend=0.6) < 0.001
    assert np.median([p_value(seed=seed) for seed in range(3)]) > 0.05


@pytest.mark.parametrize("kind", KINDS)
def test_it_is_saved_whole(kind, tmp_path):
    model, new = fitted(kind), np.random.default_rng(1).normal(size=(200, 2))
    intervals = str(model.uncertainty())
    model.save(tmp_path / "m.json")
    opened = hotpot.load(tmp_path / "m.json")
    assert str(opened.uncertainty()) == intervals
    scores = "predict_proba" if kind in OF_LABELS else "percentile"
    assert np.array_equal(getattr(opened, scores)(new), getattr(model, scores)(new))
