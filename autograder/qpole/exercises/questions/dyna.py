"""Lesson 13: ungraded questions."""

from qpole.checks.questions import ByHand, Prediction, Question

QUESTIONS: list[Question] = [
    ByHand(
        "three-replays",
        "Take the same model, with $Q(1, \\text{right}) = 0.5$ and every other value 0. Planning "
        "now draws state 0, then state 1, then state 0 again. With $\\eta = 0.5$ and "
        "$\\gamma = 0.8$, what is $Q(0, \\text{right})$ afterwards?",
        0.4,
        "State 0 goes to 0.2. State 1 goes to 0.75. State 0's target is then 0.6, so it goes to "
        "0.4. Both values improved without one real step.",
        {
            0.2: "That is after the first draw. State 0 is drawn again, after state 1 has risen.",
            0.3: "The second draw raises state 1 to 0.75, and the third target uses that value.",
            0.5: "Each target for state 0 is discounted, and the update adds half of the error.",
            0.6: "That is the last target. The value moves only halfway to it, from 0.2.",
            0.75: "That is the value for state 1. The question asks about state 0.",
        },
        "Make three ordinary Q-learning updates in order, each with the newest values.",
    ),
    ByHand(
        "bonus-of-a-wall",
        "An action bumps into a wall and earns 0. It was last tried 2,500 steps ago. With "
        "$\\kappa = 0.001$, what reward does planning imagine for it?",
        0.05,
        "It is 0 + 0.001 × 50. That looks small, but planning can imagine it again and again, and "
        "the discounted total soon competes with a distant goal.",
        {
            2.5: "The bonus grows with the square root of the waiting time.",
            1.5811: "Kappa is outside the square root.",
            0: "That is the remembered reward. Planning adds the bonus to it.",
            50: "That is the square root. Multiply it by kappa.",
        },
        "Add kappa times the square root of the waiting time to the remembered reward.",
        slack=0.002,
    ),
    Prediction(
        "fifty-replays",
        "With no planning, the agent needs about 25 episodes before it usually reaches the goal "
        "in 25 steps or fewer. How many does it need with 50 planning steps?",
        {
            "About the same, because planning brings no new facts.": "It brings no new facts, but "
            "Q-learning had not finished using the old ones.",
            "About half as many.": "The gain is much larger than that.",
            "About three.": "One success is enough to plan from.",
        },
        "c",
        "Without planning, each episode carries the reward back by about one state. With "
        "planning, the first reward spreads through the remembered maze while the second episode "
        "is still going on. Even 5 planning steps give most of the gain.",
    ),
    Prediction(
        "the-shortcut",
        "After step 3,000 there is a route of 10 steps, in place of 16. What does plain Dyna-Q "
        "usually do in the next 3,000 steps?",
        {
            "It finds the shortcut by planning.": "Planning uses the model, and the model still "
            "says that there is a wall.",
            "It finds the shortcut by a random action, and switches to it.": "One random action "
            "is not enough. It would need several in a row, all away from its usual route.",
            "It keeps to the long route.": "Nothing on that route has changed.",
        },
        "c",
        "Dyna-Q's line keeps its slope. Its model is wrong, but only in a place where the agent "
        "no longer goes, so the error is not corrected. With a small bonus, the agent goes back "
        "to test old walls. It finds the gap, and its line becomes steeper. With a large bonus, "
        "it does little else but test.",
    ),
]
