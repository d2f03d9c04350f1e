"""Marking many notebooks, on all cores."""

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeVar

from qpole.errors import UserError
from qpole.grader.protocol import Limits
from qpole.grader.runner import Runner, Unconfinable
from qpole.grader.turns import Turn

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


class GraderFailed(UserError):
    """The trouble was ours or the machine's, so it says nothing about the student's work."""


def run_batch(
    jobs: Sequence[Job],
    do: Callable[[Job, Runner], Outcome],
    limits: Limits,
    confined: bool,
    private: Path = Path(),
) -> Generator[tuple[Job, Outcome | UserError], None, None]:
    """Yield each job with what `do` returned, or with the cause that it could not be done.

    `do` runs in another thread. A job that meets trouble is done again, with more of the machine.
    """
    if not jobs:
        return
    with (
        ThreadPoolExecutor(Turn.SHARED.at_once) as pool,
        closing(Runner(limits, confined, private)) as runner,
    ):
        for turn in Turn:
            if turn is Turn.OWN_CORE and min(len(jobs), turn.at_once) < 2:
                continue  # that is the same as alone
            runner.turn, again = turn, []
            # On the first turn, the pool sets the pace, and a short queue keeps it busy.
            in_hand = turn.at_once * (2 if turn is Turn.SHARED else 1)
            for job, outcome in _attempts(jobs, partial(_attempt, do, runner), pool, in_hand):
                if isinstance(outcome, GraderFailed) and turn is not Turn.ALONE:
                    again.append(job)
                else:
                    yield job, outcome
            jobs = again


def _attempts(
    jobs: Sequence[Job], do: Callable[[Job], Outcome], pool: ThreadPoolExecutor, in_hand: int
) -> Iterator[tuple[Job, Outcome]]:
    """Each job as it ends. Only `in_hand` are given out at a time, so that memory stays flat."""
    waiting, running = iter(jobs), dict[Future[Outcome], Job]()
    while True:
        for job in islice(waiting, in_hand - len(running)):
            running[pool.submit(do, job)] = job
        if not running:
            return
        # Without a timeout, Windows would not see Ctrl+C until a job ends.
        for future in wait(running, 0.5, FIRST_COMPLETED).done:
            yield running.pop(future), future.result()


def _attempt(do: Callable[[Job, Runner], Outcome], runner: Runner, job: Job) -> Outcome | UserError:
    try:
        return do(job, runner)
    except Unconfinable:
        raise
    except UserError as cause:
        return cause
    except Exception as error:  # one student never stops the batch
        return GraderFailed(f"the grader itself failed ({error!r}); it will be tried again")
