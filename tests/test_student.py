"""The commands that students and self-learners use."""

import imageio_ffmpeg
import pytest
from PIL import Image

from qpole import Recipe, reference
from qpole.assembly import own_environment
from qpole.cli import main
from qpole.student.train import train
from qpole.student.workspace import add_lessons
from tests.classes import as_bytes, notebook, wrong
from tests.kit import LESSONS


def save(folder, lesson, **answers):
    (folder / f"{lesson}.ipynb").write_bytes(as_bytes(notebook(lesson, **answers)))


def test_lessons_are_never_copied_over_work(tmp_path):
    assert len(add_lessons(tmp_path, solutions=False)) == len(LESSONS)
    mine, lost = tmp_path / "01_cartpole.ipynb", tmp_path / "02_discretize.ipynb"
    mine.write_text("my work"), lost.unlink()
    assert add_lessons(tmp_path, solutions=False) == [lost] and mine.read_text() == "my work"


def test_progress_says_what_passes_and_what_is_next(tmp_path, capsys):
    add_lessons(tmp_path, solutions=False)
    save(tmp_path, "01_cartpole", question_swings="Words")
    save(tmp_path, "02_discretize", digitize=wrong("digitize.minus-one"))
    (tmp_path / "04_exploration.ipynb").write_text("{")
    assert main(["progress", str(tmp_path)]) == 0
    said = " ".join(capsys.readouterr().out.split())
    assert "01_cartpole 2 of 2 checks pass, 1 of 1 written" in said
    assert "02_discretize 2 of 3 checks pass, 0 of 1 written" in said
    assert "03_q_update not started 04_exploration cannot be read" in said
    assert "Next: fix digitize in 02_discretize.ipynb" in said and "one too low" in said


def test_a_recipe_that_only_keeps_to_the_rules_is_not_done(tmp_path, capsys):
    words = {"question_reasons": "Words", "question_costs": "Words"}
    save(tmp_path, "10_capstone", my_recipe="my_recipe = Recipe()", **words)
    main(["progress", str(tmp_path)])
    assert "Next: see if you can raise the score of my_recipe" in capsys.readouterr().out


def test_the_last_run_uses_the_students_pieces_and_names_the_rest(tmp_path, capsys):
    spoken = "def bins(a, b, n):\n    print('mine')\n    return np.linspace(a, b, n + 1)[1:-1]"
    save(tmp_path, "02_discretize", bins=spoken, state_index=wrong("state_index.digits-summed"))
    for lesson in ("03_q_update", "05_agent", "06_environment"):
        save(tmp_path, lesson)
    recipe = Recipe(max_episodes=20)
    lengths = own_environment(tmp_path)(recipe, 3).run().lengths
    said = capsys.readouterr().out
    assert "supplies: state_index, decide_action, epsilon_at." in said and "mine" in said
    assert lengths == reference.Environment(recipe, 3).run().lengths


def test_train_reports_success_and_saves_a_film_and_a_plot(tmp_path, capsys):
    assert main(["train", "--seed", "7", "--video", str(tmp_path / "new/a.mp4")]) == 0
    said = capsys.readouterr().out
    assert said.count("Episode ") == 81 and "Success" in said
    assert imageio_ffmpeg.count_frames_and_secs(tmp_path / "new/a.mp4")[0] > 200
    assert Image.open(tmp_path / "new/a.png").width > 300


def test_train_reports_failure_honestly(tmp_path, capsys):
    assert not train(Recipe(max_episodes=3), 0, tmp_path / "a.gif", tmp_path / "a.png")
    assert "Not solved" in capsys.readouterr().out and Image.open(tmp_path / "a.gif").n_frames > 5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "--video", "a.avi"], ".mp4 or .gif"),
        (["train", "--plot", "a.doc"], ".png"),
        (["progress"], "no lessons"),
        (["explain", "bin"], "Did you mean bins"),
        (["course", "grade"], "not a course"),
    ],
)
def test_bad_input_gets_its_cause_before_any_work(arguments, cause, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(arguments) == 2
    shown = capsys.readouterr()
    assert cause in shown.err and not shown.out
