//! Why a file cannot be read as some kind.

#[derive(Debug)]
pub(crate) enum Refusal {
    /// It lacks a column, so it may be of another kind.
    MissingColumn(String),
    /// Its first rows can be read in two ways, and more of them may tell which.
    Ambiguous(String),
    Other(String),
}

impl Refusal {
    pub fn into_message(self) -> String {
        let (Self::MissingColumn(message) | Self::Ambiguous(message) | Self::Other(message)) = self;
        message
    }
}

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        Self::Other(message)
    }
}

impl From<&str> for Refusal {
    fn from(message: &str) -> Self {
        Self::Other(message.to_owned())
    }
}
