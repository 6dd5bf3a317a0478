import hotpot


def test_conforms():
    assert not hotpot.check_diagram("usda-texture").faults


def by_the_manual(sand, silt, clay):
    """Every class in full, as the Soil Survey Manual defines it."""
    classes = {
        "sand": silt + 1.5 * clay < 15,
        "loamy sand": silt + 1.5 * clay >= 15 and silt + 2 * clay < 30,
        "sandy loam": silt + 2 * clay >= 30
        and ((7 <= clay < 20 and sand > 52) or (clay < 7 and silt < 50)),
        "loam": 7 <= clay < 27 and 28 <= silt < 50 and sand <= 52,
        "silt loam": (silt >= 50 and 12 <= clay < 27) or (50 <= silt < 80 and clay < 12),
        "silt": silt >= 80 and clay < 12,
        "sandy clay loam": 20 <= clay < 35 and silt < 28 and sand > 45,
        "clay loam": 27 <= clay < 40 and 20 < sand <= 45,
        "silty clay loam": 27 <= clay < 40 and sand <= 20,
        "sandy clay": clay >= 35 and sand > 45,
        "silty clay": clay >= 40 and silt >= 40,
        "clay": clay >= 40 and sand <= 45 and silt < 40,
    }
    [name] = (name for name, holds in classes.items() if holds)
    return name


def test_every_half_per_cent_and_so_every_edge_and_corner():
    soils = [(a / 2, b / 2, 100 - (a + b) / 2) for a in range(201) for b in range(201 - a)]
    wanted = [by_the_manual(*soil) for soil in soils]
    diagram = hotpot.get_diagram("usda-texture")
    assert diagram.predict(soils).tolist() == wanted
    assert diagram.predict([[part / 100 for part in soil] for soil in soils]).tolist() == wanted
