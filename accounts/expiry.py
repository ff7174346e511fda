"""Sign-ins, links, spent vouchers and counts of wrong passwords that no longer have any effect."""

from accounts.embedding import REMEMBERED_FOR
from accounts.throttle import clear_lapsed_attempts
from models.embedding import SpentVoucher
from models.expiry import delete_lapsed
from models.tenancy import Invitation, SignIn
from records.gateway import Records


def clear_lapsed_credentials(records: Records) -> None:
    database, now = records.database, records.clock()
    delete_lapsed(database, SignIn, SignIn.expires_at < now)
    delete_lapsed(database, Invitation, Invitation.expires_at < now)
    delete_lapsed(database, SpentVoucher, SpentVoucher.spent_at < now - REMEMBERED_FOR)
    with database.write() as session:
        clear_lapsed_attempts(session, now)
