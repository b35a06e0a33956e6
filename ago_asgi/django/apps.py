"""What Django loads when `ago_asgi.django` is in `INSTALLED_APPS`."""

from django.apps import AppConfig

from .connections import manage_connections


class AgoConfig(AppConfig):
    name = "ago_asgi.django"
    label = "ago_asgi"
    verbose_name = "AGO chat"

    def ready(self) -> None:
        manage_connections()
