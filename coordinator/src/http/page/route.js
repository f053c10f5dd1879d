// The page's address, such as #/hashtag?board=main&tag=%23news.

/** The name of the part that is shown, and its parameters. */
export function currentRoute() {
  const [name, ...query] = location.hash.replace(/^#\/?/, "").split("?");
  return { name: name || "trends", query: new URLSearchParams(query.join("?")) };
}

/**
 * @param {string} name
 * @param {{name: string} | undefined} board
 * @param {Record<string, string>} [query]
 */
export const href = (name, board, query = {}) =>
  `#/${name}?${new URLSearchParams({ ...(board && { board: board.name }), ...query })}`;
