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

impl Token {
    /// The secret itself, to derive a key from.
    pub fn secret(&self) -> &[u8] {
        &self.0.as_bytes()["Bearer ".len()..]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Read boards.
    Viewer,
    /// That, submit and read jobs, push posts, and hide hashtags and accounts.
    Client,
    /// That, change graphs, and start and stop boards.
    Admin,
}

/// Lets in the bearers of its tokens. With no token at all, everyone is an admin.
#[derive(Clone, Debug, Default)]
pub struct Gate {
    /// The token of [`Role::Client`].
    pub client: Option<Token>,
    /// The token of [`Role::Admin`].
    pub admin: Option<Token>,
    /// The token of [`Role::Viewer`].
    pub viewer: Option<Token>,
}

impl Gate {
    /// Whether it asks for no token.
    pub fn is_open(&self) -> bool {
        self.tokens().next().is_none()
    }

    /// Its tokens, the most powerful first.
    pub fn tokens(&self) -> impl Iterator<Item = (Role, &Token)> {
        let tokens = [(Role::Admin, &self.admin), (Role::Client, &self.client), (Role::Viewer, &self.viewer)];
        tokens.into_iter().filter_map(|(role, token)| Some((role, token.as_ref()?)))
    }

    /// The role of a caller whose authorization header has this value.
    pub fn role_of(&self, shown: &[u8]) -> Option<Role> {
        let found = self.tokens().find(|(_, token)| token.0.as_bytes().ct_eq(shown).into());
        found.map(|(role, _)| role).or(self.is_open().then_some(Role::Admin))
    }

    /// Lets in a caller who has at least some role.
    pub fn admit(&self, mut request: Request<()>, least: Role) -> Result<Request<()>, Status> {
        let shown = request.metadata().get(HEADER).map_or(&[][..], |value| value.as_bytes());
        let role =
            self.role_of(shown).ok_or_else(|| Status::unauthenticated("the token is missing or wrong"))?;
        if role < least {
            return Err(Status::permission_denied("the viewer token can only read boards"));
        }
        request.extensions_mut().insert(role);
        Ok(request)
    }
}

impl Interceptor for Gate {
    fn call(&mut self, request: Request<()>) -> Result<Request<()>, Status> {
        self.admit(request, Role::Client)
    }
}
