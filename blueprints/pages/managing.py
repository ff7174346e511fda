"""What the administrator's editors of entities and roles share."""

from flask import request

from blueprints import identity
from blueprints.errors import problem_of
from blueprints.pages.shell import render_page
from blueprints.services import services
from records.editing.editor import Definitions, LossError, definitions_for
from records.errors import RefusedError

Page = tuple[str, int]


def definitions() -> Definitions:
    return definitions_for(services().records, identity.administrator())


def typed(control: str) -> str:
    return tidy(request.values.get(control, ""))


def tidy(text: str) -> str:
    return text.replace("\r\n", "\n").strip()


def words_in(text: str, separator: str = ",") -> list[str]:
    return [each.strip() for each in text.split(separator) if each.strip()]


def page(template: str, refusal: RefusedError | None, **context: object) -> Page:
    loss = refusal if isinstance(refusal, LossError) else None
    html = render_page(f"admin/{template}.html", identity.view(), refusal=refusal, loss=loss, **context)
    return html, problem_of(refusal).status if refusal else 200
