"""Custom agents: an administrator's settings for the one runner, and a data scope that narrows each caller's view."""
