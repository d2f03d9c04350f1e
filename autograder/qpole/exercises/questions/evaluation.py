"""Lesson 07: ungraded questions."""

from qpole.checks.questions import ByHand, Prediction

QUESTIONS = [
    Prediction(
        "share-passing",
        "Nearly all of these agents ended their training with ten successes in a row. What share "
        "of them will pass?",
        {
            "Nearly all.": "Ten in a row sounds like proof, but each agent had many tries at it.",
            "About 70%.": "A streak is evidence of a good table, but it is not proof.",
            "About 30%.": "The streak is better evidence than that.",
            "Almost none.": "The agents hardly explore by then, so greedy play is not new to them.",
        },
        "b",
        "About three agents in ten fail the test, and a few fail it badly. Training stops at a "
        "lucky moment, and the updates of the last episode can still damage the table.",
    ),
    ByHand(
        "median-ends",
        "There are 25 runs, with the values 1, 2, …, 25. What is the interval? Give a pair, "
        "`(low, high)`.",
        (7, 19),
        "k is 12.5 - 4.9 = 7.6, rounded down to 7. The 7th smallest is 7, the 7th largest is 19.",
        {
            (8, 18): "Round k down, to 7. And the smallest value counts as the first.",
            (7, 18): "Count from the top: 25 is the first largest, and 24 is the second.",
            (8, 19): "The smallest value counts as the first, though its index in Python is 0.",
            (7.6, 17.4): "The ends are two of the values. Round down to get k, and then count.",
        },
        "Work out k, and round it down. Then count k values in from each end.",
    ),
    ByHand(
        "difference-ends",
        "One recipe's median is $200 \\pm 12$, and another's is $185 \\pm 5$. What is the interval "
        "for the first minus the second? Give a pair, `(low, high)`.",
        (2, 28),
        "The margin is the square root of 144 + 25, which is 13. So it is 15 - 13 to 15 + 13. That "
        "excludes 0, although the two intervals overlap.",
        {
            (-2, 32): "You added the margins. Add their squares, and take the square root.",
            (8, 22): "You subtracted the margins. Both estimates add to the uncertainty.",
            (3, 27): "That uses only the larger margin. The other estimate is uncertain too.",
            (-28, -2): "That is the second minus the first.",
            (15, 13): "Those are the difference and its margin. Give the two ends.",
        },
        "Find the difference, then its margin, and then go that far to each side.",
    ),
    Prediction(
        "small-eta",
        "How will the agents with η = 0.2 do in the test, compared with those with η = 0.5?",
        {
            "Worse, at any budget.": "The first row alone would suggest that.",
            "Worse after 200 episodes, but no worse after 1,000.": "The budget decides the answer.",
            "Better after 200 episodes, but worse after 1,000.": "Small steps take longer to "
            "replace the random starting values.",
            "Better, at any budget.": "Small steps are less noisy, but they need more time.",
        },
        "b",
        "At its own stop, and after 200 episodes, the smaller rate is far behind. After 1,000 it "
        "has caught up, and on these seeds it is a little ahead. It is slower, not worse, and the "
        "test at its own stop could not show that.",
    ),
    Prediction(
        "five-bins",
        "Two of the recipes use fewer bins. One has five for every variable. The other has five "
        "for every variable except the angle, which keeps six. Will they stop sooner than the "
        "default, or later?",
        {
            "Both sooner.": "Fewer rows can help, but it also matters where the edges are.",
            "Both later.": "Less detail is not always a loss. It also means less to learn.",
            "The first sooner, and the second later.": "It is the other way round.",
            "The first later, and the second sooner.": "One edge makes the difference.",
        },
        "d",
        "Five bins have no edge at zero. The angle needs that edge: without it, the agent cannot "
        "tell which way a nearly upright pole leans, and training takes twice as long. But when "
        "the angle keeps it, taking it from the other three saves over a third of the episodes. A "
        "likely reason is that their values near zero then share one bin, so there are fewer rows "
        "to learn. At an equal budget, its lead is much less clear.",
    ),
    ByHand(
        "false-alarms",
        "You make 20 independent comparisons, and in truth nothing differs. Each interval has a 5% "
        "chance of excluding 0. What is the chance that at least one does? Give a number from 0 to "
        "1, to two decimal places.",
        0.64,
        "All 20 include 0 with probability 0.95 to the power 20, which is 0.36. So more often than "
        "not, you would find a difference that is not there.",
        {
            0.05: "That is the chance for one comparison. You have 20 chances.",
            1: "20 × 0.05 is the average number of false findings, not the chance of at least one.",
            0.36: "That is the chance that none does.",
            0.38: "That is the chance of exactly one. There could also be two or more.",
            64: "Right as a percentage. Give it as a number from 0 to 1.",
        },
        "First work out the chance that all 20 intervals include 0.",
        slack=0.006,
    ),
    Prediction(
        "best-of-twenty",
        "The true median of every idea is about 160 episodes. How much better will the best idea "
        "look?",
        {
            "By 5 episodes or fewer.": "The median of 50 runs is less certain than that.",
            "By about 10 to 40 episodes.": "That is enough to look like a real improvement.",
            "By 60 episodes or more.": "Single runs differ that much, but medians of 50 do not.",
        },
        "b",
        "The best idea seems to save about 20 episodes, though it changes nothing. On new seeds "
        "the gain is gone. We chose it because it was lucky, and luck does not repeat. Lesson 08 "
        "finds the same effect inside Q-learning's own max.",
    ),
]
