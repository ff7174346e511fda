"""The sample company: a wholesaler of café supplies with two branches, each a tenant."""

from dataclasses import dataclass, field
from pathlib import Path

from accounts.principals import console_principal, principal_for
from accounts.tenancy import Address
from accounts.users import NewUser, add_user
from agent.custom.settings import AgentSettings
from agent.custom.store import Builder
from agent.pins.board import Board
from blueprints.services import SampleUser, Services
from files.exports import Drawing
from models import jsontext
from records.document import parse_document
from records.principal import DOMAIN_ADMIN
from records.query_json import read_any_query
from records.store import apply_document
from steward.demo.generator import Generator

# For the API. It opens nothing but the demo's own database, which is thrown away when the demo stops.
PASSWORD = "steward-demo"
# Model-written, about the Harbor branch as its administrator sees it. Each has the plain SQL that gives its answer.
QUESTIONS = Path(__file__).parent / "questions.jsonl"

_CUSTOMERS = {"harbor": 140, "summit": 40}


@dataclass(frozen=True)
class _Account:
    sample: SampleUser
    role: str
    tenant: str
    attributes: dict[str, str] = field(default_factory=dict)


_ACCOUNTS = (
    _Account(
        SampleUser("admin@harbor.example", "Administrator", "Everything at the Harbor branch, costs and margins too."),
        DOMAIN_ADMIN,
        "harbor",
    ),
    _Account(
        SampleUser(
            "sales@harbor.example", "Sales, North", "Northern customers and their orders. No costs, no tickets."
        ),
        "sales",
        "harbor",
        {"region": "North"},
    ),
    _Account(
        SampleUser("support@harbor.example", "Support", "Their own tickets, and customers without credit limits."),
        "support",
        "harbor",
    ),
    _Account(
        SampleUser(
            "sales@summit.example", "Sales at Summit", "Another tenant: the same role, and none of the same records."
        ),
        "sales",
        "summit",
        {"region": "Central"},
    ),
)

SAMPLE_USERS = tuple(account.sample for account in _ACCOUNTS)


def build_company(services: Services) -> None:
    """Fills an empty database, through the same checks as any other write."""
    document = parse_document((Path(__file__).parent / "company.json").read_bytes())
    with services.database.write() as session:
        users = []
        for account in _ACCOUNTS:
            new = NewUser(
                account.sample.email, account.role, PASSWORD, account.sample.label, attributes=account.attributes
            )
            users.append(add_user(session, Address(tenant=account.tenant), new))
        admin = next(user for user in users if user.role == DOMAIN_ADMIN)
        apply_document(session, admin.domain_id, document)
        for tenant, customers in _CUSTOMERS.items():
            writer = services.records.writer(session, console_principal(session, Address(tenant=tenant)))
            Generator(writer, [f"support@{tenant}.example", f"returns@{tenant}.example"]).fill(customers)
        principal = principal_for(session, admin.id, admin.tenant_id)
        everyone = [principal_for(session, user.id, user.tenant_id) for user in users]
    pins = jsontext.loads((Path(__file__).parent / "pins.json").read_bytes())
    for person in everyone:
        for pin in reversed(pins[person.role]):
            drawing = None if pin["kind"] in ("number", "table") else Drawing(pin["kind"])
            Board(services.records, person).add(read_any_query(pin["query"]), pin["kind"], drawing, pin["title"])
    builder = Builder(services.records, principal)
    for settings in jsontext.loads((Path(__file__).parent / "agents.json").read_bytes()):
        builder.create(AgentSettings.model_validate(settings))
