"""Steward's own tables, their migrations, and transactions on the database that holds them."""
