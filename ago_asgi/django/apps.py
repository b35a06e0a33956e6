"""What Django loads when `ago_asgi.django` is in `INSTALLED_APPS`."""

from django.apps import AppConfig

from .callbacks import run_callbacks_as_views


class AgoConfig(AppConfig):
    name = "ago_asgi.django"
    label = "ago_asgi"
    verbose_name = "AGO chat"

    def ready(self) -> None:
        run_callbacks_as_views()
