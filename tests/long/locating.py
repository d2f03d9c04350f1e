"""How often a failing check points at the right line, within its real time limit.

Run `python -m tests.long.locating [SET ...]`. With `--show`, it prints every message as well.
"""

import argparse
import multiprocessing
import time
from collections import Counter

import numpy as np

from qpole.checks import policy
from qpole.checks.limits import SECONDS
from tests.locating import answer_in_cell, pairs, singles


def checked(program):
    answer = answer_in_cell(program.name, program.source, seconds=SECONDS)
    started = time.process_time()
    return policy.examine(answer), time.process_time() - started


def report(title, programs, show):
    # A new process for each, so that nothing is cached: a student's first check is the slowest.
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        results = pool.map(checked, programs, chunksize=1)
    counts = Counter()
    for program, (verdict, seconds) in zip(programs, results):
        outcome = "passed" if verdict.passed else program.outcome(verdict.lines)
        counts[outcome] += 1
        counts["a sentence or the right line"] += bool(verdict.mistake) or outcome == "right"
        counts["over a second"] += seconds > 1
        if show:
            print(f"=== {outcome}, {seconds:.2f} s, {program.label}")
            print(program.source, verdict.text(), sep="\n")
    times = [seconds for _, seconds in results]
    print(f"{title}: {len(programs)} answers, {dict(sorted(counts.items()))}")
    print(f"  processor seconds: median {np.median(times):.2f}, most {max(times):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", type=int, default=[1, 2, 3, 4, 5])
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    for number in options.sets:
        report(f"Set {number}, one fault", singles(number), options.show)
        report(f"Set {number}, two faults", pairs(number), options.show)
