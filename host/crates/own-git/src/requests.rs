//! What can be asked of a repository. Paths are from its root, and one with `*` or `?` is a pattern.

use shadowlens_history::Location;
use shadowlens_home::Home;

/// Which repository is meant, and what may run there.
pub struct Target {
    /// Holds the scratch files.
    pub home: Home,
    pub project: Location,
    /// A file or folder of the project, or empty for its root. It picks the nearest repository that holds it.
    pub path: String,
    pub allowed: Allowed,
}

/// The programs that a repository may have git run.
#[derive(Debug, Clone, Copy)]
pub struct Allowed {
    pub hooks: bool,
    pub filters: bool,
    pub signing: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Stat,
    Names,
    Patch,
}

#[derive(Debug)]
pub struct Selection {
    pub rev: Option<String>,
    pub paths: Vec<String>,
    pub detail: Detail,
}

#[derive(Debug)]
pub enum Query {
    Status(Selection),
    Diff(Selection),
    DiffStaged(Selection),
    Log { selection: Selection, limit: u32 },
    Show(Selection),
    Branches,
}

#[derive(Debug)]
pub enum Change {
    Init,
    Add(Vec<String>),
    Commit { message: String, paths: Vec<String> },
    Unstage { paths: Vec<String>, rev: Option<String> },
    Restore { paths: Vec<String>, rev: Option<String> },
    CreateBranch { name: String, start: Option<String> },
    SwitchBranch(String),
    DeleteBranch { name: String, force: bool },
}

impl Query {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Status(_) => "status",
            Self::Diff(_) | Self::DiffStaged(_) => "diff",
            Self::Log { .. } => "log",
            Self::Show(_) => "show",
            Self::Branches => "branch",
        }
    }
}

impl Change {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Init => "init",
            Self::Add(_) => "add",
            Self::Commit { .. } => "commit",
            Self::Unstage { .. } => "unstage",
            Self::Restore { .. } => "restore",
            Self::CreateBranch { .. } => "create branch",
            Self::SwitchBranch(_) => "switch branch",
            Self::DeleteBranch { .. } => "delete branch",
        }
    }
}
