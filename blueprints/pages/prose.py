"""A reply's text as HTML that can load nothing and run nothing."""

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markupsafe import Markup, escape


def _tame(state: StateCore) -> None:
    for token in state.tokens:
        # An aligned table column comes with an inline style, which the CSP refuses.
        if style := token.attrs.pop("style", None):
            token.attrSet("class", f"align-{str(style).removeprefix('text-align:')}")
        for child in token.children or ():
            if child.type == "link_open":
                child.attrs |= {"target": "_blank", "rel": "noopener noreferrer nofollow"}


_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"]).disable("image")
)
_MARKDOWN.core.ruler.push("tame", _tame)


def prose(text: str, *, markdown: bool) -> Markup:
    return Markup(_MARKDOWN.render(text)) if markdown else Markup('<p class="verbatim">%s</p>') % escape(text)
