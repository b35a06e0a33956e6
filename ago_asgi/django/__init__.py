"""Chat on a Django site: identity from `django.contrib.auth`, and a template tag. Needs the `django` extra."""

from .auth import from_auth

__all__ = ["from_auth"]
