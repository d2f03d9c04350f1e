"""Lesson 05: ungraded questions."""

from qpole.checks.questions import ByHand, Prediction

QUESTIONS = [
    ByHand(
        "toy-row",
        asks="The agent is now in row 5. It takes action 1, and then observes `[-0.5, 4.0]`. Which "
        "row is that, in the small recipe?",
        right=4,
        why="The bins are 0 and 2, and the weights are 1 and 2, so the row is 0 + 2 × 2.",
        wrong={
            2: "Either you put 4.0 in bin 1, or you gave the second digit the weight 1. A value on "
            "an edge goes to the upper bin, and the second weight is the first size.",
            6: "The second digit's weight is the size before it, 2, and not its own size.",
            5: "The value -0.5 is below the edge at 0, so it is in bin 0.",
        },
        nudge="Find each variable's bin from the edges [0] and [2, 4]. Then pack the two bins, "
        "with the sizes (2, 3).",
    ),
    ByHand(
        "toy-update",
        asks="That step earned 0.9, and did not end the episode. Row $k$ of the table started as "
        "$[2k, 2k + 1]$. What is the new value of the cell that the brain updates?",
        right=10.5,
        why="The cell is row 5, action 1, which holds 11. The next row is [8, 9], so the target is "
        "0.9 + 0.9 × 9 = 9, and the cell becomes 11 + 0.25 × (9 - 11).",
        wrong={
            9: "That is the target. The cell moves only the fraction η of the way to it.",
            9.75: "You updated action 0. The agent took action 1.",
            9.45: "You updated the row that the agent arrived in. Update the row that it left.",
            10.95: "You took the max of row 5. The target uses the next row.",
            10: "You used η = 0.5, the default. Take every setting from this recipe.",
            11.5: "The TD error is the target minus the old estimate, in that order.",
            8.475: "The episode goes on, so the target includes the next row's best value.",
        },
        nudge="The cell is in row 5, column 1. Find the target from the next row, and then the TD "
        "error. The small recipe has η = 0.25 and γ = 0.9.",
        slack=0.006,
    ),
    Prediction(
        "lowest-values",
        asks="Where will the agent's value be lowest?",
        choices={
            "Where the pole is upright and still.": "Nothing is earned there, but nothing bad is "
            "about to happen either.",
            "Where it leans far over, and is swinging back.": "That looks dangerous, but such a "
            "pole can often be saved.",
            "Where it leans far over, and is swinging further the same way.": "Many of those poles "
            "cannot be saved by any push.",
        },
        right="c",
        outcome="The lowest values are towards the top right and the bottom left of the map. "
        "Nobody told the agent which states are dangerous. It found them from the rewards alone.",
    ),
    ByHand(
        "starting-share",
        asks=r"A cell starts at 0.8. It is updated twice, with $\eta = 0.5$, and both times the "
        "target is −1. What does it hold then?",
        right=-0.55,
        why="It goes to -0.1, and then to -0.55. Each update removes only half of the error. And "
        "the row's other cell, if it was never tried, still holds its random start.",
        wrong={
            -0.1: "That is after one update. Do the second, starting from -0.1.",
            -1: "The second update starts from the new estimate, so its TD error is smaller.",
            -0.2: "Add η times the TD error, not η times the target.",
        },
        nudge="Each update moves the cell half of the way from where it is to -1.",
    ),
    Prediction(
        "untrained-rows",
        asks="Which of these rows will have the highest value, on average?",
        choices={
            "The pole is near upright, and the row had 10 or more updates.": "Those are better "
            "states to be in, but the table does not say so.",
            "The pole has nearly fallen, and the row had 10 or more updates.": "Those are the "
            "lowest: the agent has learned what happens there.",
            "The pole has nearly fallen, and the row had no updates.": "That number says nothing "
            "about the pole.",
        },
        right="c",
        outcome="A row with no updates still holds two random numbers from 0 to 1, and the larger "
        "of two such numbers is 0.67 on average. That is above the 0.4 or so of well-trained "
        "upright rows. Rows that bootstrap from such a row stay too high as well. So a high value "
        "at the edge of the map usually means 'seldom tried', not 'good'. These are optimistic "
        "starting values, as in lesson 04.",
    ),
]
