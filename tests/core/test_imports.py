import ast
import subprocess
import sys

from support import CURVES, ROOT

ALLOWED = {"hotpot_core", "pluggy", "numpy", "scipy", "sympy", "mpmath", *sys.stdlib_module_names}


def nodes(folder):
    for path in (ROOT / folder).rglob("*.py"):
        yield from ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def imported(folder):
    for node in nodes(folder):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.split(".")[0]


def test_the_core_keeps_to_its_allowed_imports():
    found = set(imported("hotpot_core"))
    assert "sympy" in found
    assert found <= ALLOWED


def test_plugins_import_only_the_core():
    assert set(imported("plugins")) == {"hotpot_core", "pytest"}


def test_neither_package_names_a_plugin_or_executes_text():
    for node in (*nodes("hotpot"), *nodes("hotpot_core")):
        if isinstance(node, ast.Constant):
            assert node.value not in set(CURVES) - {"sigmoid"}
        name = getattr(node, "id", None) or getattr(node, "attr", None)
        assert name not in {"eval", "exec", "sympify", "parse_expr", "lambdify"}


def test_listing_curves_is_light_and_runs_no_proof():
    script = """
import sys, hotpot, hotpot_core.proofs.check as check
check._judge = None
assert "taichi" in hotpot.list_boundaries() and hotpot.fit and hotpot.load
print({"sklearn", "matplotlib", "pandas", "scipy", "typer", "rich"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
