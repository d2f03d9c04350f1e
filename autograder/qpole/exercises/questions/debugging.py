"""Lesson 09: ungraded questions."""

from qpole.checks.questions import ByHand, Prediction

QUESTIONS = [
    ByHand(
        "stray-share",
        "A healthy agent on another task has 4 actions, and $\\varepsilon = 0.2$. What share of "
        "its actions are not the greedy one? Give a number from 0 to 1.",
        0.15,
        "It explores with probability 0.2, and 3 of its 4 random picks are not greedy.",
        {
            0.2: "That is how often it explores. Some random picks are the greedy action anyway.",
            0.1: "Half is right for two actions. Here there are four.",
            0.05: "That is the chance of exploring and picking one given action.",
            0.85: "That is the share that are greedy.",
            15: "Right as a percentage. Give it as a number from 0 to 1.",
        },
        "How often does it explore? And how many of the four actions are then not greedy?",
    ),
    ByHand(
        "runaway-value",
        "A fault pays a reward of 0.5 on every step, and $\\gamma = 0.99$. If the pole never "
        "falls, what number do the values grow towards?",
        50,
        "The TD error is 0 when Q = 0.5 + 0.99 Q, so Q = 0.5 / 0.01. A small fault in each target "
        "grows large, because every target is built on other estimates.",
        {
            0.5: "That is one reward. The target also adds the discounted next value.",
            100: "That is the value of a reward of 1 on every step.",
            0.995: "That is two rewards. They go on for ever.",
            49.5: "The first reward is not discounted.",
        },
        "Values stop changing when they equal their target. Solve Q = r + gamma × Q.",
    ),
    ByHand(
        "broken-row",
        "Follow G's code for the digits `[1, 2, 1]` and the sizes `(2, 3, 4)`. What does it "
        "return, and what should it return? Give a pair, in that order.",
        (23, 11),
        "Its weights are 1, 3 and 16, which give 23. The right ones are 1, 2 and 6, which give 11.",
        {
            (11, 23): "Those are the right numbers. Give the broken code's result first.",
            (11, 11): "The second is right. In the code, the weight is sizes[place] ** place.",
            (23, 23): "The first is right. A right weight is the product of the sizes before it.",
            (23, 21): "The first is right. In our index, the first digit has weight 1.",
            (23, 8): "The first is right. The third weight is the product of both earlier sizes.",
        },
        "Write down the three weights that the code uses. Then the three of lesson 02.",
    ),
    Prediction(
        "hidden-fault",
        "The next cell gives G's index every possible state, for three choices of sizes. For "
        "which will some states share a row?",
        {
            "For all three.": "Then its owner would have noticed.",
            "For (3, 3, 3, 3) and (8, 8, 2, 2), since they are not the default.": "There is no 6 "
            "in the code. Something else about the default hides the fault.",
            "Only for (8, 8, 2, 2).": "It is the only one whose sizes differ.",
            "For none of them.": "A wrong weight can give two states the same total.",
        },
        "c",
        "When all the sizes are equal, a power of one size is the same as a product of the earlier "
        "sizes. So the code is right for every such recipe, and no amount of training on one could "
        "show the fault.",
    ),
]
