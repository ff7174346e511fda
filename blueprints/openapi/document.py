"""The OpenAPI 3.1 document, built from the app's routes and the models that validate their requests."""

import inspect
import re
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import Any

from flask import Flask
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from werkzeug.routing import Rule

from blueprints.errors import AGENTS_PREFIX
from blueprints.openapi import agent_answers, answers
from blueprints.openapi.operations import JSON, Operation, operation_of

Json = dict[str, Any]

REFUSALS = {
    401: "No valid token or password, or the user is disabled.",
    402: "The month's quota of messages is used up.",
    403: "The caller's role or policy does not allow it.",
    404: "It does not exist, or is someone else's.",
    409: "It clashes with what is stored or running.",
    413: "The body is past the limit.",
    422: "The request is not valid. The message names the cause.",
    429: "Too many wrong passwords. Retry-After gives the seconds to wait.",
    503: "The server is running as many turns as it can, or the database is busy or out of reach.",
    507: "The server's disk is full.",
}

_PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
_SDK_PREFIX = "/api/v1/ai/"
_GROUPS = {"agent_api": "Agent", "session_api": "Sessions", "custom_agent_api": "Custom agents", "auth_api": "Sign-in"}
_GROUPS |= {"voucher_api": "Embedding", "embedding_api": "Embedding"}
_ABOUT = (
    "Ask about records in plain English, and change them safely. Every call runs with the rights of its token. "
    "Decimals are exact JSON numbers, a key that is null counts as not given unless its body says otherwise, and each "
    "/ai/v1 route also answers under /api/v1/ai/v1."
)


class _Untitled(GenerateJsonSchema):
    """A title that only repeats a key's name says nothing."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def operations(app: Flask) -> Iterator[tuple[Rule, str, Operation]]:
    for rule in app.url_map.iter_rules():
        if (operation := operation_of(app.view_functions[rule.endpoint])) and not rule.rule.startswith(_SDK_PREFIX):
            yield from ((rule, method, operation) for method in sorted((rule.methods or set()) - {"HEAD", "OPTIONS"}))


def document(app: Flask) -> Json:
    found = list(operations(app))
    kinds = [kind for _, _, each in found for kind in (*each.answers.values(), *each.takes.values())]
    schemas, shared = TypeAdapter.json_schemas(
        [
            (kind, "validation", TypeAdapter(kind))
            for kind in dict.fromkeys([*kinds, answers.Error, answers.OverQuota, agent_answers.AgentError])
        ],
        ref_template="#/components/schemas/{model}",
        schema_generator=_Untitled,
    )
    by_kind = {kind: schema for (kind, _), schema in schemas.items()}
    paths: dict[str, Json] = {}
    for rule, method, operation in found:
        path = paths.setdefault(_PARAMETER.sub(r"{\1}", rule.rule), {})
        path[method.lower()] = _operation(app, rule, operation, by_kind)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Steward", "version": version("steward"), "description": _ABOUT},
        "paths": paths,
        "components": {
            "schemas": shared["$defs"],
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer", "bearerFormat": "JWT"}},
        },
    }


def refusal_of(path: str, status: int) -> type[answers.Answer]:
    if path.startswith(AGENTS_PREFIX):
        return agent_answers.AgentError
    return answers.OverQuota if status == 402 else answers.Error


def _operation(app: Flask, rule: Rule, operation: Operation, schemas: Mapping[Any, JsonSchemaValue]) -> Json:
    def content(kinds: Mapping[str, Any]) -> Json:
        return {media: {"schema": _framed(media, schemas[kind])} for media, kind in kinds.items()}

    group, _, name = rule.endpoint.rpartition(".")
    responses = {str(operation.status): {"description": "Done.", "content": content(operation.answers)}}
    for status in _refusals(rule, operation):
        kind = refusal_of(rule.rule, status)
        responses[str(status)] = {"description": REFUSALS[status], "content": content({JSON: kind})}
    described: Json = {
        "operationId": name,
        "tags": [_GROUPS.get(group.rpartition(".")[2], "Administration")],
        "summary": operation.summary,
        "description": " ".join((inspect.getdoc(app.view_functions[rule.endpoint]) or "").split()),
        "x-access": operation.access,
        "security": [] if operation.access == "anyone" else [{"bearer": []}],
        "parameters": list(_parameters(rule, operation)),
        "responses": responses,
    }
    if operation.takes:
        described["requestBody"] = {"content": content(operation.takes)}
    return described


def _framed(media: str, schema: JsonSchemaValue) -> JsonSchemaValue:
    """A server-sent event has its JSON as the text of its `data`."""
    if media != "text/event-stream":
        return schema
    data = {"type": "string", "contentMediaType": JSON, "contentSchema": schema}
    return {"type": "object", "required": ["data"], "properties": {"data": data}}


def _refusals(rule: Rule, operation: Operation) -> list[int]:
    implied = {
        401: operation.access != "anyone",
        403: operation.access == "administrator",
        404: bool(rule.arguments),
        413: bool(operation.takes),
        422: bool(operation.takes or operation.query),
        503: operation.access != "anyone" or bool(operation.takes),
        507: bool((rule.methods or set()) - {"GET", "HEAD", "OPTIONS"}),
    }
    return sorted({*operation.refusals, *(status for status, holds in implied.items() if holds)})


def _parameters(rule: Rule, operation: Operation) -> Iterator[Json]:
    for name in _PARAMETER.findall(rule.rule):
        yield {"name": name, "in": "path", "required": True, "schema": {"type": "string", "minLength": 1}}
    if operation.query:
        for name, schema in operation.query.model_json_schema(schema_generator=_Untitled)["properties"].items():
            yield {"name": name, "in": "query", "schema": schema}
