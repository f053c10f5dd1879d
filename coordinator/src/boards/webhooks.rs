//! Posts each alert to a board's webhooks, in order and at least once.
//!
//! Each webhook follows the log of alerts from a cursor of its own, which moves only after a 2xx answer. Requests are
//! signed as the Standard Webhooks specification says, and their bodies are also messages that Slack accepts.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures::StreamExt;
use groundswell_core::envelope::Format;
use groundswell_core::{Error, Result, SECOND, count, root_cause, time_in_words};
use groundswell_proto::VERSION;
use groundswell_proto::v1::{Alert, BoardAlert, WebhookStatus};
use groundswell_rpc::micros::{now, of_timestamp};
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use ring::hmac;
use serde_json::json;
use tokio::sync::watch;
use url::Url;

use super::alert_log::AlertReader;
use crate::disk::{read_if_exists, replace_file};
use crate::{blocking, to_json};

const CURSOR: Format = Format { name: "webhook's cursor", magic: *b"GSWWHOOK", version: 1 };
const SECRET_FILE: &str = "webhook-secret";
/// A secret with this prefix is Base64 after the prefix.
const SECRET_PREFIX: &str = "whsec_";
const TIMEOUT: Duration = Duration::from_secs(15);
const FIRST_RETRY: Duration = Duration::from_millis(500);
const LONGEST_RETRY: Duration = Duration::from_secs(300);

pub(super) struct Webhook {
    board: String,
    url: Url,
    key: hmac::Key,
    client: reqwest::Client,
    cursor_file: PathBuf,
    status: watch::Sender<WebhookStatus>,
}

/// The key in a secret that was given.
pub(super) fn parse_secret(secret: &str) -> Result<hmac::Key> {
    let bytes = match secret.trim().strip_prefix(SECRET_PREFIX) {
        Some(encoded) => BASE64_STANDARD.decode(encoded).ok(),
        None => Some(secret.trim().into()),
    };
    let malformed =
        || Error::BadInput(format!("a webhook secret that starts with {SECRET_PREFIX} goes on in Base64"));
    Ok(hmac::Key::new(hmac::HMAC_SHA256, &bytes.ok_or_else(malformed)?))
}

impl Webhook {
    /// A webhook that the board has not had before starts after the `latest` alert.
    pub fn open(board: &str, url: &Url, secret: &str, folder: &Path, latest: u64) -> Result<Self> {
        let cursor_file =
            folder.join(format!("webhook-{}", &blake3::hash(url.as_str().as_bytes()).to_hex()[..16]));
        let read = |body: &[u8]| Some(u64::from_le_bytes(body.try_into().ok()?));
        let delivered = match read_if_exists(&cursor_file)? {
            Some(file) => {
                let refuse =
                    |cause| Error::BadInput(format!("{}: {cause}; remove it", cursor_file.display()));
                CURSOR.open(&file, &[(1, read)]).map_err(refuse)?.contents.min(latest)
            }
            None => save_cursor(&cursor_file, latest).map(|()| latest)?,
        };
        groundswell_rpc::install_tls_provider();
        let client = reqwest::Client::builder().timeout(TIMEOUT).redirect(reqwest::redirect::Policy::none());
        let client = client.user_agent(format!("groundswell/{VERSION}")).build();
        let host = url.host_str().unwrap_or_default().into();
        Ok(Self {
            board: board.into(),
            url: url.clone(),
            key: if secret.trim().is_empty() { own_key(folder) } else { parse_secret(secret) }?,
            client: client
                .map_err(|error| Error::Internal(format!("cannot call webhooks: {}", cause_of(error))))?,
            cursor_file,
            status: watch::Sender::new(WebhookStatus { host, delivered, problem: String::new() }),
        })
    }

    pub fn status(&self) -> watch::Receiver<WebhookStatus> {
        self.status.subscribe()
    }

    /// Delivers alerts until the future is dropped.
    pub async fn deliver(self, log: AlertReader) {
        let WebhookStatus { host, delivered, .. } = self.status.borrow().clone();
        let failures =
            metrics::counter!("groundswell_board_webhook_failures_total", "board" => self.board.clone());
        let Ok(alerts) = log.follow(Some(delivered)) else { return };
        let mut alerts = std::pin::pin!(alerts);
        while let Some(BoardAlert { number, alert }) = alerts.next().await {
            let missed = number - 1 - self.status.borrow().delivered;
            if missed > 0 {
                tracing::error!(host, missed, "a webhook was down for so long that alerts left the log");
            }
            let (alert, mut pause) = (alert.unwrap_or_default(), FIRST_RETRY);
            while let Err((problem, asked_pause)) = self.attempt(number, &alert).await {
                tracing::warn!(host, alert = number, problem, "a webhook failed; trying again");
                failures.increment(1);
                self.status.send_modify(|status| status.problem = problem);
                tokio::time::sleep(pause.max(asked_pause).min(LONGEST_RETRY)).await;
                pause = LONGEST_RETRY.min(2 * pause);
            }
            let file = self.cursor_file.clone();
            if let Err(error) = blocking(move || save_cursor(&file, number)).await {
                tracing::warn!(%error, "cannot note a delivery, so a restart may repeat it");
            }
            self.status.send_modify(|status| (status.delivered, status.problem) = (number, String::new()));
        }
    }

    /// A failure is its cause, and the pause that the server asked for.
    async fn attempt(&self, number: u64, alert: &Alert) -> Result<(), (String, Duration)> {
        let fields = to_json("Alert", alert).map_err(|error| (error.to_string(), Duration::ZERO))?;
        let body = json!({
            "text": slack_text(&self.board, alert),
            "mrkdwn": false,
            "unfurl_links": false,
            "board": self.board,
            "number": number,
            "alert": fields,
        });
        let (id, time, body) = (format!("{}-{}", self.board, alert.id), now() / SECOND, body.to_string());
        let signature = hmac::sign(&self.key, format!("{id}.{time}.{body}").as_bytes());
        let request = self.client.post(self.url.clone()).header(CONTENT_TYPE, "application/json");
        let request = request.header("webhook-id", id).header("webhook-timestamp", time);
        let request =
            request.header("webhook-signature", format!("v1,{}", BASE64_STANDARD.encode(signature)));
        let response = request.body(body).send().await.map_err(|error| (cause_of(error), Duration::ZERO))?;
        if response.status().is_success() {
            return Ok(());
        }
        let asked = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        Err((format!("it answered {}", response.status()), Duration::from_secs(asked.unwrap_or(0))))
    }
}

/// The alert as a sentence, in which Slack's three control characters are escaped.
fn slack_text(board: &str, alert: &Alert) -> String {
    let time = time_in_words(alert.time.map_or(0, of_timestamp));
    let text = format!(
        "{} has a {:.0}% chance of taking off: {} authors lately, and {} expected next against a target of {}. \
         Why: {}. (Board {board}, {time})",
        alert.hashtag,
        100.0 * alert.probability,
        count(alert.posts),
        count(alert.expected_posts),
        count(alert.target),
        alert.drivers,
    );
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(char::is_control, " ")
}

/// The key in the board's folder, which is made when it is first needed.
fn own_key(folder: &Path) -> Result<hmac::Key> {
    let path = folder.join(SECRET_FILE);
    if let Some(secret) = read_if_exists(&path)? {
        return parse_secret(&String::from_utf8_lossy(&secret));
    }
    let secret = format!("{SECRET_PREFIX}{}\n", BASE64_STANDARD.encode(rand::random::<[u8; 32]>()));
    replace_file(&path, |file| file.write_all(secret.as_bytes()))?;
    tracing::info!(file = %path.display(), "made a secret to sign webhooks with");
    parse_secret(&secret)
}

fn save_cursor(path: &Path, delivered: u64) -> Result<()> {
    replace_file(path, |file| CURSOR.write(file, &[&delivered.to_le_bytes()]).map(drop))
}

/// The root cause, without the address, which may be a secret.
fn cause_of(error: reqwest::Error) -> String {
    root_cause(&error.without_url())
}
