"""What a person decides about an import: the command's options, and the preview's corrections."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, ValidationError, model_validator

from files.notation import MOMENTS, NUMBERS, Notation
from files.sheets import Sheet
from records.document import FieldType, Strict, Text
from records.errors import InvalidError, problems
from records.names import snake_case

NotationName = Literal["point", "comma", "dmy", "mdy"]
Refresh = Literal["append", "update", "replace"]
# 0 where no row names the columns.
RowNumber = Annotated[int, Field(ge=0, le=1_000_000)]
Words = Annotated[Text, StringConstraints(max_length=1000)]

Encoding = Literal[
    "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "mac_roman",
    "cp932", "gb18030", "cp950", "cp949",
]  # fmt: skip

NOTATIONS: dict[NotationName, Notation] = dict(zip(("point", "comma", "dmy", "mdy"), (*NUMBERS, *MOMENTS), strict=True))


class ColumnChoice(Strict):
    skip: bool = False
    # In an entity that exists: the field that it fills, or that it is to become a new one.
    field: Words | None = None
    add: bool = False
    # Of a new field.
    type: FieldType | None = None
    # "customers.customer_id", or "" for no reference.
    link: Words | None = None
    # Where its values could be read either way.
    notation: NotationName | None = None
    # Values that mean an empty cell, such as "n/a".
    blanks: tuple[Words, ...] = ()


class SheetChoice(Strict):
    skip: bool = False
    header_row: RowNumber | None = None
    entity: Words | None = None
    mode: Refresh | None = None
    key: Words | None = None
    # By the snake case of the header.
    columns: dict[Words, ColumnChoice] = Field(default_factory=dict)

    def column(self, name: str) -> ColumnChoice:
        return self.columns.get(name) or ColumnChoice()


class Options(Strict):
    """All but `sheets` apply to every sheet, unless its own choice says otherwise."""

    entity: Words | None = None
    key: tuple[Words, ...] = ()
    append: bool = False
    replace: bool = False
    skip: tuple[Words, ...] = ()
    header_row: RowNumber | None = None
    # Of CSV files that are not Unicode.
    encoding: Encoding | None = None
    # For times that name no zone; by default the importer's.
    timezone: Words | None = None
    decimal: Literal["point", "comma"] | None = None
    dates: Literal["dmy", "mdy"] | None = None
    # By a sheet's name or title.
    sheets: dict[Words, SheetChoice] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _one_way_to_refresh(self) -> Self:
        if self.append and (self.replace or self.key):
            raise ValueError("--append adds every row, so it cannot go with --replace or --key")
        return self

    @property
    def notations(self) -> list[Notation]:
        return [NOTATIONS[name] for name in (self.decimal, self.dates) if name]

    def chosen_for(self, sheet: Sheet) -> SheetChoice | None:
        titled = (choice for name, choice in self.sheets.items() if snake_case(name) == snake_case(sheet.title))
        return self.sheets.get(sheet.name) or next(titled, None)


def read_options(given: object) -> Options:
    try:
        return Options.model_validate(given)
    except ValidationError as error:
        raise InvalidError(f"{problems(error)}.") from error
