"""Whatever goes wrong in a real kernel comes with a next step, and without our frames."""

import os
import re
import signal
import subprocess
import sys

import pytest

import start
from qpole.checks.observing import describe_error
from qpole.cli import main
from tests.classes import wrong
from tests.kernels import CAN_INTERRUPT, kernel_in
from tests.kit import EXERCISES

SETUP = """
from dataclasses import replace
import gymnasium as gym
import numpy as np
from qpole import Recipe, check, explain, hint, predict, score, sweep
from qpole.reference import Environment, median_interval
from qpole.student.history import HISTORY
HISTORY.__init__()
"""
BINS, WRONG_BINS = EXERCISES["bins"].source, wrong("bins.ends-kept")
UNWRITTEN = "def bins(low, high, num):\n    raise NotImplementedError()"
CHECK = "check('bins', bins)"


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    with kernel_in(tmp_path_factory.mktemp("kernel")) as run:
        yield run


@pytest.fixture
def shown(kernel):
    """Runs cells in a notebook that has just been set up, and returns what the last one shows."""

    def shown(*sources, **options):
        outputs = [kernel(source, **options)[0] for source in sources][-1]
        assert not [output for output in outputs if output.get("name") == "stderr"]
        lines = [line for o in outputs for line in o.get("traceback", [o.get("text", "")])]
        return " ".join(re.sub(r"\x1b\[[\d;]*m", "", " ".join(lines)).split())

    assert shown("%reset -f", SETUP) == ""
    return shown


@pytest.mark.parametrize(
    ("source", "kind", "said"),
    [
        ("Recipe(eta=-0.1)", "ValueError", "eta must be above 0"),
        ("replace(Recipe(), etta=0.1)", "TypeError", "'etta'"),
        ("Recipe().eta = 0.1", "FrozenInstanceError", "altered copy"),
        ("hint('bin')", "UserError", "Did you mean bins?"),
        ("hint(median_interval)", "TypeError", 'as in hint("median_interval")'),
        ("check(median_interval, 1)", "TypeError", 'check("median_interval", median_interval)'),
        ("explain([])", "TypeError", "in quotes"),
        ("sweep(Recipe(), 100)", "TypeError", "such as range(100)"),
        ("median_interval([1, 2, 3, 4, 5])", "IndexError", "8 seeds or more"),
        ("gym.make('CartPole-v1').step(0)", "ResetNeeded", "before calling env.reset()"),
    ],
)
def test_a_refused_value_shows_its_cause_and_the_students_line(shown, kernel, source, kind, said):
    text = shown(source)
    assert said in text and f"line 1, in the cell: {source}" in text and "What to do" in text
    assert ".py" not in text
    assert kernel(source)[0][-1].ename == kind


def test_the_students_own_frames_stay(shown):
    assert "Correct what the message names" in shown("Recipe(gamma=2)")
    text = shown("def tune(eta):\n    return Recipe(eta=eta)", "for eta in (1, 2):\n    tune(eta)")
    assert "line 2, in the cell: tune(eta) line 2, in tune: return Recipe(eta=eta)" in text

    text = shown("try:\n    tune(2)\nexcept ValueError:\n    {}['key']")
    assert "KeyError: 'key'" in text and "eta must be" in text and ".py" not in text

    text = shown("def deep(n):\n    return deep(n - 1) if n else tune(2)", "deep(200)")
    assert text.count("in deep") == 1


def test_other_errors_keep_their_traceback_and_verbose_shows_everything(shown):
    assert "decoder.py" in shown("import json; json.loads('{')")
    text = shown("%xmode Verbose", "Recipe(eta=2)")
    shown("%xmode Context")
    assert "recipe.py" in text


@pytest.mark.skipif(not CAN_INTERRUPT, reason="needs signals")
@pytest.mark.parametrize("work", ["Environment(Recipe(), 0).run()", "sweep(Recipe(), range(9999))"])
def test_the_stop_button(shown, work):
    begin = "import threading; threading.Timer(0.3, print, ['begun'], {'flush': True}).start()"
    text = shown(f"{begin}\nwhile True:\n    {work}", stop_at="begun")
    assert f"line 3, in the cell: {work}" in text and "You stopped this cell" in text
    assert ".py" not in text


def test_an_error_inside_a_comprehension_points_only_at_lines_that_ran(shown):
    text = shown("a = 1\ndef half(x):\n    return x / 0\n\nhalves = [half(x) for x in range(3)]")
    assert "ZeroDivisionError" in text and "return x / 0" in text and "5 def half" not in text


def test_a_recursion_that_goes_too_deep(shown):
    text = shown(
        "def total(xs):\n    return xs[0] + total(xs[1:]) if xs else 0", "total([1] * 9999)"
    )
    assert text.startswith("RecursionError") and text.count("line 2, in total") == 1
    assert "write a loop" in text


def test_a_pass_warns_of_a_print_that_would_fill_the_page(shown):
    answer = "def bins(low, high, num):\n    return noted(np.linspace(low, high, num + 1)[1:-1])"
    text = shown("def noted(edges):\n    print(edges)\n    return edges", answer, CHECK)
    assert text.startswith("bins: passed.") and "`bins` uses `print`" in text
    assert "print" not in shown(f"{BINS}\nprint(bins(0, 6, 3))", CHECK)


def test_carrying_on_past_a_failed_check(shown):
    assert "`bins` still has the line" in shown(UNWRITTEN, "bins(0, 6, 3)")
    assert "delete the line" in shown("my_recipe = None\nraise NotImplementedError()")

    warning = "uses `bins`, which has not passed"
    assert warning not in shown(WRONG_BINS, CHECK, CHECK)
    assert warning not in shown("class Grid:\n    def edges(self):\n        return bins(0, 6, 3)")
    assert warning in shown("grid = Grid()") and warning in shown("grid.edges()")
    assert warning in shown("def edges():\n    return bins(0, 6, 3)\nedges()")
    assert warning not in shown("np.arange(3)")
    assert warning not in shown(BINS, "grid.edges()")


@pytest.mark.parametrize("previous", [BINS, WRONG_BINS], ids=["right", "wrong"])
@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ("def bins(low, high, num)\n    pass", "SyntaxError: expected ':', at line 1"),
        ("def bins(low, high, num):\npass", "IndentationError"),
        ("import nunpy\ndef bins(low, high, num): pass", "ModuleNotFoundError"),
        ("def bins(low, high, num=sixx): pass", "NameError"),
    ],
)
def test_a_broken_cell_is_not_judged_by_its_previous_version(shown, previous, broken, cause):
    text = shown(previous, broken, CHECK)
    assert text.startswith("bins was not checked") and cause in text
    assert shown(BINS, CHECK).startswith("bins: passed.")


def test_a_broken_helper_is_named_and_an_error_after_the_answer_is_harmless(shown):
    answer = "def bins(low, high, num):\n    return inner(np.linspace(low, high, num + 1))"
    text = shown("def inner(edges): return edges", answer, "def inner(edges) return", CHECK)
    assert "to define inner stopped" in text
    assert shown(f"\n \n{BINS}\nbins(0, 6)", CHECK).startswith("bins: passed.")
    assert shown(f"{BINS}\n[][0]\n{WRONG_BINS}", CHECK).startswith("bins: passed.")
    assert shown(f"%%time\n{BINS}\n[][0]", CHECK).startswith("bins: passed.")


def test_in_nbgrader_a_broken_experiment_costs_nothing(shown):
    shown("import os; os.environ['NBGRADER_EXECUTION'] = 'autograde'")
    text = shown(BINS, "def bins(:", CHECK)
    shown("del os.environ['NBGRADER_EXECUTION']")
    assert text.startswith("bins: passed.")


@pytest.mark.parametrize("call", ["check('my_recipe', my_recipe)", "score(my_recipe)"])
def test_a_refused_recipe_is_not_called_unwritten(shown, call):
    text = shown("my_recipe = None\nmy_recipe = Recipe(eta=-0.1)", call)
    assert "eta must be above 0" in text and "not written" not in text
    assert "not written" in shown("my_recipe = None\nraise NotImplementedError()", call)


def test_an_unknown_name_is_traced_to_its_cause(shown):
    assert "The cell that defines `bins` stopped" in shown("def bins(:", CHECK)
    assert "did you mean `edges`?" in shown("edges = []", "edgse")
    assert "If a cell above defines `rows`" in shown("len(rows)")
    assert 'as in "b"' in shown("predict('any', b)")
    assert 'as in check("bins", bins)' in shown("check(edges)")
    text = shown("%reset -f", CHECK)
    assert "restarted the kernel?" in text and "line 1, in the cell" in text


def test_a_piece_from_another_lesson_needs_an_import_and_not_a_fix(shown):
    answer = "def sarsa_target(r, row, a, g, end):\n    return td_target(r, row[a : a + 1], g, end)"
    check, line = "check('sarsa_target', sarsa_target)", "from qpole.reference import td_target"
    text = shown(answer, check)
    assert line in text and "sarsa_target: passed." in text and "Go back" not in text
    assert line in shown("sarsa_target(1, [2], 0, 0.9, False)")
    text = shown(answer.replace("row[a : a + 1]", "row"), check)
    assert "not right yet" in text and line not in text  # the call is the mistake
    assert shown(f"{line}\n{answer}", check).startswith("sarsa_target: passed. 1 of 4")

    text = shown("def td_target(*_): return 0", check)
    assert "Go back to td_target" in text and line not in text
    text = shown(
        "del td_target",
        EXERCISES["update_q_table"].source,
        "check('update_q_table', update_q_table)",
    )
    assert "Go back to td_target" in text and line not in text  # its cell is in this lesson


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("\u3000\u3000return 1", "Line 2 has an invisible character (full-width space)"),
        ("    return\xa01", "Line 2 has an invisible character (no-break space)"),
        ("    return max（1, 2)", "Line 2 has the character （ (fullwidth left parenthesis)"),
    ],
)
def test_a_pasted_character_is_named_in_the_notebook_and_in_feedback(shown, line, said):
    source = f"def f():\n{line}"
    assert said in shown(source)
    with pytest.raises(SyntaxError) as raised:
        compile(source, "<cell>", "exec")
    assert said in describe_error(raised.value)["message"]


def test_a_recipe_is_not_praised_before_it_is_scored(shown):
    text = shown("my_recipe = Recipe(eta=0.01)", "check('my_recipe', my_recipe)")
    assert "keeps to the rules. Your points are below" in text and "Well done" not in text


def test_a_pass_counts_the_checks_that_the_notebook_has(shown, tmp_path):
    digitize = f"from bisect import *\nfrom typing import *\n{EXERCISES['digitize'].source}"
    assert "1 of 3 in this lesson done. Next: `digitize`" in shown(BINS, CHECK)
    assert "2 of 3" in shown(digitize, "check('digitize', digitize)")
    assert "Next: `bins`" in shown(WRONG_BINS, CHECK, "check('digitize', digitize)")

    older = tmp_path / "older.ipynb"
    older.write_text('{"cells": [{"id": "check-bins"}, {"id": "check-digitize"}]}')
    assert "Every check in this lesson passes" in shown(
        f"__session__ = {str(older)!r}", BINS, CHECK
    )


def test_another_copy_of_qpole_takes_over_from_the_first(tmp_path):
    forget = "import sys\nfor n in [n for n in sys.modules if 'qpole' in n]: del sys.modules[n]"
    with kernel_in(tmp_path) as run:
        run("%load_ext qpole"), run(forget)
        outputs, _ = run("from qpole import Recipe\nRecipe(eta=2)")
    assert "".join(outputs[-1].traceback).count("What to do") == 1


def test_options_alone_are_for_the_lab(tmp_path, monkeypatch, capsys):
    assert start.with_command(["--port=8931"]) == ["lab", "--port=8931"]
    assert start.with_command([]) == ["lab"]
    assert start.with_command(["--help"]) == ["--help"]
    assert start.with_command(["train", "--book"]) == ["train", "--book"]
    monkeypatch.chdir(tmp_path)
    assert main(["lab", "--port", "8931"]) == 2
    assert "--name=value" in capsys.readouterr().err and not list(tmp_path.iterdir())


@pytest.mark.skipif(not CAN_INTERRUPT, reason="needs a terminal that can be made")
def test_one_ctrl_c_stops_the_lab(tmp_path):
    keyboard, terminal = os.openpty()  # only in a terminal would JupyterLab ask for a second
    homes = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA")}
    command = [sys.executable, "-m", "qpole", "lab", tmp_path, "--no-browser", "--ip=127.0.0.1"]
    options = {"stdin": terminal, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--port=0"], env=os.environ | homes, **options) as server:
        try:
            assert any("Control-C" in line for line in server.stderr)
            server.send_signal(signal.SIGINT)
            server.communicate(timeout=90)
        finally:
            server.kill(), os.close(keyboard), os.close(terminal)
    assert server.returncode == 0
