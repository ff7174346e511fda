"""Pins: questions that a user keeps on the dashboard, each answered afresh with no model call."""
