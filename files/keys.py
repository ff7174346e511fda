"""Which field tells which record a row is, and so what an import does with the stored ones."""

from collections.abc import Sequence

from files.choices import Options
from files.links import End
from files.naming import field_called, field_names
from files.plans import Plan
from records.errors import InvalidError, UndecidedError, listed, quoted
from records.loading import Mode


def mode_of(plan: Plan, options: Options, *, is_alone: bool) -> Mode:
    """A sheet's own choice comes before the options, which it shares with any others."""
    choice = plan.choice
    if choice.mode is None:
        return Mode(_shared_key(plan, options, is_alone=is_alone), options.append, options.replace)
    if choice.mode == "append":
        return Mode(append=True)
    key = _field_meant(plan, choice.key) if choice.key else None
    if key is None and (choice.key or choice.mode == "update") and not plan.problems:
        raise _no_such_key([plan], choice.key)
    return Mode(key, replace=choice.mode == "replace")


def refuse_idle_keys(plans: Sequence[Plan], options: Options) -> None:
    for given in options.key:
        if not any(_field_meant(plan, given) or plan.problems for plan in plans):
            raise _no_such_key(plans, given)


def _shared_key(plan: Plan, options: Options, *, is_alone: bool) -> str | None:
    """Orders have a customer_id too, but it is not what names one."""
    given = [name for each in options.key if (name := _field_meant(plan, each))]
    own = _own_keys(plan)
    if key := next((name for name in given if name in own), None):
        return key
    if "uuid" in given:
        return "uuid"
    if given and (is_alone or (len(options.key) == 1 and not own)):
        return given[0]
    if options.key and own and plan.stored and not plan.problems:
        raise UndecidedError(f"No key was given for {plan.sheets[0].name}.", f"Add --key {own[0]}, or import it apart.")
    return None


def _own_keys(plan: Plan) -> list[str]:
    if plan.stored:
        fields = (plan.stored.fields.get(column.name) for column in plan.columns.values())
        return [each.name for each in fields if each and each.unique and not each.automatic]
    declared = plan.sheets[0].declared.primary_key if plan.sheets[0].declared else ()
    return [
        name
        for place, (name, column) in enumerate(plan.columns.items())
        if (column.header,) == declared or End(plan.entity, name, column.type, is_first=not place).is_own_key
    ]


def _field_meant(plan: Plan, given: str) -> str | None:
    """The field that `given` means, by its name or by its column's header."""
    [name] = field_names([given])
    if plan.stored:
        name = field_called(plan.stored, given, name) or name
    return next((column.name for own, column in plan.columns.items() if name in (column.name, own)), None)


def _no_such_key(plans: Sequence[Plan], given: str | None) -> InvalidError:
    fields = listed(dict.fromkeys(column.name for plan in plans for column in plan.columns.values()))
    names = " or ".join(plan.sheets[0].name for plan in plans)
    if given is None:
        return InvalidError(f"To update records from {names}, choose the field that tells which record a row is.")
    return InvalidError(f"{names} cannot be keyed by {quoted(given)}. It fills: {fields}.")
