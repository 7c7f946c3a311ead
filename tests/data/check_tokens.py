"""Checks that the preprocessor's tokens equal `cc -E`'s on every kernel, with empty stand-ins for
the headers that are not beside it, and that the front end finds each top function unaided.

check_tokens.py DATA
"""

import csv
import re
import subprocess
import tempfile
from pathlib import Path

import checks

TOKEN = re.compile(
    r"""\.?\d(?:[eEpP][+-]|[\w.])*|\w+|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
    r"|<<=|>>=|\.\.\.|->|\+\+|--|<<|>>|&&|\|\||::|[-+*/%&|^<>=!]=|\S"
)
PATTERNS = (
    "hlsyn/sources/*.c",
    "hlsyn-vitis/sources/*/*.cpp",
    "gnosis/ApplicationDataset/*/*.c*",
    "sisyphus/*/*/*.c*",
)


# What the front end's own <stdint.h> gives the kernels that use it
STDINT = ("-DUINT16_C(x)=x", "-DUINT64_C(x)=x##UL", "-DUINT64_MAX=18446744073709551615u")


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, encoding="latin-1").stdout


def compiler_tokens(source, stand_ins):
    for file in (source, *source.parent.glob("*.h")):
        for name in re.findall(r'#\s*include\s*[<"]([^>"]+)', file.read_text("latin-1")):
            (stand_ins / name).parent.mkdir(parents=True, exist_ok=True)
            (stand_ins / name).touch()
    language = "c" if source.suffix == ".c" else "c++"
    flags = ("-w", "-E", "-P", "-nostdinc", "-D__SYNTHESIS__", "-x", language, "-I", stand_ins)
    return TOKEN.findall(re.sub(r"(?m)^\s*#.*", "", output("cc", *flags, *STDINT, source)))


def main(data):
    with (data / "gnosis/ApplicationInformation.csv").open() as file:
        tops = {row["app_name"]: row["top_level_function"] for row in csv.DictReader(file)}
    sources = [source for pattern in PATTERNS for source in sorted(data.glob(pattern))]
    tokens = named = 0
    with tempfile.TemporaryDirectory() as scratch:
        show = Path(scratch) / "show"
        output("cc", "-o", show, Path(__file__).resolve().parents[1] / "show_syntax.c", "-lm")
        for source in sources:
            theirs = compiler_tokens(source, Path(scratch) / "include")
            tokens += len(theirs)
            if " ".join(theirs) != output(show, "lexemes", source).strip():
                yield False, f"{source}: the tokens differ"
            top = output(show, "tree", source).partition("(")[0]
            named += source.parent.name in tops
            if top != tops.get(source.parent.name, top):
                yield False, f"{source}: the top function is {tops[source.parent.name]}, not {top}"
    yield bool(sources), f"{len(sources)} kernels: {tokens} tokens, {named} top functions compared"


if __name__ == "__main__":
    checks.run(main, __doc__)
