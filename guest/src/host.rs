//! What a tool can ask of the host, as plain Rust. `wit/tools.wit` documents each part.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Owner {
    Engine,
    ShadowGit,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Project {
    /// Its position in the host's list.
    pub index: usize,
    pub name: String,
    pub path: String,
    pub display_path: String,
    pub owner: Owner,
    pub holds_start_folder: bool,
}

pub struct GitOutput {
    pub exit_code: i32,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub truncated: bool,
    pub notes: Vec<String>,
}

pub enum GitError {
    Denied(String),
    TimedOut { ms: u64 },
    NoHistory(String),
    Failed(String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Stat,
    Names,
    Patch,
}

#[derive(Clone)]
pub struct Selection {
    pub rev: Option<String>,
    pub paths: Vec<String>,
    pub detail: Detail,
}

pub enum OwnQuery {
    Status(Selection),
    Diff(Selection),
    DiffStaged(Selection),
    Log(Selection, u32),
    Show(Selection),
    Branches,
}

pub enum OwnChange {
    Init,
    Add(Vec<String>),
    Commit { message: String, paths: Vec<String> },
    Unstage { paths: Vec<String>, rev: Option<String> },
    Restore { paths: Vec<String>, rev: Option<String> },
    CreateBranch { name: String, rev: Option<String> },
    SwitchBranch(String),
    DeleteBranch { name: String, force: bool },
}

pub trait Git {
    fn git(&self, project: &Project, args: &[String]) -> Result<GitOutput, GitError>;
    fn read_own(&self, project: &Project, path: &str, query: OwnQuery) -> Result<GitOutput, GitError>;
    /// With the snapshot that was taken first, if one was.
    fn write_own(
        &self,
        project: &Project,
        path: &str,
        change: OwnChange,
    ) -> Result<(GitOutput, Option<String>), GitError>;
}

#[derive(Clone, Copy)]
pub enum Recipient<'a> {
    Project(&'a Project),
    Owner(Owner),
}

/// A POST if it has a body, else a GET.
pub struct Request<'a> {
    pub route: &'a str,
    pub query: Vec<(String, String)>,
    pub body: Option<String>,
}

pub struct Response {
    pub status: u16,
    pub body: Vec<u8>,
}

pub enum SendError {
    Unreachable { address: String },
    TimedOut { ms: u64 },
    Failed(String),
}

pub trait App {
    fn send(&self, to: Recipient<'_>, request: Request<'_>) -> Result<Response, SendError>;
}

/// One call's surroundings, and the two ways out of it.
pub trait Host: Git + App {
    fn projects(&self) -> Result<&[Project], String>;
    fn is_at(&self, project: &Project, path: &str) -> bool;
    fn owners(&self) -> Vec<Owner>;
    fn start_folder(&self) -> String;
    fn start_folder_is_named(&self) -> bool;
    fn client_name(&self) -> String;
    /// Seconds since the Unix epoch.
    fn now(&self) -> i64;
    /// Seconds east of UTC at that many seconds since the Unix epoch.
    fn utc_offset(&self, at: i64) -> i32;
    fn size_capped(&self) -> bool;
    fn holds(&self, grant: &str) -> bool;
}
