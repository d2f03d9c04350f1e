"""Lesson 11: ungraded questions."""

from qpole.checks.questions import ByHand, Prediction, Question

QUESTIONS: list[Question] = [
    ByHand(
        "gamble-value",
        "With the same guesses, $V(0) = 4$ and $V(1) = 10$, and $\\gamma = 0.9$, what is it worth "
        "to *climb* in state 0?",
        4.7,
        "0.25 × (2 + 9) + 0.75 × (-1 + 3.6) = 2.75 + 1.95. That is a little more than resting.",
        {
            6.8: "That is the plain average of the two outcomes. Weight them by 0.25 and 0.75.",
            13.6: "That is the sum of the two outcomes. Weight each by its probability.",
            5.25: "The values of the next states need the discount.",
            4.725: "The rewards arrive now, so they are not discounted.",
            4.95: "The rewards are missing: 2 for arriving, and -1 for sliding back.",
            11: "That is the better outcome, but the agent cannot choose it. Average the two.",
        },
        "Work out reward + 0.9 × value for each outcome. Then weight them by their probabilities.",
    ),
    ByHand(
        "rest-for-ever",
        "An agent always rests in state 0, which earns 1 and leads back to state 0. With "
        "$\\gamma = 0.9$, we start from $V(0) = 0$. What is $V(0)$ after three sweeps, and what "
        "number does it approach? Answer with a pair, such as `(1.5, 2)`.",
        (2.71, 10),
        "The sweeps give 1, 1.9 and 2.71: each adds one more step of the future. At 10 nothing "
        "changes, because 10 = 1 + 0.9 × 10.",
        {
            (1.9, 10): "The limit is right, but 1.9 is the value after two sweeps.",
            (3.439, 10): "The limit is right, but 3.439 is the value after four sweeps.",
            (2.439, 9): "The reward arrives now, so it is not discounted: V = 1 + 0.9 × V.",
            (2.71, 9): "The sweeps are right. The limit is the V for which V = 1 + 0.9 × V.",
        },
        "Each sweep replaces V with 1 + 0.9 × V. The limit is the V that this leaves unchanged.",
        slack=0.011,
    ),
    ByHand(
        "running-average",
        "A cell starts at 0. Its first three targets are 4, 8 and 3, and the $n$-th update uses "
        "the learning rate $1/n$. What does the cell hold afterwards?",
        5,
        "It goes to 4, then 6, then 5. With the rate 1/n, a cell holds the mean of its targets.",
        {
            6: "That is after two updates. The third moves it a third of the way towards 3.",
            3.75: "The first update has n = 1, so its rate is 1, and the starting 0 is forgotten.",
            9: "Each update adds the rate times the error (target minus cell), not the target.",
            4: "That is the first update, or a constant rate of 0.5. The rates are 1, 1/2, 1/3.",
        },
        "The rates are 1, 1/2 and 1/3. Each update adds rate × (target - cell).",
    ),
    Prediction(
        "beside-the-goal",
        "State 14 is in the bottom row, just left of the goal. Which action is best there?",
        {
            "Right, towards the goal.": "It does reach the goal one time in three. But it can "
            "also slip up, to state 10, which is next to a hole.",
            "Down, into the edge of the lake.": "The agent can use a slip to reach the goal.",
            "Left, away from the goal.": "That is the only action that cannot reach the goal.",
        },
        "b",
        "Down, right and up each reach the goal one time in three. What differs is where the "
        "agent goes otherwise. Down moves it left or leaves it in place, and both are safer than "
        "state 10. A best action depends on all of its outcomes, not only the one that it is "
        "named after.",
    ),
    Prediction(
        "constant-or-shrinking",
        "Q-learning gets up to 64,000 random steps on the lake. We try a constant learning rate "
        "of 0.1, and a shrinking one of $1 / n^{0.6}$. What happens to the error in its table?",
        {
            "Both errors keep falling towards 0.": "A constant rate never stops following the "
            "latest targets, and those are random.",
            "The constant rate keeps improving, and the shrinking one gets stuck.": "A rate can "
            "shrink too fast, but this one does not.",
            "The shrinking rate keeps improving, and the constant one gets stuck.": "A constant "
            "rate averages only the most recent targets.",
        },
        "c",
        "With a rate of 0.1, a cell mostly reflects its last 10 or 20 targets, however many it "
        "has seen. Their noise never averages away, so the error stops falling. A rate of 0.5 "
        "remembers fewer targets, and its error even grows, because the maximum of noisy values "
        "tends to be too high. The shrinking rate averages more and more targets, so its table "
        "keeps getting closer to the exact one.",
    ),
]
