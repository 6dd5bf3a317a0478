"""Write a new plugin, ready to install."""

import json
import re
from pathlib import Path
from typing import Any

from hotpot_core import Boundary, CurveError, InputError, Param, check_boundary, list_boundaries
from hotpot_core.discovery import RESERVED

DEFAULT_FORMULA = "x / (k + abs(x))"

_MODULE = '''\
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
_PYPROJECT = """\
[build-system]
requires = ["hatchling>=1.27"]
build-backend = "hatchling.build"

[project]
name = "hotpot-boundary-{name}"
version = "0.1.0"
description = "The {name} curve for the hotpot classifier."
readme = "README.md"
requires-python = ">=3.11"
dependencies = ["hotpot-core>=0.2"]

[project.entry-points.hotpot]
{name} = "{module}"

[tool.hatch.build.targets.wheel]
only-include = ["{module}.py"]
"""
_README = """\
# hotpot-boundary-{name}

A curve for the hotpot classifier.

```text
{curve}
```

In an environment that has hotpot-core:

```sh
pip install . pytest
pytest
hotpot fit data.csv --boundary {name}
```
"""
_TEST = """\
from hotpot_core.testing import assert_conforms


def test_conforms():
    assert_conforms("{name}")
"""


def scaffold(
    name: str, formula: str, params: dict[str, Any], domain: str | None, parent: Path
) -> Path:
    """Write hotpot-boundary-NAME/ in ``parent``, claiming whatever symmetry can be proved."""
    name = name.removeprefix("hotpot-boundary-")
    if (
        not re.fullmatch(r"[a-z][a-z0-9]*([_-][a-z0-9]+)*", name)
        or name in RESERVED
        or len(name) > 50
    ):
        raise InputError(
            f"{name!r} cannot name a plugin: use up to 50 lower-case letters, digits and hyphens, "
            f"starting with a letter, and not {' or '.join(RESERVED)}."
        )
    folder, module = parent / f"hotpot-boundary-{name}", f"hotpot_boundary_{name.replace('-', '_')}"
    if folder.exists():
        raise InputError(f"{folder} already exists, and is left as it is.")
    if name in list_boundaries():
        raise InputError(f"A curve named {name!r} is already installed: choose another name.")
    curve = Boundary(name, " ".join(formula.split()), params, domain=domain)
    curve = curve.with_settings({n: Param(1, (0.1, 3)) for n in curve.params if n not in params})
    report = check_boundary(curve)
    if report.faults:
        raise CurveError(
            f"hotpot would refuse this curve, which is {report.faults[0]}. "
            "Change the formula, bound its parameters, or give it a domain."
        )
    fields = {"name": name, "module": module, "curve": curve}
    imports = "Boundary, Param, hookimpl" if curve.params else "Boundary, hookimpl"
    arguments = "\n".join(f"            {line}," for line in _arguments(curve, report.symmetry))
    files = {
        f"{module}.py": _MODULE.format(imports=imports, arguments=arguments, **fields),
        "pyproject.toml": _PYPROJECT.format(**fields),
        "README.md": _README.format(**fields),
        f"test_{module}.py": _TEST.format(**fields),
    }
    folder.mkdir()
    for filename, content in files.items():
        (folder / filename).write_text(content, encoding="utf-8")
    return folder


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
