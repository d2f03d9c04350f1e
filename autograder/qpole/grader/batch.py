"""Marking many notebooks, on all cores."""

import queue
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TypeVar

from qpole.errors import Refusal
from qpole.grader.runner import Limits, Runner, Unconfinable
from qpole.machine import usable_cores

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


class GraderFailed(Refusal):
    """The trouble was ours or the machine's, so it says nothing about the student's work."""


def run_batch(
    jobs: Sequence[Job],
    do: Callable[[Job, Runner], Outcome],
    limits: Limits,
    confined: bool,
    private: Path = Path(),
) -> Generator[tuple[Job, Outcome | Refusal], None, None]:
    """Yield each job with what `do` returned, or with the cause that it could not be done.

    `do` runs in another thread, and may be called twice for one job.
    """
    if not jobs:
        return
    cores = min(usable_cores(), len(jobs))
    idle: queue.SimpleQueue[Runner] = queue.SimpleQueue()

    def attempt(job: Job) -> tuple[Job, Outcome | Refusal]:
        runner = idle.get()
        try:
            return job, do(job, runner)
        except Unconfinable:
            raise
        except Refusal as cause:
            return job, cause
        except Exception as error:  # one student never stops the batch
            return job, GraderFailed(
                f"the grader itself failed ({error!r}); it will be tried again"
            )
        finally:
            idle.put(runner)

    with ThreadPoolExecutor(cores) as pool, ExitStack() as stack:
        for _ in range(cores):
            idle.put(stack.enter_context(closing(Runner(limits, confined, private))))
        running: set[Future[tuple[Job, Outcome | Refusal]]] = set()
        for job in jobs:
            running.add(pool.submit(attempt, job))
            if len(running) > 2 * cores:  # no more, so that memory stays flat
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        yield from (future.result() for future in as_completed(running))
