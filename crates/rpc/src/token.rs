//! Bearer tokens: sending one, and checking them.

use std::fmt;
use std::str::FromStr;

use subtle::ConstantTimeEq;
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::{Request, Status};

const HEADER: &str = "authorization";

/// A secret, held as its header's value. It cannot be printed.
#[derive(Clone)]
pub struct Token(AsciiMetadataValue);

impl FromStr for Token {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let is_plain = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic());
        let value = format!("Bearer {text}").parse::<AsciiMetadataValue>().ok().filter(|_| is_plain);
        let mut value = value.ok_or("a token is one word of printable ASCII")?;
        value.set_sensitive(true);
        Ok(Self(value))
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Token(hidden)")
    }
}

/// Adds a token, if there is one, to each request.
#[derive(Clone, Debug)]
pub struct Bearer(pub(crate) Option<Token>);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(Token(value)) = &self.0 {
            request.metadata_mut().insert(HEADER, value.clone());
        }
        Ok(request)
    }
}

/// What a caller may do. The [`Gate`] puts it in each request's extensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Submit and read jobs.
    Client,
    /// That, and change graphs.
    Admin,
}

/// Lets in the bearers of its tokens. With no token at all, everyone is an admin.
#[derive(Clone, Debug, Default)]
pub struct Gate {
    /// The token of [`Role::Client`].
    pub client: Option<Token>,
    /// The token of [`Role::Admin`].
    pub admin: Option<Token>,
}

impl Gate {
    /// Whether it asks for no token.
    pub fn is_open(&self) -> bool {
        self.client.is_none() && self.admin.is_none()
    }
}

impl Interceptor for Gate {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        let shown = request.metadata().get(HEADER).map_or(&[][..], |value| value.as_bytes());
        let opens =
            |token: &Option<Token>| token.as_ref().is_some_and(|it| it.0.as_bytes().ct_eq(shown).into());
        let role = if self.is_open() || opens(&self.admin) {
            Role::Admin
        } else if opens(&self.client) {
            Role::Client
        } else {
            return Err(Status::unauthenticated("the token is missing or wrong"));
        };
        request.extensions_mut().insert(role);
        Ok(request)
    }
}
