"""POST /api/v1/import."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import Blueprint, Response, request

from accounts.principals import principal_for
from accounts.provisional import provisional
from accounts.tenancy import Address
from blueprints.exchange import json_response
from blueprints.identity import principal
from blueprints.openapi import answers
from blueprints.openapi.operations import described
from blueprints.services import services
from blueprints.uploading import uploaded_files
from files.choices import Options, read_options
from files.importing import import_files
from files.preparation import Request
from files.preview import preview_files
from files.scratch import scratch_folder
from files.selection import File
from models import jsontext
from records.errors import DeniedError, InvalidError
from records.principal import Principal

CHANNEL = "api"

_LISTS = ("key", "skip")
_SWITCHES = ("append", "replace", "preview")
_TRUTHS = {"true": True, "1": True, "on": True, "yes": True, "false": False, "0": False, "off": False, "no": False}

blueprint = Blueprint("import_api", __name__, url_prefix="/api/v1")


class Upload(Options):
    """Each key is a part of the form, and sheets is JSON text."""

    file: list[bytes]
    preview: bool = False
    domain: str | None = None
    tenant: str | None = None


@blueprint.post("/import")
@described("Import files", answers.Imported, 404, 409, access="administrator", takes={"multipart/form-data": Upload})
def post_import() -> Response:
    admin, uploads = principal(), uploaded_files()
    given = _fields()
    is_preview, domain, tenant = given.pop("preview", False), given.pop("domain", None), given.pop("tenant", None)
    options, records = read_options(given), services().records
    if domain not in (None, admin.domain.name):
        raise DeniedError(f"This token is for the domain {admin.domain.name}.")
    with _in_tenant(admin, tenant or admin.tenant.name) as importer, scratch_folder() as folder:
        files = [File(folder / str(number), name) for number, (name, _) in enumerate(uploads)]
        for file, (_, stream) in zip(files, uploads, strict=True):
            with file.path.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        if is_preview:
            return json_response(
                {"success": True, "preview": preview_files(records, importer, Request(files, options))}
            )
        report = import_files(records, importer, Request(files, options), CHANNEL)
    return json_response({"success": True, "entities": report.entities, "notes": report.notes})


def _fields() -> dict[str, Any]:
    """From the form or the address. One that is empty counts as not given, and a switch must say which way."""
    given: dict[str, Any] = {}
    for name, values in request.values.lists():
        if name in _SWITCHES:
            if (truth := _TRUTHS.get(values[-1].lower())) is None:
                raise InvalidError(f"{name} takes true or false.")
            given[name] = truth
        elif filled := [value for value in values if value]:
            given[name] = filled if name in _LISTS else filled[-1]
    if "sheets" in given:
        try:
            given["sheets"] = jsontext.loads(given["sheets"])
        except ValueError as error:
            raise InvalidError(f"sheets is not valid JSON: {error}.") from error
    return given


@contextmanager
def _in_tenant(admin: Principal, name: str) -> Iterator[Principal]:
    database = services().database
    with provisional(database, Address(admin.domain.name, name, admin.project.name)) as tenant:
        with database.read() as session:
            importer = principal_for(session, admin.user_id, tenant.id)
        yield importer
