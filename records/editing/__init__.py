"""An administrator's changes to schemas and policies, one piece at a time."""
