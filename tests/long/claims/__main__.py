"""Test the lessons' claims on seeds that they were not written on.

python -m tests.long.claims [--first-seed N] [TOPIC | TOPIC.CLAIM ...]

A claim is a function `claim_...(seeds)` in its lesson's module. Its docstring quotes the lesson,
and it returns whether the claim holds, and what was measured.
"""

import argparse
import importlib
import pkgutil
import secrets
import sys
from pathlib import Path

SEEDS = 100_000


def claims():
    for found in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if not found.name.startswith("_"):
            module = importlib.import_module(f"{__package__}.{found.name}")
            for name, claim in vars(module).items():
                if name.startswith("claim_"):
                    yield f"{found.name}.{name.removeprefix('claim_')}", claim


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("only", nargs="*")
    parser.add_argument("--first-seed", type=int, default=SEEDS * (100 + secrets.randbelow(9000)))
    options = parser.parse_args()
    seeds, results = range(options.first_seed, options.first_seed + SEEDS), []
    print(f"Seeds from {seeds.start}")
    for name, claim in claims():
        if not options.only or {name, name.partition(".")[0]} & set(options.only):
            holds, measured = claim(seeds)
            results.append(bool(holds))
            print(f"{'holds  ' if holds else 'REFUTED'} {name}: {measured}", flush=True)
    print(f"{sum(results)} of {len(results)} claims hold")
    sys.exit(not results or not all(results))
