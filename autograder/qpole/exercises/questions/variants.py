"""Lesson 08: ungraded questions."""

from qpole.checks.questions import ByHand, Prediction

QUESTIONS = [
    ByHand(
        "sarsa-update",
        "In step 1, $Q(s_0, a_0)$ is 2 and the reward is −1. The row of $s_1$ is $[10, 20]$, and "
        "the agent chooses $a_1 = 0$. With $\\gamma = 0.9$ and $\\eta = 0.25$, what is "
        "$Q(s_0, a_0)$ after the update?",
        3.5,
        "The target is -1 + 0.9 × 10 = 8, the TD error is 8 - 2 = 6, and 2 + 0.25 × 6 = 3.5.",
        {
            5.75: "That is Q-learning's update, with the 20. SARSA uses the action that was "
            "chosen.",
            8: "That is the target. The value moves only a quarter of the way to it.",
            6: "That is the TD error. Add a quarter of it to the old value.",
            4: "You added a quarter of the target. Add a quarter of the target minus the old "
            "value.",
            1.5: "That is the change. Add it to the old value.",
            3.75: "The next value needs its discount.",
        },
        "Work out the target first, then the TD error, and then the new value.",
    ),
    ByHand(
        "expected-sarsa",
        "The next row is $[0, 3, 9]$ and $\\varepsilon = 0.3$. With $r = 0$ and $\\gamma = 1$, "
        "what is Expected SARSA's target?",
        7.5,
        "The mean of the row is 4, and 0.7 × 9 + 0.3 × 4 = 7.5.",
        {
            9: "That is Q-learning's target. It leaves out the chance of exploring.",
            4: "That is the mean of the row, which is right only when the agent explores.",
            5.5: "The weights are swapped. Epsilon is the chance of exploring.",
            6.75: "An exploring agent picks among all three actions, the best included.",
            9.9: "The three actions share epsilon, so divide the sum by 3.",
            8.1: "There are three actions here, so divide the sum by 3 and not by 2.",
        },
        "What is the row worth when the agent exploits? When it explores? Blend the two.",
    ),
    Prediction(
        "cliff-winner",
        "Compare Q-learning with SARSA. Which finds the shorter greedy route, and which earns more "
        "while it trains?",
        {
            "Q-learning does both.": "A short route helps only if the agent stays on it.",
            "SARSA does both.": "SARSA accepts a longer route, in order to fall less often.",
            "Q-learning has the shorter route, and SARSA earns more.": "Each does well at the "
            "thing that its target measures.",
            "SARSA has the shorter route, and Q-learning earns more.": "It is the other way round.",
        },
        "c",
        "Q-learning finds the shortest route, of 13 steps along the edge. Yet it earns only about "
        "-50 an episode. Both SARSA methods take longer routes, and lose about half as much.",
    ),
    ByHand(
        "double-q",
        "The chooser's row is $[1, 4, 2]$, and the scorer's is $[5, 3, 0]$. With $r = 1$ and "
        "$\\gamma = 0.5$, what is the target?",
        2.5,
        "The chooser picks action 1, the scorer gives it 3, and 1 + 0.5 × 3 = 2.5.",
        {
            3: "The chooser both picked and scored here. The value must come from the scorer.",
            3.5: "The scorer both picked and scored here. The chooser must pick the action.",
            1.5: "The chooser picks the action, and the scorer gives its value. Did you swap them, "
            "or use the action's number as its value?",
            4: "The scorer's value needs its discount.",
        },
        "Which action is best in the chooser's row? What does the scorer's row say of that action?",
    ),
    Prediction(
        "bias-with-actions",
        "What happens to Q-learning's mean target as the number of actions grows?",
        {
            "It stays at 0.": "Each estimate averages 0, but the largest of them does not.",
            "It rises in proportion to the number of actions.": "It rises, but each new action is "
            "less likely to be the largest.",
            "It rises, more and more slowly.": "Each new action is one more chance of a high "
            "error.",
            "It is highest with two actions, and then falls.": "Errors cancel in a mean, but not "
            "in a max. One more action can never lower a max.",
        },
        "c",
        "With two actions the target is already too high by more than half of the noise's standard "
        "deviation. With 16 it is too high by about 1.8. Double Q's stays near 0.",
    ),
    Prediction(
        "low-table",
        "How will the recipe whose table starts at −200 do?",
        {
            "Better, because the true values are negative too.": "Starting values do more than "
            "guess the answer. They also decide what the agent tries.",
            "About the same, because learning soon replaces the starting values.": "It replaces "
            "only the values of the actions that the agent tries.",
            "Far worse: its cars will hardly ever find the flag.": "The starting values matter "
            "greatly here.",
        },
        "c",
        "With the usual table, every seed finds the flag, though some learn much faster than "
        "others. With the low table, almost no car ever does. The next question asks you why.",
    ),
]
