"""Run the lessons with every right answer, every wrong answer, and nothing written.

python -m tests.long.passing_answers [--only right|unwritten|wrong] [--together] [LESSON ...]

A right answer must crash no cell. The others may, but must not make a cell endless.
"""

import argparse
import sys
import time

from tests.kit import CURRICULUM, LESSONS
from tests.rehearsal import (
    ASSEMBLED,
    ASSEMBLING,
    crashes,
    endless_cells,
    pass_together,
    right_answers,
    unwritten_answers,
    wrong_answers,
)


def trials(lesson, kind, together):
    """Each set of answers to try: one answer at a time, or one for every exercise `together`."""
    exercises = LESSONS[lesson]
    if kind == "right" and lesson == ASSEMBLING:
        exercises = [exercise for saved in ASSEMBLED for exercise in LESSONS[saved]]
    if kind == "unwritten":
        texts = {name: [stub] for name, stub in unwritten_answers(lesson).items()}
    else:
        answers_to = right_answers if kind == "right" else wrong_answers
        texts = {exercise.id: answers_to(exercise) for exercise in exercises}
    if not together:
        return [{name: text} for name in texts for text in texts[name]]
    rounds = range(max(map(len, texts.values())))
    return [{name: own[i] for name, own in texts.items() if i < len(own)} for i in rounds]


if __name__ == "__main__":
    kinds = {"right": crashes, "unwritten": endless_cells, "wrong": endless_cells}
    parser = argparse.ArgumentParser()
    parser.add_argument("lessons", nargs="*", default=list(LESSONS))
    parser.add_argument("--only", choices=kinds)
    parser.add_argument("--together", action="store_true", help="far fewer runs")
    options = parser.parse_args()
    failures = 0
    for lesson in map(CURRICULUM.lesson_named, options.lessons):
        for kind in [options.only] if options.only else kinds:
            start, tried = time.process_time(), trials(lesson, kind, options.together)
            for answers in tried:
                if kind == "right" and not pass_together(answers):
                    continue
                for trouble in kinds[kind](lesson, answers):
                    failures += 1
                    print(f"FAILED {trouble}", *answers.values(), sep="\n", flush=True)
            seconds = time.process_time() - start
            print(f"{lesson}, {kind}: {len(tried)} runs, {seconds:.0f} CPU s", flush=True)
    print(f"{failures} failed")
    sys.exit(failures > 0)
