//! The one error type: what kind of failure, which field, and a message fit to show.

mod database;

use std::{fmt, sync::Arc};

use crate::{i18n::Message, msg};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The class of a failure. It decides the HTTP status and the API's stable `code`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The request could not be read at all.
    Malformed,
    Unauthenticated,
    Forbidden,
    NotFound,
    MethodNotAllowed,
    SlugTaken,
    /// Something other than a slug exists already, or is still in use.
    Conflict,
    Gone,
    TooLarge,
    Invalid,
    RateLimited {
        retry_after_seconds: u64,
    },
    Internal,
    /// The database or the ID source cannot serve now; trying again may work.
    Unavailable,
}

/// A failure. Its message may be shown to anyone; its cause is for logs and the command line.
#[derive(Clone, Debug)]
pub struct Error {
    pub kind: Kind,
    pub field: Option<Box<str>>,
    pub message: Message,
    cause: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl Error {
    pub fn new(kind: Kind, message: Message) -> Self {
        Self { kind, field: None, message, cause: None }
    }

    pub fn invalid(field: &str, message: Message) -> Self {
        Self::new(Kind::Invalid, message).at(field)
    }

    pub fn forbidden(message: Message) -> Self {
        Self::new(Kind::Forbidden, message)
    }

    pub fn not_found(message: Message) -> Self {
        Self::new(Kind::NotFound, message)
    }

    pub fn wrong_method() -> Self {
        Self::new(Kind::MethodNotAllowed, msg!("method-not-allowed"))
    }

    pub fn unreadable_body() -> Self {
        Self::new(Kind::Malformed, msg!("body-unreadable"))
    }

    pub fn unavailable(message: Message) -> Self {
        Self::new(Kind::Unavailable, message)
    }

    pub fn internal(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::new(Kind::Internal, msg!("internal-error")).because(cause)
    }

    /// A failure that only an operator sees, on the command line or in the log; not translated.
    pub fn operator(text: impl fmt::Display) -> Self {
        Self::new(Kind::Invalid, Message::verbatim(text))
    }

    /// Whether the server failed, and not the request.
    pub fn is_ours(&self) -> bool {
        matches!(self.kind, Kind::Internal | Kind::Unavailable)
    }

    /// Names the field at fault.
    pub fn at(mut self, field: &str) -> Self {
        self.field = Some(field.into());
        self
    }

    pub fn saying(self, message: Message) -> Self {
        Self { message, ..self }
    }

    pub fn because(mut self, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        self.cause = Some(cause.into().into());
        self
    }

    /// The cause, if it is of type `T`.
    pub fn cause<T: std::error::Error + 'static>(&self) -> Option<&T> {
        self.cause.as_ref()?.downcast_ref()
    }
}

/// Field, message and cause. Send clients [`Error::message`] alone.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(field) = &self.field {
            write!(f, "{field}: ")?;
        }
        write!(f, "{}", self.message)?;
        self.cause.as_ref().map_or(Ok(()), |cause| write!(f, " ({cause})"))
    }
}

impl std::error::Error for Error {}

impl From<tokio::task::JoinError> for Error {
    fn from(cause: tokio::task::JoinError) -> Self {
        Self::internal(cause)
    }
}

impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        Self::new(Kind::Internal, msg!("io-error")).because(cause)
    }
}
