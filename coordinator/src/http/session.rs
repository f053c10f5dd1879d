//! Who is calling. A program shows a bearer token. The page signs in with one, and gets a cookie that scripts cannot
//! read: an expiry, signed with that token. So the server keeps nothing, and changing a token ends its sessions.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::http::header::{AUTHORIZATION, COOKIE, SET_COOKIE};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use groundswell_core::SECOND;
use groundswell_rpc::{Gate, Role, Token, micros};
use serde_json::{Value, json};
use tonic::Status;

use super::body;
use super::failure::{Answer, json_response};

const LIFETIME: Duration = Duration::from_secs(30 * 86_400);

pub(super) struct Sessions {
    gate: Gate,
    /// It has the port in it, since a browser shares cookies among a host's ports.
    cookie_name: String,
    uses_tls: bool,
}

impl Sessions {
    pub fn new(gate: Gate, port: u16, uses_tls: bool) -> Self {
        Self { gate, cookie_name: format!("groundswell-{port}"), uses_tls }
    }

    fn role_of(&self, headers: &HeaderMap) -> Result<Role, Status> {
        let role = match headers.get(AUTHORIZATION) {
            Some(shown) => self.gate.role_of(shown.as_bytes()),
            None => self.gate.role_of(&[]).or_else(|| self.role_of_cookie(headers)),
        };
        role.ok_or_else(wrong_token)
    }

    fn role_of_cookie(&self, headers: &HeaderMap) -> Option<Role> {
        let mut cookies =
            headers.get_all(COOKIE).iter().flat_map(|it| it.to_str()).flat_map(|it| it.split(';'));
        let value =
            cookies.find_map(|cookie| cookie.trim().strip_prefix(&self.cookie_name)?.strip_prefix('='))?;
        let (expiry, shown) = value.split_once('.')?;
        let (expiry, shown) =
            (expiry.parse().ok().filter(|&it| it > unix_seconds())?, blake3::Hash::from_hex(shown).ok()?);
        // Hashes are compared in constant time.
        self.gate.tokens().find(|(_, token)| signature(token, expiry) == shown).map(|(role, _)| role)
    }

    fn answer(&self, role: Role) -> Response {
        let role = match role {
            Role::Viewer => "viewer",
            Role::Client => "client",
            Role::Admin => "admin",
        };
        json_response(json!({ "role": role, "needs_token": !self.gate.is_open() }).to_string())
    }

    fn cookie(&self, value: &str, lifetime: Duration) -> [(axum::http::HeaderName, String); 1] {
        let (name, seconds) = (&self.cookie_name, lifetime.as_secs());
        let secure = if self.uses_tls { "; Secure" } else { "" };
        let cookie =
            format!("{name}={value}; Path=/v1; Max-Age={seconds}; HttpOnly; SameSite=Strict{secure}");
        [(SET_COOKIE, cookie)]
    }
}

pub(super) fn routes(sessions: Arc<Sessions>) -> Router {
    Router::new().route("/v1/session", get(show).post(sign_in).delete(sign_out)).with_state(sessions)
}

/// Puts the caller's role among a request's extensions.
pub(super) async fn authenticate(
    State(sessions): State<Arc<Sessions>>,
    mut request: Request,
    next: Next,
) -> Answer {
    let role = sessions.role_of(request.headers())?;
    request.extensions_mut().insert(role);
    Ok(next.run(request).await)
}

async fn show(State(sessions): State<Arc<Sessions>>, headers: HeaderMap) -> Answer {
    Ok(sessions.answer(sessions.role_of(&headers)?))
}

async fn sign_in(State(sessions): State<Arc<Sessions>>, body: Body) -> Answer {
    let fields = body::fields(body).await?;
    let shown = fields.get("token").and_then(Value::as_str).unwrap_or_default().trim();
    let role = sessions.gate.role_of(format!("Bearer {shown}").as_bytes()).ok_or_else(wrong_token)?;
    let expiry = unix_seconds() + LIFETIME.as_secs();
    let token = sessions.gate.tokens().find(|(its_role, _)| *its_role == role);
    let cookie =
        token.map(|(_, token)| sessions.cookie(&format!("{expiry}.{}", signature(token, expiry)), LIFETIME));
    Ok((cookie, sessions.answer(role)).into_response())
}

async fn sign_out(State(sessions): State<Arc<Sessions>>) -> Response {
    (sessions.cookie("", Duration::ZERO), json_response("{}".into())).into_response()
}

fn signature(token: &Token, expiry: u64) -> blake3::Hash {
    blake3::keyed_hash(
        &blake3::derive_key("groundswell session cookie 1", token.secret()),
        &expiry.to_le_bytes(),
    )
}

fn unix_seconds() -> u64 {
    (micros::now() / SECOND) as u64
}

fn wrong_token() -> Status {
    Status::unauthenticated("the token is missing or wrong")
}
