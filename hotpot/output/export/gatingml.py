"""Gates in ISAC's Gating-ML 2.0, for cytometry."""

import math
import unicodedata
from itertools import chain, count
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree

import numpy as np

from hotpot.measuring.wording import printable
from hotpot.output.export.heads import as_comments, prepared_lines
from hotpot.output.export.probability import Wanted
from hotpot.output.notation.writer import digits
from hotpot.rules import Rule, axis_of
from hotpot_core import CurveError, InputError
from hotpot_core.arrays import Floats
from hotpot_core.errors import listed

if TYPE_CHECKING:
    from hotpot.output.export.gates import Gate

_SPACES = {
    f"xmlns:{prefix}": f"http://www.isac-net.org/std/Gating-ML/v2.0/{name}"
    for prefix, name in (
        ("gating", "gating"),
        ("transforms", "transformations"),
        ("data-type", "datatypes"),
    )
}


def _add(parent: ElementTree.Element, tag: str, **attributes: Any) -> ElementTree.Element:
    """Attributes are in the element's own namespace, apart from those that hold a number alone."""
    prefix = tag.partition(":")[0]
    return ElementTree.SubElement(
        parent,
        tag,
        {
            f"{'data-type' if name == 'value' else prefix}:{name.replace('_', '-')}": (
                value if isinstance(value, str) else digits(value)
            )
            for name, value in attributes.items()
            if value is not None
        },
    )


def to_gatingml(rule: Rule, wanted: Wanted | None) -> str:
    if wanted:
        raise InputError(
            "A gate holds an event or does not, and has no probability. Take the contour at the "
            "probability that you want, and export that."
        )
    """Write a gate for each class. Rectangles are in the channels' units, others in x and y."""
    from hotpot.output.export.gates import class_gates

    if names := rule.plane.covariate_names:
        raise CurveError(
            f"A gate has two channels, and cannot move with {listed(names)}. Define a rule "
            "with a value in place of each covariate, and export that."
        )
    if not rule.plane.is_plain or rule.plane.is_unnamed:
        raise CurveError("Gating-ML needs two channels by name, not formulas or unnamed columns.")
    document = _Document(rule)
    gates = class_gates(rule)
    # The classes choose their ids first, so that no gate that serves one takes another's name.
    for label, gate in gates.items():
        document.name(gate, label)
    for label, gate in gates.items():
        document.write(gate, label)
    ElementTree.indent(document.root)
    text = ElementTree.tostring(document.root, "unicode")
    notes = "".join(f"<!-- {note} -->\n" for note in as_comments(prepared_lines(rule.plane)))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{notes}{text}\n'


def _as_id(name: str) -> str:
    """Return the name as an XML id, which may hold letters of any script, but few signs."""

    def is_allowed(start: str) -> bool:
        try:
            return ElementTree.fromstring(f"<{start}/>").tag == start
        except (ElementTree.ParseError, UnicodeError):
            return False

    name = unicodedata.normalize("NFKC", name).replace("+", "pos").replace("−", "-")
    stem = "".join(c if is_allowed(f"_{c}") else "_" for c in name)
    return stem if is_allowed(stem[:1]) else f"_{stem}"


class _Document:
    def __init__(self, rule: Rule) -> None:
        self.channels = rule.plane.features
        self.root = ElementTree.Element("gating:Gating-ML", _SPACES)
        self.taken = {"root"}  # which is FlowKit's name for all the events
        self.ids: dict[Gate, str] = {}
        self.labels: dict[Gate, str] = {}
        self.written: set[Gate] = set()
        self.transforms = [self._transform(name) for name in rule.axes]

    def _new_id(self, stem: str) -> str:
        numbered = (f"{stem}_{number}" for number in count(2))
        found = next(each for each in chain([stem], numbered) if each not in self.taken)
        self.taken.add(found)
        return found

    def name(self, gate: "Gate", label: str) -> None:
        self.ids[gate], self.labels[gate] = self._new_id(_as_id(label)), label

    def _transform(self, name: str) -> str | None:
        """The standard's own scales, with the parameters that make them log10 and asinh."""
        if (axis := axis_of(name)).scale == "linear":
            return None
        found = self._new_id(f"{axis.scale}_axis")
        holder = _add(self.root, "transforms:transformation", id=found)
        if axis.scale == "log":
            _add(holder, "transforms:flog", T=10, M=1)
        else:
            top = axis.cofactor * math.sinh(1)
            _add(holder, "transforms:fasinh", T=top, M=1 / math.log(10), A=0)
        return found

    def write(self, gate: "Gate", label: str) -> str:
        """Write a gate once, after those that it refers to, and return its id."""
        if gate in self.written:
            return self.ids[gate]
        self.written.add(gate)
        if gate not in self.ids:
            self.ids[gate] = self._new_id(_as_id(f"{label}_part"))
        references = [(self.write(each.gate, label), each.is_inside) for each in gate.operands]
        element = _add(self.root, f"gating:{gate.kind}Gate", id=self.ids[gate])
        if gate in self.labels:
            info = _add(element, "data-type:custom_info")
            ElementTree.SubElement(info, "name").text = printable(self.labels[gate])
        if gate.kind == "Boolean":
            operation = _add(element, f"gating:{gate.operation}")
            for name, is_inside in references:
                complement = None if is_inside else "true"
                _add(operation, "gating:gateReference", ref=name, use_as_complement=complement)
        else:
            self._shape(element, gate)
        return self.ids[gate]

    def _shape(self, element: ElementTree.Element, gate: "Gate") -> None:
        for channel, transform, ends in zip(
            self.channels, self.transforms, gate.bounds, strict=True
        ):
            low, high = (
                end if gate.kind == "Rectangle" and math.isfinite(end) else None for end in ends
            )
            if gate.kind != "Rectangle" or (low, high) != (None, None):
                scale = None if gate.kind == "Rectangle" else transform
                references = {"compensation_ref": "uncompensated", "transformation_ref": scale}
                dimension = _add(element, "gating:dimension", min=low, max=high, **references)
                _add(dimension, "data-type:fcs-dimension", name=printable(channel))
        for vertex in gate.vertices:
            _numbers(element, "vertex", "coordinate", vertex)
        if gate.ellipse:
            _numbers(element, "mean", "coordinate", gate.ellipse.centre)
            matrix = _add(element, "gating:covarianceMatrix")
            covariance = np.linalg.inv(gate.ellipse.form)
            for row in (covariance + covariance.T) / 2:
                _numbers(matrix, "row", "entry", row)
            _add(element, "gating:distanceSquare", value=gate.distance_square)


def _numbers(parent: ElementTree.Element, tag: str, each: str, values: Floats) -> None:
    holder = _add(parent, f"gating:{tag}")
    for value in values:
        _add(holder, f"gating:{each}", value=value)
