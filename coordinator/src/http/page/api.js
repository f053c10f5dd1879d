// Calls to the HTTP API. Signing in sets a cookie, which the browser adds to them.

const TIMEOUT_MS = 15_000;

/** A call that failed. Its status is 0 if the server did not answer. */
export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * @template T
 * @param {string} path
 * @param {string} [method]
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export async function call(path, method = "GET", body = undefined) {
  const json = body && { headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(`/v1/${path}`, { method, signal, ...json }).catch(() => undefined);
  const answer = await response?.json().catch(() => undefined);
  if (response?.ok && (answer || method !== "GET")) return answer;
  throw new ApiError(response?.status ?? 0, answer?.message ?? "the server does not answer");
}

/**
 * @param {{name: string}} board
 * @param {string} path
 * @param {Record<string, string>} [query]
 */
export const boardPath = (board, path, query) =>
  `boards/${encodeURIComponent(board.name)}/${path}${query ? `?${new URLSearchParams(query)}` : ""}`;
