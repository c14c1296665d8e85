"""Every result as a row of a CSV file, in which text is never taken for a formula."""

import csv
import json
import re
from collections.abc import Mapping
from pathlib import Path

from vic_graph.evaluation.analysis.rows import flat_rows
from vic_graph.evaluation.report.files import writing
from vic_graph.evaluation.runs.folder import Run

# assets/spreadsheet.js has the same rule. A plain number such as -3 is no formula.
_FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?\Z)([\t\r]|\s*[=+\-@＝＋－＠])")


def write_csv(runs: Mapping[str, Run], path: Path) -> None:
    """With several runs, the first column names each row's folder."""
    tables = {label: flat_rows(run) for label, run in runs.items()}
    columns = list(dict.fromkeys(name for rows in tables.values() if rows for name in rows[0]))
    several = len(runs) > 1
    # Excel needs the byte order mark to read UTF-8.
    with writing(path, ".csv", encoding="utf-8-sig") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(csv_cell, ["run"] * several + columns))
        for label, rows in tables.items():
            for row in rows:
                writer.writerow(map(csv_cell, [label] * several + [row.get(c) for c in columns]))


def csv_cell(value: object) -> object:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
