"""Every connection here is wired to the test's own server, whatever the guard decides."""

import socket
import ssl
import threading
import time
import traceback
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

import pytest
from langchain_core.messages import HumanMessage

from tests.images.pictures import document, flag, saved, sent
from vic_graph import create_vic_graph
from vic_graph.errors import VicInputError
from vic_graph.images import load_image, prepare_images
from vic_graph.images.addresses import is_public
from vic_graph.testing import FakeVisionModel

PNG = saved(flag())
BODIES = {"/login": b"<html>Sign in</html>", "/download": document(["red", "blue"])}
PUBLIC = "93.184.215.14"  # Only a label that the guard accepts: it is never dialled.
NAMES = {
    "pictures.test": [PUBLIC],
    "intranet.test": ["127.0.0.1"],
    "both.test": [PUBLIC, "127.0.0.1"],
    "localhost": ["127.0.0.1"],
    "2130706433": ["127.0.0.1"],
}


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        self.server.host = self.headers["Host"]
        route, _, target = self.path.partition("?")
        redirects = {"/to": target, "/loop": "/loop"}
        self.send_response(302 if route in redirects else 403 if route == "/denied" else 200)
        if route in redirects:
            self.send_header("Location", redirects[route])
        if route in ("/huge", "/cut"):
            self.send_header("Content-Length", 10**9 if route == "/huge" else 10**4)
        self.end_headers()
        with suppress(OSError):
            while route == "/endless":
                self.wfile.write(bytes(2**20))
            while route == "/drip":
                self.wfile.write(b".")
                time.sleep(0.02)
            self.wfile.write(BODIES.get(route, PNG))

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def site(monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Site)
    server.paths, server.dialled = [], []
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

    def resolve(host, port, *_, **__):
        if host == "unknown.test":
            raise socket.gaierror
        return [(socket.AF_INET, 1, 6, "", (ip, port)) for ip in NAMES.get(host, [host])]

    def connect(address, *_, **__):
        server.dialled.append(address[0])
        connection = socket.socket()
        connection.connect(server.server_address)
        return connection

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(socket, "create_connection", connect)
    monkeypatch.setenv("no_proxy", "*")
    yield server
    server.shutdown()
    server.server_close()


def at(site, host, path="/a.png"):
    return f"http://{host}:{site.server_port}{path}"


def test_a_url_is_fetched_once_from_the_address_that_was_checked(site):
    url = at(site, "pictures.test")
    blocks = prepare_images([url, {"type": "image", "url": url}], max_side=64, trust_inputs=False)
    assert blocks == [load_image(PNG)] * 2
    assert (site.paths, site.dialled) == (["/a.png"], [PUBLIC])
    assert site.host == f"pictures.test:{site.server_port}"


def test_a_redirect_is_followed(site):
    assert sent(at(site, "pictures.test", "/to?/a.png")) == PNG


@pytest.mark.parametrize(
    "host",
    ["127.0.0.1", "[::ffff:127.0.0.1]", "2130706433", "localhost", "intranet.test", "both.test"],
)
def test_a_private_address_is_not_reached_directly_or_by_redirect(site, host):
    for url in (at(site, host), at(site, "pictures.test", f"/to?{at(site, host)}")):
        with pytest.raises(VicInputError, match=r"public address.*load_image\(url\)"):
            sent(url)
    assert site.dialled == [PUBLIC]


@pytest.mark.parametrize(
    "address",
    [
        *("0.0.0.0", "10.0.0.1", "100.64.0.1", "169.254.0.1", "172.16.0.1", "192.0.0.100"),
        *("192.168.0.1", "198.18.0.1", "224.0.0.1", "240.0.0.1", "255.255.255.255"),
        *("::", "::1", "::10.0.0.1", "::ffff:10.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1"),
        *("2001::1", "2002:a00:1::", "fc00::1", "fe80::1%1", "fec0::1", "ff0e::1"),
    ],
)
def test_every_reserved_range_counts_as_private(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", [PUBLIC, f"64:ff9b::{PUBLIC}", "2606:2800::1"])
def test_a_public_address_may_be_ipv6(address):
    assert is_public(ip_address(address))


def test_the_certificate_is_checked_against_the_name(site, monkeypatch):
    checked = []

    def handshake(context, connection, server_hostname):
        checked.append((server_hostname, context.check_hostname))
        return connection

    monkeypatch.setattr(ssl.SSLContext, "wrap_socket", handshake)
    assert sent(at(site, "pictures.test").replace("http:", "https:")) == PNG
    assert (checked, site.dialled) == ([("pictures.test", True)], [PUBLIC])


def test_a_trusted_caller_reaches_a_private_address(site):
    assert sent(at(site, "127.0.0.1"), trust_inputs=True) == PNG
    assert load_image(at(site, "intranet.test")) == load_image(PNG)


@pytest.mark.parametrize("trusted", [False, True])
def test_a_redirect_cannot_open_a_file(site, tmp_path, trusted):
    (tmp_path / "a.png").write_bytes(PNG)
    url = at(site, "pictures.test", f"/to?{(tmp_path / 'a.png').as_uri()}")
    with pytest.raises(VicInputError):
        sent(url, trust_inputs=trusted)


@pytest.mark.parametrize(
    ("host", "path", "reason"),
    [
        ("pictures.test", "/denied", "HTTP 403"),
        ("pictures.test", "/login", "is an HTML page"),
        ("pictures.test", "/huge", "50 MB"),
        ("pictures.test", "/endless", "50 MB"),
        ("pictures.test", "/cut", "cut off"),
        ("pictures.test", "/loop", "redirects more than 5 times"),
        ("unknown.test", "/a.png", "name is unknown"),
        ("intranet.test", "/a.png", "public address"),
    ],
)
def test_a_failed_download_says_why_and_keeps_the_urls_secrets(site, host, path, reason):
    url = at(site, f"alice:hunter2@{host}", f"{path}?sig=s3cret")
    with pytest.raises(VicInputError, match=rf"^Image 1 \(.*{host}.*{path}\) .*{reason}") as error:
        sent(url)
    shown = "".join(traceback.format_exception(error.value))
    assert not [secret for secret in ("alice", "hunter2", "s3cret") if secret in shown]


@pytest.mark.parametrize(
    "url",
    [
        "http://alice:hunter2/x@intranet.test/a.png",
        "http://alice:hunter2?x@intranet.test/a.png",
        "http://intranet.test/a.png?mail=a@hunter2",
        "ftp://alice:hunter2@intranet.test/a.png",
        "alice:hunter2@intranet.test/a.png",
        "intranet.test/a.png?sig=hunter2",
        "intranet.test?sig=hunter2",
    ],
)
def test_a_malformed_url_keeps_its_secrets_too(url):
    with pytest.raises(VicInputError) as error:
        sent(url)
    assert "hunter2" not in "".join(traceback.format_exception(error.value))


def test_a_dripping_server_runs_out_of_time(site, monkeypatch):
    monkeypatch.setattr("vic_graph.images.fetch.TIMEOUT_SECONDS", 0.2)
    with pytest.raises(VicInputError, match=r"within 0\.2 seconds"):
        sent(at(site, "pictures.test", "/drip"))


def test_a_pdf_is_fetched_once_and_becomes_its_pages(site):
    model = FakeVisionModel()
    block = {"type": "file", "url": at(site, "pictures.test", "/download")}
    create_vic_graph(model).invoke({"messages": [HumanMessage([block, "Well?"])]})
    assert (len(model.calls[-1].images), site.paths) == (2, ["/download"])
