"""Reading a posted form, or the parameters of an address."""

from typing import TypeVar

from flask import request
from pydantic import ValidationError

from blueprints.exchange import Body
from records.errors import InvalidError, problems

_Form = TypeVar("_Form", bound=Body)


def read_form(model: type[_Form]) -> _Form:
    """A field that was left empty counts as not given."""
    given, where = (request.form, "form") if request.method == "POST" else (request.args, "address")
    try:
        return model.model_validate({name: value for name, value in given.items() if value})
    except ValidationError as error:
        raise InvalidError(f"This {where} is not valid. {problems(error)}.") from error
