"""Writes the samples beside it, with the libraries that users write their tables with."""

import datetime as dt
from decimal import Decimal
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import xlwt

HERE = Path(__file__).parent
MOMENT = dt.datetime(2024, 3, 5, 18, 30, 1, 250001)
rows = pd.DataFrame({"formula": ["MgO", "GaN"] * 100, "gap": [7.8, None] * 100})
for codec in ["snappy", "gzip", "brotli", "lz4", "zstd"]:
    version = "2.0" if codec in ["gzip", "lz4"] else "1.0"
    options = {"data_page_version": version, "row_group_size": 150}
    rows.to_parquet(HERE / f"pandas_{codec}.parquet", compression=codec, **options)
pl.from_pandas(rows).write_parquet(HERE / "polars.parquet")

typed = {
    "formula": pa.array(["MgO", "GaN"]).dictionary_encode(),
    "small": pa.array([-3, None], pa.int8()),
    "hash": pa.array([2**64 - 1, 0], pa.uint64()),
    "single": pa.array([0.1, float("-inf")], pa.float32()),
    "price": pa.array([Decimal("-0.05"), Decimal("12.50")]),
    "day": pa.array([dt.date(1850, 1, 2), dt.date(9999, 12, 31)]),
    "nanos": pa.array([1, None], pa.timestamp("ns")),
    "zoned": pa.array([0, None], pa.timestamp("ms", "Asia/Tokyo")),
    "time": pa.array([dt.time(6, 5), None]),
    "elements": pa.array([["Mg", "O"], None]),
    "cell": pa.array([{"a": 4.2, "n": 4}, None]),
    "nothing": pa.array([None, None]),
}
pq.write_table(pa.table(typed), HERE / "typed.parquet", store_schema=False)
pq.write_table(
    pa.table({"formula": ["MgO"], "at": [MOMENT]}), HERE / "spark.parquet", flavor="spark"
)
long = pa.table({"formula": ["MgO"], "note": ["x" * 3_000_000]})
pq.write_table(long, HERE / "expands.parquet", compression="brotli", write_statistics=False)

book = xlwt.Workbook()
sheet = book.add_sheet("List")
raised = xlwt.easyfont("escapement superscript")
lowered = xlwt.easyfont("escapement subscript")
sheet.write(0, 0, "formula")
sheet.write(0, 1, "note")
# Longer than one record, so that the strings after it are in the next.
sheet.write(1, 1, "é" * 5000 + "α" * 5000)
sheet.write_rich_text(1, 0, ["TiO", ("2", lowered), ("1", raised)])
sheet.write_rich_text(2, 0, ["Fe", ("2+", raised), ("TiO3", xlwt.easyfont("bold on"))])
sheet.write(3, 0, "KCl")
sheet.write(3, 1, xlwt.Formula("1+1"))
book.save(HERE / "rich.xls")
