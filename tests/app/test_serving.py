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
    connection.request("GET", urlsplit(server.url).path + path[1:], headers=headers)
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


@pytest.mark.parametrize("path", ["/", "/page.js", f"/{UUID(int=1)}/lesson", "/guess/", "/%C3%A9/"])
def test_it_refuses_whoever_lacks_the_secret(server, path):
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc)
    connection.request("GET", path)
    answer = connection.getresponse()
    assert answer.status == 403
    assert urlsplit(server.url).path not in answer.read().decode()
    connection.close()


def test_a_restarted_server_says_so_and_the_choices_stay_in_sight(serve, page):
    first = serve(PENGUINS)
    page.goto(first.url)
    expect(page.locator("#result")).to_contain_text("Read 342 rows")
    first.process.terminate()
    first.process.wait(30)
    serve("--port", urlsplit(first.url).port)
    expect(page.locator(".notices")).to_contain_text("has been started anew")
    expect(page.locator("#label")).to_have_value("species")


@pytest.mark.parametrize("is_dropped", [True, False])
def test_an_unfinished_upload_leaves_no_traceback_and_no_server(serve, capfd, is_dropped):
    address = urlsplit((own := serve()).url)
    connection = http.client.HTTPConnection(address.netloc)
    path = f"{address.path}{UUID(int=1)}/upload/table?name=a.csv"
    connection.request("POST", path, b"a,b\n", {"Content-Length": "1000"})
    while not list(own.scratch.rglob("upload*")):
        assert own.process.poll() is None
    if is_dropped:
        connection.close()
    own.process.send_signal(signal.SIGHUP)
    assert own.process.wait(30) == 0
    connection.close()
    assert "Traceback" not in capfd.readouterr().err
    assert not list(own.scratch.iterdir())
