"""A rule's fields as vertices."""

import warnings
from typing import Any

import numpy as np
import shapely

from hotpot.options.voice import spelled
from hotpot.output.figures.view import View
from hotpot.rules import Rule
from hotpot.rules.axes import off_axes
from hotpot.rules.geometry.fields import atlas_of, cleaned, cut
from hotpot.rules.geometry.parts import Polygonal
from hotpot.rules.geometry.windows import Geometry, as_box, is_closed_in, pieces, rings
from hotpot_core.arrays import Floats


def outlines(rule: Rule, view: View, may_widen: bool) -> dict[Any, list[Floats]]:
    """With ``may_widen`` only open pieces are cut at the frame, and none is left out."""
    atlas, frame = atlas_of(rule), view.window()
    fields, window, unsure = atlas.whole(frame) if may_widen else atlas.within(frame)
    for label in dict.fromkeys(rule.classes.tolist()[rule.codes[place]] for place in unsure):
        warnings.warn(
            f"The field of {label!r} cannot be found for certain: it may have pieces too thin or "
            "too many to trace, which its outline then lacks and its neighbours' cover. Give "
            f"{spelled('xlim')} and {spelled('ylim')} to look at a smaller part of it.",
            UserWarning,
            stacklevel=3,
        )
    if (ground := view.ground) is not None:
        fields = [cut(field, ground) for field in fields]
    given = {id(each.part.polygon) for each in atlas.surveys if isinstance(each.part, Polygonal)}

    def framed(piece: Geometry) -> list[Geometry]:
        if not may_widen or is_closed_in(piece, window):
            return pieces(view.bent(piece))
        return pieces(view.bent(cut(piece, as_box(frame)) or piece))

    def in_features(ring: Floats) -> Floats:
        return np.column_stack(rule.plane.features_at(off_axes(ring.T, rule.axes)))

    found: dict[Any, list[Floats]] = {}
    for code, label in enumerate(rule.classes.tolist()):
        own = [field for field, each in zip(fields, rule.codes, strict=True) if each == code]
        if all(id(field) in given for field in own):
            found[label] = [in_features(rings(field)[0]) for field in own]
            if any(rule.plane.computed):  # undo the rounding of the way there and back
                found[label] = [np.char.mod("%.13g", ring).astype(float) for ring in found[label]]
        else:
            shown = [
                part for piece in pieces(cleaned(shapely.union_all(own))) for part in framed(piece)
            ]
            found[label] = [in_features(ring) for part in shown for ring in rings(part)]
    return found
