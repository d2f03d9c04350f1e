"""Lesson 15: questions to work by hand, and predictions."""

from qpole.checks.questions import ByHand, Prediction

QUESTIONS = [
    ByHand(
        "dqn-forward",
        "What two values does the same network give for the input `[-2, 2]`? Answer with a pair, "
        "such as `(1, -1)`.",
        (4, 7),
        "The sums are -1 and 2, so the hidden layer is [0, 2]. This time the other unit is on.",
        {
            (3.5, 8): "You left out the ReLU. The first sum is -1, so that unit gives 0.",
            (4, 6): "You left out b2, which is added to the values.",
            (5, 8.5): "You left out b1, which is added to the sums before the ReLU.",
            (0, 2): "That is the hidden layer. It still has to go through w2 and b2.",
        },
        "The first sum uses the first column of w1: -2 × 1 + 2 × 0.5, plus its bias.",
    ),
    ByHand(
        "dqn-gradient",
        "Keep the input `[1, 2]`, but let the action be 1, with the target 2. What is the gradient "
        "for `w1[1, 0]`, the weight from the second input to the first hidden unit?",
        6,
        "The error is -1 - 2 = -3. Times the weight -1, it is 3. Times the input 2, it is 6.",
        {
            -6: "Check the signs. The error is the value minus the target, and w2[0, 1] is -1.",
            3: "That is E for hidden unit 0. Multiply it by the input that this weight carries.",
            -3: "That is the error. Send it back through w2[0, 1], and multiply by the second "
            "input.",
            12: "The loss has a factor of one half, which cancels the 2 from the square.",
        },
        "Action 1 has the value -1. Find D, then E for unit 0, and then multiply by the second "
        "input.",
    ),
    ByHand(
        "dqn-runaway",
        "Now w = 1.08. What is w after one more update of the same step? Give four decimals.",
        1.1664,
        "Each update multiplies w by 1.08, so it grows without limit. After 100 it is about 2,200.",
        {
            1.152: "You kept the old target, 1.8, as a target network would. Here it is 0.9 × 2w.",
            1.16: "The error is not 0.8 again. It is 0.9 × 2w - w, with the new w.",
            1.944: "That is the target. Move w a tenth of the way to it.",
        },
        "The target is 0.9 × 2 × 1.08. Move w a tenth of the way from 1.08 to that.",
        slack=0.0006,
    ),
    Prediction(
        "dqn-parts",
        "Which of the three changes will clearly harm learning?",
        {
            "All three.": "That is what the design of DQN suggests, but it was made for a much "
            "harder task.",
            "Only taking away replay, and taking away the target network.": "Scaling looks like "
            "a detail, but the angle is a small number, and it is the one that matters most.",
            "Only taking away replay, and taking away scaling.": "Not every part "
            "of a famous method is needed on every task.",
            "None of them.": "CartPole is easy, but not so easy.",
        },
        "c",
        "Taking away replay or scaling does clear harm. The question below asks you why. With ten "
        "seeds, the agent without a target network may be ahead or behind. When we ran hundreds of "
        "seeds, its episodes were about 25 steps longer on average. A target network slows the "
        "spread of true values, and on this task the targets do not grow without limit anyway. "
        "Single seeds differ so much that one run of each could show almost any order.",
    ),
]
