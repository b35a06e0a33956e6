"""Write the TypeScript declarations of the page API and the helpers into a front-end project."""

from pathlib import Path

from ..config.settings import clean_path
from ..errors import ConfigurationError, quoted
from . import bundled

_NAME = "ago.d.ts"


def write_declarations(folder: Path, prefix: str) -> Path:
    """Return the file that was written. One from an earlier release is replaced, and any other is left alone."""
    text = (bundled("static") / _NAME).read_text(encoding="utf-8")
    text = text.replace('declare module "*/ago/', f'declare module "*{clean_path("--prefix", prefix)}/')
    header = text.partition("\n")[0].encode()
    target = folder / _NAME
    try:
        if target.exists() and not target.read_bytes().startswith(header):
            raise ConfigurationError(f"{quoted(str(target))} was not written by this command. Move it first.")
        folder.mkdir(parents=True, exist_ok=True)
        target.write_text(text, encoding="utf-8")
    except OSError as error:
        raise ConfigurationError(f"Could not write {quoted(str(target))}: {error.strerror}.") from None
    return target
