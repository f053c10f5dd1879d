import type { Child } from "./dom.js";
import type { Board } from "./messages.js";

/** A hashtag or an account. */
export type Subject = { hashtag: string } | { account: string };

/** What a part of the page is drawn from. */
export interface Context {
  board: Board;
  /** The parameters in the page's address. */
  query: URLSearchParams;
  /** Absent for a viewer. It tells whether the change was made. */
  setHidden?: (subject: Subject, hidden: boolean) => Promise<boolean>;
}

export interface Content {
  title: string;
  body: Child;
}

/** Fetches what one part of the page shows, and draws it. */
export type View = (context: Context) => Promise<Content>;
