"""Writing result files."""

import os
import tempfile
from pathlib import Path

from weir.errors import InputError


def prepare_folder(folder: Path) -> None:
    """Makes the folder and tries it, so that a bad one is refused before the work and not after."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"cannot write to '{folder}': {cause}") from None


def write_atomically(path: Path, text: str) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_text(text, encoding="utf-8", errors="replace")
        partial.replace(path)
    except OSError as error:
        raise InputError(f"cannot write '{path}': {error.strerror}") from None
    finally:
        partial.unlink(missing_ok=True)
