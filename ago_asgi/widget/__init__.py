"""What a page loads: the script tag, and the files behind it."""

from pathlib import Path


def bundled(folder: str) -> Path:
    """A wheel carries `static` and `templates` inside the package; a checkout keeps them beside it."""
    package = Path(__file__).parent.parent
    return package / folder if (package / folder).is_dir() else package.parent / folder
