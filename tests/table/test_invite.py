import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
import segno

from launcher.table import invite

SVG = "{http://www.w3.org/2000/svg}"


def test_the_token_lasts_and_only_its_owner_reads_it(tmp_path):
    first = invite.token(tmp_path / "a")
    assert invite.token(tmp_path / "a") == first != invite.token(tmp_path / "b")
    assert stat.S_IMODE((tmp_path / "a/token.json").stat().st_mode) == 0o600


def test_the_installer_and_the_table_agree_on_a_token_made_at_the_same_moment(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(invite.token, [tmp_path] * 8))) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["token.json"]


@pytest.mark.parametrize(
    "text", ["", "[]", "\0\xff", "[" * 100_000, '{"format": 1, "token": ""}'], ids=range(5)
)
def test_a_damaged_token_file_is_set_aside(tmp_path, text):
    (tmp_path / "token.json").write_text(text)
    assert invite.token(tmp_path) == invite.token(tmp_path)
    assert [path.read_text() for path in tmp_path.glob("token.damaged-*.json")] == [text]


def test_join_url_falls_back_on_the_name_without_a_network(monkeypatch):
    assert invite.join_url("abc", "::1", 81) == "http://[::1]:81/?token=abc"
    monkeypatch.setattr(invite, "home_address", lambda: None)
    monkeypatch.setattr(invite.socket, "gethostname", lambda: "Kitchen.lan")
    assert invite.join_url("abc") == "http://kitchen.local:8080/?token=abc"


def test_the_printable_sheet_has_a_code_for_the_name_and_one_for_the_address(tmp_path, monkeypatch):
    monkeypatch.setattr(invite, "home_address", lambda: "192.0.2.7")
    invite.write_printable(tmp_path / "join.svg", "abc")
    drawn = {path.get("d") for path in ElementTree.parse(tmp_path / "join.svg").iter(f"{SVG}path")}
    for host in (invite.home_name(), "192.0.2.7"):
        code = segno.make_qr(f"http://{host}:8080/?token=abc", error="m").svg_inline(light="#fff")
        assert {path.get("d") for path in ElementTree.fromstring(code).iter("path")} <= drawn


def test_a_code_without_the_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "segno", None)
    with pytest.raises(invite.InviteError, match=r"pip install '\.\[table\]'"):
        invite.write_printable(tmp_path / "join.svg", "abc")
