"""One small table, and ways of saving it."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd

from support import clouds

X, Y = clouds(n=40)
FRAME = pd.DataFrame(
    {"length": X[:, 0].round(2), "depth": X[:, 1].round(2), "kind": np.where(Y, "yes", "no")}
)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
HEADER, *BODY = CLEAN.splitlines()


def lines(*parts):
    return "\n".join(parts) + "\n"


def saved(writer, **options):
    content = io.BytesIO()
    getattr(FRAME, writer)(content, **{"index": False} | options)
    return content.getvalue()


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


ROWS = [list(FRAME), *FRAME.to_numpy().tolist()]
SPACED = CLEAN.replace(",", " ").splitlines()
FORMS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned with spaces": FRAME.to_string(index=False),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": saved("to_csv", decimal=","),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no BOM": CLEAN.encode("utf-16-le"),
    "Shift-JIS": ("測定の結果\n" + CLEAN).encode("shift_jis"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "quoted": saved("to_csv", quoting=csv.QUOTE_ALL),
    "title": lines("Survey of 2024", "", HEADER, *BODY),
    "title with commas": lines("Birds, by island, in spring", HEADER, *BODY),
    "padded title": lines("Survey,,", ",,", HEADER, *BODY),
    "settings above": lines("Gain,25", "Operator,AB", "2024", HEADER, *BODY),
    "long preamble": lines(*["# setting, 1", "a note"] * 200, HEADER, *BODY),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "comments": lines(
        "# a, b, c, d", '# 5" lens', HEADER, "# day 1", *BODY[:9], "#2nd day", *BODY[9:]
    ),
    "commented header": lines("# " + HEADER, *BODY),
    "empty rows": lines("", HEADER, "", *BODY[:5], ",,", "  ", *BODY[5:], ",,", ""),
    "trailing empty columns": CLEAN.replace("\n", ",,\n"),
    "trailing comma on rows only": lines(HEADER, *(row + "," for row in BODY)),
    "leading empty column": lines(*("," + row for row in (HEADER, *BODY))),
    "spaces": lines(*(" " + row.replace(",", " , ") + " " for row in (HEADER, *BODY))),
    "label case": CLEAN.replace("yes", "Yes", 2)
    .replace("no\n", "no \n", 3)
    .replace(",no\n", ",NO\n", 1),
    "saved index": saved("to_csv", index=True),
    "label first": FRAME[["kind", "length", "depth"]].to_csv(index=False),
    "xlsx": saved("to_excel"),
    "xlsx with title and notes": workbook(
        notes=[["See overleaf"]], data=[["Survey"], [], *([None, *r] for r in ROWS)]
    ),
    "Parquet": saved("to_parquet"),
    "NumPy's header": lines("# made by a script today", "# " + SPACED[0], *SPACED[1:]),
    "R's row names": FRAME.set_axis(range(1, 41)).to_csv(
        sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC
    ),
    "R's row names between commas": FRAME.rename("s{}".format).to_csv(index_label=False),
    "aligned with an index": FRAME.to_string(),
    "units": lines(HEADER, "mm,cm,name", *BODY),
    "units in brackets": lines(HEADER, "(mm),(mm),-", *BODY),
    "units under a title": lines("Survey", HEADER, "wt%,µg/L,", *BODY),
    "units in a workbook": workbook(a=[["Table S1"], ROWS[0], ["wt%", "ppm"], *ROWS[1:]]),
    "VizieR": lines(
        "#", "#Column,length,(F5.2)", "", HEADER, "d,mag, ", "---,---,--", *BODY, ""
    ).replace(",", "\t"),
    "per cent signs": lines(HEADER, *(row.replace(",", " %,") for row in BODY)),
    "group names above": lines("Bill,Bill,Bird", HEADER, *BODY),
    "a long empty line": lines(HEADER, *BODY, "," * 16_000),
}
