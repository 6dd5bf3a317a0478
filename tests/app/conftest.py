import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

from support import program


@pytest.fixture(scope="module")
def serve(tmp_path_factory):
    """Start the page in a process of its own, with a folder of its own for temporary files."""
    processes = []

    def serve(*arguments):
        scratch = tmp_path_factory.mktemp("server")
        command = [sys.executable, "-m", "hotpot", "app", "--no-browser", *map(str, arguments)]
        environment = os.environ | {"TMPDIR": str(scratch)}
        processes.append(
            subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment)
        )
        url = processes[-1].stdout.readline().split()[3]
        return SimpleNamespace(process=processes[-1], url=url, scratch=scratch)

    yield serve
    for process in processes:
        process.terminate()
        process.communicate()


@pytest.fixture(scope="module")
def server(serve):
    return serve()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def page(browser, server):
    """Every test also finds that the page raised no error, and asked nothing of another host."""
    page, faults = browser.new_page(viewport={"width": 1400, "height": 1000}), []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    own = ("http://127.0.0.1:", "blob:http://127.0.0.1:")
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    page.goto(server.url)
    page.get_by_text("First open a table.").wait_for()
    yield page
    assert "hotpot failed" not in page.inner_text(".notices")
    page.close()
    assert not faults
