"""Lesson 05."""

from collections.abc import Callable
from functools import partial
from typing import Any

from qpole.checks.chance import chooses_like, epsilon_greedy, explores_early
from qpole.checks.exercise import Evidence, Exercise, Mistake
from qpole.exercises import discretize, exploration, q_update
from qpole.exercises.learners import AGENT, BRAIN, learner_cases

_SWAPPED = (
    "The observation and the next observation have changed places, so the agent learns each "
    "step backwards."
)
_FLAG_LOST = (
    "`terminated` does not reach the update, so the agent expects a future even after a fall."
)
_NO_DECAY = (
    "The exploration rate does not fall as the episodes go by. The episode number has to reach "
    "`epsilon_at`."
)


def _explores_at(epsilon: Callable[[Any], float]) -> Callable[[Evidence], bool]:
    return chooses_like(lambda case: epsilon_greedy(case.values, epsilon(case)))


def _has_rows(rows: Callable[[tuple[int, ...]], tuple[int, ...]]) -> Callable[[Evidence], bool]:
    return lambda evidence: all(
        seen.get("shape", [None])[0] in rows(case.setup.recipe.num_bins) for case, seen in evidence
    )


_ROWS = "math.prod(recipe.num_bins)"
_RATES = "self.recipe.eta, self.recipe.gamma"
brain = Exercise(
    "Brain",
    partial(learner_cases, BRAIN),
    builds_on=[
        discretize.bins,
        discretize.digitize,
        discretize.state_index,
        q_update.make_q_table,
        q_update.td_target,
        q_update.update_q_table,
        exploration.decide_action,
    ],
    hints=(
        "Each method is one to four calls of functions that you already know. For each call, "
        "where do its arguments come from: the method's own, or something that `__init__` kept?",
        "`__init__` keeps the recipe, the generator, one array of edges per variable, and a table "
        "with a row for every combination of bins. The other methods first turn observations "
        "into row numbers.",
        "`digitize_state`: `digitize`, then `state_index`. `update_q_table`: two row numbers, "
        "then the function of the same name. `decide_action`: the row's values, `epsilon_at`, "
        "then the function of the same name. The functions are called without `self.`.",
    ),
    mistakes=[
        Mistake(
            "rows-miscounted",
            "The table needs a row for every combination of bins: the product of all the entries "
            "of `num_bins`, which need not be equal.",
            {_ROWS: "sum(recipe.num_bins)"},
            {_ROWS: "recipe.num_bins[0] ** len(recipe.num_bins)"},
            {_ROWS: "len(recipe.num_bins)"},
            sign=_has_rows(lambda n: (sum(n), n[0] ** len(n), max(n) ** len(n), len(n))),
        ),
        Mistake(
            "rows-fixed",
            "The table has 1,296 rows whatever the recipe says. Work the number out from "
            "`recipe.num_bins`.",
            {_ROWS: "6**4"},
            sign=_has_rows(lambda n: (1296,)),
        ),
        Mistake(
            "ranges-fixed",
            "The edges come from the default ranges, not from the recipe that was passed in.",
            {"zip(recipe.ranges,": "zip(Recipe().ranges,"},
        ),
        Mistake(
            "digits-for-row",
            "`digitize_state` returns the bin numbers. It should go on and turn them into one row "
            "number.",
            {"return state_index(": "return (", ", self.recipe.num_bins)": ")"},
        ),
        Mistake(
            "rates-fixed",
            "The update uses the default learning rate or discount, not the recipe's.",
            {_RATES: "0.5, 0.99"},
            {_RATES: "0.5, self.recipe.gamma"},
            {_RATES: "self.recipe.eta, 0.99"},
        ),
        Mistake(
            "observations-swapped",
            _SWAPPED,
            {"state, action, reward, next_state": "next_state, action, reward, state"},
        ),
        Mistake(
            "next-state-is-state",
            "Both row numbers come from the same observation, so the update never looks ahead. "
            "Was a line copied and not changed?",
            {"digitize_state(next_observation)": "digitize_state(observation)"},
        ),
        Mistake("flag-lost", _FLAG_LOST, {"next_state, terminated": "next_state, False"}),
        Mistake(
            "epsilon-never-decays",
            _NO_DECAY,
            {"epsilon_at(episode,": "epsilon_at(0,"},
            sign=_explores_at(lambda case: case.start),
        ),
        Mistake(
            "epsilon-decays-by-step",
            "Asked again and again in the same episode, this explores less and less. Epsilon "
            "depends on the episode number alone, not on how many choices have been made.",
            {
                "epsilon_at(episode,": "epsilon_at(next(self.n),",
                "self.rng = rng": "self.rng, self.n = rng, iter(range(10**9))",
            },
            sign=explores_early,
        ),
        Mistake(
            "episode-off-by-one",
            "This explores as if it were one episode later. `epsilon_at` already adds the 1.",
            {"epsilon_at(episode,": "epsilon_at(episode + 1,"},
            sign=_explores_at(lambda case: case.start / (case.episode + 2)),
        ),
        Mistake(
            "table-replaced",
            "After an update, `self.q_table` is None. The function `update_q_table` changes the "
            "table in place and returns nothing, so do not assign its result.",
            {"update_q_table(self.q_table": "self.q_table = update_q_table(self.q_table"},
        ),
        Mistake(
            "epsilon-start-fixed",
            "Exploration starts from 0.5, whatever the recipe's `epsilon_start` says.",
            {"self.recipe.epsilon_start": "0.5"},
            sign=_explores_at(lambda case: 0.5 / (case.episode + 1)),
        ),
        Mistake(
            "epsilon-arguments-swapped",
            "This explores more as the episodes go by. `epsilon_at` takes the episode first, and "
            "the starting rate second.",
            {"episode, self.recipe.epsilon_start": "self.recipe.epsilon_start, episode"},
            sign=_explores_at(lambda case: min(1, case.episode / (case.start + 1))),
        ),
        Mistake(
            "four-variables",
            discretize.FOUR_VARIABLES,
            {"digitize(observation,": "digitize(observation[[0, 1, 2, 3]],"},
            twist="count",
        ),
    ],
)

_PASSED_ON = "(observation, action, reward, next_observation, terminated)"
agent = Exercise(
    "Agent",
    partial(learner_cases, AGENT),
    hints=(
        "What does an agent need to do that its brain cannot do for it?",
        "Nothing, so far. It makes one brain when it is made itself, and passes every request on.",
        "`__init__` stores a new `Brain` as `self.brain`. Each other method calls the matching "
        "method of the brain with the same arguments, and `get_action` returns what it gets.",
    ),
    mistakes=[
        Mistake(
            "recipe-lost",
            "The brain is built from the default recipe, not from the one that was passed in.",
            {"Brain(recipe,": "Brain(Recipe(),"},
            sign=_has_rows(lambda n: (1296,)),
        ),
        Mistake(
            "brain-not-made",
            "`self.brain` is the class itself, not a brain. Call the class, with its arguments, "
            "to make one.",
            {"Brain(recipe, num_actions, rng)": "Brain"},
        ),
        Mistake(
            "never-learns",
            "The brain's table does not change. Is the update passed on, and to the brain that "
            "`__init__` made?",
            {f"self.brain.update_q_table{_PASSED_ON}": "pass"},
        ),
        Mistake(
            "observations-swapped",
            _SWAPPED,
            {_PASSED_ON: "(next_observation, action, reward, observation, terminated)"},
        ),
        Mistake(
            "flag-lost", _FLAG_LOST, {"next_observation, terminated)": "next_observation, False)"}
        ),
        Mistake(
            "episode-lost",
            _NO_DECAY,
            {"decide_action(observation, episode)": "decide_action(observation, 0)"},
            sign=_explores_at(lambda case: case.start),
        ),
    ],
)
