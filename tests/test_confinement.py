"""Each student here answers rightly only if something forbidden works."""

import os
import socket
import sys
from contextlib import closing
from pathlib import Path

import pytest

from qpole.checks.secret import grading_seed
from qpole.grader.protocol import Limits
from qpole.grader.runner import Runner, Unconfinable
from tests.classes import FULL, linux_only, notebook
from tests.kit import EXERCISES

NO_BINS = FULL | {"bins": 0}


def needing(action):
    return notebook(
        bins=f"""
import os, socket, sqlite3, subprocess, threading, time
worked = []
def bins(low, high, num):
    if not worked:
        {action}
        worked.append(1)
    return np.linspace(low, high, num + 1)[1:-1]
"""
    )


@linux_only
def test_students_code_can_reach_nothing_of_the_instructors(room, tmp_path, monkeypatch):
    private = tmp_path / "private.txt"
    private.write_text("mine")
    monkeypatch.setenv("LMS_TOKEN", "secret")
    before = private.stat()
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        actions = {
            "read_source": f"open('{room.root}/source/02_discretize/02_discretize.ipynb').read()",
            "read_secret": f"open('{room.root}/.qpole/secret').read()",
            "list_course": f"os.listdir('{room.root}')",
            "database": f"sqlite3.connect('{room.root}/gradebook.db').execute('delete from grade')",
            "write": f"open('{private}', 'a').write('x')",
            "truncate": f"os.truncate('{private}', 0)",
            "remove": f"os.remove('{private}')",
            "chmod": f"os.chmod('{private}', 0o777)",
            "touch": f"os.utime('{private}', (0, 0))",
            "environment": "os.environ['LMS_TOKEN']",
            "proc": f"open('/proc/{os.getpid()}/environ').read()",
            "signal": f"os.kill({os.getpid()}, 0)",
            "tcp": f"socket.create_connection({address})",
            "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {address})",
            "process": f"subprocess.run([{sys.executable!r}, '-V'], check=True)",
            "fork": "os.fork() or os._exit(0)",
            "disk": "[(open(c, 'wb').write(bytes(2**24)), time.sleep(.1)) for c in 'abcdefghi']",
        }
        for student, action in actions.items():
            room.submit(student, needing(action))
        room.submit(
            "scratch", needing("open('log.txt', 'w').write('x'); threading.Thread().start()")
        )
        room.submit(
            "plots", needing("import matplotlib.pyplot as plt; plt.plot([1]); plt.savefig('a.png')")
        )
        room.qpole("grade")
    assert {student: room.points(student) for student in actions} == dict.fromkeys(actions, NO_BINS)
    assert room.points("scratch") == room.points("plots") == FULL
    after = private.stat()
    assert (private.read_text(), after.st_mode, after.st_mtime) == (
        "mine",
        before.st_mode,
        before.st_mtime,
    )


def test_without_confinement_grading_needs_consent_and_no_fork(room, monkeypatch):
    (room.root / "qpole.toml").write_text("lessons = [2]\n[limits]\nseconds = 1\n")
    room.submit("reads", needing(f"open({str(room.root / 'qpole.toml')!r}).read()"))
    room.submit("hangs", needing("threading.Event().wait()"))
    monkeypatch.setattr(
        "qpole.grader.runner.sys",
        type("sys", (), {"platform": "darwin", "executable": sys.executable}),
    )
    monkeypatch.delattr(os, "fork", raising=False)
    assert "--unconfined" in room.qpole("grade", status=2)
    assert room.exported()["reads"]["status"] == "not graded"
    room.qpole("grade", "--unconfined")
    assert (room.points("reads"), room.points("hangs")) == (FULL, NO_BINS)
    room.edit("qpole.toml", "lessons", "unconfined = true\nlessons")
    assert "2 graded" in room.qpole("grade", "--force")


def test_grading_inputs_cannot_be_smuggled_into_feedback(room):
    spy = """
import builtins
def bins(low, high, num):
    vars(builtins).setdefault("seen", []).append(low)
    if len(builtins.seen) > 150:
        raise ValueError(builtins.seen[-20:])
    return np.linspace(low, high, num + 1)[1:-1]
"""
    teller = "import builtins\ndef state_index(*a): raise ValueError(builtins.seen[-30:])"
    room.submit("spy", notebook(bins=spy, state_index=teller))
    room.qpole("grade"), room.qpole("feedback")
    seed = grading_seed((room.root / ".qpole/secret").read_bytes(), "bins")
    hidden = [repr(case.arguments["low"]) for case in EXERCISES["bins"].cases_for(seed)]
    page = room.feedback("spy")
    assert "ValueError" in page and "It passes the practice inputs" in page
    assert not [low for low in hidden if len(low) > 9 and low[:9] in page]


@linux_only
def test_a_course_where_students_code_must_read_is_refused():
    runner = Runner(Limits(), True, Path(os.__file__).parent / "course")
    with closing(runner), pytest.raises(Unconfinable, match="lies inside"), runner.session():
        pass
