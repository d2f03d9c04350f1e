"""Compare the grader with a real kernel, on many synthetic notebooks.

python -m tests.long.habits [FIRST_SEED [COUNT]]
"""

import sys

from tests.habits import disagreements

if __name__ == "__main__":
    first, count = map(int, [*sys.argv[1:], *["1000", "1000"][len(sys.argv) - 1 :]])
    passing = failing = wrong = 0
    for start in range(first, first + count, 25):
        seeds = range(start, min(start + 25, first + count))
        for passed, failed, fault in disagreements(seeds, confined=sys.platform == "linux"):
            passing, failing, wrong = passing + passed, failing + failed, wrong + bool(fault)
            if fault:
                print(fault)
        done = seeds.stop - first
        print(
            f"{done} notebooks, {passing} passes, {failing} failures: {wrong} disagree", flush=True
        )
    sys.exit(bool(wrong))
