"""What Python may see of the core, and its parts of each other."""

import re
from pathlib import Path

import pytest

import build_ffi
from lpd._native import lib

PACKAGE = Path(build_ffi.ROOT, "lpd")


def test_the_runtime_uses_the_public_header_alone():
    public = set(re.findall(r"\w+", (build_ffi.CORE / "lpd.h").read_text()))
    runtime = "".join(path.read_text() for path in PACKAGE.rglob("*.py") if PACKAGE / "train" not in path.parents)
    used = set(re.findall(r'(?:lib\.|"(?:const )?)(lpd_\w+|(?<=lib\.)LPD_\w+)', runtime))
    assert {"lpd_detect", "lpd_options", "LPD_MAX_SIDE"} <= used <= public


def test_only_listed_stages_are_bound():
    assert hasattr(lib, "lpd_otsu") and not hasattr(lib, "lpd_reserve")


def test_a_listed_name_that_its_header_lacks_stops_the_build(monkeypatch):
    monkeypatch.setitem(build_ffi.STAGES, "imgproc/acc.h", "lpd_acc_map lpd_otsu")
    with pytest.raises(LookupError, match=r"acc\.h does not declare lpd_otsu"):
        build_ffi.declarations("imgproc/acc.h", set())


def test_includes_run_down_only():
    upward = {
        path.relative_to(build_ffi.CORE).as_posix()
        for path in build_ffi.CORE.rglob("*.[ch]")
        for folder in re.findall(r'#include "(cascade|texture|columns|tracking)/', path.read_text())
        if folder != path.parent.name
    }
    assert upward == {"core/load.c", "core/plan.c"}
