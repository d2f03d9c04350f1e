"""Lesson 06: quiz questions."""

from functools import reduce
from typing import Any

from qpole.checks.quiz import Problem, quiz_on
from qpole.exercises.environment import ENVIRONMENT, SHAPE_REWARD, UPDATE_STREAK
from qpole.exercises.q_update import DISCOUNTED_RETURN
from qpole.exercises.quizzes._numbers import Rng, listed, pick, whole
from qpole.exercises.quizzes._training import episodes_until_the_stop, trained

PAYS = "An episode's last step pays +1 for a success, and otherwise -1. Other steps pay 0."


@quiz_on(SHAPE_REWARD)
def rewards_of_steps(rng: Rng) -> Problem:
    goal = 5 * whole(rng, 4, 30)
    steps = [(goal, True), (goal - whole(rng, 1, 9), True), (goal + whole(rng, 1, 4), False)]
    steps += [pick(rng, (goal + whole(rng, 1, 5), True), (whole(rng, 1, goal - 10), False))]
    steps = [steps[at] for at in rng.permutation(4)]
    return Problem(
        f"An episode of at least {goal} steps is a success. These four steps come from different "
        "episodes. What does the lesson's reward, `shape_reward`, pay for each, from the top?",
        lambda reward: [reward(count, done, goal) for count, done in steps],
        [
            ["Step number", "Ends its episode?"],
            *([n, "yes" if done else "no"] for n, done in steps),
        ],
        [
            *("threshold-off-by-one", "survival-punished", "fall-unpunished", "success-unpaid"),
            *("signs-swapped", "paid-before-the-end"),
        ],
    )


@quiz_on(SHAPE_REWARD, DISCOUNTED_RETURN)
def return_of_an_episode(rng: Rng) -> Problem:
    gamma, length = pick(rng, (0.5, 3), (0.5, 4), *((tenths / 10, 3) for tenths in (4, 6, 7, 8, 9)))
    goal = length + whole(rng, -1, 3)
    return Problem(
        f"In a tiny task, an episode of at least {goal} steps is a success. An episode ends on "
        f"step {length}. {PAYS} With γ = {gamma}, what is the return from its "
        "start?",
        lambda reward, total: total(
            [reward(n, n == length, goal) for n in range(1, length + 1)], gamma
        ),
        mistakes=[
            *("signs-swapped", "pays-every-step", "first-discounted", "undiscounted"),
            "fall-unpunished" if length < goal else "success-unpaid",
        ],
    )


@quiz_on(UPDATE_STREAK)
def streak_after(rng: Rng) -> Problem:
    goal, before = 10 * whole(rng, 3, 15), whole(rng, 2, 6)
    lengths = [goal + pick(rng, -7, -1, 0, 0, 1, 3, 5) for _ in range(7)]
    return Problem(
        f"An episode of at least {goal} steps is a success, and an agent's streak is {before}. Its "
        f"next episodes last {listed(lengths)} steps. What is its streak now?",
        lambda update: reduce(lambda streak, n: update(streak, n, goal), lengths, before),
        mistakes=["never-reset", "threshold-off-by-one", "never-grows", "resets-to-one"],
    )


@quiz_on(ENVIRONMENT)
def what_the_agent_is_told(rng: Rng) -> Problem:
    limit = 5 * whole(rng, 3, 6)
    goal, lasting = limit - 5, whole(rng, 1, 3)
    falls = [pick(rng, whole(rng, 4, goal - 1), whole(rng, goal, limit - 1)) for _ in range(3)]

    def counts(piece: Any) -> list[float]:
        _, updates = trained(piece, falls + [2 * limit] * lasting, limit, goal, streak_goal=9)
        return [sum(reward for reward, _ in updates), sum(ended for _, ended in updates)]

    return Problem(
        f"The time limit is {limit} steps, and an episode of at least {goal} steps is a success. "
        f"{PAYS} The lesson's "
        f"training loop plays {3 + lasting} episodes. In three of them the pole falls, on steps "
        f"{listed(falls)}. Otherwise it stays up. Over all the agent's updates, what are the sum "
        "of the rewards and the number of times that `terminated` is true, in that order?",
        counts,
        mistakes=[
            *("done-for-terminated", "fall-not-reported", "last-step-unlearned"),
            *("survival-punished", "time-limit-unpaid", "success-unpaid", "gymnasium-reward"),
        ],
    )


stop_rule = quiz_on(ENVIRONMENT)(episodes_until_the_stop)
