// The hashtags that contain some text.

/** @import { Matches } from "../messages.js" */
/** @import { View } from "../view.js" */
import { boardPath, call } from "../api.js";
import { html } from "../dom.js";
import { chance, count, period } from "../format.js";
import { badge, HIDDEN, hashtagLink, heading, phase, table } from "../parts.js";

/** @type {View} */
export async function search({ board, query }) {
  const text = query.get("text") ?? "";
  /** @type {Matches} */
  const { hashtags } = await call(boardPath(board, "hashtags", { query: text }));
  const results = table(
    hashtags,
    (it) => it.hashtag,
    [
      ["Hashtag", (it) => hashtagLink(board, it.hashtag)],
      ["State", (it) => (it.hidden ? badge(HIDDEN) : it.trend && badge(phase(it.trend)))],
      ["Posts", (it) => count(it.posts)],
      ["Chance", (it) => chance(it.trend?.probability)],
    ],
    "The board remembers no such hashtag.",
  );
  const posts = board.settings && `, with their posts of the last ${period(board.settings.horizon)}`;
  const lead = ["Hashtags that contain “", html("bdi", {}, text), "”", posts, "."];
  return { title: "Search", body: [heading("Search", lead), results] };
}
