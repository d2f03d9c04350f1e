"""Markdown, maths and pasted pictures as HTML that needs no script and no network.

HTML and links in the text stay text, whoever wrote it.
"""

import html
import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from urllib.parse import unquote
from xml.etree import ElementTree

import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from qpole.grader.notebook import pictures_in

MAX_CHARACTERS = 50_000  # a longer text is shown as it was typed
MAX_FORMULA = 3_000
INLINE_PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")
_IMG_TAG = re.compile(r"""<img\s[^<>]*?\bsrc=["'](attachment:[^"'<>\n]+)["'][^<>]*>""", re.I)
_TEXT_TAGS = "p br hr em strong s code pre blockquote ul ol li img table thead tbody tr th td"
_MATHS_TAGS = (
    "math mrow mi mn mo mtext mspace mfrac msqrt mroot msub msup msubsup munder mover munderover "
    "mtable mtr mtd mstyle mphantom"
)
_MATHS_ATTRIBUTES = {"displaystyle", "stretchy", "fence", "form", "accent", "linethickness"}


def as_html(text: str, attachments: Mapping[str, object] = {}, line_breaks: bool = False) -> Markup:
    """With `line_breaks`, each new line in the text starts a new line on the page."""
    if not text:
        return Markup()
    pictures = {
        name: f"data:{kind};base64,{''.join(data.split())}"
        for name, forms in pictures_in(attachments).items()
        for kind, data in forms.items()
    }

    def attached(picture: re.Match[str]) -> str:
        pictures[name := f"inline-{picture.start()}"] = picture[0]
        return f"attachment:{name}"

    # Colab pastes a picture into the text itself, and people resize one with an <img> tag.
    text = _IMG_TAG.sub(r"![](<\1>)", INLINE_PICTURE.sub(attached, text))
    if len(text) > MAX_CHARACTERS:
        return as_code(text)
    return Markup(_cleaner().clean(_parser(line_breaks).render(text, {"pictures": pictures})))


@lru_cache(4096)
def as_line(text: str) -> Markup:
    """For a few words that stand inside a sentence or a table's cell."""
    return Markup(_cleaner().clean(_parser().renderInline(text, {"pictures": {}})))


def with_code(text: str) -> Markup:
    """For our own messages, in which only `backticks` have a meaning."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text, quote=False)))


def as_code(text: str) -> Markup:
    return Markup("<pre>{}</pre>").format(text)


@cache
def _parser(line_breaks: bool = False) -> MarkdownIt:
    parser = MarkdownIt("js-default", {"breaks": line_breaks})
    parser.disable(["link", "autolink", "reference"])
    parser.use(dollarmath_plugin, double_inline=True, allow_labels=False).use(amsmath_plugin)
    parser.add_render_rule("image", _picture)
    # A heading in an answer must not look like one of the page's own.
    parser.add_render_rule("heading_open", lambda *_: "<p><strong>")
    parser.add_render_rule("heading_close", lambda *_: "</strong></p>")
    for kind in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(kind, _formula)
    return parser


@cache
def _cleaner() -> nh3.Cleaner:
    """The parser lets nothing else through. This guards against a fault in it."""
    return nh3.Cleaner(
        tags={*_TEXT_TAGS.split(), *_MATHS_TAGS.split()},
        attributes={
            "*": _MATHS_ATTRIBUTES,
            "img": {"src", "alt"},
            "ol": {"start"},
            "math": {"display", "alttext"},
            "mi": {"mathvariant"},
            "mspace": {"width"},
        },
        url_schemes={"data"},
    )


def _picture(
    _: object, tokens: Sequence[Token], at: int, __: object, env: dict[str, dict[str, str]]
) -> str:
    address, words = unquote(str(tokens[at].attrs["src"])), tokens[at].content
    if data := env["pictures"].get(address.removeprefix("attachment:")):
        return f'<img src="{data}" alt="{html.escape(words or "A pasted picture")}">'
    return f"<em>(A picture that is not in the notebook: {html.escape(address[:200])})</em>"


def _formula(_: object, tokens: Sequence[Token], at: int, *__: object) -> str:
    return _mathml(tokens[at].content, "inline" if tokens[at].type == "math_inline" else "block")


@lru_cache(4096)
def _mathml(latex: str, display: str) -> str:
    as_typed = f"<code>${html.escape(latex)}$</code>"
    if len(latex) > MAX_FORMULA:
        return as_typed
    try:
        formula = convert_to_element(latex, display=display)
        for part in formula.iter():  # it leaves entities in the text, and `<` unescaped
            part.text = part.text and html.unescape(part.text)
        formula.set("alttext", latex)
        return ElementTree.tostring(formula, encoding="unicode")
    except Exception:  # its errors for bad LaTeX have no common base
        return as_typed
