"""Diagrams of how the learners work: an episode's transitions, three targets, and the parts."""

from qpole.pictures.canvas import (
    BLUE,
    CENTRED,
    GREEN,
    GREY,
    RED,
    canvas,
    draw_arrow,
    draw_node,
    show,
)


def transitions() -> None:
    """Lesson 06's episode of three steps, cut into the three transitions that are learned from."""
    figure, axes = canvas(size=(7.5, 2.3))
    for step, (reward, colour) in enumerate(zip(("0", "0", "−1"), (BLUE, GREEN, RED))):
        draw_node(axes, (step, 0), f"$o_{step}$")
        draw_arrow(axes, (step, 0), (step + 1, 0), gap=18)
        axes.text(step + 0.5, 0.3, f"action $a_{step}$\nreward {reward}", **CENTRED)
        level = -0.5 - 0.14 * (step % 2)
        ends = [step - 0.08, step + 1.08]
        axes.plot(ends, [level, level], "|-", color=colour, linewidth=2, markersize=8)
        learned = f"update {step + 1}\n$(o_{step}, a_{step},$ {reward}$, o_{step + 1})$"
        axes.text(step + 0.5, level - 0.3, learned, color=colour, **CENTRED)
    draw_node(axes, (3, 0), "$o_3$", "square")
    axes.text(0, 0.48, "reset", color=GREY, **CENTRED)
    axes.text(3, 0.48, "terminated", color=GREY, **CENTRED)
    axes.set(xlim=(-0.3, 3.3), ylim=(-1.2, 0.65))
    axes.set_axis_off()
    show(
        figure,
        "Four observations joined by three steps. Each update spans two neighbouring observations, "
        "so the end of one transition is the start of the next.",
    )


def target_backups() -> None:
    """Lesson 08's example as three backup diagrams: the weight that each next action gets."""
    methods = {
        "Q-learning:\nthe best action": (0.0, 1.0),
        "SARSA:\nthe action chosen this time": (1.0, 0.0),
        "Expected SARSA:\nevery action, by its probability": (0.1, 0.9),
    }
    figure, panels = canvas(1, 3, (8.5, 3.1))
    for axes, (title, weights) in zip(panels, methods.items()):
        axes.plot([0, 0], [2, 1], "o-", color="black", markersize=8)
        axes.text(0.2, 2, "$s, a$", size=12, va="center")
        axes.text(0.12, 1.6, "$r$", size=12, va="center")
        draw_node(axes, (0, 1), "$s'$")
        for action, (side, value, weight) in enumerate(zip((-1, 1), (2, 6), weights)):
            colour = BLUE if weight else "#b0b0b0"
            axes.plot([0, side], [1, 0], color=colour, linewidth=1 + 3 * weight)
            axes.plot(side, 0, "o", color=colour, markersize=10)
            axes.text(1.15 * side, 0.62, f"weight {weight:g}", color=GREY, **CENTRED)
            axes.text(side, -0.3, f"$Q(s', {action}) = {value}$", **CENTRED)
        axes.set(xlim=(-1.9, 1.9), ylim=(-0.5, 2.25))
        axes.set_title(title, size=10)
        axes.set_axis_off()
    show(
        figure,
        "Three trees, from a state and action to the next state and its two actions, worth 2 and "
        "6. Q-learning uses the 6. SARSA uses the 2, which was chosen. Expected SARSA weights them "
        "by 0.1 and 0.9.",
    )


def parts_and_signs() -> None:
    """Lesson 09's learner as a chain of parts, each above the sign that watches it."""
    signs = {
        "state index": "rows for\nrandom play",
        "choice": "actions that\nare not greedy",
        "reward\nand target": "lowest and\nhighest value",
        "update": "gap between\ntwo values",
    }
    figure, axes = canvas(size=(8, 2.3))
    for place, (part, sign) in enumerate(signs.items()):
        draw_node(axes, (place, 0), part, "round", size=11)
        axes.text(place, -0.75, sign, color=BLUE, **CENTRED)
        axes.plot([place, place], [-0.5, 0], ":", color=BLUE)
    for place, passed in enumerate(("row", "step", "target")):
        draw_arrow(axes, (place, 0), (place + 1, 0), gap=42)
        axes.text(place + 0.5, 0.16, passed, color=GREY, size=9, **CENTRED)
    axes.plot([-0.35, 3.35], [-1.15, -1.15], "|-", color=RED)
    axes.text(1.5, -1.35, "rows changed: every part affects it", color=RED, **CENTRED)
    axes.set(xlim=(-0.5, 3.5), ylim=(-1.5, 0.4))
    axes.set_axis_off()
    show(figure, "Four parts in a chain, each with its sign. Rows changed depends on all four.")
