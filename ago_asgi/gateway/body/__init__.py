"""Read a request's body within its limits."""
