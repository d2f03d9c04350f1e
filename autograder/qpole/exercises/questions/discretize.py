"""Lesson 02: ungraded questions."""

from qpole.checks.questions import ByHand, Prediction

QUESTIONS = [
    ByHand(
        "edges",
        asks="Cut the range from −2 to 10 into 4 equal bins. What are the edges? Answer with a "
        "list, such as `[2, 4]`.",
        right=(1, 4, 7),
        why="The range is 12 wide, so each bin is 3 wide, and the first edge is at -2 + 3.",
        wrong={
            (-2, 1, 4, 7, 10): "The spacing is right. But the outer bins are open, so the two ends "
            "of the range are not edges.",
            (-2, 1, 4, 7): "The spacing is right, but the low end is not an edge: i starts at 1.",
            (1, 4, 7, 10): "The spacing is right, but the high end is not an edge.",
            (3, 6, 9): "The width is right. Now start from the low end, which is not 0.",
            (2, 6): "Two edges make only 3 bins. Divide the range by the number of bins.",
            (0, 2, 4): "The range is high minus low, and here low is negative: 10 - (-2).",
        },
        nudge="Find the width of one bin. Then add it to the low end once, twice, and so on.",
    ),
    Prediction(
        "angle-bins",
        asks="The angle's edges are in the third line above, and an episode ends when the angle "
        "passes ±0.209 rad. How many of the angle's six bins will the agent see?",
        choices={
            "Two.": "The pole can pass the edges at ±0.17 and still be up.",
            "Four.": "The limit of ±0.209 lies between the edges at ±0.17 and ±0.33.",
            "All six.": "The outer bins begin at ±0.33, and the episode has ended before that.",
        },
        right="b",
        outcome="The angle uses four bins. Only the angular velocity spreads over all six. The "
        "cart's position almost never leaves the middle two, and its velocity seldom does. A "
        "range that looks sensible can waste most of its bins.",
    ),
    ByHand(
        "bin-numbers",
        asks="With the edges `[-1, 0, 1]`, which bins do the values −3, 0 and 0.5 fall in? Answer "
        "with a list of three bin numbers.",
        right=(0, 2, 2),
        why="No edge is at or below -3. The edges -1 and 0 are at or below both 0 and 0.5.",
        wrong={
            (0, 1, 2): "The value 0 is exactly on an edge. That edge counts: at or below.",
            (1, 3, 3): "Bins are numbered from 0: the lowest has no edges below it.",
            (-1, 1, 1): "Do not take 1 away. The count of edges is already the bin number.",
            (3, 2, 1): "You counted the edges at or above each value. Count those at or below.",
        },
        nudge="For each value in turn, count the edges that are less than it or equal to it.",
    ),
    ByHand(
        "row-number",
        asks="Which row do the digits `[2, 1, 1]` get, with the sizes `(3, 4, 2)`?",
        right=17,
        why="The weights are 1, 3 and 3 × 4 = 12, so the row is 2 + 3 + 12.",
        wrong={
            4: "You added the digits. Multiply each by its weight first.",
            9: "The third weight is the product of both earlier sizes, not only the one before it.",
            12: "A digit's weight comes from the sizes before it, not from its own size.",
            14: "You used 3 as the base for every position, or shifted the sizes by one. The third "
            "weight is the first size times the second.",
            19: "You gave the weight 1 to the last digit. Here the first digit has it.",
            42: "Each weight includes one size too many. The first weight is 1.",
        },
        nudge="Write the three weights first: 1, then the first size, then the first two sizes "
        "multiplied.",
    ),
    Prediction(
        "rows-visited",
        asks="Our 300 random episodes gave more than 6,000 observations. How many different rows "
        "did they visit?",
        choices={
            "Fewer than 150.": "Most combinations of bins never happen.",
            "About 500.": "Fewer: remember how few bins the cart's two variables used.",
            "More than 1,000.": "That would need observations that spread evenly over the bins.",
        },
        right="a",
        outcome="Less than a tenth of the rows are visited, and 20 of them hold most of the "
        "visits. An agent that balances for longer reaches more, but it still leaves most of the "
        "table unused. So there is far less to learn than the table's size suggests.",
    ),
]
