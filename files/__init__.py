"""People's files, read into records."""
