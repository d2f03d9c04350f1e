"""Reading a model answer's marking guide as a rubric. See docs/marking.md."""

import re
from dataclasses import dataclass

from qpole.classroom.gradebook.results import digest_of
from qpole.grader.notebook import squeezed

_HEADING = re.compile(
    r"^[ #*_=]*(?:marking (?:guide|scheme)|rubric|begin mark scheme)[ *_=]*(?:[:.][ *_]*|$)",
    re.I | re.M,
)
_DELIMITER = re.compile(r"^[ #=]*(?:BEGIN|END) (?:SOLUTION|MARK SCHEME)[ =]*$", re.M)
_BULLET = r"[ ]{0,3}(?:[-*+•]|\d+[.)])[ \t]+"
_LIST_ITEM = re.compile(rf"^{_BULLET}(.*(?:\n(?!{_BULLET}|\s*$).*)*)", re.M)
_POINTS = r"(?P<points>\d*[.,]?\d+|½|half a) ?(?:points?|pts?|marks?)\b"
_POINTS_FIRST = re.compile(
    rf"[(\[*_]*{_POINTS}(?! each)[)\]*_]*\s*(?:[:.–—-][*_]*|for\b)?(?P<text>.+)", re.I
)
_POINTS_LAST = re.compile(rf"(?P<text>.+?)[ :–—-]+[(\[*_]*{_POINTS}[)\]*_.]*", re.I)
_COUNTS = ("two", "three", "four", "five", "six")
_EACH = re.compile(
    rf"{_POINTS} each(?:\.|\*?$| for (?P<text>(?:any |up to )?(?P<count>{'|'.join(_COUNTS)})\b.*))",
    re.I,
)
_SENTENCE = re.compile(r"(?<=[.;)]) (?=(?:[\d.]+|half a) (?:points?|marks?)(?: for| each|:))", re.I)


@dataclass(frozen=True)
class Item:
    """One thing that an answer can earn points for."""

    text: str
    points: float

    @property
    def id(self) -> str:
        return digest_of(self.text)[:6]


@dataclass(frozen=True)
class Guide:
    model_answer: str = ""
    rubric: tuple[Item, ...] = ()
    notes: str = ""  # the rest of the guide

    @property
    def total(self) -> float:
        return round(sum(item.points for item in self.rubric), 6)


def guide_in(source: str, is_code: bool = False) -> Guide:
    """Split the text of an answer cell in `source/`."""
    model, *rest = _HEADING.split(source, maxsplit=1)
    model, guide = (_DELIMITER.sub("", part).strip() for part in (model, "".join(rest)))
    if is_code:
        guide = re.sub(r"(?m)^[ \t]*# ?", "", guide)
    listed = {found[0]: _item(found[1]) for found in _LIST_ITEM.finditer(guide)}
    if any(listed.values()):
        notes = _LIST_ITEM.sub(lambda found: "" if listed[found[0]] else found[0], guide)
        return Guide(model, tuple(filter(None, listed.values())), notes.strip())
    return _in_sentences(model, guide)


def _in_sentences(model: str, guide: str) -> Guide:
    """A guide that is a paragraph: "1 point for this. 1 point for that", and so on."""
    paragraph, _, rest = guide.partition("\n\n")
    items, notes = [], []
    for at, sentence in enumerate(_SENTENCE.split(squeezed(paragraph))):
        if item := _item(sentence):
            items.append(item)
        elif each := _items_for_each(sentence, model):
            items += each
            notes.append(sentence.removesuffix("*"))
        elif at == 0 and not re.search(_POINTS, sentence, re.I):  # such as "mark the reasoning."
            notes.append(sentence)
        else:
            return Guide(model, (), guide)
    if not items:
        return Guide(model, (), guide)
    return Guide(model, tuple(items), "\n\n".join([*notes, rest]).strip())


def _items_for_each(sentence: str, model: str) -> list[Item]:
    """The items of "1 point each for two reasons", or of "1 point each" for a numbered answer."""
    found = _EACH.match(sentence)
    if not found:
        return []
    points = _number(found["points"])
    if found["count"]:
        count, text = _COUNTS.index(found["count"].lower()) + 2, found["text"].rstrip("*. ")
        return [Item(f"{text} ({n + 1} of {count}).", points) for n in range(count)]
    parts = dict.fromkeys(re.findall(r"(?m)^(\d+)[.)] ", model))
    return [Item(f"answers part {part}.", points) for part in parts]


def _item(written: str) -> Item | None:
    written = squeezed(written)
    found = _POINTS_FIRST.fullmatch(written) or _POINTS_LAST.fullmatch(written)
    if not found:
        return None
    text = found["text"].strip()
    if text.endswith("*") and text.replace("^*", "").replace(" * ", "").count("*") % 2:
        text = text[:-1]  # it closes the italics around the whole guide
    return Item(text, _number(found["points"]))


def _number(points: str) -> float:
    return 0.5 if points.lower() in ("½", "half a") else float(points.replace(",", "."))
