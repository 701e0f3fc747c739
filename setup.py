"""What pyproject.toml cannot say: the cffi extension, the abi3 tag, and models/ inside the package."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["lpd", "lpd.*"]), "lpd.models"],
    package_dir={"lpd.models": "models"},
    package_data={"lpd": ["py.typed", "*.pyi"], "lpd.detect": ["sample.jpg"], "lpd.models": ["*.lpd", "*.md"]},
    cffi_modules=["build_ffi.py:ffibuilder"],
    options={"bdist_wheel": {"py_limited_api": "cp39"}},
)
