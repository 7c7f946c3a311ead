"""Prints figures as a table, with a row for each name."""

import numpy as np

DECIMALS = {"designs": 0, "median": 1, "coverage": 1}


def print_table(rows: list[tuple[str, dict[str, float]]]) -> None:
    width = max(len(name) for name, _ in rows)
    columns = {heading: max(8, len(heading)) for heading in rows[0][1]}
    print(" " * width + "".join(f" {heading:>{size}}" for heading, size in columns.items()))
    for name, figures in rows:
        cells = (
            ("-" if np.isnan(value) else f"{value:.{DECIMALS.get(heading, 3)}f}").rjust(
                columns[heading]
            )
            for heading, value in figures.items()
        )
        print(name.ljust(width), *cells)
