"""Who may use the hub. Addresses beyond loopback are only ever judged, never contacted."""

import stat
from types import SimpleNamespace

import pytest

from aidex_cli.core import service
from aidex_cli.core.errors import BadInput
from aidex_cli.core.origins import is_own_page
from aidex_cli.hub.addresses import callback_allowed, host_allowed, network_of, peer_allowed, target_of
from aidex_cli.hub.app import Door
from aidex_cli.hub.connection import Request
from aidex_cli.hub.private_routes import PRIVATE

LAN = [network_of("192.168.1.0/24"), network_of("fd12::/64")]


def test_another_sites_page_can_neither_read_nor_write(hub):
    foreign = [
        *({"Origin": origin} for origin in ("https://example.com", "null", "http://localhost.example.com")),
        {"Host": f"example.com:{hub.port}"},
        {"Host": "127.0.0.1.example.com"},
    ]
    for headers in foreign:
        for method, path in (("POST", "/log"), ("GET", "/control"), ("OPTIONS", "/log")):
            assert hub.request(method, path, {"message": "x"}, headers)[0] == 403
            assert "Access-Control-Allow-Origin" not in hub.headers
    assert hub.get("/health")[1]["entries"] == 0
    assert hub.headers["X-Content-Type-Options"] == "nosniff"


def test_a_page_on_any_localhost_port_can_post(hub):
    for origin in ("http://localhost:5173", "https://127.0.0.1:8443", "http://[::1]:3000"):
        assert hub.request("OPTIONS", "/log", None, {"Origin": origin})[0] == 204
        assert hub.headers["Access-Control-Allow-Headers"] == "Content-Type"
        assert hub.headers["Access-Control-Allow-Methods"] == "POST, GET, OPTIONS"
        assert hub.post("/log", {"message": "x"}, {"Origin": origin})[0] == 201
        assert hub.headers["Access-Control-Allow-Origin"] == origin


def test_reading_needs_a_token_that_only_the_user_can_read(hub, aidex, home):
    for path in PRIVATE:
        assert hub.post(path, {})[0] == hub.post(path, {}, {"Authorization": "Bearer guess"})[0] == 401
    token = service.find("hub").token
    assert hub.post("/aidex/status", {}, {"Authorization": f"Bearer {token}"})[0] == 200
    assert token not in aidex("log", "status").stdout
    assert stat.S_IMODE((home / ".aidex/run/hub.json").stat().st_mode) == 0o600
    assert stat.S_IMODE((home / ".aidex/run").stat().st_mode) == 0o700


def test_it_listens_on_loopback_unless_a_network_is_allowed(serve, aidex):
    def bound(port):
        with open("/proc/net/tcp") as table:
            sockets = [line.split() for line in table]
        return [row[1][:8] for row in sockets if row[1].endswith(f":{port:04X}") and row[3] == "0A"]

    assert bound(serve().port) == ["0100007F"]
    aidex("log", "stop")
    assert bound(serve("--allow", "192.168.77.5/24").port) == ["00000000"]
    assert aidex("log", "status").record["allow"] == ["192.168.77.0/24"]


def test_an_agent_cannot_open_the_hub_to_a_network(mcp):
    assert "allow" not in mcp.tools()["aidex_log"].input_schema["properties"]
    assert "takes no 'allow'" in mcp.error("log", action="serve", port=0, allow=["10.0.0.0/8"])


@pytest.mark.parametrize(
    ("peer", "path", "status"),
    [
        ("192.168.1.9", "/control", 200),
        ("::ffff:192.168.1.9", "/control", 200),
        ("192.168.2.9", "/control", 403),
        ("192.168.1.9", "/aidex/status", 401),
    ],
)
def test_a_peer_is_judged_by_its_address(peer, path, status):
    door = Door(SimpleNamespace(allowed=LAN, board=SimpleNamespace(values={})), lambda token: True)
    assert door.answer(Request(b"GET", path.encode(), {b"authorization": b"right"}, b"", peer))[0] == status


@pytest.mark.parametrize(
    "text", ["0.0.0.0/0", "8.8.8.0/24", "169.254.0.0/16", "fe80::/10", "192.0.0.0/2", "lan"]
)
def test_only_a_private_network_can_be_allowed(text):
    with pytest.raises(BadInput):
        network_of(text)


@pytest.mark.parametrize(
    ("host", "by_default", "on_a_lan"),
    [
        ("localhost", True, True),
        ("127.9.9.9", True, True),
        ("[::1]", True, True),
        ("[::ffff:127.0.0.1]", True, True),
        ("192.168.1.7", False, True),
        ("[fd12::7]", False, True),
        ("192.168.2.7", False, False),
        ("169.254.1.1", False, False),
        ("[::ffff:169.254.1.1]", False, False),
        ("[fe80::1]", False, False),
        ("0.0.0.0", False, False),
        ("2130706433", False, False),
        ("example.com", False, False),
        ("localhost.example.com", False, False),
    ],
)
def test_where_callbacks_may_go(host, by_default, on_a_lan):
    target = target_of(f"http://{host}:8080/")
    assert callback_allowed(target, "127.0.0.1", []) == by_default
    assert callback_allowed(target, "127.0.0.1", LAN) == on_a_lan
    assert callback_allowed(target, "192.168.1.9", LAN) == (on_a_lan and not by_default)


def test_callback_urls_are_normalised():
    assert target_of("HTTP://LocalHost:80#part").url == "http://localhost/"
    assert target_of("http://[::ffff:10.0.0.1]:81/a b?c=é").url == "http://10.0.0.1:81/a%20b?c=%C3%A9"
    assert "\n" not in target_of("http://localhost/a\r\nHeader: x").path
    for url in (
        "https://localhost/",
        "http://user@localhost/",
        "http://localhost:0/",
        "http://[::1",
        "localhost",
    ):
        with pytest.raises(BadInput):
            target_of(url)


def test_peers_and_hosts():
    assert not peer_allowed("192.168.1.9", [])
    assert host_allowed("host.docker.internal:3335", [])
    assert [host_allowed("desk.local:3335", allowed) for allowed in ([], LAN)] == [False, True]
    assert not host_allowed("example.com", LAN)
    assert is_own_page("localhost:3333", "http://localhost:3333")
    assert not is_own_page("localhost:3333", "http://localhost:5173")
    assert not is_own_page("example.com:3333", None)
