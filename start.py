"""Install qpole into .venv beside this file, then use it.

python start.py            open the lessons
python start.py test       run the tests
python start.py COMMAND    run any qpole command, such as `train` or `progress`
"""

# An old Python must get as far as our message about its age.
from __future__ import annotations

import hashlib
import os
import platform
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

HERE = Path(__file__).resolve().parent
VENV = HERE / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# The Pythons for which every pinned package has a wheel. .ci/wheels.py checks that.
OLDEST, NEWEST, NEWEST_ON_INTEL_MAC = (3, 11), (3, 15), (3, 13)
EXTRAS = {"course": ["teach"], "build": ["teach"], "test": ["teach", "dev"]}
# Windows allows 259 characters in a path, and the packages' own paths take up to this many.
LONGEST_INSTALLED_PATH = 170


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def why_unsuitable(version: tuple[int, ...], system: str) -> str:
    """Why the packages cannot be installed for this Python, or nothing if they can."""
    if version < OLDEST:
        return f"qpole needs Python {dotted(OLDEST)} or newer, and this is {dotted(version)}."
    if system == "Darwin x86_64" and version > NEWEST_ON_INTEL_MAC:
        newest = dotted(NEWEST_ON_INTEL_MAC)
        return (
            f"On an Intel Mac, qpole needs Python {dotted(OLDEST)} to {newest}, and this is "
            f"{dotted(version)}. Install Python {newest}, then run: python{newest} start.py"
        )
    if system == "win-arm64":
        return (
            "Some packages that qpole needs are not made for the ARM64 Python on Windows. "
            "Install the Python that is marked '64-bit', and run start.py with that."
        )
    if system == "win32":
        return "qpole needs a 64-bit Python, and this one is 32-bit."
    return ""


def this_system() -> str:
    if os.name == "nt":
        return sysconfig.get_platform()  # Python's own processor, which Windows may be emulating
    return f"{platform.system()} {platform.machine()}"


def create_venv() -> None:
    cause = why_unsuitable(sys.version_info[:2], this_system())
    if cause:
        sys.exit(cause)
    # An unfinished one may belong to another Python. One that we did not make is never cleared.
    ours = VENV / "made-by-start"
    is_ours = ours.exists() or not VENV.exists()
    clear = ["--clear"] if is_ours else []
    failed = subprocess.call([sys.executable, "-m", "venv", *clear, str(VENV)])
    if is_ours and VENV.exists():
        ours.touch()
    if failed:
        sys.exit(f"Python could not make {VENV}. The message above says why.")


def advice_after_failure() -> str:
    advice = "The installation failed. The message above says why."
    if sys.version_info[:2] > NEWEST:
        advice += f" This Python may be too new: try Python {dotted(NEWEST)}."
    if os.name == "nt" and len(str(VENV)) + LONGEST_INSTALLED_PATH > 259:
        advice += " This folder's path may be too long for Windows: move it to C:\\qpole."
    return advice


def point_at_source() -> None:
    """Name the source folder by a relative path, which has only ASCII letters.

    The installer writes the full path in UTF-8, and Python 3.11 on Windows reads it in the local
    code page. That fails under a user name such as José. It also fails once the folder is moved.
    """
    for pointer in VENV.glob("[Ll]ib/**/site-packages/*qpole.pth"):
        pointer.write_text(os.path.relpath(HERE / "autograder", pointer.parent), encoding="ascii")


def install(extras: list[str]) -> None:
    """Install what is missing. This needs the network only once for each set of requirements."""
    wanted = b"".join((HERE / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    version = hashlib.sha256(wanted).hexdigest()[:12]
    stamps = [VENV / f"installed-{version}-{part}" for part in ("student", *extras)]
    if PYTHON.exists() and all(stamp.exists() for stamp in stamps):
        return
    if not PYTHON.exists() or not any(VENV.glob("installed-*")):
        create_venv()
    print(f"Installing into {VENV}. This takes a minute or two, once.", flush=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    # Most of the packages' modules are never used, and Python compiles the others when they are.
    options = ["--no-compile", "--only-binary", ":all:", "-c", "constraints.txt"]
    project = f".[{','.join(extras)}]" if extras else "."
    if subprocess.call([*pip, *options, "-e", project], cwd=HERE):
        sys.exit(advice_after_failure())
    point_at_source()
    for stamp in stamps:
        stamp.touch()


def hand_over(command: list[str]) -> int:
    """Run `command` in this program's place."""
    if os.name == "posix":
        os.execv(command[0], command)
    # Windows sends Ctrl+C to both programs. If it ended this one, the other would be killed.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)


def with_command(arguments: list[str]) -> list[str]:
    """Options with no command before them, such as --port=8931, are for `lab`."""
    if arguments and (not arguments[0].startswith("-") or arguments[0] in ("-h", "--help")):
        return arguments
    return ["lab", *arguments]


def main(arguments: list[str]) -> int:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    name, *rest = with_command(arguments)
    try:
        install(EXTRAS.get(name, []))
    except KeyboardInterrupt:
        sys.exit("The installation was interrupted. Run the same command to finish it.")
    os.environ["PATH"] = f"{PYTHON.parent}{os.pathsep}{os.environ.get('PATH', '')}"
    if name == "test":
        os.chdir(HERE)
        return hand_over([str(PYTHON), "-m", "pytest", "-n", "auto", *rest])
    return hand_over([str(PYTHON), "-m", "qpole", name, *rest])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
