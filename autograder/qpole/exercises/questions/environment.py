"""Lesson 06: ungraded questions."""

from qpole.checks.questions import ByHand, Prediction

QUESTIONS = [
    ByHand(
        "return-of-a-fall",
        "An episode ends with a fall on its third step. With our reward and $\\gamma = 0.9$, what "
        "is the return from its start?",
        -0.81,
        "The rewards are 0, 0 and -1. The third is discounted twice: 0.9 × 0.9 × -1. A later fall "
        "would cost less, and that is why the agent learns to delay it.",
        {
            -1: "That is the last reward. It comes two steps after the first, so discount it.",
            -0.729: "The first reward is not discounted, so the third is discounted only twice.",
            -0.9: "Each step of delay is one more factor of gamma.",
            2.71: "That is the return of Gymnasium's reward, 1 for each step. Ours replaces it.",
            1.09: "Ordinary steps earn 0 under our reward, not 1.",
            0.81: "Check the sign. Three steps are not a success.",
        },
        "Write down the three rewards first. Then multiply them by 1, gamma and gamma squared.",
    ),
    ByHand(
        "streak-after",
        "The streak starts at 0, and the episodes last 200, 199, 194, 195, 200 and 196 steps. What "
        "is the streak after the last of them?",
        3,
        "The 194 ends the first streak. Then 195, 200 and 196 are three successes in a row.",
        {
            5: "That is the total number of successes. A failure sets the streak back to 0.",
            2: 'An episode of exactly 195 steps is a success: the rule says "at least".',
            6: "An episode of 194 steps is one step short of a success.",
            4: "A failure does not take 1 from the streak. It sets the streak to 0.",
            0: "A success needs 195 steps, not 200.",
        },
        "Mark each episode as a success or a failure, and count back from the end.",
    ),
    ByHand(
        "late-fall-target",
        "The pole falls on step 197. The next state's row is $[0.4, 0.8]$, and $\\gamma = 0.5$. "
        "What is the target for that step?",
        1,
        "197 steps are a success, so the reward is +1. A fall is terminated, so nothing is added.",
        {
            -1: "The reward depends on the length, not on how the episode ended. 197 is enough.",
            1.4: "A fall terminates the episode, so the target does not bootstrap.",
            -0.6: "Check both parts. Is 197 steps a success? Is there a future after a fall?",
            0.4: "This is the last step, so its reward is not 0. And a fall has no future.",
        },
        "First find the reward, from the table above. Then ask whether the episode terminated.",
    ),
    Prediction(
        "curve-shape",
        "How will the episodes' lengths change during training?",
        {
            "Each will be a little longer than the last.": "That is true of an average over many "
            "runs, at best. One run is far noisier.",
            "They will stay short, then jump to 200 and stay there.": "They do jump, but they do "
            "not stay.",
            "They will reach 200 early, and then fail many more times.": "One good episode does "
            "not mean that the table is good.",
        },
        "c",
        "The first success usually comes long before the tenth in a row, with many failures "
        "between them. Learning goes on after a success, and it can make the policy worse as well "
        "as better.",
    ),
]
