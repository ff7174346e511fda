"""The built-in planner: a semantic parser from plain English to the tool calls that a model would make."""
