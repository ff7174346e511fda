"""What writes the replies: a language model, or the built-in planner."""
