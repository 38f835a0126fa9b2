import os
import stat
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from launcher.common.files import check_writable, write_atomically

USER, GPIO = 54321, 54322
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")


@contextmanager
def ordinary_user(*groups):
    before = os.getgroups()
    os.setgroups(groups)
    os.setegid(USER)
    os.seteuid(USER)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(0)
        os.setgroups(before)


@pytest.fixture
def config():
    """Root's, and writable by a group, as the installer leaves it."""
    with tempfile.TemporaryDirectory() as folder:  # tmp_path is closed to other users
        path = Path(folder, "config.toml")
        path.write_text("old")
        for each, mode in ((path.parent, 0o777), (path, 0o660)):
            os.chown(each, 0, GPIO)
            each.chmod(mode)
        yield path


def access(path):
    found = path.stat()
    return found.st_uid, found.st_gid, stat.S_IMODE(found.st_mode)


@needs_root
def test_a_member_of_the_group_rewrites_roots_file_and_the_group_keeps_it(config):
    with ordinary_user(GPIO):
        check_writable(config)
        write_atomically(config, b"new", keep_access=True)
    assert (config.read_text(), access(config)) == ("new", (USER, GPIO, 0o660))
    write_atomically(config, b"by root", keep_access=True)
    assert access(config) == (USER, GPIO, 0o660)


@needs_root
def test_a_write_that_would_lock_the_group_out_is_refused(config):
    os.chown(config, USER, GPIO)
    with ordinary_user(), pytest.raises(PermissionError):
        write_atomically(config, b"new", keep_access=True)
    assert (config.read_text(), os.listdir(config.parent)) == ("old", [config.name])


@needs_root
def test_a_file_that_we_may_only_read_is_not_writable_though_its_folder_is(config):
    config.chmod(0o644)
    with ordinary_user(GPIO), pytest.raises(PermissionError):
        check_writable(config)


def test_a_new_file_is_private_and_a_first_one_can_win(tmp_path):
    path = tmp_path / "token"
    write_atomically(path, b"first", replace=False)
    write_atomically(path, b"second", replace=False)
    assert (path.read_text(), access(path)[2], os.listdir(tmp_path)) == ("first", 0o600, ["token"])


def test_a_file_can_be_replaced_by_its_own_tail(tmp_path):
    path = tmp_path / "trace"
    path.write_bytes(b"old\nkept\nno line end")
    path.chmod(0o640)
    with path.open("rb") as file:
        file.seek(4)
        write_atomically(path, file, keep_access=True)
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"kept\nno line end", 0o640)
    assert os.listdir(tmp_path) == ["trace"]
