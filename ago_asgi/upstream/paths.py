"""Build a path to AGO from ids that no route pattern has checked."""

from urllib.parse import quote

from .client import API


def api_path(*segments: str) -> str:
    """Each segment stays one segment, even one that is all dots."""
    return API + "".join(f"/{quote(segment, safe='', errors='replace').replace('.', '%2E')}" for segment in segments)
