"""Group 2: NewsNow and PodcastHub."""

from collections import Counter, defaultdict
from functools import cached_property

from mediapulse.table import Row, Table
from mediapulse.world.base import LAST_DAY, Slice, clock, model, raw
from mediapulse.world.group2 import news, podcasts
from mediapulse.world.history import history

ARTICLE = (
    "article_id varchar, title varchar, author_id varchar, category varchar, status varchar,"
    " word_count integer, published_at timestamp, updated_at timestamp"
)
CATEGORY_GROUPS = {
    "politics": "current affairs",
    "world": "current affairs",
    "business": "current affairs",
    "technology": "knowledge",
    "science": "knowledge",
    "health": "lifestyle",
    "sport": "lifestyle",
    "culture": "entertainment",
    "comedy": "entertainment",
    "true crime": "entertainment",
}
REGIONS = {
    "001": "Head office",
    "01": "Northern Isles",
    "02": "Lake District",
    "07": "Côte Sauvage",
    "10": "Capital",
    "044": "Overseas, east",
    "120": "Overseas, west",
}


def numbered(rows: list[Row], column: str, prefix: str, by: str) -> list[Row]:
    ordered = sorted(rows, key=lambda row: row[by])
    return [row | {column: f"{prefix}{number:06}"} for number, row in enumerate(ordered, 1)]


class Content(Slice):
    @cached_property
    def _newsroom(self) -> news.Newsroom:
        newsroom = news.Newsroom(self.rng("articles"), self.authors().rows, self.scale)
        if self.has_rarities:
            newsroom.add_rarities()
        return newsroom

    @cached_property
    def _episodes(self) -> dict[int, list[Row]]:
        return podcasts.episodes_by_day(self.rng("episodes"), self.shows().rows, self.scale)

    def _on_offer(self, day: int) -> list[Row]:
        rare = podcasts.rare_episodes(day, self._episodes[1][0], self.shows().rows[-1]) if self.has_rarities else []
        return self._episodes[day] + rare

    def _saved(self, day: int) -> list[list[Row]]:
        """Each article's versions so far, oldest first."""
        articles = sorted(self._newsroom.articles.items())
        saved = ([v for v in versions if v["updated_at"] <= clock(day)] for _, versions in articles)
        return [versions for versions in saved if versions]

    @raw("news.articles")
    def articles(self, day: int) -> Table:
        rows = [version for versions in self._saved(day) for version in versions]
        rows += [version for version in self._newsroom.resent if version["updated_at"] <= clock(day)]
        self.rng(f"order/{day}").shuffle(rows)
        return Table.of(ARTICLE, rows)

    @raw("news.authors")
    def authors(self, day: int) -> Table:
        columns = "author_id varchar, name varchar, email varchar, joined_at timestamp"
        return Table.of(columns, news.authors(self.rng("authors")))

    @raw("news.page_views")
    def page_views(self, day: int) -> Table:
        views = numbered(self._newsroom.views, "view_id", "V", by="viewed_at")
        return Table.of(
            "view_id varchar, article_id varchar, user_id varchar, viewed_at timestamp, referrer_source varchar",
            (view for view in views if view["viewed_at"] <= clock(day)),
        )

    @raw("podcasts.shows")
    def shows(self, day: int) -> Table:
        columns = "show_id varchar, show_name varchar, host_name varchar, category varchar, launched_at timestamp"
        rows = podcasts.shows(self.rng("shows"))
        if self.has_rarities:
            rows.append(rows[0] | {"show_id": "P50", "show_name": "Odds and Ends", "category": None})
        return Table.of(columns, rows)

    @raw("podcasts.episodes")
    def episodes(self, day: int) -> Table:
        return Table.of(
            "episode_id varchar, show_id varchar, title varchar, episode_code varchar,"
            " duration_seconds integer, published_at timestamp",
            ({"episode_code": f"S{e['season_number']}E{e['episode_number']}"} | e for e in self._on_offer(day)),
        )

    @raw("podcasts.listens")
    def listens(self, day: int) -> Table:
        on_offer = self.episodes(day).by("episode_id")
        rows = podcasts.listens(self.rng("listens"), self._episodes)
        if self.has_rarities:
            heard = (row for row in rows if row["episode_id"] in on_offer)
            rows += podcasts.rare_listens(min(heard, key=lambda row: row["listened_at"]))
        rows = numbered(rows, "listen_id", "L", "listened_at")
        return Table.of(
            "listen_id varchar, episode_id varchar, user_id varchar, listened_at timestamp,"
            " listen_duration_seconds integer, platform varchar",
            (row for row in rows if row["listened_at"] <= clock(day) and row["episode_id"] in on_offer),
        )

    @model
    def duplicate_articles(self, day: int) -> Table:
        counts = Counter(row["article_id"] for row in self.articles(day))
        rows = ({"article_id": key, "row_count": n} for key, n in sorted(counts.items()) if n > 1)
        return Table.of("article_id varchar, row_count bigint", rows)

    @model
    def category_mapping(self, day: int) -> Table:
        rows = ({"category": name, "category_group": group} for name, group in CATEGORY_GROUPS.items())
        return Table.of("category varchar, category_group varchar", rows)

    @model
    def region_codes(self, day: int) -> Table:
        rows = ({"region_code": code, "region_name": name} for code, name in REGIONS.items())
        return Table.of("region_code varchar, region_name varchar", rows)

    @model
    def stg_news__authors(self, day: int) -> Table:
        return self.authors(day)

    @model
    def stg_news__page_views(self, day: int) -> Table:
        return self.page_views(day)

    @model
    def stg_podcasts__shows(self, day: int) -> Table:
        return self.shows(day)

    @model
    def stg_podcasts__listens(self, day: int) -> Table:
        return self.listens(day)

    @model
    def stg_news__articles(self, day: int) -> Table:
        return Table.of(ARTICLE, (versions[-1] for versions in self._saved(day)))

    @model
    def stg_podcasts__episodes(self, day: int) -> Table:
        return Table.of(
            "episode_id varchar, show_id varchar, title varchar, season_number integer,"
            " episode_number integer, duration_seconds integer, published_at timestamp",
            self._on_offer(day),
        )

    @model
    def content_performance(self, day: int) -> Table:
        return self.content_grouped_by(self.category_mapping(day), day)

    @model
    def snap_articles(self, day: int) -> Table:
        return history(self.stg_news__articles, day, key="article_id", updated_at="updated_at")

    @model
    def snap_episodes(self, day: int) -> Table:
        tracked = ("title", "duration_seconds")
        return history(self.stg_podcasts__episodes, day, key="episode_id", tracked=tracked, close_deleted=True)

    @model
    def views_by_category(self, day: int) -> Table:
        versions = defaultdict(list)
        for version in self.snap_articles(day):
            versions[version["article_id"]].append(version)
        counts: Counter[str | None] = Counter()
        for view in self.page_views(day):
            begun = [v for v in versions[view["article_id"]] if v["dbt_valid_from"] <= view["viewed_at"]]
            if begun:
                counts[begun[-1]["category"]] += 1
        rows = ({"category": category, "views": views} for category, views in counts.items())
        return Table.of("category varchar, views bigint", rows)

    def content_grouped_by(self, mapping: Table, day: int = LAST_DAY) -> Table:
        """The mart, for any content of the seed."""
        groups = {row["category"]: row["category_group"] for row in mapping}
        shows = self.shows(day).by("show_id")
        audience = defaultdict(list)
        for play in (*self.page_views(day), *self.listens(day)):
            audience[play.get("article_id") or play["episode_id"]].append(play["user_id"])
        items = [a | {"content_id": a["article_id"], "platform": "news"} for a in self.stg_news__articles(day)]
        for e in self.stg_podcasts__episodes(day):
            category = (shown := shows[e["show_id"]]["category"]) and shown.lower()
            items.append(e | {"content_id": e["episode_id"], "platform": "podcasts", "category": category})
        for item in items:
            users = audience[item["content_id"]]
            item["category_group"] = groups.get(item["category"], "other")
            item["plays"], item["unique_users"] = len(users), len(set(users) - {None})
        return Table.of(
            "content_id varchar, platform varchar, title varchar, category varchar, category_group varchar,"
            " published_at timestamp, plays bigint, unique_users bigint",
            items,
        )

    def revised_mapping(self) -> Table:
        """The seed after an editor has moved one category, dropped one and added two."""
        groups = CATEGORY_GROUPS | {"sport": "live", "opinion": "voices", "history": "knowledge"}
        del groups["science"]
        rows = ({"category": name, "category_group": group} for name, group in groups.items())
        return self.category_mapping().with_rows(rows)
