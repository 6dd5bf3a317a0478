"""Whole-process costs of ``hotpot classify`` on long, wide and gappy tables, against pandas.

Usage: python tests/benchmarks/classifying.py    (Linux, for the peak memory)
"""

import subprocess
import sys
import tempfile
import timeit
from contextlib import chdir
from dataclasses import replace

import numpy as np
import pandas as pd
from processes import cost

OXIDES = {"SiO2": 55, "TiO2": 1.5, "Al2O3": 15, "FeOT": 8, "MnO": 0.3, "MgO": 6, "CaO": 8}
OXIDES |= {"Na2O": 3, "K2O": 2, "P2O5": 0.4}
TRACES = {"V": 200, "Cr": 150, "Co": 30, "Ni": 80, "Rb": 30, "Sr": 400, "Y": 25, "Zr": 150}
TRACES |= {"Nb": 10, "Hf": 3, "Ta": 0.6, "Th": 2, "Yb": 2.5, "Ga": 18}
COPY = "import pandas; pandas.read_csv('out.csv', low_memory=False).to_csv('copy.csv', index=False)"
READ = "import pandas; pandas.read_excel('rocks.xlsx', engine='calamine')"


def write_rocks(path, rows, further):
    """Analyses with 3% of their cells blank, and some further columns."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(98 * random.dirichlet(list(OXIDES.values()), rows), columns=list(OXIDES))
    table[list(TRACES)] = list(TRACES.values()) * random.lognormal(0, 0.7, (rows, len(TRACES)))
    table = table.join(pd.DataFrame(random.random((rows, further))).add_prefix("peak "))
    table = table.round(2).mask(random.random(table.shape) < 0.03)
    table.insert(0, "sample", [f"S{number}" for number in range(rows)])
    (table.to_csv if path.endswith("csv") else table.to_excel)(path, index=False)


def classify(path, rows, further=0, *options):
    # In a process of its own, because a child's peak memory starts at its parent's.
    subprocess.run([sys.executable, __file__, path, str(rows), str(further)], check=True)
    return np.array(cost("-m", "hotpot", "classify", path, *options))


def report(title, ours, peer):
    print("{}: {:.1f} s, {:.0f} MB".format(title, *ours), end="; ")
    print("{:.2f} times the time, {:.2f} the memory".format(*ours / peer))


def cost_of_conditions(rows):
    """In one process, the same diagrams with and without their conditions, each at its best."""
    import hotpot
    from hotpot_core.discovery import registry

    write_rocks("few.csv", rows, 0)
    table = pd.read_csv("few.csv")
    names = [name for name in hotpot.classify(table) if name in registry().diagrams]
    whole = [registry().diagrams[name].offer for name in names]
    bare = [replace(each, excludes={}, cautions={}) for each in whole]
    ours, without = (
        min(timeit.repeat(lambda own=own: str(hotpot.classify(table, own)), number=1, repeat=5))
        for own in (whole, bare)
    )
    print(f"{rows:,} rows with conditions: {ours:.2f} s, {ours / without:.2f} times those without")


def main():
    ours = classify("rocks.csv", 10**5, 0, "-o", "out.csv")
    report("100,000 analyses, to pandas", ours, cost("-c", COPY))
    report("a million, to 100,000", classify("rocks.csv", 10**6, 0, "-o", "out.csv"), ours)
    report("a workbook, to pandas", classify("rocks.xlsx", 20_000), cost("-c", READ))
    narrow, wide = (classify("rocks.csv", 200, n, "-o", "out.csv") for n in (1975, 19_975))
    report("20,000 columns, to 2,000", wide, narrow)
    for rows in (1000, 100_000):
        cost_of_conditions(rows)


if __name__ == "__main__":
    if sys.argv[1:]:
        write_rocks(sys.argv[1], *map(int, sys.argv[2:]))
    else:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            main()
