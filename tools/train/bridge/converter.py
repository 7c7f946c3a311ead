"""Runs progsg-convert, from tools/build or from the folder that PROGSG_TOOLS names."""

import os
import subprocess
from pathlib import Path

TOOLS = Path(os.environ.get("PROGSG_TOOLS") or Path(__file__).resolve().parents[2] / "build")


def convert(checkpoint: Path, blob: Path, *options: str) -> Path:
    subprocess.run([TOOLS / "progsg-convert", *options, checkpoint, blob], check=True)
    return blob
