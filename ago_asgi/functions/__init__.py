"""The host's Python that takes part in a turn: server functions, server context and hooks."""
