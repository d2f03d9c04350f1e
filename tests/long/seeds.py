"""On secret inputs alone, right answers never fail and catalogued mistakes never pass.

python -m tests.long.seeds [number of secrets] [exercise ...]
"""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache

from qpole.checks.guard import quiet
from qpole.checks.observing import observe
from qpole.checks.secret import grading_seed
from tests.answers import RIGHT
from tests.kit import EXERCISES, program_with

DISTINCT = [e for e in EXERCISES.values() if e.origin or e.id == e.own_name]


def passes(piece, paper):
    """The judge's rule without its diagnosis, so that it can stop at the first failing case."""
    for case, right in paper:
        seen = observe(case, piece)
        if "error" in seen or case.compare(seen, right):
            return False
    return True


def paper_for(exercise, seed):
    return [(case, case.expect(exercise.answer)) for case in exercise.cases_for(seed)]


@cache
def pieces(exercise):
    sources = [exercise.source, *RIGHT[exercise.id]]
    right = [(f"right {n}", program_with(text)[exercise.id]) for n, text in enumerate(sources)]
    wrong = [
        (m.name, program_with(exercise.example_source(e))[exercise.id])
        for m in exercise.mistakes
        for e in m.examples
    ]
    return right, wrong


def one_secret(number):
    tally = Counter()
    for exercise in [EXERCISES[name] for name in sys.argv[2:]] or DISTINCT:
        paper = paper_for(exercise, grading_seed(b"secret %d" % number, exercise.id))
        for group, should_pass in zip(pieces(exercise), (True, False)):
            for label, piece in group:
                with quiet():
                    as_it_should = passes(piece, paper) == should_pass
                tally[f"{'right' if should_pass else 'wrong'} answers judged"] += 1
                tally[f"MISJUDGED {exercise.id}: {label}"] += not as_it_should
    return +tally


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 1000
    with ProcessPoolExecutor() as pool:
        total = sum(pool.map(one_secret, range(count), chunksize=5), Counter())
    print(f"{count} secrets:", *(f"  {n:,} {what}" for what, n in total.items()), sep="\n")
    sys.exit(any("MISJUDGED" in what for what in total))
