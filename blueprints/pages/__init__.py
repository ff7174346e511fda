"""What people see in a browser."""

from datetime import datetime

from flask import Flask

from blueprints import identity
from blueprints.pages import (
    account,
    agents,
    audit,
    changes,
    chat,
    dashboard,
    embedding,
    filter_builder,
    import_page,
    invitation,
    model,
    picker,
    quotas,
    record_form,
    record_list,
    record_page,
    roles,
    schemas,
    sign_in,
    tabs,
    tenants,
    users,
    word_actions,
)
from blueprints.pages.listing import list_url, record_url
from blueprints.services import services
from records.schema import Field
from records.wording import show


def init_app(app: Flask) -> None:
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.add_template_global(list_url)
    app.add_template_global(record_url)
    app.add_template_filter("{:,}".format, "thousands")
    app.add_template_filter(_sentence, "sentence")
    app.add_template_filter(_moment, "moment")
    for part in (sign_in, dashboard, record_list, chat, word_actions):
        app.register_blueprint(part.blueprint)
    for part in (tabs, invitation, account, users, tenants, quotas):
        app.register_blueprint(part.blueprint)
    app.register_blueprint(import_page.blueprint)
    app.register_blueprint(model.blueprint)
    app.register_blueprint(embedding.blueprint)
    for part in (schemas, roles, audit, changes, agents):
        app.register_blueprint(part.blueprint)
    for part in (record_page, record_form, filter_builder, picker):
        app.register_blueprint(part.blueprint)
    if services(app).sample_users:
        app.register_blueprint(sign_in.samples)
    if services(app).single_sign_on:
        # Imported late: most installations and every command can do without authlib.
        from blueprints.pages import single_sign_on

        app.register_blueprint(single_sign_on.blueprint)


def _moment(value: object) -> str:
    return show(Field("moment", "datetime", "Moment"), value, datetime.now(identity.principal().timezone))


def _sentence(words: str) -> str:
    """Unlike Jinja's `capitalize`, leaves the other letters as they are."""
    return words[:1].upper() + words[1:]
