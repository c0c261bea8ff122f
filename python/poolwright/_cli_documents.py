"""`-o csv` and `-o html`."""

import sys

from ._results import _Result


def document(result: _Result, output: str) -> str:
    if output == "csv":
        from ._records import table_of
        from ._sheets import csv_of

        return csv_of(table_of(result))
    from ._page import NO_PICTURES, lacks_pictures, page

    if lacks_pictures(result) and sys.stderr:
        print(f"poolwright: {NO_PICTURES}", file=sys.stderr)
    return page(result)
