import errno
import os

import pytest

from lpd._io.files import files_under, write_atomically, write_new


@pytest.fixture
def full_disk(monkeypatch):
    def fsync(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_file_is_replaced_whole(tmp_path):
    (tmp_path / "site.lpd").write_bytes(b"the old model")
    write_atomically(tmp_path / "site.lpd", b"new")
    assert contents(tmp_path) == {"site.lpd": b"new"}


def test_a_failed_write_names_the_file_and_changes_nothing(tmp_path, full_disk):
    (tmp_path / "site.lpd").write_bytes(b"old")
    with pytest.raises(OSError, match=r"site\.lpd"):
        write_atomically(tmp_path / "site.lpd", b"new")
    with pytest.raises(OSError, match=r"car\.jpg"):
        write_new(tmp_path, "car", ".jpg", b"new")
    assert contents(tmp_path) == {"site.lpd": b"old"}


def test_new_files_take_free_names(tmp_path):
    for data in b"1", b"2", b"3":
        write_new(tmp_path, "car", ".jpg", data)
    assert contents(tmp_path) == {"car.jpg": b"1", "car-2.jpg": b"2", "car-3.jpg": b"3"}


def test_a_long_stem_is_cut_between_characters(tmp_path):
    assert write_new(tmp_path, "車" * 84, "-plate1.png", b"").name == "車" * 66 + "-plate1.png"


def test_listing_skips_litter_and_survives_a_loop(tmp_path):
    for name in "b.jpg", "a/c.jpg", "._b.jpg", ".git/d.jpg", "__MACOSX/e.jpg":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a/back").symlink_to(tmp_path)
    assert list(files_under(tmp_path, pytest.fail)) == [tmp_path / "b.jpg", tmp_path / "a/c.jpg"]
