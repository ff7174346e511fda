"""Compiles the queries that compute: formulas, related rows, groups, and queries over other queries."""
