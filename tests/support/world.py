"""A real app on a real database, and the people who use it."""

import threading
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from cheroot.wsgi import Server
from jinja2 import BytecodeCache
from sqlalchemy import event
from sqlalchemy.util import LRUCache

from accounts.principals import principal_for
from accounts.tenancy import DEFAULT_DOMAIN, DEFAULT_TENANT, Address, ensure_tenant
from accounts.users import NewUser, add_user
from app import create_app
from blueprints.services import services
from models import jsontext
from records.change import Origin
from records.document import read_document
from records.store import apply_document
from tests.support.postgres import HOMES


class Clock:
    """Stands still until it is moved. It starts on a Wednesday."""

    def __init__(self):
        self.now = datetime(2026, 7, 15, 12, 0, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


class _Compiled(BytecodeCache):
    """Spares each test's app the compiling of every template."""

    def __init__(self):
        self._kept = {}

    def load_bytecode(self, bucket):
        bucket.code = self._kept.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        self._kept[bucket.key, bucket.checksum] = bucket.code


_TEMPLATES = _Compiled()
_STATEMENTS = LRUCache(1000)


class World:
    def __init__(self, settings, clock=None):
        self.settings = settings = replace(settings, database_url=settings.database_url or HOMES.url_for(settings.home))
        self.clock = clock or Clock()
        self.app = create_app(settings, self.clock)
        self.app.jinja_env.bytecode_cache = _TEMPLATES
        self.services = services(self.app)
        self.database = self.services.database
        self.database.engine.update_execution_options(compiled_cache=_STATEMENTS)
        if self.database.is_sqlite:
            # No test cuts the power, and waiting for the disk would take a good part of the suite's time.
            self.database.engine.dispose()
            event.listen(self.database.engine, "connect", lambda sqlite, _: sqlite.execute("PRAGMA synchronous = OFF"))
        self.client = self.app.test_client()

    def close(self):
        self.services.records.indexer.wait()
        self.database.engine.dispose()

    def apply(self, document, domain=DEFAULT_DOMAIN, **options):
        with self.database.write() as session:
            stored, _ = ensure_tenant(session, Address(domain))
            return apply_document(session, stored.id, read_document(document), **options)

    def user(self, email, role, tenant=DEFAULT_TENANT, domain=DEFAULT_DOMAIN, **details):
        """`details` are those of `NewUser`. Give a password only where it is used: hashing is slow."""
        with self.database.write() as session:
            user = add_user(session, Address(domain, tenant), NewUser(email, role, **details))
        return Person(self, user.id, user.tenant_id)

    @contextmanager
    def serving(self):
        """The app's address on loopback."""
        server = Server(("127.0.0.1", 0), self.app, numthreads=12, shutdown_timeout=2)
        server.expiration_interval = 0.05
        server.prepare()
        thread = threading.Thread(target=server.serve, daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.bind_addr[1]}"
        finally:
            server.stop()
            thread.join()


class Person:
    def __init__(self, world, user_id, tenant_id):
        self.world = world
        self.user_id = user_id
        self.tenant_id = tenant_id
        self.token = world.services.sign_ins.open_for_api(self.principal).access_token

    @property
    def principal(self):
        with self.world.database.read() as session:
            return principal_for(session, self.user_id, self.tenant_id)

    @property
    def view(self):
        return self.world.services.records.view(self.principal)

    @contextmanager
    def writing(self):
        principal = self.principal
        with self.world.database.write() as session:
            yield self.world.services.records.writer(session, principal)

    def create(self, entity, *records):
        """The records as they were stored."""
        with self.writing() as writer:
            return writer.apply(writer.plan_create(entity, records), Origin("test")).items

    def fill(self, entity, names, *rows):
        """Stores rows under the space-separated field names, and returns their uuids."""
        records = self.create(entity, *(dict(zip(names.split(), row, strict=True)) for row in rows))
        return [each["uuid"] for each in records]

    def request(self, method, path, body=None, **options):
        data = None if body is None else jsontext.dumps(body)
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        return self.world.app.test_client().open(path, method=method, data=data, headers=headers, **options)

    def post(self, path, body=None, status=200):
        """The JSON answer, with its decimals exact."""
        response = self.request("POST", path, body)
        assert response.status_code == status, response.text
        return jsontext.loads(response.data)

    def invoke(self, tool, /, **arguments):
        return self.post(f"/ai/v1/tools/{tool}/invoke", {"arguments": arguments})["result"]

    def chat(self, message, status=200, **extra):
        return self.post("/ai/v1/chat", {"message": message, **extra}, status)

    def stream(self, message, **extra):
        """The stream's events, read only as they are asked for."""
        with self.request("POST", "/ai/v1/chat", {"message": message, "stream": True, **extra}) as response:
            assert response.mimetype == "text/event-stream", response.text
            for frame in response.response:
                yield jsontext.loads(frame[6:]) if frame.startswith(b"data: ") else {"type": "comment"}

    def confirm(self, reply, approved=True, status=200, **extra):
        gate = {"session_id": reply["session_id"], "gate_id": reply["confirmation"]["gate_id"]}
        return self.post("/ai/v1/loop/confirm", {**gate, "approved": approved, **extra}, status)
