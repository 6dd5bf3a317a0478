"""Write a new plugin, ready to install."""

import json
import re
from pathlib import Path
from typing import Any

from hotpot_core import Boundary, CurveError, InputError, Param, check_boundary
from hotpot_core.discovery import RESERVED, registry

DEFAULT_FORMULA = "x / (k + abs(x))"

_CURVE = '''\
"""The {name} curve for hotpot."""

from hotpot_core import {imports}


@hookimpl
def hotpot_boundaries() -> list[Boundary]:
    return [
        Boundary(
            "{name}",
{arguments}
        )
    ]
'''
_DIAGRAM = '''\
"""The {name} diagrams for hotpot: one for each file beside this."""

from pathlib import Path

from hotpot_core import Diagram, hookimpl, read_diagram


@hookimpl
def hotpot_diagrams() -> list[Diagram]:
    return [read_diagram(path) for path in sorted(Path(__file__).parent.glob("*.toml"))]
'''
_DIAGRAM_FILE = """\
name = "{name}"
citation = "Give the authors, the year and the journal."
description = "Say in a line what it tells apart."
conditions = "Say what it may be used for."
features = ["a", "b + c"]
units = {{a = "ppm", b = "ppm", c = "ppm"}}
labels = ["a (ppm)", "b + c (ppm)"]
frame = [[0, 10], [0, 10]]
# Each line is its vertices, or a formula. Each field is a point in it.
lines = [[[0, 5], [4, 2], [4, 0]], "y = 8 - x/2"]
fields = {{low = [1, 1], middle = [6, 2], high = [8, 8]}}
"""
_PYPROJECT = """\
[build-system]
requires = ["hatchling>=1.27"]
build-backend = "hatchling.build"

[project]
name = "{folder}"
version = "0.1.0"
description = "The {name} {kind} for the hotpot classifier."
readme = "README.md"
requires-python = ">=3.11"
dependencies = ["hotpot-core>=0.5"]

[project.entry-points.hotpot]
{name} = "{module}"

[tool.hatch.build.targets.wheel]
only-include = ["{shipped}"]
"""
_README = """\
# {folder}

A {kind} for the hotpot classifier.
{statement}
In an environment that has hotpot-core:

```sh
pip install . pytest
pytest
{command}
```
"""
_CURVE_TEST = """\
from hotpot_core.testing import assert_conforms


def test_conforms():
    assert_conforms("{name}")
"""
_DIAGRAM_TEST = """\
import hotpot


def test_conforms():
    assert not hotpot.check_diagram("{name}").faults
"""


def _free_name(name: str, prefix: str) -> str:
    name = name.removeprefix(prefix)
    is_plain = re.fullmatch(r"[a-z][a-z0-9]*([_-][a-z0-9]+)*", name) and len(name) <= 50
    if not is_plain or name in RESERVED:
        raise InputError(
            f"{name!r} cannot name a plugin: use up to 50 lower-case letters, digits and hyphens, "
            f"starting with a letter, and not {' or '.join(RESERVED)}."
        )
    if Path(prefix + name).exists():
        raise InputError(f"{prefix}{name} already exists, and is left as it is.")
    if name in (*registry().curves, *registry().diagrams):
        raise InputError(f"The name {name!r} is already installed: choose another.")
    return name


def _write(folder: str, sources: dict[str, str], test: str, **fields: str) -> Path:
    """A source's name may hold {module}."""
    module = folder.replace("-", "_")
    files = {name.format(module=module): template for name, template in sources.items()}
    fields |= {"folder": folder, "module": module, "shipped": Path(next(iter(files))).parts[0]}
    files |= {f"test_{module}.py": test, "pyproject.toml": _PYPROJECT, "README.md": _README}
    for name, template in files.items():
        (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(template.format(**fields), encoding="utf-8")
    return Path(folder)


def scaffold_diagram(name: str) -> Path:
    name = _free_name(name, "hotpot-diagrams-")
    fields = {"kind": "diagram", "statement": "", "command": f"hotpot predict {name} data.csv"}
    sources = {"{module}/__init__.py": _DIAGRAM, f"{{module}}/{name}.toml": _DIAGRAM_FILE}
    return _write(f"hotpot-diagrams-{name}", sources, _DIAGRAM_TEST, name=name, **fields)


def scaffold_curve(name: str, formula: str, params: dict[str, Any], domain: str | None) -> Path:
    """The curve claims whatever symmetry can be proved."""
    name = _free_name(name, "hotpot-boundary-")
    curve = Boundary(name, " ".join(formula.split()), params, domain=domain)
    curve = curve.with_settings({n: Param(1, (0.1, 3)) for n in curve.params if n not in params})
    report = check_boundary(curve)
    if report.faults:
        raise CurveError(
            f"hotpot would refuse this curve, which is {report.faults[0]}. "
            "Change the formula, bound its parameters, or give it a domain."
        )
    fields = {
        "kind": "curve",
        "statement": f"\n```text\n{curve}\n```\n",
        "command": f"hotpot fit data.csv --boundary {name}",
        "imports": "Boundary, Param, hookimpl" if curve.params else "Boundary, hookimpl",
        "arguments": "\n".join(f"{' ' * 12}{each}," for each in _arguments(curve, report.symmetry)),
    }
    return _write(
        f"hotpot-boundary-{name}", {"{module}.py": _CURVE}, _CURVE_TEST, name=name, **fields
    )


def _arguments(curve: Boundary, symmetry: str | None) -> list[str]:
    def quoted(text: object) -> str:
        return json.dumps(text, ensure_ascii=False)

    def param(p: Param) -> str:
        bounds = re.sub(r"-?inf", r'float("\g<0>")', str(p.bounds))
        return f"Param({p.value}, {'fixed=True' if p.fixed else f'bounds={bounds}'})"

    lines = [quoted(curve.formula)]
    if curve.params:
        entries = ", ".join(f"{quoted(name)}: {param(p)}" for name, p in curve.params.items())
        lines.append(f"params={{{entries}}}")
    if symmetry in ("odd", "even"):
        lines.append(f'symmetry="{symmetry}"')
    if curve.domain:
        lines.append(f"domain={quoted(curve.domain)}")
    return [*lines, f'description="The {curve.name} curve."']
