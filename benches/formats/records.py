"""Made-up records in each platform's JSON, with the bulk that real ones carry."""

from typing import Any

Record = dict[str, Any]

TEXT = "Ein Beispiel, with a link https://example.org/a1b2c3 and an emoji \U0001f30a, " * 2
IMAGE = "https://images.example.org/profile/1234567890123456789/abcdefgh_normal.jpg"
DIGEST = "bafyrei" + "a1b2" * 13


def user_of(number: int) -> int:
    return 1_000_000_000 + number * 7_919 % 500_000


def tag_of(number: int) -> str:
    return f"Topic{number * 31 % 5_000}"


def iso(number: int) -> str:
    return f"2024-01-01T{number // 3600 % 24:02}:{number // 60 % 60:02}:{number % 60:02}.000Z"


def bulk(name: str, count: int) -> Record:
    """Fields that no reader needs."""
    values = [IMAGE, False, 12_345, "C0DEED", None, True]
    return {f"{name}_field_{index}": values[index % len(values)] for index in range(count)}


def twitter_v1(number: int, may_repost: bool = True) -> Record:
    user, mentioned = user_of(number), user_of(number + 1)
    profile = {
        "id": user,
        "id_str": str(user),
        "description": TEXT,
        "time_zone": "London",
        "location": "Leeds, UK",
    }
    tweet = {
        "created_at": f"Mon Jan 01 {iso(number)[11:19]} +0000 2024",
        "id": 10**18 + number,
        "id_str": str(10**18 + number),
        "text": TEXT,
        "user": profile | bulk("profile", 32),
        "entities": {
            "hashtags": [{"text": tag_of(number), "indices": [0, 9]}],
            "user_mentions": [{"id": mentioned, "id_str": str(mentioned), "screen_name": "someone"}],
        },
    } | bulk("tweet", 20)
    if may_repost and number % 2:
        tweet["retweeted_status"] = twitter_v1(number - 1, may_repost=False)
    return tweet


def twitter_v2_tweet(number: int) -> Record:
    tweet = {
        "id": str(10**18 + number),
        "created_at": iso(number),
        "author_id": str(user_of(number)),
        "text": TEXT,
        "entities": {
            "hashtags": [{"start": 0, "end": 9, "tag": tag_of(number)}],
            "mentions": [{"start": 10, "end": 18, "username": "someone", "id": str(user_of(number + 1))}],
        },
    } | bulk("tweet", 18)
    if number % 2:
        tweet["referenced_tweets"] = [{"type": "retweeted", "id": str(10**18 + number - 1)}]
    return tweet


def twitter_v2_page(page: int) -> Record:
    numbers = range(page * 100, page * 100 + 100)
    users = [
        {"id": str(user_of(number)), "username": f"user{number}", "location": "Leeds, UK"}
        | bulk("profile", 12)
        for number in numbers
    ]
    originals = [twitter_v2_tweet(number) for number in numbers[::2]]
    return {
        "data": [twitter_v2_tweet(number) for number in numbers],
        "includes": {"users": users, "tweets": originals},
    }


def mastodon(number: int, may_repost: bool = True) -> Record:
    account = {"acct": f"user{user_of(number)}@example.org", "url": "https://example.org/@user", "note": TEXT}
    return {
        "id": str(10**17 + number),
        "uri": f"https://example.org/users/user/statuses/{10**17 + number}",
        "created_at": iso(number),
        "content": f"<p>{TEXT}</p>",
        "account": account | bulk("profile", 22),
        "tags": [{"name": tag_of(number), "url": "https://example.org/tags/topic"}],
        "mentions": [{"acct": "someone", "url": "https://example.org/@someone"}],
        "reblog": mastodon(number - 1, may_repost=False) if may_repost and number % 2 else None,
    } | bulk("status", 20)


def did(number: int) -> str:
    return f"did:plc:{user_of(number):024}"


def bluesky(number: int) -> Record:
    """Of every five events one is a post, one a repost of it, one a follow and two are likes."""
    post = number - number % 5
    subject = {"cid": DIGEST, "uri": f"at://{did(post)}/app.bsky.feed.post/{post:013}"}
    facets = [{"features": [{"$type": "app.bsky.richtext.facet#tag", "tag": tag_of(number)}]}]
    kinds: list[tuple[str, Record]] = [
        ("app.bsky.feed.post", {"text": TEXT, "langs": ["en"], "facets": facets}),
        ("app.bsky.feed.repost", {"subject": subject}),
        ("app.bsky.graph.follow", {"subject": did(number + 1)}),
        ("app.bsky.feed.like", {"subject": subject}),
        ("app.bsky.feed.like", {"subject": subject}),
    ]
    collection, fields = kinds[number % 5]
    record = {"$type": collection, "createdAt": iso(number)} | fields
    commit = {
        "rev": "3mptbypluud2a",
        "operation": "create",
        "collection": collection,
        "rkey": f"{number:013}",
    }
    return {
        "did": did(number),
        "time_us": 1_704_067_200_000_000 + number,
        "kind": "commit",
        "commit": commit | {"record": record, "cid": DIGEST},
    }
