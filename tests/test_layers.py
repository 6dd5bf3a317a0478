"""Each layer imports only those beneath it, inside functions too."""

import ast
import subprocess
import sys
import tomllib
from collections import defaultdict
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions

import pytest

import hotpot_core
from support import DIAGRAMS, ROOT, SHAPES

LAYERS = ["options", "units", "rules", "tables", "data", "measuring", "learning", "output"]
LAYERS += ["models", "jobs", "api", "app", "cli"]
CORE_MAY_USE = {"hotpot_core", "pluggy", "numpy", "scipy", "sympy", "mpmath"}


def nodes(folder):
    for path in (ROOT / folder).rglob("*.py"):
        if not path.name.startswith("test_"):
            yield from ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def imported(folder):
    """Return the dotted name of everything that a folder imports, apart from Python's own."""
    names = set()
    for node in nodes(folder):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            names |= {f"{node.module}.{alias.name}" for alias in node.names}
    return {name for name in names if name.split(".")[0] not in sys.stdlib_module_names}


def packages(folder):
    return {name.split(".")[0] for name in imported(folder)}


def test_every_folder_is_a_layer():
    assert {path.parent.name for path in (ROOT / "hotpot").glob("*/*.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_none_above_it(layer):
    used = {
        name.split(".")[1] for name in imported(f"hotpot/{layer}") if name.startswith("hotpot.")
    }
    assert layer in used
    assert used <= set(LAYERS[: LAYERS.index(layer) + 1])


def test_the_core_keeps_to_its_allowed_imports():
    assert "sympy" in packages("hotpot_core") <= CORE_MAY_USE


def test_the_top_of_the_core_is_all_that_plugins_need():
    used = {name for name in imported("plugins") if name.startswith("hotpot_core")}
    public = {f"hotpot_core.{name}" for name in hotpot_core.__all__}
    assert set() < used <= public


def test_plugins_import_only_the_core():
    for folder in (ROOT / "plugins").iterdir():
        assert packages(f"plugins/{folder.name}") - {folder.name.replace("-", "_")} == {
            "hotpot_core"
        }


def test_what_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    wanted = project["dependencies"] + [
        e for n in ("app", "astro", "flow", "stats") for e in extras[n]
    ]
    declared = {each.partition(">")[0] for each in wanted}
    for name in (packages("hotpot") | packages("hotpot_core")) - {"hotpot", "hotpot_core"}:
        assert packages_distributions()[name][0].lower().replace("_", "-") in declared


def test_neither_package_names_a_plugin_or_executes_text():
    for node in (*nodes("hotpot"), *nodes("hotpot_core")):
        if isinstance(node, ast.Constant):
            assert node.value not in {*SHAPES, *DIAGRAMS} - {"sigmoid", "m"}  # m is also the metre
        name = getattr(node, "id", None) or getattr(node, "attr", None)
        assert name not in {"eval", "exec", "sympify", "parse_expr", "lambdify"}


def test_listing_curves_is_light_and_runs_no_proof():
    script = """
import sys, hotpot, hotpot_core.proofs.check as check
check._judge = None
assert "taichi" in hotpot.list_boundaries() and hotpot.fit and hotpot.load
print({"sklearn", "matplotlib", "pandas", "scipy", "typer", "rich", "starlette"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def modules():
    """Return the syntax tree of each module of both packages, by its dotted name."""
    paths = [*(ROOT / "hotpot").rglob("*.py"), *(ROOT / "hotpot_core").rglob("*.py")]
    return {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
            path.read_text(encoding="utf-8")
        )
        for path in paths
    }


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for module, tree in modules().items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(module)
    assert "Rule" in homes
    assert not {name: found for name, found in homes.items() if len(found) > 1}


def test_no_modules_import_each_other():
    """Imports inside functions, and those only for types, count too."""
    trees, needs = modules(), defaultdict(set)
    for module, tree in trees.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                needs[module] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                names = (f"{node.module}.{alias.name}" for alias in node.names)
                needs[module] |= {name if name in trees else node.module for name in names}
    order = list(TopologicalSorter(needs).static_order())  # or a CycleError, which lists the cycle
    assert order.index("hotpot.rules.region") < order.index("hotpot.rules.rule")
