// The hashtags and accounts that are hidden.

/** @import { Hidden } from "../messages.js" */
/** @import { Context, Subject, View } from "../view.js" */
import { boardPath, call } from "../api.js";
import { html } from "../dom.js";
import { empty, heading, hideButton, section, withInput } from "../parts.js";

/**
 * @param {Context} context
 * @param {"hashtag" | "account"} kind
 * @param {string[]} names
 * @param {string} example
 */
function editor(context, kind, names, example) {
  const { setHidden } = context;
  /** @type {(name: string) => Subject} */
  const subject = (name) => (kind === "hashtag" ? { hashtag: name } : { account: name });
  const items = names.map((name) =>
    html("li", { "data-key": name }, html("bdi", {}, name), hideButton(context, subject(name), true)),
  );
  return [
    setHidden &&
      html(
        "form",
        { onsubmit: withInput(async (name, form) => (await setHidden(subject(name), true)) && form.reset()) },
        html("input", {
          "aria-label": `The ${kind} to hide`,
          placeholder: example,
          required: true,
          autocapitalize: "none",
          spellcheck: "false",
        }),
        html("button", {}, `Hide ${kind}`),
      ),
    items.length ? html("ul", { class: "names" }, items) : empty(`No ${kind} is hidden.`),
  ];
}

/** @type {View} */
export async function hidden(context) {
  /** @type {Hidden} */
  const { hashtags, accounts } = await call(boardPath(context.board, "hidden"));
  const parts = [
    section(
      "Hashtags",
      html("p", {}, "A hidden hashtag is still counted, but is not listed and raises no alert."),
      editor(context, "hashtag", hashtags, "#hashtag"),
    ),
    section(
      "Accounts",
      html("p", {}, "Posts that come from an account while it is hidden are not counted."),
      editor(context, "account", accounts, "did:plc:…, name@server or id"),
    ),
  ];
  const lead = "What is hidden here is hidden for every reader, until it is shown again.";
  return { title: "Hidden", body: [heading("Hidden", lead), html("div", { class: "pair" }, parts)] };
}
