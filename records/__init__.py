"""The one guarded path to data: schemas, policy, `Query` and `Change`."""
