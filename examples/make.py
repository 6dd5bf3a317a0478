"""Write the manual's made-up tables. No row is a real rock, patient, cell or galaxy."""

from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent


def log_normal(random, classes, columns):
    """Draw shuffled rows. A class has its count, two medians, two spreads and a correlation."""
    parts = []
    for label, (count, medians, spreads, correlation) in classes.items():
        covariance = np.outer(spreads, spreads) * [[1, correlation], [correlation, 1]]
        values = np.exp(random.multivariate_normal(np.log(medians), covariance, count))
        parts += [[*(f"{value:.3g}" for value in row), label] for row in values]
    table = pd.DataFrame(parts, columns=columns).astype(dict.fromkeys(columns[:2], float))
    return table.iloc[random.permutation(len(table))]


def write(table, name):
    table.to_csv(HERE / f"{name}.csv", index=False, float_format="%g")


random = np.random.default_rng(1)
for suffix, count in (("", 100), ("_test", 50)):
    settings = {
        "IAB": (count, (0.8, 280), (0.3, 0.22), 0.5),
        "MORB": (count, (1.45, 285), (0.2, 0.17), 0.7),
        "OIB": (count, (2.7, 270), (0.22, 0.2), 0.3),
    }
    write(log_normal(random, settings, ["TiO2", "V", "setting"]), f"basalts{suffix}")
    diagnoses = {
        "benign": (3 * count, (12, 14), (0.7, 0.6), 0.1),
        "cancer": (2 * count, (70, 30), (1.0, 0.7), -0.2),
    }
    write(log_normal(random, diagnoses, ["marker_a", "marker_b", "diagnosis"]), f"markers{suffix}")

kinds = {
    "lymphocyte": (500, (250, 90), (0.14, 0.2), 0.5),
    "debris": (200, (90, 50), (0.4, 0.6), 0.4),
    "monocyte": (200, (430, 190), (0.16, 0.25), 0.3),
    "granulocyte": (400, (380, 480), (0.25, 0.3), 0.3),
    "aggregate": (100, (520, 90), (0.25, 0.6), 0.0),
}
write(log_normal(random, kinds, ["FSC", "SSC", "cell"]), "cells")

# A laboratory's report on three suites of lava, each from its least to its most evolved.
columns = ["SiO2", "TiO2", "Al2O3", "Fe2O3T", "MnO", "MgO", "CaO", "Na2O", "K2O", "P2O5"]
traces = ["V", "Rb", "Sr", "Y", "Zr", "Nb", "Th", "Yb"]
suites = {
    "Arc": (
        [51, 0.9, 18, 9.8, 0.17, 5.8, 9.9, 2.8, 0.8, 0.18, 260, 16, 480, 19, 75, 2.6, 1.9, 1.9],
        [66, 0.55, 16, 4.6, 0.1, 1.6, 4.1, 4.2, 2.2, 0.17, 85, 55, 360, 23, 170, 5.5, 6.5, 2.4],
    ),
    "Ridge": (
        [49.8, 1.2, 15.8, 10, 0.17, 8.6, 12, 2.4, 0.09, 0.1, 260, 0.9, 110, 27, 74, 2.2, 0.13, 2.8],
        [50.8, 2, 14, 13, 0.21, 6.4, 10.4, 2.9, 0.18, 0.19, 360, 2, 120, 43, 135, 4.6, 0.28, 4.3],
    ),
    "Island": (
        [46, 2.7, 14, 13.2, 0.18, 9, 10.4, 2.9, 1.1, 0.5, 270, 26, 640, 26, 220, 44, 3.7, 2],
        [52, 2.1, 17, 10.6, 0.21, 3.2, 6.4, 5, 2.4, 0.9, 130, 58, 880, 37, 400, 86, 7.6, 2.9],
    ),
}
reports = []
for suite, (first, last) in suites.items():
    along = random.random((20, 1))
    values = np.array(first) ** (1 - along) * np.array(last) ** along
    values *= random.lognormal(0, [0.01, *[0.05] * 9, *[0.12] * 8], values.shape)
    lost = random.uniform(0.3, 3.5, 20)
    values[:, :10] *= ((100 - lost) / values[:, :10].sum(axis=1))[:, None]
    names = [f"{name} (wt%)" for name in columns] + [f"{name} (ppm)" for name in traces]
    report = pd.DataFrame(values.round(2), columns=names)
    report.insert(10, "LOI (wt%)", lost.round(2))
    report.insert(0, "Suite", suite)
    report.insert(0, "Sample", [f"{suite[0]}{number:02}" for number in range(1, 21)])
    reports.append(report)
write(pd.concat(reports), "lavas")

# Spectra along the two wings of the BPT diagram, with the errors of faint lines.
is_active, along = random.random(200) < 0.35, random.random(200)
nii = np.where(is_active, 0.6 * along - 0.4, 0.9 * along**0.5 - 1.25) + random.normal(0, 0.05, 200)
oiii = np.where(is_active, 1.2 * along - 0.4, 0.5 - 1.1 * along) + random.normal(0, 0.12, 200)
Ha = 150 * random.lognormal(0, 0.6, 200)
spectra = {}
for line, flux in {"Ha": Ha, "NII": Ha * 10**nii, "Hb": Ha / 4, "OIII": Ha / 4 * 10**oiii}.items():
    error = np.hypot(2.5, 0.03 * flux)
    spectra |= {line: random.normal(flux, error).round(1), f"{line}_err": error.round(1)}
write(pd.DataFrame(spectra), "spectra")

# A clinic's patients, whose stiffness rises with the stage of their disease, and with age.
age, sex = random.integers(25, 80, 400), random.choice(["F", "M"], 400)
marker = random.normal(50, 12, 400)
stiffness = 4 + 0.04 * age + 0.05 * marker + random.normal(0, 1.8, 400)
score = stiffness + 0.1 * marker - 0.05 * age - 0.8 * (sex == "M") + 0.6 * random.logistic(size=400)
stage = np.take(["mild", "moderate", "severe"], np.digitize(score, [10, 12.5]))
measured = {"marker": random.normal(marker, 6).round(1), "stiffness": stiffness.round(1)}
write(pd.DataFrame(measured | {"age": age, "sex": sex, "stage": stage}), "clinic")

# A meter against the laboratory, in mmol/L, though the file does not say so.
reference = random.lognormal(2, 0.5, 80).clip(2, 30)
meter = reference * random.lognormal(0, 0.1, 80) + random.normal(0, 0.2, 80)
write(pd.DataFrame({"Reference": reference, "Meter": meter}).round(1), "meters")

# A survey's catalogue of the lines in all three BPT diagrams, under its own names.
kind, along = random.choice(3, 300, p=[0.6, 0.25, 0.15]), random.random(300)
starts = np.array([[-1.1, -0.75, -1.8, 0.45], [-0.4, -0.6, -1.6, -0.3], [-0.3, -0.4, -1.3, -0.3]])
ends = np.array([[-0.4, -0.55, -1.6, -0.6], [0.1, -0.25, -0.85, 0.9], [0.3, 0.1, -0.6, 0.35]])
ratios = starts[kind] + along[:, None] * (ends - starts)[kind] + random.normal(0, 0.06, (300, 4))
Ha = 400 * random.lognormal(0, 0.6, 300)
nii, sii, oi, oiii = 10**ratios.T
fluxes = {"h_alpha": Ha, "h_beta": Ha / 4, "nii_6584": Ha * nii, "oi_6300": Ha * oi}
fluxes |= {"sii_6717": 0.58 * Ha * sii, "sii_6731": 0.42 * Ha * sii, "oiii_5007": Ha / 4 * oiii}
catalogue = {}
for line, flux in fluxes.items():
    error = np.hypot(1.5, 0.03 * flux)
    catalogue[f"{line}_flux"] = random.normal(flux, error).round(1)
    catalogue[f"{line}_flux_err"] = error.round(1)
write(pd.DataFrame(catalogue), "galaxies")

# The gases in the oil of a fleet of transformers, of which most are sound.
usual = np.array(
    [[9, 4, 3, 5, 0.1], [60, 90, 110, 9, 0.1], [90, 260, 70, 330, 4], [300, 60, 9, 80, 140]]
)
gases = usual[random.choice(4, 80, p=[0.6, 0.15, 0.15, 0.1])] * random.lognormal(0, 0.5, (80, 5))
fleet = pd.DataFrame(gases.round(1), columns=["H2", "CH4", "C2H6", "C2H4", "C2H2"]).add_suffix(
    " (ppm)"
)
fleet.insert(0, "Unit", [f"TX{number:02}" for number in range(1, 81)])
write(fleet, "gases")
