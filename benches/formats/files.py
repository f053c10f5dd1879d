"""Writes the files that are timed. The same names always give the same files."""

import gzip
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
import records

FOLLOW_ROWS = 20_000_000
POST_ROWS = 5_000_000


def follows(rows: int, digits: int = 10) -> pl.DataFrame:
    random = np.random.default_rng(1)
    ids = random.integers(10 ** (digits - 1), 9 * 10 ** (digits - 1), 500_000)
    return pl.DataFrame({"follower": random.choice(ids, rows), "followee": random.choice(ids, rows)})


def posts(rows: int) -> pl.DataFrame:
    """A third are reposts, a fifth mention someone, and one in ten has two hashtags."""
    random = np.random.default_rng(2)
    table = follows(rows).with_columns(
        time=1_700_000_000 + pl.int_range(rows) // 4,
        tag=pl.Series(random.zipf(1.3, rows) % 100_000),
        chance=pl.Series(random.random(rows)),
    )
    chance = pl.col("chance")
    return table.select(
        "time",
        user="follower",
        hashtags=pl.when(chance < 0.1)
        .then(pl.format("tag{} news", "tag"))
        .otherwise(pl.format("tag{}", "tag")),
        repost_of=pl.when(chance > 0.67).then("followee"),
        mentions=pl.when(chance < 0.2).then(pl.col("followee").cast(pl.String)),
    )


def posts_with_text(rows: int) -> pl.DataFrame:
    text = pl.format('Some "words", then #{} and more, as in https://example.org/a1b2c3', "hashtags")
    return posts(rows).select(
        created_at=pl.from_epoch("time").dt.strftime("%FT%TZ"), user_id="user", text=text
    )


def write_json(path: Path, record: Callable[[int], records.Record], count: int, array: bool = False) -> None:
    lines = (json.dumps(record(number), separators=(",", ":")) for number in range(count))
    path.write_text("[" + ",".join(lines) + "]" if array else "\n".join(lines) + "\n")


def write_timelines(path: Path) -> None:
    entries = posts(POST_ROWS).select(
        hashtag=pl.col("hashtags").str.replace(" .*", ""), entry=pl.format("{},{}", "time", "user")
    )
    lines = entries.group_by("hashtag", maintain_order=True).agg(pl.col("entry").str.join(" "))
    lines.write_csv(path, separator=" ", include_header=False, quote_style="never")


def write_small_files(path: Path) -> None:
    path.mkdir()
    for number, part in enumerate(posts(1_000_000).iter_slices(1_000)):
        part.write_csv(path / f"{number:04}.csv")


WRITERS: dict[str, Callable[[Path], object]] = {
    "follows.csv": lambda path: follows(FOLLOW_ROWS).write_csv(path),
    "follows-19-digits.csv": lambda path: follows(FOLLOW_ROWS // 2, 19).write_csv(path),
    "follows-dids.csv": lambda path: (
        follows(FOLLOW_ROWS // 4, 19)
        .select(("did:plc:abcde" + pl.all().cast(pl.String)).name.keep())
        .write_csv(path)
    ),
    "follows.csv.gz": lambda path: path.write_bytes(
        gzip.compress(follows(FOLLOW_ROWS // 4).write_csv().encode(), 1)
    ),
    "follows.csv.zst": lambda path: follows(FOLLOW_ROWS // 2).write_csv(path, compression="zstd"),
    "follows.parquet": lambda path: follows(FOLLOW_ROWS).write_parquet(path),
    "posts.csv": lambda path: posts(POST_ROWS).write_csv(path),
    "posts-quoted.csv": lambda path: posts(POST_ROWS).write_csv(path, quote_style="always"),
    "posts-text.csv": lambda path: posts_with_text(POST_ROWS // 2).write_csv(path),
    "posts-1000-files": write_small_files,
    "posts.parquet": lambda path: posts(POST_ROWS * 2).write_parquet(path),
    "posts.jsonl": lambda path: posts(POST_ROWS // 2).write_ndjson(path),
    "twitter-v1.jsonl": lambda path: write_json(path, records.twitter_v1, 60_000),
    "twitter-v2.jsonl": lambda path: write_json(path, records.twitter_v2_page, 1_000),
    "mastodon.json": lambda path: write_json(path, records.mastodon, 60_000, array=True),
    "bluesky.jsonl": lambda path: write_json(path, records.bluesky, 500_000),
    "timeline_tag.dat": write_timelines,
}
