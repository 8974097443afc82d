//! Why a request failed. Each message names cause and remedy.

use shadowlens_api::sessions::NothingToSave;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    BadRequest(String),
    #[error("{0}")]
    NotFound(String),
    /// The request is sound, and the project's state does not allow it.
    #[error("{0}")]
    Conflict(String),
    #[error("No changes to commit")]
    NothingToSave(Box<NothingToSave>),
    #[error("{0}")]
    Internal(String),
    #[error(
        "The engine hit a fault of its own; saved snapshots are not affected. Try again, and if it recurs, report \
         it with engine.log from the state folder."
    )]
    Panicked,
    #[error("{}", shadowlens_api::UNKNOWN_ROUTE)]
    UnknownRoute,
    #[error("The map is still being made. Ask again in a minute.")]
    StillWorking,
    #[error("Only programs on this machine are served, not web pages.")]
    FromWebPage,
    #[error("Send the token from engine.json in the state folder as `Authorization: Bearer TOKEN`.")]
    WrongToken,
}

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub fn bad_request(message: impl ToString) -> Self {
        Self::BadRequest(message.to_string())
    }

    pub fn internal(message: impl ToString) -> Self {
        Self::Internal(message.to_string())
    }
}

impl From<shadowlens_history::Error> for Failure {
    fn from(error: shadowlens_history::Error) -> Self {
        use shadowlens_history::Error::{
            AmbiguousSnapshot, TooWide, UnknownRevision, UnknownSnapshot, UnreadableOwnGit,
        };
        match error {
            TooWide { .. }
            | UnknownRevision { .. }
            | UnreadableOwnGit { .. }
            | UnknownSnapshot(_)
            | AmbiguousSnapshot(_) => Self::bad_request(error),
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

impl From<shadowlens_codemap::Error> for Failure {
    fn from(error: shadowlens_codemap::Error) -> Self {
        Self::internal(error)
    }
}

impl From<shadowlens_inspect::Error> for Failure {
    fn from(error: shadowlens_inspect::Error) -> Self {
        match error {
            shadowlens_inspect::Error::Refused(_) => Self::bad_request(error),
            _ => Self::internal(error),
        }
    }
}
