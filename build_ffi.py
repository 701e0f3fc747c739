"""Builds the C core as `lpd._core`. Run it to build in place; setup.py uses it for wheels."""

import re
import shutil
import tempfile
from pathlib import Path

from cffi import FFI

ROOT = Path(__file__).resolve().parent
CORE = ROOT / "csrc"
# Without contraction into fused multiply-adds, floats round alike on every processor.
FLAGS = ["-std=c99", "-O3", "-ffp-contract=off", "-fno-math-errno", "-fvisibility=hidden", "-fno-wrapv", "-g0"]


def declarations(header: Path, seen: set[Path]) -> str:
    """A header as cffi can read it, after the headers that it includes."""
    text = header.read_text()
    if header in seen or "static inline" in text:
        return ""
    seen.add(header)
    included = [declarations(CORE / name, seen) for name in re.findall(r'#include "(.+)"', text)]
    text = re.sub(r"#ifdef .*?#endif", "", text, flags=re.DOTALL)
    return "".join(included) + re.sub(r"^#(?!define \w+ \d+$).*", "", text, flags=re.MULTILINE)


def builder(base: Path) -> FFI:
    """The trainer and the tests call single stages, so every header is bound, not only lpd.h."""
    headers = [header for header in sorted(CORE.glob("*/*.h")) if header.parent.name != "simd"]
    seen = set[Path]()
    ffi = FFI()
    ffi.cdef("".join(declarations(header, seen) for header in headers))
    ffi.set_source(
        "lpd._core",
        "".join(f'#include "{header.relative_to(CORE)}"\n' for header in headers),
        sources=[str(base / path.relative_to(ROOT)) for path in sorted(CORE.rglob("*.c"))],
        depends=[str(base / path.relative_to(ROOT)) for path in sorted(CORE.rglob("*.h"))],
        include_dirs=[str(base / "csrc")],
        libraries=["m"],
        extra_compile_args=FLAGS,
        py_limited_api=True,
    )
    return ffi


def ffibuilder() -> FFI:
    """For setuptools, which wants paths relative to the project."""
    return builder(Path())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        built = builder(ROOT).compile(tmpdir=scratch)
        # Replaced in one step: writing over a library would crash the programs that have it loaded.
        Path(shutil.copy(built, ROOT / "lpd/_core.new.so")).replace(ROOT / "lpd/_core.abi3.so")
