//! Why a map could not be made or asked.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A source's own sentence, with cause and remedy.
    #[error("{0}")]
    Unreadable(String),
    #[error("The map's threads did not start ({0}). Raise the limit on virtual memory.")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}
