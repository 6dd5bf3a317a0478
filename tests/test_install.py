"""Real builds, and real installs into a scratch environment outside the checkout.

That environment links to this one's third-party packages, so that nothing is downloaded.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import venv
from pathlib import Path

import pytest

from support import PENGUINS, PLUGINS, ROOT, SHAPES, blocks, program

pytestmark = [pytest.mark.install, pytest.mark.skipif(os.name == "nt", reason="uses a POSIX shell")]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source") / "hotpot"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "dist", "venv"))
    return copy


@pytest.fixture(scope="module")
def dist(source):
    for project in (source, *source.glob("plugins/*")):
        build = ["-m", "build", "--no-isolation", "--outdir", source / "dist", project]
        subprocess.run([sys.executable, *build], check=True)
    return source / "dist"


@pytest.fixture
def shell(tmp_path):
    home, work = tmp_path / "venv", tmp_path / "work"
    venv.create(home, symlinks=True)
    work.mkdir()
    [packages] = home.glob("lib/python*/site-packages")
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "hotpot" not in entry.name:
            (packages / entry.name).symlink_to(entry)
    for tool in ("pip", "pytest", "twine"):
        (home / "bin" / tool).write_text(f'#!/bin/sh\nexec python -m {tool} "$@"\n')
        (home / "bin" / tool).chmod(0o755)
    # pip reads this variable backwards: 0 turns build isolation off.
    offline = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0", "PYTHONPATH": ""}
    environment = os.environ | offline | {"PATH": f"{home / 'bin'}:{os.environ['PATH']}"}

    def run(script):
        done = subprocess.run(
            ["sh", "-ec", script], cwd=work, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def names(shell):
    return shell("python -c 'import hotpot; print(*hotpot.list_boundaries())'").split()


def assert_fits(shell, curve):
    result = shell(f"hotpot fit '{PENGUINS}' --boundary {curve} --no-cv --json --plot p.png")
    assert json.loads(result)["accuracy"] > 0.9


def test_wheels_pass_twine_and_plugins_come_and_go(dist, shell):
    assert len(list(dist.glob("*.whl"))) == len(list(dist.glob("*.tar.gz"))) == len(PLUGINS) + 1
    shell(f"twine check --strict {dist}/*")
    with tarfile.open(next(dist.glob("hotpot_core*.tar.gz"))) as sdist:
        assert not [name for name in sdist.getnames() if "/plugins/" in name]
    shell(f"pip install --find-links {dist} hotpot-boundary-taichi")
    assert names(shell) == ["sigmoid", "taichi"]
    shell(f"hotpot fit '{PENGUINS}' --boundary taichi --no-cv --save m.json")
    shell("pip uninstall -y hotpot-boundary-taichi")
    assert names(shell) == ["sigmoid"]
    assert_fits(shell, "sigmoid")
    assert len(shell(f"hotpot predict m.json '{PENGUINS}'").splitlines()) == 343


def test_the_page_starts_from_a_wheel_with_its_examples(dist, shell):
    chromium = program("chromium")
    shell(f"pip install --find-links {dist} 'hotpot-core[app]'")
    script = f"""
import subprocess
from playwright.sync_api import sync_playwright
server = subprocess.Popen(["hotpot", "app", "--no-browser"], stdout=subprocess.PIPE, text=True)
try:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path={chromium!r}).new_page()
        page.goto(server.stdout.readline().split()[3])
        page.get_by_text("First open a table.").wait_for(timeout=60_000)
        page.select_option("#example", "penguin_species.csv")
        print(page.inner_text(".equation", timeout=60_000))
finally:
    server.terminate()
"""
    assert "Gentoo" in shell(f"python -c {shlex.quote(script)}")


def test_a_git_url_and_then_the_tutorial(source, shell):
    program("git")
    shell(f"cp -r {source} repo; cd repo; git init -q; git add .")
    shell("git -C repo -c user.name=test -c user.email=test@localhost commit -qm all")
    shell('pip install "git+file://$PWD/repo"; rm -rf repo')
    assert names(shell) == ["sigmoid"]
    assert_fits(shell, "sigmoid")
    for language, code in blocks(ROOT / "docs" / "plugins.md"):
        if language == "console":
            shell(code.splitlines()[0].removeprefix("$ "))
        elif language == "python" and "@hookimpl" in code:  # test_docs.py runs any other
            assert code in shell("find hotpot-* -name '*.py' -exec cat {} +")
        elif language == "sh":
            shell(code.replace("-m build", "-m build --no-isolation"))
    assert_fits(shell, "softsign")
    assert shell("printf 'a,b,c\\n9,4,4\\n' | hotpot predict mine -").endswith(",high\n")


def test_the_readmes_installs(source, shell):
    first, one_plugin, *_ = (code for kind, code in blocks(ROOT / "README.md") if kind == "sh")
    command = first.partition("activate && ")[2]
    assert "*(bill_length_mm - " in shell(f"cd {source}; {command}")
    assert (source / "penguins.png").stat().st_size > 10_000
    assert names(shell) == SHAPES
    shell("pip uninstall -y hotpot-boundary-taichi")
    assert "taichi" not in names(shell)
    shell(f"cd {source}; {one_plugin}")
    assert names(shell) == SHAPES
