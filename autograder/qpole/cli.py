"""The command line. It parses and calls; each command imports only what it needs."""

import argparse
import io
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from qpole.errors import UserError, counted, printable
from qpole.start_up import import_nbgrader_lightly, shorten_start_up

if TYPE_CHECKING:
    from qpole.classroom.course import Course

Arguments = argparse.Namespace
WORK_FOLDER = Path("qpole-work")
_NEVER_WRITTEN = (".db", ".toml", ".py", ".ipynb", ".json", ".zip", ".xlsx", ".ods")  # by --output
_ADD_TEACHING_PACKAGES = (
    "This command needs the packages for teaching. In the folder that has start.py, run:\n"
    '    pip install -c constraints.txt ".[teach]"'
)


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments, rest = parser.parse_known_args(argv)
    if rest and arguments.run is not _lab:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    arguments.rest = rest
    if argv is None:  # not called from someone else's program
        shorten_start_up()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name in any script, on any console
    try:
        with ExitStack() as stack:
            if arguments.run is _grade:
                from qpole.grader.launching import head_start

                stack.enter_context(head_start())
            if argv is None and "step" in arguments:
                import_nbgrader_lightly()
            return arguments.run(arguments) or 0
    except (UserError, OSError) as error:
        print(f"qpole: {error}", file=sys.stderr)
        return 2
    except ModuleNotFoundError as error:
        if arguments.run in (_lab, _progress, _explain, _train, _standalone):
            raise
        print(f"qpole: {error}. {_ADD_TEACHING_PACKAGES}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nqpole: interrupted. What was finished has been kept.", file=sys.stderr)
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="qpole", description="A course in reinforcement learning."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        group: "argparse._SubParsersAction[argparse.ArgumentParser]",
        run: Callable[[Arguments], int | None],
        name: str = "",
    ) -> Callable[..., object]:
        name = name or run.__name__.split("_")[1]
        sub = group.add_parser(name, help=run.__doc__, description=run.__doc__)
        sub.set_defaults(run=run)
        return sub.add_argument

    add = command(commands, _lab)
    add("folder", metavar="DIR", nargs="?", type=Path, help=f"default: {WORK_FOLDER}")
    add("--solutions", action="store_true", help="add the solved notebooks, in DIR/solved")
    add = command(commands, _progress)
    add("folder", metavar="DIR", nargs="?", type=Path, help=f"default: here, or {WORK_FOLDER}")
    add = command(commands, _explain)
    add("exercise")
    add = command(commands, _train)
    add("--seed", type=_whole(0), default=0, metavar="N")
    add("--book", action="store_true", help="use the book's recipe, uncorrected")
    add("--video", type=Path, default=Path("cartpole.mp4"), metavar="FILE", help=".mp4 or .gif")
    add("--plot", type=Path, metavar="FILE", help="default: beside the video, as .png")
    add = command(commands, _standalone)
    add("folder", metavar="DIR", type=Path)
    add = command(commands, _build)
    add("lessons", nargs="*", metavar="LESSON", help="default: all")

    about = "Run a class. Except for init and demo, these work in the course's folder."
    course = commands.add_parser("course", help=about, description=about)
    steps = course.add_subparsers(dest="step", required=True, metavar="STEP")
    one = {
        "nargs": "?",
        "metavar": "ASSIGNMENT",
        "help": "its name, or a lesson's number; default: all",
    }
    unconfined = {"action": "store_true", "help": "run students' code with access to your files"}
    add = command(steps, _init)
    add("folder", metavar="DIR", type=Path)
    add("--lessons", nargs="+", default=(), metavar="LESSON", help="names or numbers; default: all")
    add = command(steps, _release)
    add("lesson", **one)
    add = command(steps, _new)
    add("lesson", metavar="LESSON", help="a new name such as 20_bandits, or a lesson to add to")
    add = command(steps, _build_own)
    add("lesson", **one)
    add = command(steps, _standalone_course)
    add("lesson", **one)
    add = command(steps, _quiz)
    add("lesson", metavar="ASSIGNMENT")
    add("--versions", type=_whole(1), default=4, metavar="N", help="default: 4")
    add = command(steps, _roster)
    add("file", metavar="FILE", type=Path)
    add = command(steps, _collect)
    add("lesson", metavar="ASSIGNMENT")
    add("path", metavar="PATH", type=Path)
    add("--sheet", type=Path, metavar="FILE", help="the LMS's grade sheet, for names and times")
    add = command(steps, _grade)
    add("lesson", **one)
    add("--student", metavar="ID", help="only this student")
    add("--force", action="store_true", help="grade unchanged submissions again")
    add("--unconfined", **unconfined)
    add = command(steps, _mark)
    add("lesson", metavar="ASSIGNMENT")
    add("--markers", nargs="+", default=(), metavar="NAME", help="split it: names, or how many")
    add("--names", action="store_true", help="show the students' names")
    add = command(steps, _import_marks, "import-marks")
    add("files", nargs="+", metavar="FILE", type=Path, help="saved from a page; or their folder")
    add("--overwrite", action="store_true", help="replace marks that conflict with these")
    add = command(steps, _log)
    add("lesson", **one)
    add("-o", "--output", type=_output, default=Path("marks-log.csv"), metavar="FILE")
    add = command(steps, _feedback)
    add("lesson", **one)
    add = command(steps, _report)
    add("lesson", **one)
    add("-o", "--output", type=_output, default=Path("report.html"), metavar="FILE")
    add = command(steps, _export)
    add("lesson", **one)
    sheet = "the sheet downloaded from Canvas, Moodle, Blackboard or Brightspace"
    add("--into", type=Path, metavar="SHEET", help=sheet)
    add("--by-question", action="store_true", help="a row for each mark, with its comment")
    add("--column", metavar="NAME", help="the sheet's column to fill in")
    add("-o", "--output", type=_output, metavar="FILE", help="default: grades.csv, upload.csv")
    add = command(steps, _restore)
    add("copy", nargs="?", metavar="NAME", help="the copy to go back to; default: list them")
    add = command(steps, _demo)
    add("folder", metavar="DIR", type=Path)
    add("--students", type=_whole(1), default=24, metavar="N")
    add("--unconfined", **unconfined)
    return parser


def _whole(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"needs a whole number, {least} or more")
        return int(text)

    return number


def _output(text: str) -> Path:
    path = Path(text)
    if path.is_dir() or path.suffix.lower() in _NEVER_WRITTEN:
        raise argparse.ArgumentTypeError("needs the name of a text file, such as .csv or .html")
    return path


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        print(line, flush=True)


def _work_folder(given: Path | None) -> Path:
    return given or (Path() if any(Path().glob("[01][0-9]_*.ipynb")) else WORK_FOLDER)


def _lab(arguments: Arguments) -> int:
    """Copy the lessons to a folder, never over your work, and open JupyterLab there.
    Other options, written as --name=value, go to JupyterLab."""
    from qpole.student.workspace import add_lessons, open_lab, require_joined

    require_joined(arguments.rest)
    folder = _work_folder(arguments.folder)
    added = add_lessons(folder, arguments.solutions)
    _say([f"Your lessons are in {folder.resolve()} ({len(added)} notebooks added)."])
    _say(["To stop, save your notebook and press Ctrl+C here."])
    return open_lab(folder, arguments.rest)


def _progress(arguments: Arguments) -> None:
    """Check the saved notebooks, and say what passes and what is next."""
    from qpole.student.progress import progress_lines

    _say(progress_lines(_work_folder(arguments.folder)))


def _explain(arguments: Arguments) -> None:
    """Show one exercise's answer, and why it works."""
    from qpole.student.tutor import explain

    explain(arguments.exercise)


def _train(arguments: Arguments) -> int:
    """Train the reference agent, plot its learning curve, and film it."""
    from qpole.recipe import Recipe
    from qpole.student.train import train

    recipe = Recipe.book() if arguments.book else Recipe()
    plot = arguments.plot or arguments.video.with_suffix(".png")
    return 0 if train(recipe, arguments.seed, arguments.video, plot) else 1


def _standalone(arguments: Arguments) -> int:
    """Write each lesson as one notebook that runs alone, in Colab or on a hub."""
    from qpole.authoring.standalone import write_lessons
    from qpole.checks.curriculum import built_in

    outcome = write_lessons(built_in(), arguments.folder)
    print(outcome)
    return 1 if outcome.problems else 0


def _build(arguments: Arguments) -> None:
    """For lesson authors: generate the notebooks from the scripts in solutions/."""
    from qpole.authoring.scripts import build
    from qpole.checks.curriculum import built_in

    _say(f"Built {lesson}" for lesson in build(built_in(), arguments.lessons))


@contextmanager
def _here(folder: Path = Path(), regenerate: Collection[str] = ()) -> Iterator["Course"]:
    from qpole.classroom.setup import open_course

    with open_course(folder, regenerate=regenerate) as course:
        _say(map(printable, course.notices))
        yield course


def _init(arguments: Arguments) -> int:
    """Make an nbgrader course, with an assignment per lesson. Safe to run again."""
    from qpole.classroom.setup import make_files

    make_files(arguments.folder, arguments.lessons)
    with _here(arguments.folder) as course:
        number = len(course.lessons())
    print(f"{arguments.folder} is ready, with {number} assignments. Hand out what is in")
    print("its release/ folder. Due dates, points and extensions go in its qpole.toml.")
    return 1 if course.troubles else 0


def _release(arguments: Arguments) -> int:
    """Generate release/ from source/ now, new notebooks and assignments included. Marks stay."""
    from qpole.classroom.setup import sources_named

    names = sources_named(Path(), arguments.lesson)
    with _here(regenerate=names) as course:
        done = [name for name in names if name not in course.troubles]
    if done:
        print(f"release/ is up to date for {', '.join(done)}.")
    return 0 if done == names else 1


def _new(arguments: Arguments) -> None:
    """Start a lesson of your own, or exercises for an existing one, from a working example."""
    from qpole.classroom.releasing.own_lessons import start

    with _here() as course:
        _say(start(course, arguments.lesson))


def _build_own(arguments: Arguments) -> None:
    """Prove the checks in exercises/, put them into their notebooks, and release those."""
    from qpole.classroom.releasing.own_lessons import build

    with _here() as course:
        _say(build(course, arguments.lesson))


def _standalone_course(arguments: Arguments) -> int:
    """Write each released notebook into standalone/, so that it runs alone in Colab or on a hub."""
    from qpole.classroom.releasing.standalone import write_standalone

    with _here() as course:
        outcome = write_standalone(course, course.lessons(arguments.lesson))
    print(outcome)
    return 1 if outcome.problems else 0


def _quiz(arguments: Arguments) -> None:
    """Write a ten-minute quiz to print, in several versions, and its key."""
    from qpole.classroom.quizzes import write_quiz

    with _here() as course:
        print(write_quiz(course, course.named(arguments.lesson), arguments.versions))


def _roster(arguments: Arguments) -> None:
    """Load the class list from a CSV file."""
    from qpole.classroom.collecting.roster import load_roster

    with _here() as course:
        print(load_roster(course, arguments.file))


def _collect(arguments: Arguments) -> int:
    """Take in a zip from Canvas, Moodle, Blackboard or Brightspace, or a folder."""
    from qpole.classroom.collecting.collect import collect

    with _here() as course:
        [lesson] = course.lessons(arguments.lesson)
        account = collect(course, lesson, arguments.path, arguments.sheet)
    print(f"{account}\nWhat became of each file is in collected.log.")
    return int(bool(account.refused or not account.students))


def _grade(arguments: Arguments) -> int:
    """Grade what is in submitted/ into nbgrader's gradebook."""
    from qpole.classroom.grading import grade

    with _here() as course:
        lessons, only = course.lessons(arguments.lesson), arguments.student
        if only and not any(only in course.submitters(lesson) for lesson in lessons):
            raise UserError(f"Nothing has been submitted by a student with the ID {only!r}.")
        summary = grade(
            course, lessons, lambda s: only in (None, s), arguments.force, arguments.unconfined
        )
    print(summary)
    return 1 if summary.troubles else 0


def _mark(arguments: Arguments) -> None:
    """Write a page for marking the written answers by question, in any browser."""
    from qpole.classroom.marking.page import write_marking_pages

    with _here() as course:
        [lesson] = course.lessons(arguments.lesson)
        lines = write_marking_pages(course, lesson, arguments.markers, arguments.names)
    _say(map(printable, lines))


def _import_marks(arguments: Arguments) -> int:
    """Take the marks that were saved from marking pages into the gradebook."""
    from qpole.classroom.marking.importing import import_marks

    with _here() as course:
        account = import_marks(course, arguments.files, arguments.overwrite)
    print(account)
    return 1 if account.refused else 0


def _log(arguments: Arguments) -> None:
    """Write a CSV file of who set each mark, and when."""
    from qpole.classroom.exporting.marks import export_log

    with _here() as course:
        print(export_log(course, course.lessons(arguments.lesson), arguments.output))


def _feedback(arguments: Arguments) -> None:
    """Write a page of feedback for each student, and the zip that Canvas or Moodle takes back."""
    from qpole.classroom.pages.bulk_feedback import write_bulk_feedback
    from qpole.classroom.pages.feedback import write_feedback

    with _here() as course:
        lessons = course.lessons(arguments.lesson)
        pages = sum(write_feedback(course, lesson) for lesson in lessons)
        print(f"Wrote {counted(pages, 'page')} under feedback/.")
        for lesson in lessons:
            _say(write_bulk_feedback(course, lesson))


def _report(arguments: Arguments) -> None:
    """Write one page on the class's scores and misconceptions."""
    from qpole.classroom.pages.report import write_report

    with _here() as course:
        write_report(course, course.lessons(arguments.lesson), arguments.output)
    print(f"Wrote {arguments.output}.")


def _export(arguments: Arguments) -> None:
    """Write the grades as a plain CSV, or into the LMS's own sheet."""
    from qpole.classroom.exporting.export import export_into, export_plain
    from qpole.classroom.exporting.marks import export_by_question

    if arguments.by_question and arguments.into:
        raise UserError("--by-question writes a file of its own, so leave out --into.")
    if arguments.column and not arguments.into:
        raise UserError("--column chooses a column of the sheet that is given with --into.")
    with _here() as course:
        lessons = course.lessons(arguments.lesson)
        if arguments.into:
            output = arguments.output or Path("upload.csv")
            print(export_into(course, lessons, arguments.into, arguments.column, output))
        else:
            export = export_by_question if arguments.by_question else export_plain
            print(export(course, lessons, arguments.output or Path("grades.csv")))


def _restore(arguments: Arguments) -> None:
    """List the copies of the gradebook that were kept before marks changed, or go back to one."""
    from qpole.classroom.course import Course
    from qpole.classroom.gradebook.backups import list_copies, restore

    # The settings are not applied, so this works even if they or the gradebook are damaged.
    with Course.opened(Path()) as course:
        _say(restore(course, arguments.copy) if arguments.copy else list_copies(course))


def _demo(arguments: Arguments) -> None:
    """Make a synthetic class, and take it through every step."""
    from qpole.classroom.demo import demonstrate

    _say(demonstrate(arguments.folder, arguments.students, arguments.unconfined))
