"""Who gets in, and what becomes of requests that our page would never send."""

import json

import segno

from launcher.common.system import home_name
from tests.support.waiting import eventually

START = json.dumps({"names": ["Ann", "Ben"], "edition": "2020"})
UPGRADE = {
    "Upgrade": "websocket",
    "Connection": "Upgrade",
    "Sec_WebSocket_Version": "13",
    "Sec_WebSocket_Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
}


def test_another_site_or_a_bad_tap_moves_nothing(table, launcher_daemon):
    table.start("--url", launcher_daemon.socket_url).online()
    launcher_daemon.fix_odds(1)
    press, rebound = '{"action": "press"}', f"other.example:{table.port}"
    for origin in (None, "null", "http://other.example", "http://127.0.0.1:1"):
        assert table.request("/tap/sim", press, Origin=origin).status == 403
        assert table.request("/live", Origin=origin, **UPGRADE).status == 403
    for host in (rebound, "127.0.0.1.other.example", "[", ""):
        assert table.request("/tap/sim", press, Host=host, Origin=f"http://{host}").status in (400, 403)
    assert table.request("/state", Host=rebound, Origin=None).status == 403
    assert table.request("/tap/sim").status == 405
    policy = table.request("/").headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in policy
    assert policy.endswith(f"connect-src 'self' ws://127.0.0.1:{table.port}")

    assert table.request("/tap/start", START).status == 204
    before = table.match()
    for name, body, status in [
        ("sim", "{", 400),
        ("sim", b"\xff", 400),
        ("sim", "[" * 3000, 400),
        ("sim", " " * 5000 + press, 413),
        ("sim", '{"action": "launch"}', 400),
        ("pressed", '{"cards": 1, "wanted": 1}', 400),
        ("choose_dealer", '{"player": true}', 400),
        ("choose_dealer", '{"player": 0, "self": 0}', 400),
        ("choose_dealer", '{"player": -1}', 409),
        ("choose_dealer", '{"player": 0, "stamp": {"seen": 0}}', 400),
        ("start", '{"names": "AB", "edition": "2020"}', 400),
        ("start", "[]", 400),
        ("force", '{"card": "hit2", "player": 0, "house": []}', 400),
        ("load", '{"count": 201}', 409),
        ("odds", json.dumps({"odds": "x" * 900}), 409),
        ("start", START, 409),
    ]:
        assert table.request(f"/tap/{name}", body).status == status, (name, body)
    assert (table.match(), launcher_daemon.motor_history[1:]) == (before, [])

    assert table.request("/tap/sim", press).status == 204
    table.when(lambda state: state["flight"]["done"])
    assert launcher_daemon.cards_out == 1


def test_on_a_network_a_phone_needs_the_token(table, launcher_daemon):
    table.start("--url", launcher_daemon.socket_url, network=True)
    token = table.url.partition("token=")[2]
    eventually(lambda: "█" in table.printed())
    for cookie in (None, "launcher_table=", "launcher_table=wrong", "launcher_table=é"):
        for path, body in [("/state", None), ("/invite.svg", None), ("/tap/start", START)]:
            assert table.request(path, body, Cookie=cookie).status == 401
        assert table.request("/live", Cookie=cookie, **UPGRADE).status == 401
    assert "Set-Cookie" not in table.request("/?token=wrong").headers
    assert table.request("/static/../table.py").status in (401, 403, 404)

    cookie = table.request(f"/?token={token}", Origin=None).headers["Set-Cookie"]
    assert "HttpOnly" in cookie
    cookie = cookie.partition(";")[0]
    assert table.request("/tap/start", START, Cookie=cookie, Origin="http://other.example").status == 403
    assert table.request("/state", Cookie=cookie, Host="other.example", Origin=None).status == 403
    for host in (f"{home_name()}:8080", "192.0.2.7:8080"):
        code = table.request("/invite.svg", Cookie=cookie, Host=host, Origin=None).text
        expected = segno.make_qr(f"http://{host}/?token={token}", error="m").svg_inline(light="#fff")
        assert code.partition("<path")[2] == expected.partition("<path")[2]


def test_a_renamed_pi_a_big_cookie_and_a_bad_gzip_body(table, launcher_daemon):
    table.start("--url", launcher_daemon.socket_url, network=True)
    cookie, machine = f"launcher_table={table.token}", home_name().removesuffix(".local")
    for host, status in [
        (f"{machine}-2.local", 200),
        (f"{machine}-2.example", 403),
        (f"{machine}-x.local", 403),
    ]:
        assert table.request("/state", Cookie=cookie, Host=host, Origin=None).status == status
    for size, status in [(8200, 200), (40_000, 400)]:
        assert table.request("/state", Cookie=f"{cookie}; other={'x' * size}").status == status
    assert table.request("/tap/start", START, Cookie=cookie, Content_Encoding="gzip").status == 400
    assert table.request("/tap/start", START, Cookie=cookie).status == 204
    assert (table.folder / "err").read_text() == ""
