"""The folders that a gate saves its pictures in."""

import os
import time
from types import SimpleNamespace

import pytest

from lpd.gate.store import Store


def test_the_store_keeps_to_its_cap_and_deletes_only_its_own(tmp_path):
    edited = Store(tmp_path, 1e6).save("edited", ".png", bytes(10))
    edited.write_bytes(bytes(11))
    theirs = [edited, tmp_path / "a.png", tmp_path / "a.lpd-01234567.png"]
    for path in theirs[1:]:
        path.write_bytes(bytes(9000))
    saved = []
    for run in range(3):
        store = Store(tmp_path, 50_000)
        for number in range(20):
            saved.append(store.save(f"{run}-{number:02}", ".png", bytes(4096)))
            assert sum(path.exists() for path in saved) * 4096 <= 50_000
    assert sorted(tmp_path.iterdir()) == sorted(theirs + saved[-sum(path.exists() for path in saved) :])
    assert saved[-10].exists()


@pytest.fixture
def small_disk(tmp_path, monkeypatch):
    """Makes the folder a disk of 100 blocks, and returns a count of the free ones."""

    def free():
        return 100 - sum(path.stat().st_size for path in tmp_path.iterdir()) // 4096

    monkeypatch.setattr(os, "statvfs", lambda _: SimpleNamespace(f_blocks=100, f_frsize=4096, f_bavail=free()))
    return free


def test_a_small_disk_keeps_its_reserve(tmp_path, small_disk):
    store = Store(tmp_path, 1e9)
    for number in range(300):
        assert store.save(f"{number:03}", ".png", bytes(4096)).exists() and small_disk() >= 10
    assert small_disk() < 25


def test_a_disk_that_others_fill_costs_only_the_oldest_pictures(tmp_path, small_disk):
    store = Store(tmp_path, 1e9)
    for number in range(140):
        if number == 40:
            (tmp_path / "log").write_bytes(bytes(59 * 4096))
        store.save(f"{number:03}", ".png", bytes(4096))
        assert small_disk() >= 1
    assert 36 <= len(list(tmp_path.glob("*.png"))) <= 40


def test_only_its_own_old_pictures_expire(tmp_path):
    store, theirs = Store(tmp_path, 1e6, age=3600), tmp_path / "theirs.png"
    old, new = (store.save(name, ".png", bytes(10)) for name in ("old", "new"))
    theirs.touch()
    for path in old, theirs:
        os.utime(path, (time.time() - 3700,) * 2)
    store.expire()
    assert sorted(tmp_path.iterdir()) == [new, theirs]
