"""Lesson 12: ungraded questions."""

from qpole.checks.questions import ByHand, Prediction, Question

QUESTIONS: list[Question] = [
    ByHand(
        "first-walk",
        "All five values start at 0.5. The first walk visits states 2, 3 and 4, and leaves on the "
        "right, so its rewards are 0, 0 and 1. With $\\eta = 0.1$ and $\\gamma = 1$, what are "
        "$V(2)$, $V(3)$ and $V(4)$ after TD(0) has learned from it? Answer with three numbers, "
        "such as `(0.1, 0.2, 0.3)`.",
        (0.5, 0.5, 0.55),
        "The first two steps lead from 0.5 to 0.5, so their errors are 0. Only the last step is a "
        "surprise. Monte Carlo would have moved all three values to 0.55.",
        {
            (
                0.55,
                0.55,
                0.55,
            ): "That is Monte Carlo's result. TD's target for state 2 is 0 + V(3).",
            (0.5, 0.5, 0.6): "The last error is 1 + 0 - 0.5. There is no future after the end, "
            "and the old value is subtracted.",
            (0.5005, 0.505, 0.55): "That goes backwards. TD(0) updates state 2 first, while V(3) "
            "is still 0.5.",
            (0.45, 0.45, 0.55): "The first two targets are not 0. They include the next state's "
            "value.",
        },
        "For each step in order, work out reward + V(next) - V(state), and add a tenth of it.",
    ),
    ByHand(
        "two-step-return",
        "In the same episode, what is the 2-step return from step 1?",
        4,
        "It is 2 + 0.5 × 4. The episode ends after those two rewards, so no estimate is added.",
        {
            5.5: "The episode has ended after those two rewards, so there is no value to add.",
            3.5: "That is the 2-step return from step 0. Start with rewards[1].",
            5: "That is the 1-step return from step 1. Take one more real reward.",
            6: "The second reward is one step later, so it is discounted once.",
            2: "The discount counts from step 1, so the first reward, 2, counts in full.",
        },
        "Start with rewards[1], and take two rewards. Is there a state left after them?",
    ),
    ByHand(
        "trace-of-a-revisit",
        "With $\\gamma = 1$ and $\\lambda = 0.5$, an episode begins in states 2, 3, 2. What are "
        "$z(2)$ and $z(3)$ when the third step's error is shared out? Answer with a pair.",
        (1.25, 0.5),
        "z(2) goes 1, 0.5, and then 0.25 + 1. z(3) goes 0, 1, 0.5. A state gets more of the error "
        "if it was visited recently, and if it was visited often.",
        {
            (1, 0.5): "The second visit adds 1 to what is left of the first.",
            (0.625, 0.25): "The traces fade first, and the 1 is added afterwards.",
            (2, 1): "Every trace is multiplied by 0.5 at each step.",
            (1.5, 0.5): "The first visit to state 2 was two steps ago, so it has faded twice.",
        },
        "Start with zeros. At each of the three steps, halve both traces, and then add 1 to one.",
    ),
    Prediction(
        "td-or-monte-carlo",
        "Both methods learn from the same 100 walks, each with two suitable learning rates. "
        "Which ends closer to the exact values?",
        {
            "Monte Carlo, because its targets are real returns.": "They are right on average, "
            "but each one is 0 or 1, which is far from every true value.",
            "TD(0), although its targets are made from guesses.": "Its guesses soon become good.",
            "They are about equal, because they see the same data.": "The data are the same, but "
            "they use them differently.",
        },
        "b",
        "TD(0) is ahead with both of its rates. Its target depends on one coin toss, and on a "
        "neighbour's value that already averages many walks. A Monte Carlo target depends on "
        "every toss until the end. Notice also that TD's larger rate is faster at first, and ends "
        "higher. This is a result about this task: TD does not win on every one.",
    ),
    Prediction(
        "best-n",
        "We try $n$ = 1, 4, 16 and 64, each with several learning rates. If each $n$ gets its own "
        "best rate, which has the lowest error?",
        {
            "n = 1, which has the least spread.": "It carries news back only one state per visit, "
            "which is slow in a row of 19.",
            "n = 64, which has the least bias.": "Its targets are so noisy that it needs a very "
            "small rate.",
            "One of those between.": "Neither extreme is best.",
        },
        "c",
        "Here n = 4 is best. A few real steps carry the reward back quickly, and add little "
        "noise. Each curve is a valley, and the larger n is, the smaller its best learning rate: "
        "noisier targets need more averaging.",
    ),
]
