"""The old name, until screening/ has moved to `Registry`."""

from .registry import Registry

Hooks = Registry
