"""Scoring a provider on questions whose answers are known."""

CHANNEL = "evaluation"
