//! Why a manifest is not read, or is read only in part.

/// Each message follows the file's path.
#[derive(Debug, thiserror::Error)]
pub enum Unread {
    #[error("this kind of manifest is not read")]
    UnknownKind,
    /// With its parser's words.
    #[error("it is malformed ({0})")]
    Malformed(String),
    #[error("line {0} leads to another file")]
    OtherFile(u32),
    #[error("line {0} leads to another file or an address")]
    OtherFileOrAddress(u32),
    #[error("its dependencies are dynamic, and declared elsewhere")]
    Dynamic,
    /// With the key.
    #[error("its {0} is computed, and it is never run")]
    Computed(String),
    #[error("it is too long for a setup.py")]
    TooLong,
    #[error("its parser failed")]
    ParserFailed,
    #[error(transparent)]
    NoThread(#[from] std::io::Error),
}
