//! Where the ShadowGit app keeps its project list and listens. We only read its files.

use std::net::IpAddr;
use std::path::PathBuf;

use reqwest::Url;
use shadowlens_platform as platform;

use crate::projects::Listing;
use crate::{Error, files, paths};

const DEFAULT_API: &str = "http://localhost:45289/api";

#[derive(serde::Deserialize)]
struct Repo {
    name: String,
    path: String,
}

/// The projects in `repos.json`, or `None` if there is no such file.
pub fn repos() -> Result<Option<Vec<Listing>>, Error> {
    let Some(path) = storage_dir().map(|dir| dir.join("repos.json")) else { return Ok(None) };
    let Some(text) = files::read_text(&path)? else { return Ok(None) };
    let repos: Vec<Repo> = files::parse_json(&path, &text)?;
    let repos = Vec::from_iter(repos.iter().map(|repo| Listing::new(&repo.name, &repo.path)));
    match repos.iter().find(|repo| !repo.root().is_absolute()) {
        Some(repo) => {
            Err(Error::Malformed { path, cause: format!("the path {:?} is not absolute.", repo.path) })
        }
        None => Ok(Some(repos)),
    }
}

fn storage_dir() -> Option<PathBuf> {
    paths::from_env("SHADOWGIT_STORAGE_DIR").or_else(|| {
        if platform::SHADOWGIT_LIVES_IN_HOME {
            Some(dirs::home_dir()?.join(".shadowgit"))
        } else {
            Some(dirs::data_local_dir()?.join("shadowgit"))
        }
    })
}

/// The app's base URL, known to be plain HTTP on this machine.
#[derive(Debug, Clone)]
pub struct AppAddress(Url);

impl AppAddress {
    pub fn from_env() -> Result<Self, Error> {
        let configured = std::env::var("SHADOWGIT_SESSION_API").unwrap_or_default();
        Self::parse(Some(configured.trim()).filter(|url| !url.is_empty()).unwrap_or(DEFAULT_API))
    }

    fn parse(text: &str) -> Result<Self, Error> {
        let url = Url::parse(text).ok().filter(|url| url.scheme() == "http");
        let url = url.ok_or(Error::BadAppAddress("is not an http:// address"))?;
        let host = url.host_str().unwrap_or_default();
        let is_loopback = host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        if is_loopback || host == "localhost" {
            Ok(Self(url))
        } else {
            Err(Error::BadAppAddress(
                "names a host other than this machine, and Shadowlens uses loopback only",
            ))
        }
    }

    pub fn url(&self, route: &str) -> Url {
        let mut url = self.0.clone();
        url.set_path(&format!("{}{route}", self.0.path().trim_end_matches('/')));
        url
    }

    /// All that errors show, since the rest of a URL can hold a password.
    pub fn host_and_port(&self) -> String {
        format!("{}:{}", self.0.host_str().unwrap_or_default(), self.0.port().unwrap_or(80))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_addresses_are_accepted() {
        for good in [DEFAULT_API, "http://127.0.0.1:9/api/", "http://[::1]:9/api", "http://LOCALHOST/api"] {
            assert_eq!(AppAddress::parse(good).unwrap().url("/map").path(), "/api/map", "{good}");
        }
        for bad in [
            "http://app.invalid/api",
            "http://localhost.invalid/api",
            "http://localhost@app.invalid/api",
            "http://192.0.2.1/api",
            "http://0.0.0.0/api",
            "https://localhost/api",
            "localhost:45289",
        ] {
            assert!(AppAddress::parse(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn errors_show_no_password() {
        assert_eq!(
            AppAddress::parse("http://me:secret@localhost:7/api").unwrap().host_and_port(),
            "localhost:7"
        );
    }
}
