"""Comparing IDs, and the names of people, groups and columns, however they are written."""

import re
import unicodedata
from collections import defaultdict
from functools import lru_cache
from typing import Generic, TypeVar

Member = TypeVar("Member")
_UNSAFE = re.compile(r"[\x00-\x1f/\\:*?\"<>|\[\]]")
_GROUP_WORDS = ("group", "groupe", "gruppe", "grupo", "gruppo", "groep", "team", "equipo", "équipe")


def course_id(written: str) -> str:
    r"""An ID in the form that can name a folder and is no pattern to nbgrader: `AD\jo`, `AD_jo`."""
    return _UNSAFE.sub("_", unicodedata.normalize("NFC", written))


def id_key(login: str) -> str:
    """The same for every way of writing one ID or address."""
    return course_id(login).casefold()


def is_safe_id(student: str) -> bool:
    """Whether an ID can be a folder's name on any system."""
    fits = 0 < len(student) <= 100 and len(student.encode(errors="replace")) < 200
    hidden_or_trimmed = student.startswith(".") or student.endswith((".", " "))
    return fits and not hidden_or_trimmed and not _UNSAFE.search(student)


@lru_cache(maxsize=4096)  # column titles are looked up for every row
def plain_name(text: str) -> str:
    """Letters and digits only, so that `First_Name` and `first name` are the same."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "".join(c for c in folded if unicodedata.category(c)[0] in "LMN")


def words_of(name: str) -> list[str]:
    return [word for word in map(plain_name, re.split(r"[\s,_]+", name)) if word]


def spellings(name: str) -> set[str]:
    """A name run together from each of its words: "Ada King" is `adaking` or `kingada`."""
    words = words_of(name)
    return {"".join(words[at:] + words[:at]) for at in range(len(words))}


def resembles(name: str, written: str) -> bool:
    """Whether `written` holds two of the name's words, or its only one. Accents do not count."""
    words, text = words_of(unaccented(name)), plain_name(unaccented(written))
    return sum(word in text for word in words) >= min(2, len(words))


def unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


def split_name(name: str) -> tuple[str, str]:
    """The first and last names in "Ada King" or "King, Ada"."""
    name = " ".join(name.split())
    if "," in name:
        last, _, first = name.partition(",")
    else:
        first, _, last = name.rpartition(" ")
    return first.strip(), last.strip()


def is_hidden_name(name: str) -> bool:
    """Whether it is one like "Anonymous User 3"."""
    return plain_name(name).startswith("anonym")


def sounds_like_a_group(name: str) -> bool:
    return any(word in _GROUP_WORDS for word in re.findall(r"[^\W\d_]+", name.casefold()))


def could_be_a_full_name(name: str, may_be_numbered: bool = False) -> bool:
    """Not "Rockets", "Ada & Bo" or, as a rule, "Table 4". Some scripts need no space.

    A trial course has a "Student 4", and only a roster tells that from a group.
    """
    has_capitals = name.lower() != name.upper()
    is_long_enough = len(words_of(name)) >= (2 if has_capitals else 1)
    is_odd = re.search(r"[&+]" if may_be_numbered else r"[\d&+]", name)
    return is_long_enough and not is_odd and not sounds_like_a_group(name)


def group_key(name: str) -> str:
    """The same for "Team A" and `team_a`, but not for "A+" and "A-"."""
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", name).casefold())


class Groups(Generic[Member]):
    """Members by their group's name, from which an LMS may have dropped the punctuation."""

    def __init__(self) -> None:
        self._alike: dict[str, dict[str, list[Member]]] = defaultdict(dict)

    def add(self, name: str, member: Member) -> None:
        self._alike[plain_name(name)].setdefault(group_key(name), []).append(member)

    def members(self, name: str) -> list[Member]:
        """Those of the one group that this name can mean."""
        alike = self._alike.get(plain_name(name), {})
        if len(alike) == 1 and plain_name(name):
            return next(iter(alike.values()))
        return alike.get(group_key(name), [])
