"""Made-up raw rows for any diagram or scheme."""

import numpy as np
import pandas as pd

from hotpot.output.export.reading import Exported, Further

ROWS = 80
WORDS = {"material": ["WR"] * 12 + ["MIN", " Mineral"], "rock_type": ["VOL", "PLU", ""]}
#: Where a diagram does not say what is usual, or where few such rows would get a class.
RANGES = {
    **{"SiO2": (42, 75), "Al2O3": (12, 19), "MgO": (0.5, 16), "CaO": (2, 12), "TiO2": (0.2, 3)},
    **{"Na2O": (1, 6), "K2O": (0.1, 5), "FeO": (3, 9), "Fe2O3": (0.5, 3), "MnO": (0.05, 0.3)},
    **{"P2O5": (0.05, 1), "LOI": (0.1, 3), "H2O+": (0.1, 3), "H2O": (0.1, 3), "CO2": (0.01, 0.6)},
    **{"Zr": (20, 400), "Y": (8, 80), "Ti": (2000, 15000), "V": (50, 500), "Rb": (10, 600)},
    **{"Th": (0.1, 10), "Ta": (0.1, 5), "Hf": (1, 8), "Yb": (1, 8), "Nb": (1, 60)},
    **{"z": (0.01, 2), "logM": (8.5, 11.5), "EW_Ha": (0.2, 30), "EW_NII": (0.2, 9)},
    **{"LL": (15, 90), "PI": (2, 40), "OM": (1, 25), "gravel": (0.1, 12), "F": (0.01, 3)},
    **{"reference": (20, 500), "measured": (20, 500), "EC": (100, 5000), "SAR": (0.5, 30)},
    **dict.fromkeys(["Na", "Ca", "Mg"], (20, 400)),
    **{"Fr": (0.1, 9), "Rf": (0.1, 7), "Qtn": (1, 900), "qt": (0.2, 60), "N2": (4e4, 8e4)},
    **{"W1": (13.5, 15), "W2": (12.5, 14), "W3": (9, 12)},
    **dict.fromkeys(["U", "J", *(f"IRAC{n}_Vega" for n in "1234")], (12, 15)),
}


def raw_rows(model, seed):
    """Whole numbers land on edges. Some cells are blank, negative, or a code for a missing one."""
    random, meanings = np.random.default_rng(seed), model.rule.plane.meanings
    names = Exported(model.rule).reading(Further.OF_CAUTIONS).source.names
    table = pd.DataFrame()
    for name in names:
        low, high = (12, 15) if name == "V" and "J" in names else RANGES.get(name, (1, 100))
        table[name] = np.exp(random.uniform(np.log(low), np.log(high), ROWS))
        if name.endswith("_err"):
            table[name] = table[name.removesuffix("_err")] * random.uniform(0.01, 0.36, ROWS)
    if "FeOT" in names and "FeO" in names:
        table["FeOT"] = table["FeO"] + table["Fe2O3"] * random.choice([0.9] * 9 + [3], ROWS)
        table["Fe2O3T"] = table["FeOT"] / 0.9
    if members := [name for name in meanings.members if name in names]:
        factors = random.normal(99.5, 2.5, ROWS) / table[members].sum(axis=1)
        scaled = [name for name in names if name in members or name.startswith("Fe")]
        table[scaled] = table[scaled].mul(factors, axis=0)
    table = table.round(3)
    table[: ROWS // 4] = table[: ROWS // 4].round(0).where(table[: ROWS // 4] > 2, table)
    for name in names:
        table.loc[random.random(ROWS) < (0.4 if "T" in name[2:] else 0.04), name] = np.nan
        table.loc[random.integers(ROWS), name] = random.choice([-1, -9999, 0])
        if name in WORDS:
            table[name] = random.choice(WORDS[name], ROWS)
    return table
