"""Lesson 10: ungraded questions."""

from qpole.checks.questions import ByHand, Prediction

QUESTIONS = [
    ByHand(
        "thresholds-met",
        "A recipe has a median of 40 episodes, and 92% of its agents are steady. How many of the "
        "ten thresholds does it meet?",
        7,
        "Three for speed (120, 70 and 40), and four for steadiness (35%, 55%, 75% and 90%).",
        {
            6: 'A median of exactly 40 meets "at most 40".',
            2: "Count every threshold that it meets, and not only the hardest of each kind.",
            3: "That is for speed alone. Add those for steadiness.",
            4: "That is for steadiness alone. Add those for speed.",
        },
        "Go along each row of the table. For speed, lower is better.",
    ),
    ByHand(
        "table-rows",
        "How many rows does the table have with `num_bins=(1, 4, 6, 5)`?",
        120,
        "1 × 4 × 6 × 5 = 120, about a tenth of the default's 1,296. So each row gets more of the "
        "experience, but holds situations that differ more.",
        {
            16: "There is a row for every combination of bins, so multiply.",
            240: "That is the number of cells. Each row has two, one for each action.",
            0: "Those are the numbers of edges. A variable with no edge still has one bin.",
        },
        "There is one row for each combination of the four bins.",
    ),
    Prediction(
        "mirror-thresholds",
        "Mirroring halved the training in lesson 07. How many of the ten thresholds will it meet "
        "on its own?",
        {
            "None.": "That is the default recipe's score. Mirroring does better.",
            "About two.": "One good idea is only a start.",
            "About five.": "The thresholds are harder than that.",
            "Eight or more.": "That needs several ideas together.",
        },
        "b",
        "It meets two: one for speed, and one for steadiness. Training episodes stop at 200 "
        "steps, but this test goes on to 500. An agent can pass lesson 07's test and still not be "
        "steady here.",
    ),
    Prediction(
        "long-episodes",
        "Almost all of the model answer's agents are steady for 500 steps. How long will a "
        "typical one last, when the limit is 5,000?",
        {
            "Hardly more than 500 steps.": "It never trained beyond 200 steps, so 500 is not a "
            "special number for it.",
            "About 1,000 to 2,500 steps.": "Something slow goes wrong, which 500 steps cannot "
            "show.",
            "All 5,000 steps.": "A perfect score says nothing about what the test left out.",
        },
        "b",
        "The model answer lasts about 1,500 steps on average. Its perfect score could not show "
        "that. The question below asks how your own long episode ends, and why.",
    ),
]
