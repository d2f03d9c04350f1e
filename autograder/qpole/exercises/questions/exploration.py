"""Lesson 04: ungraded questions."""

from qpole.checks.questions import ByHand, Prediction

QUESTIONS = [
    Prediction(
        "greedy-bandit",
        asks="The table starts at zero. When will a greedy agent first pull the best arm?",
        choices={
            "On its third pull.": "That needs a reason to leave arm 0, and it has none.",
            "After some tens of pulls.": "More pulls only make it more sure about arm 0.",
            "Not once in 300 pulls.": "It has no reason to try.",
        },
        right="c",
        outcome="Arm 0 paid more than zero, so it looked best, so it was pulled again, 300 times. "
        "The estimates of the other two arms are wrong, and only pulling them could correct that.",
    ),
    ByHand(
        "optimistic-start",
        asks="The row is $[10, 10, 10]$. The greedy agent pulls arm 0, earns 1, and updates with "
        r"$\eta = 0.5$. What is arm 0's new estimate, and which arm does it pull next? Answer with "
        "a pair, such as `(7.5, 2)`. Every pull terminates its episode.",
        right=(5.5, 1),
        why="10 + 0.5 × (1 - 10) = 5.5. Arms 1 and 2 now look better, and argmax takes the first.",
        wrong={
            (5.5, 0): "The estimate is right. Is it still the largest in the row?",
            (5.5, 2): "The estimate is right. Arms 1 and 2 tie, and argmax takes the first.",
            (10.5, 0): "Add η times the TD error, not η times the reward.",
            (10.45, 0): "The pull terminates the episode, so the target is the reward alone.",
            (1, 1): "You moved all the way to the target. Move only the fraction η of the way.",
        },
        nudge="The target is the reward. Move the estimate half of the way there, and then look "
        "for the largest number in the row. Arms are numbered from 0.",
    ),
    ByHand(
        "greedy-chance",
        asks=r"There are four actions, and $\varepsilon = 0.2$. What is the probability of the "
        "greedy action?",
        right=0.85,
        why="It gets 0.8 from being greedy, and 0.2 / 4 = 0.05 from exploring.",
        wrong={
            0.8: "Exploring picks among all the actions, so it sometimes picks the greedy one too.",
            0.05: "That is the probability of each other action.",
            0.4: "ε is the probability of exploring, not of being greedy.",
            0.9: "There are four actions here, so exploring shares ε among four.",
            0.867: "Exploring shares ε among all four actions, not among three.",
            85: "Give it as a probability, from 0 to 1.",
        },
        nudge="Add two parts: the chance of not exploring, and one action's share of ε.",
        slack=0.004,
    ),
    ByHand(
        "schedule-value",
        asks=r"A schedule of this kind starts at 0.6. What is $\varepsilon$ in episode 3?",
        right=0.15,
        why="Episode 3 is the fourth, so it is 0.6 / 4.",
        wrong={
            0.2: "Episodes are counted from 0, so divide by the episode's number plus 1.",
            1.2: "Add the 1 before you divide. A probability cannot be above 1.",
            0.075: "This schedule does not halve each time. It divides the start by 1, 2, 3, ...",
            0.125: "That is for a start of 0.5.",
        },
        nudge="Put start = 0.6 and episode = 3 into the formula.",
    ),
    Prediction(
        "best-schedule",
        asks="In the last 50 of 300 pulls, which schedule will pull the best arm most often?",
        choices={
            "Greedy.": "It wastes no pulls on exploring, but it never finds the best arm.",
            "Constant 0.5.": "Its agents do learn which arm is best, but often pull another.",
            "Ours.": "It is the recipe's schedule, but it was not made for this task.",
            "Ours, 20× slower.": "It wins by a large margin.",
        },
        right="d",
        outcome="The slower schedule pulls the best arm about 98% of the time, and ours only about "
        "60%. A schedule that suits one task can do badly on another.",
    ),
]
