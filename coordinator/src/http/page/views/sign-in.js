// Asks for a token. The page does not keep it: the server answers with a cookie that scripts cannot read.

/** @import { Content } from "../view.js" */
import { html } from "../dom.js";
import { heading, withInput } from "../parts.js";

/** @type {(submit: (token: string) => unknown) => Content} */
export const signIn = (submit) => ({
  title: "Sign in",
  body: [
    heading("Sign in", "Enter the token that this board’s operator gave you."),
    html(
      "form",
      { class: "sign-in", method: "post", onsubmit: withInput(submit) },
      html("input", { type: "password", "aria-label": "Token", autocomplete: "current-password", required: true }),
      html("button", {}, "Sign in"),
    ),
  ],
});
