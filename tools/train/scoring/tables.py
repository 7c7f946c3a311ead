"""Prints figures as a table, with a row for each name."""

import numpy as np

DECIMALS = {"designs": 0, "median": 1, "coverage": 1}


def print_table(rows: list[tuple[str, dict[str, float]]]) -> None:
    width = max(len(name) for name, _ in rows)
    print(" " * width + "".join(f"{heading:>9}" for heading in rows[0][1]))
    for name, figures in rows:
        cells = (
            "-" if np.isnan(value) else f"{value:.{DECIMALS.get(heading, 3)}f}"
            for heading, value in figures.items()
        )
        print(name.ljust(width) + "".join(f" {cell:>8}" for cell in cells))
