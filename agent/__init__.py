"""One turn of a conversation: the runner, its events, gates, tools and providers."""
