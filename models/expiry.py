"""Deletes rows whose time is up, without keeping other writers waiting."""

from sqlalchemy import ColumnElement, delete, select, tuple_

from models.base import Base
from models.database import Database


def delete_lapsed(database: Database, model: type[Base], *lapsed: ColumnElement[bool], at_once: int = 200) -> None:
    """A few in each transaction. Where there are none, it only reads."""
    key = model.__table__.primary_key
    while True:
        with database.connect() as connection:
            found = connection.execute(select(*key).where(*lapsed).limit(at_once)).all()
        if not found:
            return
        with database.write() as session:
            session.connection().execute(delete(model).where(tuple_(*key).in_(found), *lapsed))
