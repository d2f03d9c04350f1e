"""Lesson 05: cases and hints."""

from functools import partial

from qpole import reference
from qpole.checks.exercise import Exercise
from qpole.exercises import discretize, exploration, q_update
from qpole.exercises.learners import A_BRAIN, AN_AGENT, learner_cases

BRAIN = Exercise(
    reference.Brain,
    partial(learner_cases, A_BRAIN),
    builds_on=[
        discretize.BINS,
        discretize.DIGITIZE,
        discretize.STATE_INDEX,
        q_update.MAKE_Q_TABLE,
        q_update.TD_TARGET,
        q_update.UPDATE_Q_TABLE,
        exploration.DECIDE_ACTION,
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
)


AGENT = Exercise(
    reference.Agent,
    partial(learner_cases, AN_AGENT),
    hints=(
        "What does an agent need to do that its brain cannot do for it?",
        "Nothing, so far. It makes one brain when it is made itself, and gives every request "
        "to it.",
        "`__init__` stores a new `Brain` as `self.brain`. Each other method calls the matching "
        "method of the brain with the same arguments, and `get_action` returns what it gets.",
    ),
)
