"""Lesson 14: questions to work by hand, and predictions."""

from qpole.checks.questions import ByHand, Prediction

QUESTIONS = [
    ByHand(
        "tiles-offset",
        "With 8 tilings, what is the offset of tiling 3 along variable 2? Give it as a decimal.",
        0.875,
        "Variable 2 moves 5 times as far. 3 × 5 = 15, which leaves 7, and 7 / 8 = 0.875.",
        {
            1.875: "That is 15 / 8. A whole tile changes nothing, so take the remainder first.",
            7: "That is the number of eighths. Divide by 8.",
            0.375: "That is the offset along variable 0. Variable 2 moves 2 × 2 + 1 times as far.",
            0.125: "That is the offset along variable 1. Variables are counted from 0.",
            0.75: "You multiplied by the variable's number. Multiply by 2i + 1, which is 5.",
        },
        "Multiply t by 2i + 1. Take the remainder of dividing by 8, and then divide that by 8.",
    ),
    ByHand(
        "tiles-rows",
        "With the same ranges, bins and offsets, which two rows are active for the observation "
        "`[3.2, -0.6]`? Answer with a pair, such as `(7, 22)`.",
        (1, 20),
        "The positions are 1.6 and 0.8. Tiling 0 has digits 1 and 0, so row 1. Tiling 1 has "
        "digits 2 and 1, so row 15 + 2 + 3 × 1 = 20.",
        {
            (1, 5): "Tile 5 of tiling 1 is right, but its row comes after the 15 rows of tiling 0.",
            (1, 16): "You left out the offset. Add 0.5 to each position before you round down.",
            (1, 12): "The sizes are 3 and 5, not 2 and 4: each variable has one extra tile.",
            (5, 26): "The first variable has stride 1, and the second has stride 3.",
        },
        "Start with the positions: 3.2 is 1.6 widths from 0, and -0.6 is 0.8 widths from -1.",
    ),
    ByHand(
        "tiles-neighbour",
        "There are 8 tilings, all weights are 0, and η = 0.5. One update has the target 4. "
        "Afterwards, what is the same action's value in a nearby state, which shares 6 of the 8 "
        "active tiles?",
        1.5,
        "Each weight grows by 0.5 / 8 × 4 = 0.25, and the neighbour has six of them.",
        {
            2: "That is the value in the state itself, which has all 8 of the changed tiles.",
            0: "In a table it would stay 0. Here, the neighbour shares weights that changed.",
            12: "You gave each tile the whole step. The 8 tiles share it.",
            0.25: "That is one weight. A value is the sum of the active tiles' weights.",
            3: "That would be right for η = 1.",
        },
        "Work out the change in one weight. Then count how many changed weights the neighbour has.",
    ),
    Prediction(
        "tiles-wave",
        "Which of the three will have the smallest error after 30 samples, and which after 1,000?",
        {
            "The wide bins at first, and the narrow bins in the end.": "That is the trade between "
            "the two tables. The tilings do not have to make it.",
            "The tilings at first, and in the end about a tie with the narrow bins.": "The tilings "
            "have the advantage of each table.",
            "The tilings at first, and in the end the narrow bins, with half the error or less.": (
                "A tile is wide, but 8 tilings together have as many edges as the narrow bins have."
            ),
        },
        "b",
        "The wide bins learn quickly, and then stop improving: one number cannot follow the curve "
        "across a bin. The narrow bins end well, but each must be visited several times. The "
        "tilings start as quickly as the wide bins, because each update reaches as far. They end "
        "about as well as the narrow bins, because they can tell as many places apart.",
    ),
    Prediction(
        "tiles-car",
        "The two agents have about the same number of weights. How will they compare after 100 "
        "episodes?",
        {
            "About the same, since they have as much to learn.": "They have as many weights, but "
            "one step changes 8 of them in one agent, and only 1 in the other.",
            "The table is ahead, since its cells are smaller.": "Its cells are smaller than one "
            "tile, but the 8 tilings together have more edges. And each cell must be learned "
            "separately.",
            "The tilings are far ahead.": "What they learn in one place also serves nearby.",
        },
        "c",
        "The table has hardly ever seen the flag, if at all. Both agents explore because untried "
        "actions still have the value 0, which looks best. The table must lower its small cells "
        "one by one. The tilings lower a whole area at once, so the car leaves the valley sooner.",
    ),
]
