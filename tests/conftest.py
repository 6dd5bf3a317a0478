import io
import sys
from types import SimpleNamespace

import matplotlib.style
import pytest
from hypothesis import HealthCheck, settings

from hotpot.cli import main
from hotpot_core import discovery
from support import PLUGINS

matplotlib.use("agg")
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def only_the_shipped_plugins():
    """Hide any other plugins that happen to be installed."""
    real = discovery.installed_plugins
    others = [entry for entry in real() if entry.name not in PLUGINS]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            discovery, "installed_plugins", lambda: [e for e in real() if e not in others]
        )
        yield


@pytest.fixture(autouse=True)
def matplotlibs_own_style():
    """pyrolite sets a style of its own when it is imported."""
    with matplotlib.style.context("default"):
        yield


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run the command in this process, in a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert "unexpected" not in err
        return SimpleNamespace(code=stop.value.code, out=out, err=err)

    return run
