import io
from random import Random

from earwitness.domain.errors import InputError
from earwitness.formats.ratings.sheet_columns import columns_of, split_at_once
from earwitness.formats.sheets import grids
from earwitness.formats.source import Source

PLAIN = ["a", "b c", "", "", " ", " d ", "NA", "007", "1.0", "é", "item", "#", "\\"]
ODD = ['"x,y"', '"x""y"', ' "q" ', '"q"r', 'q"r', '"', '"two\nlines"', "\t", ",", "\0", "\x1a", "\ufeff", "\x0c", "\r"]


def sheet_of(text):
    data = text.encode()
    (grid,) = grids(Source("r.csv", len(data), lambda: io.BytesIO(data), chosen_encoding="utf-8"), is_header)
    return grid.under(is_header)


def is_header(keys):
    return list(keys) == ["item", "rater", "value"]


def outcome(read, sheet):
    try:
        return read(sheet)
    except InputError as error:
        return str(error)


def by_columns(sheet):
    columns, lines = columns_of(sheet)
    return [(f"row {line}", cells) for line, *cells in zip(lines, *columns, strict=True)]


def by_rows(sheet):
    return [(place, list(cells.values())) for place, cells in sheet.rows()]


def random_file(random):
    delimiter = random.choice(",;\t|")
    header = delimiter.join(["item", "rater", "value"])
    lines = [*random.choice([[], [], ["Title", ""], ['"Two', 'lines"']]), header]
    for _ in range(random.randrange(6)):
        cells = [
            random.choice(ODD if random.random() < 0.08 else PLAIN) for _ in range(random.choice([0, 1, 4, *[3] * 12]))
        ]
        lines.append(header if random.random() < 0.05 else delimiter.join(cells))
    return random.choice(["\n", "\r\n"]).join(lines) + random.choice(["", "\n", "\n\n"])


def test_columns_hold_the_same_cells_and_raise_the_same_errors_as_rows():
    random = Random(1)
    at_once = 0
    for _ in range(150):
        text = random_file(random)
        sheet = outcome(sheet_of, text)
        if sheet is None or isinstance(sheet, str):
            continue
        assert outcome(by_columns, sheet) == outcome(by_rows, sheet), repr(text)
        at_once += split_at_once(sheet) is not None
    assert at_once > 50
