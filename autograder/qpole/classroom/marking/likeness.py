"""Which answers are alike: to mark them one after another, and to flag what may be copied."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from qpole.classroom.marking.questions import Question
from qpole.classroom.pages.markdown import INLINE_PICTURE

PHRASE = 3  # words in a row
FEWEST_SHARED = 12  # phrases: right answers that are short are alike because they are right
LARGELY = 0.5  # of one answer's phrases
MAX_WORDS = 5_000  # of each answer are compared
_UNSPACED = "\u0e00-\u0eff\u3040-\u9fff"  # scripts in which two letters count as one word
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_NOT_PROSE = re.compile(r"\$[^$]{1,300}\$|!\[[^\]\n]{0,200}\]\([^)\n]{0,200}\)|\\[a-zA-Z]+")
_GUIDE = re.compile(r"marking\s+guide", re.I)


@dataclass
class Copied:
    """What an answer largely repeats. It is for a person to judge."""

    model: str = ""  # how it is like the model answer, if it is
    others: int = 0  # how many answers it is like
    group: int = 0  # the same number, from 1, for answers that a chain of likenesses joins


def words_of(text: str) -> list[str]:
    """Without numbers and formulas, which right answers share."""
    text = unicodedata.normalize("NFKC", _NOT_PROSE.sub(" ", INLINE_PICTURE.sub("", text)))
    return _WORD.findall(_INVISIBLE.sub("", text).casefold())[:MAX_WORDS]


def phrases_of(text: str) -> set[str]:
    words, phrases = words_of(text), set()
    for at, word in enumerate(words):
        length = 2 * PHRASE if len(word) == 1 and re.match(f"[{_UNSPACED}]", word) else PHRASE
        if at + length <= len(words):
            phrases.add(" ".join(words[at : at + length]))
    return phrases


class _Index:
    """For each answer, its overlap with all the others, without comparing every pair."""

    def __init__(self, answers: Sequence[set[str]]) -> None:
        holders = defaultdict(list)
        for place, parts in enumerate(answers):
            for part in parts:
                holders[part].append(place)
        self.holders = {part: np.array(places) for part, places in holders.items()}
        self.count = len(answers)

    def overlaps(self, parts: Iterable[str], by_rarity: bool = False) -> np.ndarray:
        total = np.zeros(self.count)
        for part in sorted(parts):
            places = self.holders[part]
            total[places] += np.log(1 + self.count / len(places)) if by_rarity else 1
        return total


def in_order_of_likeness(texts: Sequence[str], model_answer: str) -> list[int]:
    """Start with the answer most like the model, and always go on to the nearest one left."""
    answers = [set(re.findall(r"\d+", text[:20_000]) + words_of(text)) for text in texts]
    answers.append(set(words_of(model_answer)))
    index, here = _Index(answers), len(texts)
    sizes, order = np.sqrt([len(words) + 1 for words in answers]), []
    is_left = np.arange(len(answers)) != here
    for _ in texts:
        nearness = index.overlaps(answers[here], by_rarity=True) / sizes
        here = int(np.argmax(np.where(is_left, nearness, -1)))
        is_left[here] = False
        order.append(here)
    return order


def copies_among(texts: Sequence[str], question: Question) -> list[Copied]:
    """`texts` has one answer for each submission."""
    if question.cell.kind == "code":  # short programs that work are all alike
        return [Copied() for _ in texts]
    quoted = phrases_of(question.prompt.source) | phrases_of(question.cell.source)
    guides = (question.guide, question.public)
    models = [phrases_of(guide.model_answer) - quoted for guide in guides]
    rubrics = [phrases_of(" ".join(item.text for item in g.rubric)) - quoted for g in guides]
    answers = [phrases_of(text) - quoted for text in texts]
    found = [Copied() for _ in texts]
    for copied, text, phrases in zip(found, texts, answers):
        if any(_is_largely(phrases, model) for model in models + rubrics):
            copied.model = "largely the model answer"
        if _GUIDE.search(text) and not _GUIDE.search(question.prompt.source):
            copied.model = f'{copied.model or "perhaps the model answer"}: it says "Marking guide"'

    # Two copies of the model answer need not come from each other.
    own = [phrases.difference(*models, *rubrics) for phrases in answers]
    index, sizes = _Index(own), np.array([len(phrases) for phrases in answers])
    groups = np.arange(1, len(texts) + 1)
    for place, (copied, phrases) in enumerate(zip(found, own)):
        shared = index.overlaps(phrases)
        alike = (shared >= FEWEST_SHARED) & (shared >= LARGELY * np.minimum(sizes, sizes[place]))
        alike[place] = False
        copied.others = int(alike.sum())
        if copied.others:
            groups[np.isin(groups, groups[alike])] = groups[place]
    for copied, group in zip(found, groups):
        copied.group = int(group) if copied.others else 0
    return found


def _is_largely(one: set[str], other: set[str]) -> bool:
    shared = len(one & other)
    return shared >= FEWEST_SHARED and shared >= LARGELY * min(len(one), len(other))
