"""Writing queries and their inputs, and reading their results."""

import csv
import io

import yaml


def as_csv(rows, names=None):
    text = io.StringIO()
    writer = csv.DictWriter(text, names or list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def write_query(weir, **sections):
    return weir.write("query.yaml", yaml.safe_dump(sections, sort_keys=False))


def number_or_text(cell):
    for kind in (int, float):
        try:
            return kind(cell)
        except ValueError:
            pass
    return cell


def results(run, name):
    with (run.out / f"{name}.csv").open(newline="", encoding="utf-8") as file:
        return [{key: number_or_text(cell) for key, cell in row.items()} for row in csv.DictReader(file)]
