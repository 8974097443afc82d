//! Why a request failed.

use axum::http::StatusCode;

#[derive(Debug)]
pub struct Failure {
    pub status: StatusCode,
    /// Names cause and remedy.
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, message: message.to_string() }
    }

    pub fn bad_request(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn internal(message: impl ToString) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, message)
    }

    pub fn unknown_route() -> Self {
        Self::new(StatusCode::NOT_FOUND, shadowlens_api::UNKNOWN_ROUTE)
    }

    pub fn panicked() -> Self {
        let message = "The engine hit a fault of its own; saved snapshots are not affected. Try again, and if it \
                       recurs, report it with engine.log from the state folder.";
        Self::internal(message)
    }
}

impl From<shadowlens_history::Error> for Failure {
    fn from(error: shadowlens_history::Error) -> Self {
        use shadowlens_history::Error::{AmbiguousSnapshot, TooWide, UnknownRevision, UnknownSnapshot};
        match error {
            TooWide { .. } | UnknownRevision { .. } | UnknownSnapshot(_) | AmbiguousSnapshot(_) => {
                Self::bad_request(error)
            }
            _ => Self::internal(error),
        }
    }
}

impl From<shadowlens_memory::Error> for Failure {
    fn from(error: shadowlens_memory::Error) -> Self {
        match error {
            shadowlens_memory::Error::Refused(_) => Self::bad_request(error),
            _ => Self::internal(error),
        }
    }
}

impl From<shadowlens_home::Error> for Failure {
    fn from(error: shadowlens_home::Error) -> Self {
        Self::internal(error)
    }
}

impl From<shadowlens_inspect::Error> for Failure {
    fn from(error: shadowlens_inspect::Error) -> Self {
        match error {
            shadowlens_inspect::Error::Refused(message) => Self::bad_request(message),
            shadowlens_inspect::Error::Failed(message) => Self::internal(message),
        }
    }
}
