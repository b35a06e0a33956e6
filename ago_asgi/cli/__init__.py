"""The `ago-asgi` command."""
