"""Reads each file's needed fields with Polars and with DuckDB.

The peers only bring the fields into columns. They do not split lists, fold hashtags or resolve reposts.
"""

from collections.abc import Callable
from pathlib import Path

import duckdb
import polars as pl

NUMBERS = "time BIGINT, user BIGINT, hashtags VARCHAR, repost_of BIGINT, mentions VARCHAR"
V1_ENTITIES = "entities STRUCT(hashtags STRUCT(text VARCHAR)[], user_mentions STRUCT(id BIGINT)[])"
V2_TWEET = (
    "STRUCT(id BIGINT, created_at VARCHAR, author_id BIGINT, referenced_tweets STRUCT(type VARCHAR, id BIGINT)[],"
    " entities STRUCT(hashtags STRUCT(tag VARCHAR)[], mentions STRUCT(id BIGINT)[]))"
)
ACCOUNT = "STRUCT(acct VARCHAR, url VARCHAR)"
TAGS = "tags STRUCT(name VARCHAR)[]"

# The fields of each JSON file, as the members of a DuckDB struct.
JSON_FIELDS = {
    "posts.jsonl": NUMBERS,
    "twitter-v1.jsonl": (
        "id BIGINT, created_at VARCHAR, user STRUCT(id BIGINT, time_zone VARCHAR, location VARCHAR),"
        f" {V1_ENTITIES}, retweeted_status STRUCT(user STRUCT(id BIGINT), {V1_ENTITIES})"
    ),
    "twitter-v2.jsonl": (
        f"data {V2_TWEET}[],"
        f" includes STRUCT(tweets {V2_TWEET}[], users STRUCT(id BIGINT, username VARCHAR, location VARCHAR)[])"
    ).replace("BIGINT", "VARCHAR"),
    "mastodon.json": (
        f"uri VARCHAR, created_at VARCHAR, account {ACCOUNT}, {TAGS}, mentions {ACCOUNT}[],"
        f" reblog STRUCT(account {ACCOUNT}, {TAGS})"
    ),
    "bluesky.jsonl": (
        "did VARCHAR, time_us BIGINT, commit STRUCT(operation VARCHAR, collection VARCHAR, rkey VARCHAR,"
        " record STRUCT(subject VARCHAR, facets STRUCT(features STRUCT(tag VARCHAR, did VARCHAR)[])[]))"
    ),
}


def with_polars(path: Path) -> Callable[[], object]:
    if path.name in JSON_FIELDS:
        empty = duckdb.sql(f"SELECT unnest(NULL::STRUCT({JSON_FIELDS[path.name]}))")
        assert empty is not None
        schema = empty.pl().schema
        read = pl.read_json if path.suffix == ".json" else pl.read_ndjson
        return lambda: read(path, schema=schema)
    if path.suffix == ".parquet":
        return lambda: pl.read_parquet(path)
    if path.suffix == ".dat":
        entries = (
            pl.col("line").str.split(" ").list.slice(1).explode().str.split_exact(",", 1).struct.unnest()
        )
        return lambda: pl.read_lines(path).select(entries).cast(pl.Int64)
    if path.name == "posts-text.csv":
        return lambda: pl.read_csv(path, try_parse_dates=True).with_columns(
            pl.col("text").str.extract_all(r"#\w+")
        )
    return lambda: pl.scan_csv(path / "*.csv" if path.is_dir() else path).collect()


def with_duckdb(path: Path) -> Callable[[], object]:
    columns = "*"
    if path.name in JSON_FIELDS:
        members = duckdb.sqltype(f"STRUCT({JSON_FIELDS[path.name]})").children
        types = {name: str(kind) for name, kind in members}
        source = f"read_json($path, columns = {types})"
    elif path.suffix == ".parquet":
        source = "read_parquet($path)"
        # A count alone would be answered from the file's statistics.
        columns = "nullif(hash(COLUMNS(*)), 0)"
    elif path.suffix == ".dat":
        lines = "read_csv($path, header = false, delim = '|', max_line_size = 67108864)"
        source = f"(SELECT string_split(unnest(string_split(column0, ' ')[2:]), ',') AS entry FROM {lines})"
        columns = "entry[1]::BIGINT AS time, entry[2]::BIGINT AS actor"
    else:
        source = "read_csv($path)"
        if path.name == "posts-text.csv":
            columns = r"created_at, user_id, regexp_extract_all(text, '#\w+')"
    # Counting each column makes it read them all and keep none.
    query = f"SELECT count(COLUMNS(*)) FROM (SELECT {columns} FROM {source})"
    return lambda: duckdb.execute(query, {"path": str(path / "*.csv" if path.is_dir() else path)}).fetchall()
