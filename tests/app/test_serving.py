"""The server answers its own page, and keeps nothing."""

import http.client
import signal
from urllib.parse import urlsplit
from uuid import UUID

import psutil
import pytest
from playwright.sync_api import expect

from browsing import upload
from support import PENGUINS
from table_samples import CLEAN


def test_an_upload_past_the_limit_is_refused(page, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(200_000_001)
    page.set_input_files("#upload", tmp_path / "huge.csv")
    expect(page.locator(".notices")).to_contain_text("limit of 200 MB")


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/", {}, 200),
        ("/", {"Host": "elsewhere.test"}, 403),
        ("/", {"Origin": "http://elsewhere.test"}, 403),
        ("/", {"Origin": "http://127.0.0.1:1"}, 403),
        ("/", {"Content-Length": "200000001"}, 413),
        (f"/{UUID(int=1)}/lesson", {}, 200),
        (f"/{UUID(int=1)}/lesson", {"Origin": "http://elsewhere.test"}, 403),
    ],
)
def test_it_answers_only_its_own_page(server, path, headers, status):
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc)
    connection.request("GET", path, headers=headers)
    assert connection.getresponse().status == status
    connection.close()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_it_listens_on_loopback_alone_and_keeps_no_upload(serve, page, tmp_path, stop):
    own = serve(PENGUINS)
    page.goto(own.url)
    expect(page.locator("#result")).to_contain_text("Read 342 rows")
    sockets = psutil.Process(own.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
    upload(page, tmp_path, CLEAN)
    expect(page.locator("#result")).to_contain_text("Read 40 rows")
    assert any(path.is_file() for path in own.scratch.rglob("*"))
    own.process.send_signal(stop)
    assert own.process.wait(30) == 0
    assert not list(own.scratch.iterdir())
    expect(page.locator(".notices")).to_contain_text("hotpot has stopped")
    expect(page.locator("#result")).to_have_css("opacity", "0.4")
