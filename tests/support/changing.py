"""Changing records as a person would, and giving the change's id."""

from records.change import Origin
from records.query import Condition


def _which(records):
    return Condition("uuid", "in", tuple(record["uuid"] for record in records))


def update(person, entity, *records, channel="chat", request="", **values):
    with person.writing() as writer:
        return writer.apply(writer.plan_update(entity, _which(records), values), Origin(channel, request)).change_id


def delete(person, entity, *records):
    with person.writing() as writer:
        return writer.apply(writer.plan_delete(entity, _which(records)), Origin("api")).change_id


def undo(person, change_id):
    with person.writing() as writer:
        return writer.undo(change_id, Origin("form")).change_id


def history_of(person):
    return person.world.services.records.history(person.principal)
