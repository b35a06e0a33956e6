"""Import a site by the name that a command was given, and find its `Ago`."""

import inspect
import os
import pkgutil
import sys
import traceback
from pathlib import Path
from typing import Any

from ..app import Ago, living_agos
from ..errors import ConfigurationError, quoted


def replace_settings(base_url: str, secret: str, *, enabled: bool) -> None:
    """Set the `AGO_*` variables, so that a site imports whether or not it has any, and uses none of its own."""
    os.environ.update(AGO_BASE_URL=base_url, AGO_SECRET=secret, AGO_ENABLED=str(enabled).lower(), AGO_REDIS_URL="")
    os.environ["AGO_STAND_IN"] = "true"


def load(name: str, example: str) -> Any:
    """The object called `module:name`. If the site's own code fails, its traceback is printed."""
    module, _, attribute = (part.strip() for part in name.partition(":"))
    module = module.removeprefix("./").removesuffix(".py").replace("/", ".")
    if not all(part.isidentifier() for part in f"{module}.{attribute}".split(".")):
        raise ConfigurationError(f"Name a module and something in it, as in {example}, not {quoted(name)}.")
    # As uvicorn does, since a console script does not look in the working directory.
    sys.path.insert(0, str(Path.cwd()))
    try:
        return pkgutil.resolve_name(f"{module}:{attribute}")
    except Exception as error:
        is_misnamed = (isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}.")) or (
            isinstance(error, AttributeError) and module in sys.modules
        )
        if not is_misnamed:
            traceback.print_exc()
        raise ConfigurationError(f"Could not load {module}:{attribute} from {Path.cwd()}: {error}") from None


def load_site(name: str, example: str) -> tuple[Any, list[Ago]]:
    """The app or `Ago` of that name, and each `Ago` that loading it made. A function that makes the app is called."""
    app = load(name, example)
    if inspect.isfunction(app) and all(p.default is not p.empty for p in inspect.signature(app).parameters.values()):
        app = app()
    if not callable(app):
        raise ConfigurationError(f"{name} is a {type(app).__name__}. Name your app, as in {example}.")
    # The app itself cannot be searched: any middleware may hide what it wraps.
    if not (agos := living_agos()):
        raise ConfigurationError(f'Loading {name} made no Ago. Add ago = Ago(...) and app.mount("/ago", ago) to it.')
    return app, agos
