"""Makes a wheel self-contained, with the licences of all that it then holds: repair_wheel.py WHEEL FOLDER.

The licences are those of the Debian packages that the build used, so they always match the code.
"""

import re
import subprocess
import sys
import tempfile
from importlib.metadata import files
from pathlib import Path

COMPILED_IN = ["boost/version.hpp", "eigen3/Eigen/Core", "nlohmann/json.hpp"]  # Under /usr/include.


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def package_of(pattern: str) -> str:
    return output("dpkg-query", "--search", pattern).partition(":")[0]


def licences(grafted: list[Path]) -> dict[str, str]:
    """Texts by file name. auditwheel puts a digest after the stem of each library that it grafts."""
    patterns = [f"/usr/include/{header}" for header in COMPILED_IN]
    patterns += ["*/" + re.sub(r"-[0-9a-f]{8}\.", ".", library.name) for library in grafted]
    texts = {
        name: Path("/usr/share/doc", name, "copyright").read_text() for name in map(package_of, patterns)
    }
    # Debian's files only name the usual licences.
    for name in set(re.findall(r"/usr/share/common-licenses/([\w.-]*\w)", "".join(texts.values()))):
        texts[name] = Path("/usr/share/common-licenses", name).read_text()
    texts["pybind11"] = next(file for file in files("pybind11") or () if file.name == "LICENSE").read_text()
    return texts


def repair(wheel: Path, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        output("auditwheel", "repair", "--wheel-dir", scratch, wheel)
        output("wheel", "unpack", "--dest", scratch / "tree", *scratch.glob("*.whl"))
        (tree,) = scratch.glob("tree/*")
        (metadata,) = tree.glob("*.dist-info")
        (theirs := metadata / "licenses/third-party").mkdir()
        for title, text in licences(list(tree.glob("poolwright.libs/*"))).items():
            (theirs / f"{title}.txt").write_text(text)
        folder.mkdir(parents=True, exist_ok=True)
        print(output("wheel", "pack", "--dest-dir", folder, tree), end="")


if __name__ == "__main__":
    repair(Path(sys.argv[1]), Path(sys.argv[2]))
