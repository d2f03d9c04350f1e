"""Check that the pinned set is complete, and has wheels on every system and Python that we claim.

python .ci/wheels.py    asks the package index once for each package's files, and installs nothing
"""

import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from packaging import tags
from packaging.markers import Marker
from packaging.utils import parse_wheel_filename
from uv import find_uv_bin

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

import start  # noqa: E402

Package = dict[str, Any]  # an entry of a pylock.toml


@dataclass(frozen=True)
class System:
    name: str  # as platform.system() gives it
    machine: str
    wheel_platforms: list[str]
    newest_python: tuple[int, int] = start.NEWEST

    def markers(self, python: tuple[int, int]) -> dict[str, str]:
        windows = self.name == "Windows"
        return {
            "os_name": "nt" if windows else "posix",
            "sys_platform": "win32" if windows else self.name.lower(),
            "platform_system": self.name,
            "platform_machine": self.machine,
            "python_version": start.dotted(python),
            "python_full_version": start.dotted((*python, 9)),
        }

    def wheel_tags(self, python: tuple[int, int]) -> set[tags.Tag]:
        cpython = f"cp{python[0]}{python[1]}"
        return {
            *tags.cpython_tags(python, [cpython], self.wheel_platforms),
            *tags.compatible_tags(python, cpython, self.wheel_platforms),
        }


def glibc_2_28(machine: str) -> list[str]:
    kinds = ["1", "2010", "2014", *(f"_2_{minor}" for minor in range(5, 29))]
    return [f"manylinux{kind}_{machine}" for kind in kinds]


def macos_13(machine: str) -> list[str]:
    return list(tags.mac_platforms((13, 0), machine))


SYSTEMS = [
    System("Windows", "AMD64", ["win_amd64"]),
    System("Linux", "x86_64", glibc_2_28("x86_64")),
    System("Linux", "aarch64", glibc_2_28("aarch64")),
    System("Darwin", "arm64", macos_13("arm64")),
    System("Darwin", "x86_64", macos_13("x86_64"), start.NEWEST_ON_INTEL_MAC),
]


def resolved() -> list[Package]:
    """All that any system needs, at the pinned versions, with the files that the index has."""
    options = "--all-extras --universal -c constraints.txt --format pylock.toml"
    command = [find_uv_bin(), "pip", "compile", "pyproject.toml", *options.split()]
    command += ["--python-version", start.dotted(start.OLDEST)]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    if run.returncode:
        sys.exit(run.stderr)
    return tomllib.loads(run.stdout)["packages"]


def pin(package: Package) -> str:
    return f"{package['name']}=={package['version']}"


def lacks_wheel(package: Package, system: System, python: tuple[int, int]) -> bool:
    if "marker" in package and not Marker(package["marker"]).evaluate(system.markers(python)):
        return False
    usable = system.wheel_tags(python)
    names = [unquote(wheel["url"].rpartition("/")[2]) for wheel in package.get("wheels", [])]
    return not any(parse_wheel_filename(name)[3] & usable for name in names)


def main() -> int:
    packages = resolved()
    pinned = (ROOT / "constraints.txt").read_text("utf-8").split()
    troubles = [f"{pin(p)} is not in constraints.txt" for p in packages if pin(p) not in pinned]
    for system in SYSTEMS:
        for minor in range(start.OLDEST[1], system.newest_python[1] + 1):
            troubles += [
                f"{pin(package)} has no wheel for {system.name} {system.machine}, Python 3.{minor}"
                for package in packages
                if lacks_wheel(package, system, (3, minor))
            ]
    print("\n".join(troubles) or f"All {len(packages)} pins have wheels wherever they are needed.")
    return 1 if troubles else 0


if __name__ == "__main__":
    sys.exit(main())
