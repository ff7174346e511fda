"""Puts a row in every kind of table, and reads every row of every table back."""

import io
import warnings
from contextlib import suppress

import sqlalchemy as sa

from accounts.invitations import issue_token
from accounts.principals import AuthenticationError
from accounts.throttle import Caller
from agent.pins.board import Board
from files.uploads import Uploads
from models import jsontext
from models.quotas import Quota
from models.sign_in import ProviderAccount
from records.query import Query
from tests.support.model import call, say


def furnish(world, tenant, mark, model, host, agent):
    """A user of the shop's domain who has done one of everything in that tenant, and left `mark` all over it."""
    person = world.user(f"{mark}@example.com", "domain_admin", tenant, full_name=mark, attributes={"note": mark})
    principal, records = person.principal, world.services.records
    person.create("customer", {"name": f"{mark} one", "credit_note": mark * 3000}, {"name": f"{mark} two"})
    [ticket] = person.create("ticket", {"subject": mark})
    model.will(call("delete_ticket", {"uuid": ticket["uuid"]}), say("Deleted."))
    person.confirm(person.chat(f"delete {mark}"))
    model.will(call("export_to_csv", {"query": {"entity": "customer"}}), say("There."), say(mark))
    person.chat("export customers")
    agent.ask(person, mark)
    Board(records, principal).add(Query("customer"), "table", title=mark)
    Uploads(records, principal).add([(f"{mark}.csv", io.BytesIO(b"\0\xff\\" + mark.encode()))])
    assert host.exchange(sub=mark, email=f"guest.{mark}@example.com", tenant=tenant).status_code == 200
    world.services.sign_ins.throttle.recognise(principal.email, mark)
    with world.database.write() as session:
        issue_token(session, person.user_id, world.clock())
        session.add(Quota(domain_id=principal.domain.id, subject=principal.user_uuid, messages=99))
        session.add(ProviderAccount(domain_id=principal.domain.id, issuer="i", subject=mark, user_id=person.user_id))
    with suppress(AuthenticationError):
        world.services.sign_ins.authenticate(principal.email, "wrong password", caller=Caller("192.0.2.1", ""))
    return person


def everything(world):
    """By table, whatever tables there are, and alike on both databases."""
    tables = sa.MetaData()
    with world.database.read() as session, warnings.catch_warnings():
        # SQLAlchemy cannot read an index on an expression from SQLite.
        warnings.simplefilter("ignore")
        tables.reflect(session.connection())
        return {
            name: {jsontext.dumps(dict(sorted(row._asdict().items()))) for row in session.execute(table.select())}
            for name, table in tables.tables.items()
        }
