"""Attachments in the stand-in's history, and the addresses from which they are loaded."""

from typing import Any
from uuid import uuid4

from starlette.responses import Response

from .options import TenantOptions
from .records import Received
from .wire import Rejection

SAFE_IMAGE_TYPES = ("image/jpeg", "image/png", "image/gif", "image/webp")


class Files:
    def __init__(self, options: TenantOptions) -> None:
        self._options = options
        self.stored: dict[str, tuple[bytes, str]] = {}

    def add(self, name: str, content: bytes, content_type: str) -> dict[str, Any]:
        attachment: dict[str, Any] = {
            "id": str(uuid4()),
            "name": name,
            "content_type": content_type,
            "file_size": len(content),
        }
        self.stored[attachment["id"]] = content, content_type
        address = f"{self._options.base_url or ''}/api/sdk/v1/files/{attachment['id']}"
        return {**attachment, "file_url": address, "is_safe_image": content_type in SAFE_IMAGE_TYPES}

    def uploaded_with(self, request: Received) -> list[dict[str, Any]]:
        return [
            self.add(file.name, request._contents[file.sha256], file.content_type or "application/octet-stream")
            for file in request.files
        ]

    def download(self, id: str) -> Response:
        if id not in self.stored:
            raise Rejection(404, "not_found", "No such file.")
        content, content_type = self.stored[id]
        return Response(content, media_type=content_type, headers={"Content-Disposition": "attachment"})
