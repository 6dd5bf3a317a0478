import pytest

import hotpot


@pytest.mark.parametrize("name", ["bpt-nii", "bpt-sii", "bpt-oi"])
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
