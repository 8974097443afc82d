//! What the user allows a component to do: `policy.toml`.
//!
//! Invariant: it is read once, at start, and nothing that a component can reach writes it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, de};
use shadowlens_home::paths::{self, Place};
use shadowlens_home::{Home, files};

use crate::build_settings::DEFAULT_TOOLSET;
use crate::git::SUBCOMMANDS;
use crate::grants::{GIT_GRANTS, GIT_READ, Grants, OWN_GIT_WRITE, routes};
use crate::limits::Limits;
use crate::manifest::Tool;

const VERSION: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum PolicyError {
    #[error(transparent)]
    File(#[from] shadowlens_home::Error),
    #[error("There is no policy file at {}. Check the path after --policy.", .0.display())]
    Missing(PathBuf),
    #[error(
        "The policy does not enable the toolset {0:?}, and --toolsets can only narrow it. Add it to `toolsets` there."
    )]
    Widened(String),
}

/// Where a key is absent, whatever the tools need of it is given.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    #[serde(skip)]
    pub file: Option<PathBuf>,
    version: u32,
    pub read_only: bool,
    toolsets: Option<Vec<String>>,
    projects: Option<Vec<Folder>>,
    pub component: ComponentChoice,
    git: GitPolicy,
    app: AppPolicy,
    pub(crate) limits: Limits,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ComponentChoice {
    pub path: Option<PathBuf>,
    #[serde(deserialize_with = "digest")]
    pub sha256: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct GitPolicy {
    grants: Option<Vec<GitGrant>>,
    subcommands: Option<Vec<SubcommandName>>,
    run: Vec<Program>,
}

/// What a project's own repository can have git run.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Program {
    Hooks,
    Filters,
    Signing,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct AppPolicy {
    routes: Option<Vec<RouteName>>,
}

/// How a tool's needs fare under the policy.
#[derive(Default)]
pub(crate) struct Verdict {
    pub grants: Grants,
    /// Needs that the policy does not give. A tool with any is not offered.
    pub refused: Vec<String>,
    /// Needs that write, of a tool that is marked read-only. It is offered without them.
    pub withheld: Vec<String>,
}

impl Policy {
    /// Reads the named file, or else `policy.toml` in the state folder if there is one.
    pub fn load(home: &Home, named: Option<&Path>) -> Result<Self, PolicyError> {
        let file = paths::real(&named.map_or_else(|| home.file("policy.toml"), paths::expand_home));
        let Some(mut policy) = files::read_toml::<Self>(&file, VERSION)? else {
            return if named.is_some() { Err(PolicyError::Missing(file)) } else { Ok(Self::default()) };
        };
        let folder = file.parent().unwrap_or(&file);
        policy.component.path = policy.component.path.map(|path| folder.join(paths::expand_home(&path)));
        Ok(Self { file: Some(file), ..policy })
    }

    pub fn choose_toolsets(&mut self, chosen: &[String]) -> Result<(), PolicyError> {
        if let Some(beyond) =
            chosen.iter().find(|name| self.toolsets.as_ref().is_some_and(|all| !all.contains(name)))
        {
            return Err(PolicyError::Widened(beyond.clone()));
        }
        self.toolsets = Some(chosen.to_vec());
        Ok(())
    }

    pub(crate) fn set_toolset(&mut self, name: &str) {
        self.toolsets = Some(vec![name.to_owned()]);
    }

    pub fn toolsets(&self) -> Vec<String> {
        self.toolsets.clone().unwrap_or_else(|| vec![DEFAULT_TOOLSET.to_owned()])
    }

    pub fn shows(&self, project: &Place) -> bool {
        self.projects.as_ref().is_none_or(|folders| folders.iter().any(|folder| folder.place.holds(project)))
    }

    pub(crate) fn shows_every_project(&self) -> bool {
        self.projects.is_none()
    }

    /// As the file gives them. `None` if every project is visible.
    pub(crate) fn project_folders(&self) -> Option<Vec<String>> {
        self.projects.as_ref().map(|folders| folders.iter().map(|folder| folder.typed.clone()).collect())
    }

    pub(crate) fn subcommands(&self) -> Vec<&'static str> {
        let all = || SUBCOMMANDS.iter().map(|subcommand| subcommand.name).collect();
        self.git.subcommands.as_ref().map_or_else(all, |listed| listed.iter().map(|name| name.0).collect())
    }

    pub(crate) fn judge(&self, tool: &Tool) -> Verdict {
        let mut verdict = Verdict::default();
        for need in tool.needs.iter().chain(&tool.wants) {
            let route = routes().find(|(route, grant)| grant == need && self.gives(grant, route.writes));
            let git = GIT_GRANTS.into_iter().find(|grant| grant == need && self.gives_git(grant));
            match route
                .map(|(route, grant)| (grant, route.writes))
                .or(git.map(|grant| (grant, grant == OWN_GIT_WRITE)))
            {
                Some((_, true)) if tool.is_read_only() => verdict.withheld.push(need.clone()),
                Some((grant, _)) => verdict.grants.0.push(grant),
                _ if !tool.needs.contains(need) => {}
                _ => verdict.refused.push(need.clone()),
            }
        }
        verdict
    }

    fn gives(&self, grant: &str, writes: bool) -> bool {
        let is_listed =
            self.app.routes.as_ref().is_none_or(|routes| routes.iter().any(|listed| listed.0 == grant));
        is_listed && !(self.read_only && writes)
    }

    fn gives_git(&self, grant: &str) -> bool {
        let is_void = match grant {
            GIT_READ => self.subcommands().is_empty(),
            _ => grant == OWN_GIT_WRITE && self.read_only,
        };
        !is_void && self.git.grants.as_ref().is_none_or(|grants| grants.iter().any(|it| it.0 == grant))
    }

    pub(crate) fn git_programs(&self) -> &[Program] {
        &self.git.run
    }
}

// Values are checked as they are read, so that an error shows its line.

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Folder {
    typed: String,
    place: Place,
}

impl TryFrom<String> for Folder {
    type Error = &'static str;

    fn try_from(typed: String) -> Result<Self, Self::Error> {
        let path = paths::expand_home(Path::new(typed.trim()));
        if !path.is_absolute() || typed.contains('*') {
            return Err(
                "give a folder's whole path, from / or ~ and without *; projects below it are visible too",
            );
        }
        Ok(Self { place: Place::of(&path), typed })
    }
}

struct GitGrant(&'static str);
struct SubcommandName(&'static str);
/// The route's grant.
struct RouteName(&'static str);

impl<'de> Deserialize<'de> for GitGrant {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        one_of(value, "git grant", GIT_GRANTS.into_iter().map(|grant| (grant.to_owned(), grant))).map(Self)
    }
}

impl<'de> Deserialize<'de> for SubcommandName {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        one_of(value, "read-only git subcommand", SUBCOMMANDS.iter().map(|it| (it.name.to_owned(), it.name)))
            .map(Self)
    }
}

impl<'de> Deserialize<'de> for RouteName {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        one_of(value, "route that can be granted", routes().map(|(route, grant)| (route.to_string(), grant)))
            .map(Self)
    }
}

/// Each choice has a spelling for people and a name, and either may be typed.
fn one_of<'de, D: Deserializer<'de>>(
    value: D,
    what: &str,
    choices: impl Iterator<Item = (String, &'static str)> + Clone,
) -> Result<&'static str, D::Error> {
    let typed = String::deserialize(value)?;
    let is_typed = |choice: &str| choice.eq_ignore_ascii_case(typed.trim());
    let found = choices.clone().find(|(spelling, name)| is_typed(spelling) || is_typed(name));
    found.map(|(_, name)| name).ok_or_else(|| {
        let spellings: Vec<_> = choices.map(|(spelling, _)| spelling).collect();
        de::Error::custom(format!("{typed:?} is no {what}; choose from: {}", spellings.join(", ")))
    })
}

fn digest<'de, D: Deserializer<'de>>(value: D) -> Result<Option<String>, D::Error> {
    let typed = String::deserialize(value)?.trim().to_lowercase();
    let hex = typed.strip_prefix("sha256:").unwrap_or(&typed);
    if hex.len() == 64 && hex.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        Ok(Some(hex.to_owned()))
    } else {
        Err(de::Error::custom("give the 64 hex digits that `shadowlens audit` prints"))
    }
}
