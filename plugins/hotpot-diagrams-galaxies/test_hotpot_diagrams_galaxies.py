from itertools import product

import numpy as np
import pytest

import hotpot


@pytest.mark.parametrize(
    "name",
    ["bpt-nii", "bpt-sii", "bpt-oi", "whan", "mex", "wise-wedge", "irac-wedge", "uvj", "bpt-nii-z"],
)
def test_conforms(name):
    assert not hotpot.check_diagram(name).faults


@pytest.mark.parametrize(
    ("name", "line", "ratios", "classes"),
    [
        ("bpt-nii", "NII", [(0.1, 1), (0.6, 1), (1, 5), (4, 0.1)], ["composite", "AGN", "AGN"]),
        ("bpt-sii", "SII", [(0.1, 1), (0.5, 8), (1, 2), (3, 0.1)], ["Seyfert", "LINER", "LINER"]),
        ("bpt-oi", "OI", [(0.01, 1), (0.1, 8), (0.2, 1), (1, 0.1)], ["Seyfert", "LINER", "LINER"]),
    ],
)
def test_landmarks_from_fluxes(name, line, ratios, classes):
    first, second = zip(*ratios, strict=True)
    fluxes = {line: first, "Ha": [1] * 4, "OIII": second, "Hb": [1] * 4}
    assert hotpot.get_diagram(name).predict(fluxes).tolist() == ["star-forming", *classes]


def classes(name, table, **options):
    return hotpot.classify(table, name, **options)[name].tolist()


def test_whan_landmarks():
    table = {"NII": [0.39, 0.4, 1, 1, 0.1, 1], "Ha": [1] * 6, "EW_Ha": [3, 6, 3, 2.9, 0.5, 0.4]}
    expected = ["star-forming", "strong AGN", "weak AGN", "retired", "retired", "passive"]
    assert classes("whan", table) == expected


def test_negative_widths_are_not_passive_galaxies():
    table = {"NII": [0.2, 1], "Ha": [1, 1], "H_ALPHA_EQW": [-30, -4]}
    with pytest.raises(hotpot.InputError, match="opposite sign"):
        classes("whan", table)
    assert classes("whan", table, columns={"EW_Ha": "+H_ALPHA_EQW"}) == [None, None]
    turned = classes("whan", table, columns={"EW_Ha": "-1*H_ALPHA_EQW"})
    assert turned == ["star-forming", "weak AGN"]


def test_mass_excitation_on_each_side_of_its_curves():
    # The curves are at 0.89 for a mass of 9, and at -0.48 and -0.28 for 11. The pole is at 10.5.
    ratios = [10**y for y in (0.88, 0.9, -0.49, -0.47, -0.29, -0.27, 1)]
    table = {"LOGMSTAR": [9, 9, 11, 11, 11, 11, 10.5], "OIII": ratios, "Hb": [1] * 7}
    expected = ["star-forming", "AGN", "star-forming", "intermediate", "intermediate", "AGN", "AGN"]
    assert classes("mex", table) == expected


def test_wise_wedge_at_its_corners():
    # They are at (2.250, 0.487) and (1.958, 1.413).
    colours = [(2.26, 0.5), (1.98, 1.41), (2.23, 0.5), (2.27, 0.48), (1.98, 1.43)]
    table = {
        "w1mpro": [12 + y for _, y in colours],
        "w2mpro": [12] * 5,
        "w3mpro": [12 - x for x, _ in colours],
    }
    assert classes("wise-wedge", table) == ["AGN"] * 2 + ["unclassified"] * 3


def test_irac_wedge_at_its_corners():
    # They are at (0.6, 0.3) and (1.6, 0.5).
    colours = [(0.61, 0.31), (1.6, 0.51), (0.59, 0.31), (0.61, 0.29), (1.62, 0.52)]
    table = {
        "ch1_vega": [15 + y for _, y in colours],
        "ch2_vega": [15] * 5,
        "ch3_vega": [14 + x for x, _ in colours],
        "ch4_vega": [14] * 5,
    }
    assert classes("irac-wedge", table) == ["AGN"] * 2 + ["unclassified"] * 3


def test_uvj_is_the_published_box_on_its_edges_too():
    # In ten-thousandths, so that the reference is exact.
    vj, z, offset, step = (
        each.ravel()
        for each in np.meshgrid(
            np.arange(0, 20001, 500), [0, 0.49, 0.5, 0.99, 1, 2], [0, 4900, 5900, 6900], [-1, 0, 1]
        )
    )
    slope = 88 * vj // 100
    uv = np.where(offset, slope + offset, 13000) + step
    intercept = np.select([z < 0.5, z < 1], [6900, 5900], 4900)
    is_quiescent = (uv > 13000) & (vj < 16000) & (uv > slope + intercept)
    expected = np.where(is_quiescent, "quiescent", "star-forming").tolist()
    magnitudes = {"U": (uv - 213000) / 1e4, "V": np.full(len(z), -21.3), "J": (-213000 - vj) / 1e4}
    assert classes("uvj", magnitudes | {"z": z}) == expected
    assert classes("uvj", {"U-V": uv / 1e4, "V-J": vj / 1e4, "z": z}) == expected


@pytest.mark.parametrize("form", ["{} - {}", "{}{}", "{}_{}", "{}m{}", "rest{}{}"])
@pytest.mark.parametrize("magnitude", [{}, {"U": [-19] * 3}, {"V": [-19] * 3}, {"J": [-19] * 3}])
def test_uvj_reads_colours(form, magnitude):
    table = {form.format(*"UV"): [1.9, 1, 99], form.format(*"VJ"): [1] * 3, "z_phot": [1] * 3}
    assert classes("uvj", table | magnitude) == ["quiescent", "star-forming", None]


def test_a_redshift_out_of_range_or_a_magnitude_called_z_gives_no_class():
    z = [2, 2.01, 3.5, 3.51, -99, 21.3]
    table = {"U": 2, "V": 0, "J": -1, "NII": 0.1, "Ha": 1, "OIII": 1, "Hb": 1}
    table = {name: [value] * len(z) for name, value in table.items()} | {"z": z}
    assert classes("uvj", table) == ["quiescent"] + [None] * 5
    assert classes("bpt-nii-z", table) == ["star-forming"] * 3 + [None] * 3


def test_kewleys_line_is_the_published_curve_and_active_beyond_its_pole():
    x, y, z = np.random.default_rng(0).uniform((-2, -1.5, 0), (1, 2, 3.5), (4000, 3)).T
    curve = 0.61 / (x - 0.02 - 0.1833 * z) + 1.2 + 0.03 * z
    y[::2] = np.where(np.abs(curve) < 5, curve + 1e-7 * np.sign(y), y)[::2]
    is_forming = (x < 0.02 + 0.1833 * z) & (y < curve)
    table = {"NII": 10**x, "Ha": x**0, "OIII": 10**y, "Hb": x**0, "redshift": z}
    assert classes("bpt-nii-z", table) == np.where(is_forming, "star-forming", "AGN").tolist()


def test_uvj_classes_a_row_only_if_what_it_has_fixes_both_colours():
    values = {"U": -19.1, "V": -21, "J": -22, "UV": 1.9, "VJ": 1}
    has = np.array(list(product([False, True], repeat=5)))
    table = dict(zip(values, np.where(has, list(values.values()), np.nan).T, strict=True))
    found = hotpot.classify(table | {"z": np.ones(len(has))}, "uvj")
    terms = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, -1, 0], [0, 1, -1]])
    rank = np.linalg.matrix_rank
    is_fixed = [own.any() and rank(terms[own]) == rank([*terms[own], *terms[3:]]) for own in has]
    assert found["uvj"].tolist() == ["quiescent" if each else None for each in is_fixed]
    assert found.prepared["uvj"]["U - V"][is_fixed] == pytest.approx(1.9)
    assert found.prepared["uvj"]["V - J"][is_fixed] == pytest.approx(1)
