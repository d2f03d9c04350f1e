"""Marking many notebooks, on all cores."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import TypeVar

from qpole.errors import UserError
from qpole.grader.protocol import Limits
from qpole.grader.runner import Runner, Unconfinable
from qpole.machine import usable_cores

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


class GraderFailed(UserError):
    """The trouble was ours or the machine's, so it says nothing about the student's work."""


class TryAlone(Exception):
    """A stop may have cost points, and a busy machine may have caused it."""


def run_batch(
    jobs: Sequence[Job],
    do: Callable[[Job, Runner], Outcome],
    limits: Limits,
    confined: bool,
    private: Path = Path(),
) -> Generator[tuple[Job, Outcome | UserError], None, None]:
    """Yield each job with what `do` returned, or with the cause that it could not be done.

    `do` runs in another thread. A job that meets trouble is done again at the end, alone.
    """
    if not jobs:
        return
    threads, waiting = usable_cores() + 1, iter(jobs)  # one more, for while a worker starts or ends
    running: dict[Future[Outcome | UserError], Job] = {}
    again = []
    with ThreadPoolExecutor(threads) as pool, closing(Runner(limits, confined, private)) as runner:
        while True:
            for job in islice(waiting, 2 * threads - len(running)):  # so that memory stays flat
                running[pool.submit(_attempt, do, job, runner)] = job
            if not running:
                break
            # Without a timeout, Windows would not see Ctrl+C until a job ends.
            for future in wait(running, 0.5, FIRST_COMPLETED).done:
                job, outcome = running.pop(future), future.result()
                if isinstance(outcome, GraderFailed):
                    again.append(job)
                else:
                    yield job, outcome
        runner.alone = True
        for job in again:
            yield job, _attempt(do, job, runner)


def _attempt(do: Callable[[Job, Runner], Outcome], job: Job, runner: Runner) -> Outcome | UserError:
    try:
        return do(job, runner)
    except Unconfinable:
        raise
    except UserError as cause:
        return cause
    except Exception as error:  # one student never stops the batch
        return GraderFailed(f"the grader itself failed ({error!r}); it will be tried again")
