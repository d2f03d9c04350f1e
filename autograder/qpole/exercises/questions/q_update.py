"""Lesson 03: ungraded questions."""

from qpole.checks.questions import ByHand, Prediction

QUESTIONS = [
    ByHand(
        "return-sum",
        asks=r"With $\gamma = 0.5$, what is the return of the rewards 2, 4 and −8, in that order?",
        right=2,
        why="2 + 0.5 × 4 + 0.25 × (-8) = 2 + 2 - 2.",
        wrong={
            -2: "That is the plain sum. Each later reward must be discounted.",
            1: "You discounted the first reward too. It counts in full.",
            0: "The third reward is two steps late, so it is discounted twice.",
            -5.5: "You started from the wrong end. It is the first reward that counts in full.",
            6: "The last reward is negative.",
        },
        nudge="The three weights are 1, γ and γ × γ. Multiply each reward by its weight, and add.",
    ),
    Prediction(
        "distant-fall",
        asks=r"With $\gamma = 0.9$, what is the return now, if 50 ordinary steps come before the "
        "fall?",
        choices={
            "About −0.9.": "That is for one ordinary step and then a fall. The discount applies "
            "at every step.",
            "About −0.1.": "It is already that small at 22 steps.",
            "About −0.005.": "The discount is applied 50 times.",
        },
        right="c",
        outcome="0.9 to the power 50 is about 0.005, so this agent hardly cares about a fall that "
        "is one second away. With γ = 0.99, the same fall still counts for -0.6.",
    ),
    ByHand(
        "corridor-value",
        asks=r"What is $Q^*(4, \text{left})$? It is the return that you get if you go left "
        "once, and then act as well as possible.",
        right=0.81,
        why="You go left to 3, right to 4, and right to the exit. The rewards 0, 0 and 1 give "
        "0.9 × 0.9. One bad action costs two steps, and no more.",
        wrong={
            0: "That is the first reward, or the return of going left for ever. After the first "
            "action, you act as well as possible.",
            0.9: "That is the value of state 3. It takes one step to get there, so discount again.",
            0.729: "One discount too many. There are three rewards, and the first counts in full.",
            1: "You do reach the exit, but two steps later, so the reward is discounted.",
        },
        nudge="Going left takes you to state 3. How many more steps is it from there to the exit?",
        slack=0.002,
    ),
    ByHand(
        "bellman-average",
        asks="In another task, an action has two outcomes. With probability 0.8 it earns 1, and "
        "leads to a state whose true action values are $[2, 6]$. With probability 0.2 it earns −2, "
        r"and leads to a state with $[-4, -10]$. With $\gamma = 0.5$, what is its value $Q^*$?",
        right=2.4,
        why="The outcomes are worth 1 + 0.5 × 6 = 4 and -2 + 0.5 × (-4) = -4. Their expected value "
        "is 0.8 × 4 + 0.2 × (-4).",
        wrong={
            0: "The two outcomes are not equally likely. Weight each by its probability.",
            4: "That is the better outcome alone. The agent chooses its action, but not the "
            "outcome. Take the max over actions, and the average over outcomes.",
            1.8: "The larger of -4 and -10 is -4.",
            1.3: "You averaged each state's action values. The agent will take the best action.",
            4.4: "You left out the discount on the next state's value.",
            2.2: "You discounted the rewards too. Only the next state's value is discounted.",
            0.4: "That is the expected reward alone. Add the discounted value of each next state.",
            2: "That is the discounted future alone. Add each outcome's reward.",
        },
        nudge="Make a table like the one above. For each outcome, find the reward plus γ times the "
        "largest next value. Multiply by the probability, and add the two results.",
    ),
    ByHand(
        "two-targets",
        asks=r"A step earns $r = -1$, the next row is $[-6, -2]$, and $\gamma = 0.5$. What is the "
        "target if the episode was truncated on this step? And if it terminated? Answer with a "
        "pair, such as `(10, 1)`.",
        right=(-2, -1),
        why="A truncated episode still had a future: -1 + 0.5 × (-2). A terminated one has only "
        "the reward.",
        wrong={
            (-1, -1): "Truncation is our time limit, not an end of the task. The future counts.",
            (-2, -2): "After termination there is no next action, so the next row is not used.",
            (-2, 0): "After termination the future is worth 0, but the reward still counts.",
            (-4, -1): "The larger of -6 and -2 is -2.",
            (-0.5, -1): "You used the position of the best action, 1. Use its value.",
            (-1.5, -1): "Discount only the next value, and not the reward.",
            (-1, -2): "The right numbers, in the wrong order. Which ending has no future?",
        },
        nudge="Use the second line of the formula for truncation, and the first for termination.",
    ),
    ByHand(
        "one-update",
        asks="The rows are now $[4, 3]$ and $[4, 10]$. In state 1 the agent takes action 1, "
        r"earns 0.4, and arrives in state 0. With the same $\eta$ and $\gamma$, what are the TD "
        "error and the new $Q(1, 1)$? Answer with a pair, such as `(8, 4)`.",
        right=(-6, 8.5),
        why="The target is 0.4 + 0.9 × 4 = 4, so the TD error is 4 - 10, and the estimate becomes "
        "10 + 0.25 × (-6). The reward was positive, but the step was worse than expected.",
        wrong={
            (6, 11.5): "The TD error is the target minus the old estimate, in that order.",
            (6, 8.5): "The new estimate is right. The TD error has a sign: target minus estimate.",
            (4, 8.5): "The new estimate is right, but 4 is the target. Subtract the old estimate.",
            (4, 11): "4 is the target. The TD error is the target minus the old estimate.",
            (-6, 4): "You moved all the way to the target. Move only the fraction η of the way.",
            (-6, -1.5): "-1.5 is the change. Add it to the old estimate.",
            (-0.6, 9.85): "You took the max of state 1's row. Use the row of the next state.",
            (-6.9, 8.275): "You used action 1 in the next state too. Use that row's largest value.",
        },
        nudge="Follow the three steps of the example. The next state is 0, and the old estimate is "
        "in row 1, column 1.",
        slack=0.006,
    ),
    Prediction(
        "corridor-walk",
        asks="How many cells of the table will have changed after the first walk?",
        choices={
            "One.": "Only one step had a TD error that was not zero.",
            "Five, one for each step.": "Five cells were updated, but four of them had a target of "
            "0 + 0.9 × 0, so they stayed at 0.",
            "All ten.": "An update touches only the action that was taken, and left never was.",
        },
        right="a",
        outcome="Only the step into the exit changes its cell. On the next walk, state 3 "
        "bootstraps from that new estimate. So each walk carries the reward one state further "
        "back. That is how a late reward teaches an early action.",
    ),
    Prediction(
        "stiff-door",
        asks=r"With $\eta = 0.5$, what will one agent's estimate do in the end?",
        choices={
            "It will reach 0.77, and stay there.": "The mean of many agents does that, but no "
            "single agent does.",
            "It will keep jumping above and below 0.77.": "No single target is the average.",
            "It will rise to 1, because the door always opens in the end.": "Each try at a shut "
            "door has a lower target, and pulls the estimate down again.",
        },
        right="b",
        outcome="The estimate jumps up when the door opens, and sinks when it stays shut. On "
        "average it is right, so sampling does compute Bellman's average. A smaller η averages "
        "over more samples: it learns more slowly, but jumps less. To settle exactly, η must "
        "shrink over time.",
    ),
    Prediction(
        "wanderer-values",
        asks="Which values will the table hold at the end?",
        choices={
            "Its random starting values, more or less.": "Every step still updates a cell, however "
            "the action was chosen.",
            "The values of acting at random, which are lower than $Q^*$.": "That is a natural "
            "guess, and some methods do learn those. Q-learning does not.",
            "The optimal values, $Q^*$.": "And it never once used them to choose an action.",
        },
        right="c",
        outcome="The table matches Q* to three decimal places, and right is better than left in "
        "every state. The agent has learned how to act well while acting at random. It only had "
        "to try every action in every state, often enough.",
    ),
]
