"""`classify`."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from hotpot.data.files import read_table
from hotpot.data.sources import as_source
from hotpot.jobs import ClassifyJob, run
from hotpot.jobs.classification import Classification
from hotpot.models.model import Model
from hotpot.models.scheme import SchemeModel
from hotpot_core import Diagram, InputError, Scheme


def classify(
    X: Any,
    diagrams: Iterable[Any] | str | Model | Diagram | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    as_is: bool = False,
    errors: Mapping[str, Any] | str | None = None,
    where: str | None = None,
) -> Classification:
    """Apply published diagrams, or any models, to a table.

    Headers are matched, units converted and analyses recalculated as each diagram asks. A row
    gets a class only if all that is known of it allows no other. Any other gets None and a reason,
    and never stops the rest. What is doubtful about the table itself is asked, all at once.

    Parameters
    ----------
    X : frame, dict of columns, astropy table, or a file's path
    diagrams : names, models or their files, optional
        By default, every installed scheme and diagram that the table's columns allow.
    columns : dict, optional
        For a diagram's column, the table's name for it or a formula of the table's columns.
        ``"none"`` says that the table does not have it.
    units : dict, optional
        The unit of each column that states none, or states it wrongly or in unknown words.
    as_is : bool
        Take the columns as they stand, with nothing recalculated, worked out or excluded.
    errors : dict or "auto", optional
        Each column's standard error: another column's name, a number, a percentage such as
        ``"2%"``, or a value for each row. ``"auto"`` takes the columns named as NII_err and e_NII
        are. The result then has each row's chance of each field.
    where : as for `hotpot.fit`
        A row that it leaves out gets that for its reason.

    Returns
    -------
    Classification

    Examples
    --------
    >>> rule = hotpot.define({"high": "y > x"}, "low", ("a", "log10(b)"), name="mine")
    >>> found = hotpot.classify({"a": [1, 1], "b": [100, -1]}, rule)
    >>> found["mine"].tolist(), found.reasons["mine"].tolist()
    (['high', None], [None, 'log10(b) has no finite value'])
    """
    if isinstance(diagrams, str | os.PathLike | Model | Diagram | SchemeModel | Scheme):
        diagrams = [diagrams]
    named = () if diagrams is None else tuple(diagrams)
    if diagrams is not None and not named:
        raise InputError("diagrams is empty: name one, or leave it out for all that apply.")
    table = as_source(read_table(X) if isinstance(X, str | os.PathLike) else X).with_units(units)
    return run(
        ClassifyJob(diagrams=named, columns=columns, as_is=as_is, errors=errors, where=where), table
    )
