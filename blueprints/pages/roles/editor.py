"""/admin/roles/<role>: a role's defaults and rules, beside a preview of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from flask import Blueprint, render_template, request

from accounts.directory import Member
from blueprints import identity
from blueprints.pages.managing import Page, definitions, page, typed
from blueprints.pages.roles.form import ANOTHER, RoleForm, read_role_form
from blueprints.pages.roles.index import everyone, role_names
from blueprints.pages.roles.trial import NOBODY, run_trial
from blueprints.services import services
from records.editing.advice import advice_for, filter_paths
from records.editing.editor import open_editor
from records.editing.policies import Draft
from records.errors import ConflictError, InvalidError, NotFoundError, RefusedError, quoted
from records.names import fold
from records.policy import AccessChange, attribute_words, path_words
from records.principal import BUILT_IN_ATTRIBUTES
from records.schema import Entity, follow

blueprint = Blueprint("editor", __name__, url_prefix="/admin/roles/<path:role>")


@blueprint.get("")
def show(role: str) -> Page:
    current = definitions()
    return _page(RoleForm(Draft(current, role), typed("open") if typed("open") in current.entities else None))


@blueprint.post("")
def submit(role: str) -> Page:
    """Only the Save button writes. Any other post draws the form again, with its preview."""
    form = read_role_form(definitions(), role)
    if "save" not in request.form:
        return _page(form)
    try:
        with open_editor(services().records, identity.administrator()) as editor:
            form = read_role_form(editor.definitions, role)
            if form.problem:
                raise form.problem
            draft, clashes = form.draft.rebased()
            form = replace(form, draft=draft)
            if clashes:
                raise ConflictError(
                    f"Someone else changed this role after you opened the page: {'; '.join(clashes)}. "
                    "Nothing was saved. Save again to replace their change with yours."
                )
            saved = draft.changes()
            editor.apply(draft.document)
    except (InvalidError, ConflictError) as refusal:
        return _page(form, refusal)
    return _page(RoleForm(Draft(definitions(), role)), saved=saved)


def _page(form: RoleForm, refusal: RefusedError | None = None, saved: list[AccessChange] | None = None) -> Page:
    with services().database.read() as session:
        members = everyone(session)
    draft, role, entities = form.draft, form.draft.role, form.draft.definitions.entities
    if role not in role_names(draft.definitions, members):
        raise NotFoundError(f"There is no role {quoted(role)}. Add it on the Access page.")
    context: dict[str, object] = {
        "role": role,
        "form": form,
        "draft": draft,
        "entities": entities,
        "groups": _by_namespace(entities.values()),
        "advice": advice_for(draft),
        "saved": saved,
        "holders": sum(member.details.role == role for member in members),
        "trial": run_trial(draft, members, form.opened),
        "attribute_words": attribute_words,
        "another": ANOTHER,
        "nobody": NOBODY,
    }
    if form.opened:
        context |= {"paths": _paths(draft, form.opened), "attributes": _attributes(draft, members, form.opened)}
    if "HX-Request" in request.headers:
        return render_template("admin/role_form.html", refusal=refusal, **context), 200
    return page("role", refusal, **context)


def _by_namespace(entities: Iterable[Entity]) -> dict[str, list[Entity]]:
    groups = defaultdict(list)
    for entity in sorted(entities, key=lambda each: (each.namespace, fold(each.label))):
        groups[entity.namespace].append(entity)
    return groups


def _paths(draft: Draft, name: str) -> dict[str, str]:
    entities = draft.definitions.entities
    paths = filter_paths(entities, entities[name])
    if chosen := draft.rule_in_effect(name).filter_field:
        paths[chosen] = follow(entities, entities[name], chosen)
    return {written: path_words(path) for written, path in paths.items()}


def _attributes(draft: Draft, members: Sequence[Member], name: str) -> list[str]:
    """Those that users have or rules name."""
    chosen = draft.rule_in_effect(name).filter_match
    rules = [rule for policy in (*draft.definitions.policies, *draft.document.policies) for rule in policy.rules]
    named = {rule.filter_match.removeprefix("$user.") for rule in rules if rule.filter_match}
    named |= {attribute for member in members for attribute in member.details.attributes}
    return [*sorted(named.difference(BUILT_IN_ATTRIBUTES)), "name" if chosen == "$user.name" else "email", "uuid"]
