"""Lesson 01: ungraded questions."""

from qpole.checks.questions import ByHand, Prediction

QUESTIONS = [
    ByHand(
        "read-observation",
        asks="The observation is `[-1.0, 0.5, 0.1, -0.8]`. Which way does the pole lean, and which "
        'way is it swinging? Answer with a pair of words, such as `("left", "left")`.',
        right=("right", "left"),
        why="The angle, 0.1, is positive, and the angular velocity, -0.8, is negative. This pole "
        "leans right, but it is on its way back.",
        wrong={
            ("left", "right"): "Those are the signs of the cart's two numbers, or of the pole's "
            "two in the wrong order. The angle is at index 2, and indexes start at 0.",
            ("right", "right"): "The lean is correct. A pole need not swing the way that it "
            "leans: look at the sign of the last number.",
            ("left", "left"): "The swing is correct. The lean is the sign of the number at index "
            "2, which is the third number.",
        },
        nudge='Give two words in quotes, each "left" or "right": first the lean, then the swing.',
    ),
    Prediction(
        "push-right",
        asks="We will push right, again and again. What will happen to the pole?",
        choices={
            "It falls to the right.": "The push acts on the cart, not on the top of the pole.",
            "It falls to the left.": "The angle becomes more negative at every step.",
            "It stays up until the cart reaches the end of the track.": "It falls long before "
            "that: the cart has moved only about 10 cm.",
        },
        right="b",
        outcome="The cart moves out from under the pole, so a push to the right tips the pole to "
        "the left. It falls in 8 steps, which is less than a fifth of a second.",
    ),
    ByHand(
        "two-flags",
        asks="Step 200 returns the observation `[1.5, 0.3, -0.15, 0.4]`. What are `terminated` and "
        "`truncated`? Answer with a pair, such as `(False, False)`.",
        right=(False, True),
        why="The cart is within 2.4 m and the pole is within 0.209 rad, so nothing fell. The "
        "episode ends only because we stop it.",
        wrong={
            (True, True): "The time is over, but `terminated` does not mean any ending. It means "
            "a fall. Compare the position with 2.4, and the angle with 0.209.",
            (True, False): "Which flag is for a fall, and which is for our time limit?",
            (False, False): "Nothing has fallen, but look at the number of the step.",
        },
        nudge="Give two values, each True or False, with no quotes: `terminated` first.",
    ),
    Prediction(
        "lean-length",
        asks="An episode can last at most 200 steps, and the coin lasts a little over 20 on "
        "average. How long will `lean_policy` last on average?",
        choices={
            "About as long as the coin.": "It does better than that: the angle is useful.",
            "About twice as long as the coin.": "Many people expect more from such a reasonable "
            "rule.",
            "About 100 steps.": "Even its best episode is far shorter than that.",
            "Nearly always the full 200 steps.": "It seems that it should, but it never does.",
        },
        right="b",
        outcome="Leaning lasts about 42 steps. It always pushes towards the lean, and still the "
        "pole falls every time. These two baselines are the numbers that a learner must beat.",
    ),
]
