"""Lesson 09."""

from functools import cache

import numpy as np

from qpole import Recipe
from qpole.clinic import admit, train_with
from qpole.reference import changed_rows
from tests.lesson_code import defined_in

BROKEN = vars(defined_in("09_debugging", "broken_update", "broken_choice", "broken_index"))


def signs(patients):
    """Each sign, and the mean of the last 50 episodes, as an array over the patients."""
    rows = [
        {
            "random rows": p.random_rows,
            "not greedy": p.strayed,
            "lowest": p.used_rows().min(),
            "highest": p.used_rows().max(),
            "gap": np.abs(np.diff(p.used_rows())).mean(),
            "changed": changed_rows(p.before, p.after),
            "length": np.mean(p.lengths[-50:]),
        }
        for p in patients
    ]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def spans(found, *names):
    return ", ".join(f"{n} {found[n].min():.3g} to {found[n].max():.3g}" for n in names or found)


@cache
def healthy(seeds):
    return signs(train_with(seed=seed) for seed in seeds[:24])


def with_broken(seeds, recipe=None, **pieces):
    broken = {name: BROKEN[called] for name, called in pieces.items()}
    return signs(train_with(recipe, seed, **broken) for seed in seeds)


def claim_the_signs_of_health(seeds):
    """60 to 70 random rows; 0.1% not greedy; from near -1 to 2 at most; 100 to 250 rows changed."""
    found = healthy(seeds)
    usual = (found["changed"] >= 100) & (found["changed"] <= 250) & (found["highest"] < 2.1)
    holds = (
        set(found["random rows"]) <= set(range(60, 71))
        and 0.0003 < found["not greedy"].mean() < 0.002
        and all((found["lowest"] >= -1) & (found["lowest"] < -0.7))
        and found["gap"].min() > 0.15
        and usual.mean() > 0.85
    )
    return holds, spans(found)


def claim_each_patient_shows_its_sign(seeds):
    """A strays a quarter of the time, B has few random rows, C large values, and D no gap."""
    a, b, c, d = (signs(admit(letter, seed) for seed in seeds[:10]) for letter in "ABCD")
    holds = (
        all(abs(a["not greedy"] - 0.25) < 0.06)
        and b["random rows"].max() <= 21
        and c["highest"].min() > 10
        and d["gap"].max() == 0
        and d["changed"].max() < 60
        and all(set(p["random rows"]) == {healthy(seeds)["random rows"][0]} for p in (a, c, d))
        and all(np.median(p["lowest"]) < -0.85 for p in (a, b, d))
        and all(np.median(p["length"]) < 150 for p in (a, b, c, d))
    )
    shown = zip((a, b, c, d), ("not greedy", "random rows", "highest", "gap"))
    return holds, "; ".join(spans(found, name, "length") for found, name in shown)


def claim_e_and_f_differ_in_one_sign(seeds):
    """Both learn almost nothing. Not greedy: about half for F, and almost none for E."""
    e = with_broken(seeds[:10], update_q_table="broken_update")
    f = with_broken(seeds[:10], decide_action="broken_choice")
    holds = (
        max(np.median(e["length"]), np.median(f["length"])) < 40
        and e["not greedy"].max() < 0.01
        and all(abs(f["not greedy"] - 0.5) < 0.06)
    )
    return holds, "; ".join(spans(found, "length", "not greedy") for found in (e, f))


def claim_g_hides_under_equal_sizes(seeds):
    """G learns perfectly well on the default recipe, and is still wrong."""
    same = with_broken(seeds[:2], state_index="broken_index")["length"]
    uneven = Recipe(num_bins=(8, 8, 2, 2))
    sick = with_broken(seeds[:8], uneven, state_index="broken_index")["length"].mean()
    well = with_broken(seeds[:8], uneven)["length"].mean()
    holds = all(same == healthy(seeds)["length"][:2]) and sick < well
    return holds, f"with unequal sizes, {sick:.0f} steps against {well:.0f}"
