"""Holds a server in the middle of a transaction, with a trigger that the product knows nothing of."""

from contextlib import contextmanager

from sqlalchemy import text

from tests.faults.servers import until

_BALLAST = 2**23
_KEY = 7


def table_of(person, entity):
    return person.world.services.records.guard(person.principal).catalog.storage(entity).layout.table


@contextmanager
def trap(world, action, table, *, at_commit=False):
    """Gives a function that waits for a writer to be caught. On SQLite, only its death frees that writer."""
    is_sqlite = world.database.is_sqlite
    with _sqlite(world, action, table) if is_sqlite else _postgres(world, action, table, at_commit) as is_sprung:
        yield lambda: until(is_sprung)


def _run(world, *statements):
    with world.database.write() as session:
        for statement in statements:
            session.connection().exec_driver_sql(statement)


@contextmanager
def _sqlite(world, action, table):
    """The trigger writes more than the cache holds, so the unfinished work shows in the log on disk. Then it spins."""
    forever = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
    body = f"INSERT INTO ballast VALUES (zeroblob({2 * _BALLAST})); SELECT ({forever});"
    _run(world, "CREATE TABLE ballast (weight)", f"CREATE TRIGGER trap AFTER {action} ON {table} BEGIN {body} END")
    # With none of this process's connections open, the next server has to recover the log by itself.
    world.database.engine.dispose()
    log = world.settings.home / "steward.db-wal"
    assert not log.exists() or log.stat().st_size < _BALLAST
    yield lambda: log.exists() and log.stat().st_size > _BALLAST
    _run(world, "DROP TRIGGER trap", "DROP TABLE ballast")


@contextmanager
def _postgres(world, action, table, at_commit):
    waits = f"BEGIN PERFORM pg_advisory_xact_lock_shared({_KEY}); RETURN NULL; END"
    when = "INITIALLY DEFERRED" if at_commit else ""
    _run(
        world,
        f"CREATE FUNCTION trap() RETURNS trigger LANGUAGE plpgsql AS '{waits}'",
        f"CREATE CONSTRAINT TRIGGER trap AFTER {action} ON {table} {when} FOR EACH ROW EXECUTE FUNCTION trap()",
    )
    caught = text(f"SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = {_KEY} AND NOT granted")
    with world.database.connect() as holder:
        holder.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_KEY})")
        try:
            yield lambda: holder.scalar(caught)
        finally:
            holder.invalidate()
    _run(world, "DROP FUNCTION trap CASCADE")
