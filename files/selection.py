"""Opens the files of an import, and settles what was chosen for each sheet: now, last time, or by default."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from files.choices import Options, SheetChoice
from files.formats import read_sheets
from files.memory import Memory
from files.plans import destination, share_in
from files.sheets import Block, Sheet
from records.errors import InvalidError, RefusedError, UndecidedError, listed, quoted
from records.names import plural, snake_case
from records.schema import Entity

_COPY = re.compile(r"(?:v|q|w|wk|week|kw)?\d+|copy|of|final|new|latest|updated?|export|week|wk")


@dataclass(frozen=True)
class File:
    """`name` is what the person calls it, which for an upload is not where it lies."""

    path: Path
    name: str


@dataclass(frozen=True)
class Selected:
    sheet: Sheet
    choice: SheetChoice
    # Whether the choice is last time's.
    is_remembered: bool = False

    @property
    def left_out(self) -> str:
        """Why, if it is."""
        if self.choice.skip:
            return "it was skipped last time" if self.is_remembered else "it was skipped"
        return self.sheet.left_out


@dataclass(frozen=True)
class Selector:
    """Where a person will look before anything is loaded, `is_watched`, more is recalled and guessed."""

    options: Options
    memory: Memory
    entities: Mapping[str, Entity]
    is_watched: bool

    def selected(self, files: Sequence[File]) -> list[Selected]:
        found = [each for file in files for each in self._of_file(file)]
        names = [each.sheet.title for each in found]
        known = {*map(snake_case, names), *(each.sheet.name for each in found)}
        for given in (*self.options.skip, *self.options.sheets):
            if given not in known and snake_case(given) not in known:
                raise InvalidError(f"There is no sheet {quoted(given)}. The sheets are: {listed(names)}.")
        return found

    def _of_file(self, file: File) -> list[Selected]:
        rows: dict[str | None, int] = {} if self.options.header_row is None else {None: self.options.header_row}
        sheets = _opened(file, rows, self.options.encoding)
        selected = [self._of_sheet(sheet, len(sheets)) for sheet in sheets]
        if chosen := [(each.sheet.title, row) for each in selected if (row := each.choice.header_row) is not None]:
            rows.update(chosen)
            sheets = _opened(file, rows, self.options.encoding)
            selected = [replace(each, sheet=sheet) for each, sheet in zip(selected, sheets, strict=True)]
        return selected

    def _of_sheet(self, sheet: Sheet, among: int) -> Selected:
        options = self.options
        if snake_case(sheet.title) in map(snake_case, options.skip) or sheet.name in options.skip:
            return Selected(sheet, SheetChoice(skip=True))
        if (chosen := options.chosen_for(sheet)) is not None:
            if chosen.entity is None:
                chosen = chosen.model_copy(update={"entity": options.entity})
            return Selected(sheet, chosen)
        recalled = self._recalled(sheet, among)
        recalled = recalled and self._yielding(recalled)
        choice = recalled or SheetChoice()
        if choice.entity is None:
            choice = choice.model_copy(update={"entity": options.entity or self._namesake(sheet)})
        return Selected(sheet, choice, is_remembered=recalled is not None and self._says_much(sheet, recalled))

    def _recalled(self, sheet: Sheet, among: int) -> SheetChoice | None:
        choice = self.memory.by_title(sheet)
        if self.options.entity is not None:
            columns = self.memory.columns_of(destination(sheet, self.options.entity, self.entities))
            return SheetChoice(entity=self.options.entity, columns=dict(columns)) if columns else None
        if self.is_watched:
            return choice or self._alike(sheet)
        # Unwatched, a file that was named is loaded, and only an option says what becomes of stored records.
        return choice and choice.model_copy(update={"mode": None, "key": None, "skip": choice.skip and among > 1})

    def _yielding(self, recalled: SheetChoice) -> SheetChoice:
        """Today's options come before last time's choices."""
        options = self.options
        settled = [*("point", "comma") * bool(options.decimal), *("dmy", "mdy") * bool(options.dates)]
        columns = {
            name: each.model_copy(update={"notation": None}) if each.notation in settled else each
            for name, each in recalled.columns.items()
        }
        header_row = recalled.header_row if options.header_row is None else None
        return recalled.model_copy(update={"columns": columns, "header_row": header_row})

    def _namesake(self, sheet: Sheet) -> str | None:
        """The entity that "orders (2).csv" or "Orders 2026-03-09.csv" is surely meant for."""
        title = snake_case(sheet.title)
        if any(each.type == title for each in self.entities.values()):
            return None
        kind, entities = _kind(title), self.entities.values()
        named = [each for each in entities if _kind(each.type) == kind != "" and each.type in title]
        if not named and kind != title:
            # An export of `order` is called so too.
            named = [each for each in entities if plural(each.type) == kind]
        fitting = [each for each in named if share_in(each, sheet) > 0.75]
        if fitting and not self.is_watched:
            raise UndecidedError(
                f"{sheet.name} looks like a newer copy of {fitting[0].name}, and would be loaded beside it.",
                f"Say where it goes with --entity {fitting[0].name} or --entity {title}.",
            )
        return fitting[0].name if len(fitting) == 1 else None

    def _alike(self, sheet: Sheet) -> SheetChoice | None:
        """Like columns are read alike. Only a like title says that they go to the same records."""
        if (found := self.memory.by_columns(sheet)) is None:
            return None
        is_same = _kind(snake_case(sheet.title)) in (_kind(found.title), found.choice.entity)
        return found.choice if is_same else SheetChoice(columns=found.choice.columns)

    def _says_much(self, sheet: Sheet, choice: SheetChoice) -> bool:
        usual = SheetChoice(entity=self.options.entity or snake_case(sheet.title))
        return choice.model_dump() not in (usual.model_dump(), SheetChoice().model_dump())


def _kind(title: str) -> str:
    """A title without the words that only tell one copy from another."""
    return "_".join(word for word in title.split("_") if not _COPY.fullmatch(word))


def _opened(file: File, header_rows: Mapping[str | None, int], encoding: str | None) -> list[Sheet]:
    """A file that cannot be read stands as a sheet that says why, so that a preview can show it among the others."""
    try:
        return read_sheets(file.path, file.name, header_rows, encoding)
    except RefusedError as error:
        refusal = error

    def blocks() -> Iterator[Block]:
        raise refusal

    is_about_header = bool(header_rows) or isinstance(refusal, UndecidedError)
    return [Sheet(file.name, PurePath(file.name).stem, (), blocks, has_header_row=is_about_header)]
