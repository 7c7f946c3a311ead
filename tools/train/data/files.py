"""Writes a file so that an interrupt, a full disk or a second writer never leaves a part of it."""

import os
from pathlib import Path


def write_atomically(path: Path, data: bytes) -> None:
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def check_place(path: Path) -> None:
    """For a long job to fail before its work, and not after it."""
    if not path.parent.is_dir():
        raise ValueError(f"there is no folder {path.parent}")
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} is no plain file; choose another name")
