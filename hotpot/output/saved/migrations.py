"""Bring a file of an earlier format up to the present one, a version at a time."""

from itertools import groupby
from operator import itemgetter
from typing import Any

from hotpot.measuring.targets import read_target
from hotpot.output.saved.record import SIDES

Document = dict[str, Any]


def migrated(document: Document) -> Document:
    each = (_from_version_1, _from_version_2, _from_version_3, _from_version_4)
    for version, migrate in enumerate(each, 1):
        if document["version"] == version:
            document = migrate(document) | {"version": version + 1}
    return document


def _from_version_1(old: Document) -> Document:
    """Version 1 was one step of two classes, printed with its own formula."""
    if old["below"] not in (0, 1) or len(old["classes"]) != 2:
        raise ValueError("classes must be two labels, and below 0 or 1")
    curve, below = old["curve"], int(old["below"])
    shown = {"formula": curve["formula"], "domain": curve["domain"], "scales": []}
    return old | {
        "name": curve["name"],
        "units": [None, None],
        "positive": None,
        "merged": [],
        "label": below,
        "rule": old["rule"] | {"scales": []},
        "printed": old["printed"] | shown,
        "draws": None,
        "later_steps": [],
        "otherwise": 1 - below,
        "target": None,
    }


def _from_version_2(old: Document) -> Document:
    """Version 2 kept its first step among the other keys, and named a side by the class on it."""
    steps, target = [old, *old["later_steps"]], read_target(old["target"])
    # Only a step before the last could leave that class out: it has several others on one side.
    if steps[-1]["below"] not in (steps[-1]["label"], old["otherwise"]):
        raise ValueError("the last step's below must be its label, or the class of the rest")
    fit = dict.fromkeys(("reached", "probabilities", "reference")) | {
        "target": target and target._asdict()
    }
    units = {name: unit for name, unit in zip(old["features"], old["units"], strict=True) if unit}
    plane: Document = {"formulas": [], "triangle": None, "units": units}
    alike = {"learn": old["learn"], "decimal": old["training"] is None}
    return old | {
        "plane": {name: old[name] for name in ("features", "axes")} | plane,
        "enclosed": None,
        "steps": [_step_from_version_2(step) | alike for step in steps],
        "about": {
            "frame": None,
            "citation": "",
            "conditions": "",
            "units": [],
            "labels": [],
            "apex": 1,
        },
        "fit": old["training"] and old["training"] | fit,
    }


def _step_from_version_2(old: Document) -> Document:
    link, draws = old["calibration"], old["draws"]
    if link:
        sharpness = [slope / link["softness"] for slope in link["slopes"]]
        link = {
            "sharpness": sharpness,
            "ceilings": link["slopes"],
            "is_proportional": False,
            "is_asinh": True,
        }
    if draws:
        bounds = {name: param["bounds"] for name, param in old["curve"]["params"].items()}
        unbounded = {
            name: [
                s for s, end, bound in zip(SIDES, ends, bounds[name], strict=True) if end == bound
            ]
            for name, ends in draws["unbounded"].items()
        }
        draws = draws | {"agreement": 1, "unbounded": unbounded}
    kept = {name: old[name] for name in ("label", "rule", "printed", "placement")}
    is_inside = old["below"] == old["label"]
    return kept | {"inside": is_inside, "shape": old["curve"], "calibration": link, "draws": draws}


def _from_version_3(old: Document) -> Document:
    """Version 3 kept a diagram's frame and the extent of a contour's rows under one key.

    A diagram's units were only for people to read, and so they stay.
    """
    about = old["about"]
    is_diagram = any(about[name] for name in ("citation", "conditions", "units", "labels"))
    shown: Document = {
        "frame": about["frame"] if is_diagram else None,
        "extent": None if is_diagram else about["frame"],
        "names_fields": is_diagram,
        **{name: [] for name in ("corners", "codes", "guides", "dashed")},
    }
    alike = groupby(about["units"], itemgetter(1))
    if units := "; ".join(f"{', '.join(c for c, _ in own)} in {unit}" for unit, own in alike):
        shown["conditions"] = f"Units: {units}. {about['conditions']}".strip()
    columns = [{"name": name, "unit": unit} for name, unit in old["plane"]["units"].items()]
    meanings = {"columns": columns, "published": [], "whole": None, "excludes": []}
    steps = [
        step | {"draws": step["draws"] and step["draws"] | {"lack_of_fit": None, "links": []}}
        for step in old["steps"]
    ]
    plane = old["plane"] | meanings
    return old | {"about": about | shown, "plane": plane, "steps": steps, "merged_positive": []}


def _from_version_4(old: Document) -> Document:
    """Version 4 put the columns of any formula in one unit, and renamed those that it pointed."""
    added: Document = {
        "fitted": False,
        "pointed": {},
        "cautions": [],
        "unplaced": [],
        "related": [],
    }
    return old | {"plane": old["plane"] | added, "about": old["about"] | {"order": []}}
