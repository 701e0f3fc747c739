"""Builds the C core as `lpd._core`. Run it to build in place; setup.py uses it for wheels."""

import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from cffi import FFI

ROOT = Path(__file__).resolve().parent
CORE = ROOT / "csrc"
# Without contraction into fused multiply-adds, floats round alike on every processor.
FLAGS = ["-std=c99", "-O3", "-ffp-contract=off", "-fno-math-errno", "-fvisibility=hidden", "-fno-wrapv", "-g0"]
STABLE_ABI = not sysconfig.get_config_var("Py_GIL_DISABLED")

# Python gets all of lpd.h, and the runtime uses nothing else. These are the stages that trainers, tests and
# benchmarks call too. A header gives its types and whole-number constants, and only the names beside it.
STAGES = {
    "core/boxes.h": "lpd_box_iou lpd_plate_from_box lpd_plates_merge",
    "core/buffer.h": "lpd_release",
    "core/detector.h": "",
    "core/model.h": "lpd_crc32",
    "core/reader.h": "lpd_reader_release",
    "simd/kernels.h": "lpd_kernels_named",
    "imgproc/acc.h": "lpd_acc_map",
    "imgproc/colour.h": "lpd_colour_build",
    "imgproc/gradient.h": "lpd_edge_threshold lpd_gradient lpd_otsu",
    "imgproc/pyramid.h": "lpd_pyramid_build",
    "imgproc/warp.h": "lpd_crop_pose lpd_pose_of",
    "ml/camshift.h": "lpd_camshift",
    "ml/haar.h": "lpd_ferns_read",
    "ml/svm.h": "lpd_svm_read lpd_svm_score",
    "cascade/cascade.h": "lpd_cascade_pyramid",
    "cascade/channels.h": "lpd_channels_start lpd_channels_window lpd_window_centre",
    "cascade/proposals.h": "lpd_crop_proposal lpd_proposals_next lpd_proposals_release lpd_proposals_scan",
    "cascade/refiner.h": "lpd_refine lpd_refiner_read",
    "columns/columns.h": "",
    "columns/edges.h": "lpd_edges_count lpd_edges_start lpd_stretch",
    "columns/looks.h": "lpd_integral_build lpd_integral_release lpd_look_at lpd_look_features lpd_look_lattice",
    "text/ctc.h": "lpd_ctc_join_rows lpd_ctc_probability lpd_ctc_set",
    "text/evidence.h": "lpd_evidence_add lpd_evidence_for lpd_evidence_guess lpd_text_look_doubt",
    "text/match.h": "lpd_match",
    "text/text_reader.h": "lpd_text_score lpd_text_seems_light lpd_text_study",
    "texture/score_map.h": """lpd_texture_arbitrator_input lpd_texture_ask lpd_texture_classifier_read
        lpd_texture_map_release lpd_texture_map_start lpd_texture_pattern lpd_texture_vote""",
    "texture/texture.h": "lpd_texture_plate lpd_texture_blob_features",
    "texture/windows.h": "lpd_texture_windows_climb lpd_texture_windows_start",
    "tracking/motion.h": "lpd_motion_region lpd_motion_start lpd_motion_update",
    "tracking/template.h": "lpd_template_find lpd_template_take",
    "tracking/track.h": "lpd_track_recognise lpd_track_update",
}

# A function or a variable, declared from the start of a line.
_SYMBOL = re.compile(r"^(?!typedef)\w[\w *]*[ *](\w+)(?:\([^;{]*\))?;", re.MULTILINE)


def declarations(name: str, seen: set[str]) -> str:
    """What is bound of a header, as cffi can read it, after the headers that it includes."""
    if name in seen:
        return ""
    seen.add(name)
    text = re.sub(r"/\*.*?\*/|#ifdef .*?#endif", "", (CORE / name).read_text(), flags=re.DOTALL)
    included = "".join(declarations(other, seen) for other in re.findall(r'#include "(.+)"', text))
    if name != "lpd.h":
        wanted = set(STAGES.get(name, "").split())
        if missing := wanted - set(_SYMBOL.findall(text)):
            raise LookupError(f"{name} does not declare {', '.join(sorted(missing))}: correct STAGES in build_ffi.py")
        text = _SYMBOL.sub(lambda symbol: symbol[0] if symbol[1] in wanted else "", text)
    return included + re.sub(r"^#(?!define \w+ \d+ *$)(?:.*\\\n)*.*", "", text, flags=re.MULTILINE)


def core_files(scratch: Path) -> tuple[list[Path], list[Path]]:
    """The C files for setuptools to compile, and the objects of any that need flags of their own."""
    sources, neon = sorted(CORE.rglob("*.c")), CORE / "simd/neon.c"
    command = f"{os.environ.get('CC') or sysconfig.get_config_var('CC')} {os.environ.get('CFLAGS', '')}"
    compiler = [*shlex.split(command), *FLAGS, f"-I{CORE}"]
    macros = subprocess.check_output([*compiler, "-E", "-dM", str(CORE / "simd/tables.h")], text=True)
    flags = re.search(r'LPD_NEON_FLAGS "(.*)"', macros)
    if not flags:
        return sources, []
    scratch.mkdir(exist_ok=True)
    subprocess.check_call([*compiler, *flags[1].split(), "-fPIC", "-c", str(neon), "-o", str(scratch / "neon.o")])
    return [source for source in sources if source != neon], [scratch / "neon.o"]


def builder(base: Path) -> FFI:
    headers, seen = ["lpd.h", *STAGES], set[str]()
    sources, objects = core_files(ROOT / "build")
    ffi = FFI()
    ffi.cdef("".join(declarations(header, seen) for header in headers))
    ffi.set_source(
        "lpd._core",
        "".join(f'#include "{header}"\n' for header in headers),
        sources=[str(base / path.relative_to(ROOT)) for path in sources],
        extra_objects=list(map(str, objects)),
        depends=[str(base / path.relative_to(ROOT)) for path in sorted(CORE.rglob("*.h"))],
        include_dirs=[str(base / "csrc")],
        libraries=["m"],
        extra_compile_args=FLAGS,
        py_limited_api=STABLE_ABI,
    )
    return ffi


def ffibuilder() -> FFI:
    """For setuptools, which wants paths relative to the project."""
    return builder(Path())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        built = builder(ROOT).compile(tmpdir=scratch)
        suffix = ".abi3.so" if STABLE_ABI else sysconfig.get_config_var("EXT_SUFFIX")
        # Replaced in one step: writing over a library would crash the programs that have it loaded.
        Path(shutil.copy(built, ROOT / "lpd/_core.new.so")).replace(ROOT / f"lpd/_core{suffix}")
