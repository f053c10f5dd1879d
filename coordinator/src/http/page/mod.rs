//! The page's files, built into the binary. They hold no data, so they need no token.

use std::future::ready;

use axum::Router;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::routing::get;

/// Nothing comes from elsewhere, nothing inline runs, and no script may turn a string into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

/// The paths and the contents of some files of this folder.
macro_rules! embedded {
    ($($name:literal,)*) => { [$((concat!("/page/", $name), include_str!($name)),)*] };
}

pub(super) fn routes() -> Router {
    let files = embedded![
        "api.js",
        "board.css",
        "chart.js",
        "dom.js",
        "format.js",
        "frame.js",
        "icon.svg",
        "main.js",
        "parts.js",
        "route.js",
        "views/alerts.js",
        "views/cluster.js",
        "views/hashtag.js",
        "views/hidden.js",
        "views/record.js",
        "views/search.js",
        "views/sign-in.js",
        "views/trends.js",
    ];
    let others = [("/", include_str!("index.html")), ("/page/report.css", groundswell_report::STYLE)];
    files.into_iter().chain(others).fold(Router::new(), |routes, (path, contents)| {
        let headers = [(CONTENT_TYPE, media_type(path)), (CONTENT_SECURITY_POLICY, POLICY)];
        routes.route(path, get(move || ready((headers, contents))))
    })
}

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    }
}
