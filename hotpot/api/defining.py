"""Rules that are written down, not learned: by `define`, in a plugin, or in a file."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from hotpot.models.model import Model
from hotpot.models.records import defined, installed_diagram, is_diagram_file, saved_or_installed
from hotpot.models.scheme import SchemeModel
from hotpot.rules import LINEAR
from hotpot.rules.read_plane import read_plane
from hotpot_core.discovery import registry


def define(
    regions: Mapping[Any, Any] | Iterable[tuple[Any, Any]],
    otherwise: Any,
    features: Any = None,
    *,
    axes: Any = LINEAR,
    covariates: Any = None,
    name: str = "defined rule",
    undecided: Any = None,
) -> Model:
    """Write down a published rule, so that it can be scored, drawn, exported and saved.

    Parameters
    ----------
    regions : dict, or list of pairs
        Each label's condition in x and y, or polygon's vertices in the features' units. The first
        region that holds a point names it, and a polygon holds its own edges.
    otherwise : label
        The class of every other point.
    features : two or three texts, optional
        The names of columns, or formulas of them. A condition may use these names for x and y.
    axes : as for `fit`, but not "auto"
        With ``"log"``, x or y stands for the feature's base-10 logarithm.
    covariates : as for `fit`
        For a column of two words, say which counts as 0 and which as 1: ``{"sex": ("F", "M")}``.
    name : str
        What a comparison or a legend calls it.
    undecided : label, optional
        Of three labels, the one that is a grey zone. Its rows are neither right nor wrong.

    Returns
    -------
    Model
        It has no probabilities. If it has two classes, the first label is the positive one.

    Examples
    --------
    >>> rule = hotpot.define({"IAB": "y > 299.75*x", "MORB": "y > 119.9*x"}, otherwise="OIB")
    >>> rule.predict([[1.0, 250.0]]).tolist()
    ['MORB']
    """
    plane = read_plane(features, axes, covariates=covariates)
    return Model.of_record(defined(regions, otherwise, plane, name, undecided))


def get_diagram(name: str, columns: Mapping[str, str] | None = None) -> Any:
    """Return an installed diagram.

    Parameters
    ----------
    name : str
        One of `list_diagrams`, or of `list_schemes`; or the path of a diagram's TOML file.
    columns : dict, optional
        A table's own name for each of the diagram's columns that it calls something else, or a
        formula of the table's columns.

    Returns
    -------
    Model
        With its ``citation``. A scheme has no plane, so it only predicts, prints and exports.
    """
    if name in registry().schemes:
        return SchemeModel.of(registry().schemes[name].offer).with_columns(columns or {})
    record = saved_or_installed(name) if is_diagram_file(name) else installed_diagram(name)
    return Model.of_record(record).with_columns(columns or {})


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model that `Model.save` wrote. No plugin is needed, and nothing is executed.

    Parameters
    ----------
    path : str or path
        Or a diagram's TOML file. Or, if there is no such file, the name of an installed diagram.

    Returns
    -------
    Model
    """
    return Model.of_record(saved_or_installed(path))
