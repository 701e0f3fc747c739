"""What pyproject.toml cannot say: the version in lpd.h, the cffi extension, its tag, and models/ in the package."""

import re
import sysconfig
from pathlib import Path

from setuptools import find_packages, setup

# Free-threaded Python has no stable ABI.
TAG = {} if sysconfig.get_config_var("Py_GIL_DISABLED") else {"py_limited_api": "cp39"}

setup(
    version=".".join(re.findall(r"#define LPD_VERSION_\w+ (\d+)", Path("csrc/lpd.h").read_text())),
    packages=[*find_packages(include=["lpd", "lpd.*"]), "lpd.models"],
    package_dir={"lpd.models": "models"},
    package_data={"lpd": ["py.typed", "*.pyi"], "lpd.diagnose": ["sample.jpg"], "lpd.models": ["*.lpd", "*.md"]},
    cffi_modules=["build_ffi.py:ffibuilder"],
    options={"bdist_wheel": TAG},
)
