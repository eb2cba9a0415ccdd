"""Time `read_table` against `pandas.read_csv` with the right arguments, on generated tables.

Run `python -m benchmarks.read_table`.
"""

import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from course_lib.datasets import read_table

ROW_COUNTS = (100_000, 1_000_000)
REPEAT_COUNT = 5
# Name -> the title above the table, and the arguments that pandas needs.
FORMATS: dict[str, tuple[str, dict[str, Any]]] = {
    "comma": ("", {}),
    "title, semicolon, decimal comma": ("Sales\n\n", {"sep": ";", "decimal": ",", "skiprows": 2}),
    "thousands separators": ("", {"thousands": ","}),
}


def generate_table(row_count: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": np.arange(row_count),
            "town": rng.choice(["Orléans", "Sète, sud", "Évry", "Nice"], row_count),
            "price": rng.normal(5000, 1000, row_count).round(2),
            "weight": np.where(
                rng.random(row_count) < 0.05, np.nan, rng.integers(99, size=row_count)
            ),
            "day": rng.choice(pd.date_range("2024-01-01", "2024-12-31").astype(str), row_count),
        }
    )


def measure_format(path: Path, row_count: int, name: str) -> list[float]:
    """Return the minimum CPU seconds of `read_table` and of pandas, run alternately."""
    title, arguments = FORMATS[name]
    table = generate_table(row_count)
    if "thousands" in arguments:
        table["price"] = table["price"].map("{:,.2f}".format)
    sep, decimal = arguments.get("sep", ","), arguments.get("decimal", ".")
    path.write_text(
        title + table.to_csv(index=False, sep=sep, decimal=decimal), "utf-8", newline=""
    )
    readers = [partial(read_table, path), partial(pd.read_csv, path, **arguments)]
    pd.testing.assert_frame_equal(readers[0](), readers[1]())
    seconds = np.empty((REPEAT_COUNT, len(readers)))
    for repeat, index in np.ndindex(seconds.shape):
        start = time.process_time()
        readers[index]()
        seconds[repeat, index] = time.process_time() - start
    return seconds.min(axis=0).tolist()


def main() -> None:
    print("| Rows | Format | read_table | pandas | Ratio |\n|--:|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as directory:
        for row_count in ROW_COUNTS:
            for name in FORMATS:
                actual, reference = measure_format(Path(directory, "table.csv"), row_count, name)
                times = f"{actual:.3f} s | {reference:.3f} s | {actual / reference:.2f}"
                print(f"| {row_count:,} | {name} | {times} |", flush=True)


if __name__ == "__main__":
    main()
