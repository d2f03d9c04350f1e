"""Whatever the class and the LMS, no student is given another's work."""

import shutil

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.classes import LESSON, ClassRoom
from tests.downloads import collect, filed, receipts, roster

# Namesakes, names in the other order, and names that hold another's.
NAMES = ("Wei Li", "Li Wei", "Anne-Marie Roy", "Marie Roy", "Ada King", "Ada Kingsley", "太郎 山田")
LAYOUTS = {
    "canvas": "{last}{first}_{user}_{upload}_2_work.ipynb",
    "moodle": "{first} {last}_{user}_assignsubmission_file/work.ipynb",
    "blackboard": "02_discretize_s_{own}_attempt_2027-02-15-21-05-00_work.ipynb",
    "brightspace": "{user}-77 - {first} {last} - Feb 15, 2027 905 PM/work.ipynb",
}


@settings(max_examples=30)
@given(
    names=st.lists(st.sampled_from(NAMES), min_size=2, max_size=5),
    layout=st.sampled_from(sorted(LAYOUTS)),
    data=st.data(),
)
def test_work_is_filed_under_its_sender_or_under_a_new_id(
    blank_course, tmp_path_factory, names, layout, data
):
    room = ClassRoom(shutil.copytree(blank_course, tmp_path_factory.mktemp("class") / "course"))
    own = [str(1001 + n) for n in range(len(names))]
    users = data.draw(st.permutations(own))  # the LMS gives the same numbers to other people
    senders = data.draw(st.sets(st.sampled_from(range(len(names))), min_size=1))
    lines = [f"{student},s_{student},{name}\n" for student, name in zip(own, names)]
    roster(room, "id,username,name\n" + "".join(lines))
    files = {}
    for n in senders:
        first, last = names[n].split()
        path = LAYOUTS[layout].format(
            first=first, last=last, own=own[n], user=users[n], upload=5000 + n
        )
        files[path] = own[n]
    for _ in range(2):
        collect(room, files)
        work = {s: filed(room, s)[f"{LESSON}.ipynb"].decode() for s in receipts(room)}
        assert sorted(work.values()) == sorted(files.values())
        assert all(student == sender for student, sender in work.items() if student in own)
        for n in senders:
            if sum(sorted(name.split()) == sorted(names[n].split()) for name in names) == 1:
                assert work.get(own[n]) == own[n]
