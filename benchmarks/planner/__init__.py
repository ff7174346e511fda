"""Trains the planner's ranker, and measures it on databases that it has not seen."""
