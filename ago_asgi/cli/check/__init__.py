"""`ago-asgi check`: try a tenant, or a deployed mount, as a visitor would, and say how to fix what fails."""
