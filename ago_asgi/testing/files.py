"""Attachments in the stand-in's history, and the addresses from which a browser loads them."""

from typing import Any
from uuid import uuid4

from starlette.responses import Response

from .options import TenantOptions
from .records import SAFE_IMAGE_TYPES, Received
from .wire import Rejection


class Files:
    def __init__(self, options: TenantOptions) -> None:
        self._options = options
        self._stored: dict[str, tuple[bytes, str]] = {}

    def add(self, name: str, content: bytes, content_type: str) -> dict[str, Any]:
        attachment = _describe(name, content_type, len(content))
        self._stored[attachment["id"]] = content, content_type
        address = f"{self._options.base_url or ''}/api/sdk/v1/files/{attachment['id']}"
        return {**attachment, "file_url": address, "is_safe_image": content_type in SAFE_IMAGE_TYPES}

    def uploaded_with(self, request: Received) -> list[dict[str, Any]]:
        return [
            self.add(file.name, request._images[file.sha256], file.content_type or "")
            if file.sha256 in request._images
            else _describe(file.name, file.content_type, file.size)
            for file in request.files
        ]

    def download(self, id: str) -> Response:
        if id not in self._stored:
            raise Rejection(404, "not_found", "No such file.")
        content, content_type = self._stored[id]
        return Response(content, media_type=content_type, headers={"Content-Disposition": "attachment"})


def _describe(name: str, content_type: str | None, size: int) -> dict[str, Any]:
    return {"id": str(uuid4()), "name": name, "content_type": content_type, "file_size": size}
