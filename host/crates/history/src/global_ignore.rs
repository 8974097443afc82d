//! The user's global git ignore file: the one that `core.excludesFile` names, or else git's default.
//!
//! As with git, one that cannot be read names nothing. No other key of the configuration is obeyed.

use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;
use gix::config::file::{Metadata, includes, init};
use gix::config::{File, Source};
use gix::refs::FullName;
use shadowlens_platform::read_regular;

/// A repository, whose configuration has the last word and decides each `includeIf`.
#[derive(Clone, Copy)]
pub(crate) struct Repository<'a> {
    pub top: &'a Path,
    pub git_dir: &'a Path,
    pub common_dir: &'a Path,
}

pub(crate) fn read(repository: Option<Repository<'_>>) -> Vec<u8> {
    // Unit tests share the home of whoever runs them. The end-to-end tests have their own.
    if cfg!(test) {
        return Vec::new();
    }
    locate(repository).and_then(|file| read_regular(file).ok()).unwrap_or_default()
}

fn locate(repository: Option<Repository<'_>>) -> Option<PathBuf> {
    let home = gix::path::env::home_dir();
    let mut variable = |name: &str| match name {
        "HOME" => home.clone().map(PathBuf::into_os_string),
        "XDG_CONFIG_HOME" => std::env::var_os(name).filter(|folder| !folder.is_empty()),
        _ => std::env::var_os(name),
    };
    let shared = [Source::System, Source::Git, Source::User];
    let mut files = Vec::from_iter(
        shared.into_iter().filter_map(|source| Some((source, source.storage_location(&mut variable)?))),
    );
    if let Some(Repository { git_dir, common_dir, .. }) = repository {
        files.push((Source::Local, common_dir.join("config")));
        files.push((Source::Worktree, git_dir.join("config.worktree")));
    }

    let branch = repository.and_then(|repository| branch(repository.git_dir));
    let paths = gix::config::path::interpolate::Context { home_dir: home.as_deref(), ..Default::default() };
    let conditions = includes::conditional::Context {
        git_dir: repository.map(|repository| repository.git_dir),
        branch_name: branch.as_ref().map(AsRef::as_ref),
    };
    let includes = includes::Options {
        err_on_missing_config_path: false,
        ..includes::Options::follow(paths, conditions)
    };
    let named = files.into_iter().rev().find_map(|(source, file)| {
        let (mut text, origin) = (read_regular(&file).ok()?, Metadata::from(source).at(file));
        let options = init::Options { includes, ..Default::default() };
        File::from_bytes_owned(&mut text, origin, options).ok()?.path("core.excludesFile")
    });
    let Some(named) = named else { return gix::path::env::xdg_config("ignore", &mut variable) };
    let file = named.interpolate(paths).ok()?;
    if file.is_absolute() { Some(file) } else { Some(repository?.top.join(file)) }
}

fn branch(git_dir: &Path) -> Option<FullName> {
    let head = read_regular(git_dir.join("HEAD")).ok()?;
    head.strip_prefix(b"ref:")?.trim().as_bstr().try_into().ok()
}
