"""What keeps the demonstrations of lessons 04 to 09 running on a student's own pieces."""

from fractions import Fraction

import gymnasium as gym
import numpy as np
import pytest

from qpole import Recipe, pictures, reference
from qpole.clinic import admit, train_with
from qpole.conforming import conforming
from qpole.errors import UserError
from qpole.experiments.supervision import Supervised
from tests.lesson_code import defined_in
from tests.rehearsal import crashes


def play(env):
    env.reset()
    while not any(env.step(0)[2:4]):
        pass


@pytest.mark.parametrize(
    ("turn", "said"),
    [
        (lambda env: env.step(0), "another step after its episode had ended"),
        (lambda env: env.reset(), "kept resetting"),
        (play, "went on after 3 episodes"),
    ],
)
def test_an_endless_loop_is_stopped_with_a_next_step(turn, said):
    env = Supervised(gym.make("CartPole-v1"), "my_loop", 3)
    env.reset(seed=0)
    with pytest.raises(UserError, match=f"my_loop .*{said}.* Go back to its check"):
        for _ in range(1000):
            turn(env)


def test_the_live_curve_stops_a_trainer_that_ignores_its_limit():
    trainer = reference.Environment(Recipe(), 0)
    plain = trainer.env
    with (
        pytest.raises(UserError, match="after 5 episodes"),
        pictures.live_curve(trainer, Recipe(max_episodes=5)),
    ):
        trainer.run()
    assert trainer.env is plain


def test_a_conforming_class_takes_the_references_names_and_gives_its_types():
    class Agent:
        def __init__(self, settings, count, generator):
            self.get_action = lambda seen, number: float(number)

        def update_q_function(self, o, a, r, o2, end):
            self.learned = (o, a, r, o2, end)

    agent = conforming("Agent", Agent)(None, num_actions=2, rng=None)
    assert repr(agent.get_action(episode=1, observation=None)) == "1"
    assert repr(agent.get_action(None, number=0)) == "0"
    agent.update_q_function(1, 2, terminated=5, next_observation=4, reward=3)
    assert agent.learned == (1, 2, 3, 4, 5)
    assert repr(Agent(None, 2, None).get_action(None, 1)) == "1.0"


def test_the_whole_program_runs_on_lists_and_floats():
    answers = {
        "bins": "def bins(low, high, num):\n"
        "    return tuple(low + (high - low) * i / num for i in range(1, num))",
        "make_q_table": "def make_q_table(num_states, num_actions, rng):\n"
        "    return rng.random((num_states, num_actions)).tolist()",
        "decide_action": "def decide_action(values, epsilon, rng):\n"
        "    explore = rng.random() < epsilon\n"
        "    return float(rng.integers(len(values)) if explore else np.argmax(values))",
    }
    assert crashes("06_environment", answers) == []


@pytest.mark.parametrize(
    "tied",
    ["np.argsort(values)[-1]", "rng.choice(np.flatnonzero(np.isclose(values, max(values))))"],
)
def test_the_greedy_schedule_is_stuck_however_an_answer_breaks_ties(tied):
    lesson = defined_in("04_exploration", "PAYOUTS", "play_bandit", "following")
    exec(f"decide_action = lambda values, epsilon, rng: {tied}", lesson.following.__globals__)
    greedy = lesson.following(lambda episode: 0.0)
    assert {arm for seed in range(9) for arm in lesson.play_bandit(greedy, seed, 20)[0]} == {0}


def test_a_schedule_of_exact_fractions_reaches_the_choice_as_floats():
    lesson = defined_in("04_exploration", "following")
    lesson.following.__globals__["decide_action"] = lambda values, epsilon, rng: type(epsilon)
    assert lesson.following(lambda episode: Fraction(1, 2))(np.zeros(3), 0, None) is float


def test_a_patient_trains_on_an_index_that_gives_floats():
    def index(digits, sizes):
        return sum(digit * np.prod(sizes[:i]) for i, digit in enumerate(digits))

    brief = Recipe(max_steps=20, success_steps=20)
    assert train_with(brief, state_index=index).lengths == train_with(brief).lengths


def test_only_a_broken_index_moves_the_rows_for_random_play():
    rows = {letter: admit(letter).random_rows for letter in "ABD"}
    assert rows["B"] <= 21 < rows["A"] == rows["D"]
    with pytest.raises(UserError, match="no patient 'E'"):
        admit("E")
