"""Who is asking: tenancy, users, passwords and tokens."""
