"""Where the package keeps the C and C++ libraries."""

from pathlib import Path


def get_include() -> str:
    """The folder to search for `<poolwright/poolwright.h>` and the C++ headers."""
    return str(Path(__file__).parent / "include")


def get_cmake_dir() -> str:
    """The value for `poolwright_DIR`, with which `find_package(poolwright)` finds this package's copy."""
    return str(Path(__file__).parent / "lib/cmake/poolwright")
