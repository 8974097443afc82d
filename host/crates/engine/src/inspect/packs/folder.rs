//! A project's pack and bundles on disk.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use shadowlens_api::pack::{Artifact, Basis, ChangedFile, Difference, Manifest, Stored, Validation};
use shadowlens_home::files::{self, Stored as _};
use shadowlens_home::{Error, sha256_hex};

use crate::failure::{Failure, Result};

const MANIFEST: &str = "manifest.json";
const PACK: &str = "pack";
const BUNDLES: &str = "bundles";
const MAX_PAGES: usize = 50;
const MAX_BUNDLES: usize = 200;

pub struct PackFolder {
    /// Holds the two folders. Bundles lie beside the pack, so that they outlive it.
    pub home: PathBuf,
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct ManifestFile(Manifest);

impl files::Stored for ManifestFile {
    const VERSION: u32 = 1;
}

fn artifact(name: String, content: &[u8]) -> Artifact {
    Artifact { name, bytes: content.len() as u64, sha256: sha256_hex(content) }
}

/// By name. Anything that is no file counts as empty.
fn contents(folder: &Path) -> Result<BTreeMap<String, Vec<u8>>> {
    let read = |entry: std::io::Result<fs::DirEntry>| {
        let entry = entry?;
        let content = if entry.file_type()?.is_file() { fs::read(entry.path())? } else { Vec::new() };
        Ok((entry.file_name().to_string_lossy().into_owned(), content))
    };
    let all = folder.exists().then(|| fs::read_dir(folder)?.map(read).collect::<std::io::Result<_>>());
    Ok(all.transpose().map_err(Error::io(folder))?.unwrap_or_default())
}

fn check_name(name: &str) -> Result<()> {
    let is_plain = |stem: &str| {
        (1..=80).contains(&stem.len())
            && stem.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter))
    };
    let refusal = || {
        Failure::bad_request(format!(
            "{name:?} is no name for a page. Use up to 80 letters, digits, - and _."
        ))
    };
    name.strip_suffix(".md").filter(|stem| is_plain(stem)).map(drop).ok_or_else(refusal)
}

pub fn changed<T: PartialEq>(
    before: BTreeMap<String, T>,
    mut after: BTreeMap<String, T>,
) -> Vec<ChangedFile> {
    let mut all =
        BTreeMap::from_iter(before.into_iter().filter_map(|(file, old)| match after.remove(&file) {
            None => Some((file, Difference::Removed)),
            Some(new) => (new != old).then_some((file, Difference::Changed)),
        }));
    all.extend(after.into_keys().map(|file| (file, Difference::Added)));
    all.into_iter().map(|(file, change)| ChangedFile { file, change }).collect()
}

impl PackFolder {
    fn read_manifest(folder: &Path) -> Result<Option<Manifest>> {
        Ok(ManifestFile::read(&folder.join(MANIFEST))?.map(|file| file.0))
    }

    pub fn manifest(&self) -> Result<Manifest> {
        Self::read_manifest(&self.home.join(PACK))?.ok_or_else(|| {
            Failure::bad_request("This project has no pack yet. The action generate makes one.")
        })
    }

    pub fn list(&self) -> Result<Stored> {
        let bundles = contents(&self.home.join(BUNDLES))?
            .into_iter()
            .map(|(name, content)| artifact(format!("{BUNDLES}/{name}"), &content));
        let folder = self.home.join(PACK);
        Ok(Stored {
            manifest: Self::read_manifest(&folder)?,
            folder: folder.display().to_string(),
            bundles: bundles.collect(),
        })
    }

    pub fn validate(&self) -> Result<Validation> {
        let manifest = self.manifest()?;
        let faults = faults(&self.home.join(PACK), &manifest)?;
        Ok(Validation { valid: faults.is_empty(), artifacts: manifest.artifacts.len() as u64, faults })
    }

    /// `typed` may lack its extension.
    pub fn read(&self, typed: &str) -> Result<String> {
        let Stored { manifest, bundles, .. } = self.list()?;
        let own = manifest.iter().flat_map(|manifest| {
            manifest.artifacts.iter().map(|artifact| artifact.name.as_str()).chain([MANIFEST])
        });
        let names = Vec::from_iter(own.chain(bundles.iter().map(|bundle| bundle.name.as_str())));
        let is_meant =
            |name: &str| name == typed || name.rsplit_once('.').is_some_and(|(stem, _)| stem == typed);
        let Some(name) = names.iter().find(|name| is_meant(name) && !name.contains("..")) else {
            self.manifest()?;
            return Err(Failure::bad_request(format!(
                "The pack has no {typed:?}. It has: {}.",
                names.join(", ")
            )));
        };
        let file = self.home.join(if name.starts_with("bundles/") { "" } else { PACK }).join(name);
        let content = shadowlens_platform::read_regular(&file).map_err(Error::io(&file))?;
        if manifest
            .iter()
            .flat_map(|manifest| &manifest.artifacts)
            .any(|artifact| artifact.name == *name && artifact.sha256 != sha256_hex(&content))
        {
            return Err(Failure::bad_request(format!(
                "{name} was changed after it was made. The action generate makes it anew."
            )));
        }
        Ok(shadowlens_api::text::decode(&content).into_owned())
    }

    pub fn write(
        &self,
        basis: Basis,
        pages: &BTreeMap<String, String>,
        json: &BTreeMap<String, String>,
    ) -> Result<()> {
        pages.keys().try_for_each(|name| check_name(name))?;
        if pages.len() > MAX_PAGES {
            return Err(Failure::bad_request(format!("A pack has at most {MAX_PAGES} pages.")));
        }
        files::create_private_dir(&self.home)?;
        let all = || pages.iter().chain(json);
        let manifest = Manifest {
            basis,
            artifacts: all().map(|(name, text)| artifact(name.clone(), text.as_bytes())).collect(),
        };
        Ok(files::replace_folder(&self.home.join(PACK), |folder| {
            all()
                .try_for_each(|(name, text)| fs::write(folder.join(name), text).map_err(Error::io(folder)))?;
            ManifestFile(manifest).write(&folder.join(MANIFEST))
        })?)
    }

    pub fn write_bundle(&self, name: &str, text: &str) -> Result<()> {
        let (name, folder) = (format!("{name}.md"), self.home.join(BUNDLES));
        check_name(&name)?;
        files::create_private_dir(&folder)?;
        files::replace(&folder.join(name), text.as_bytes())?;
        let mut all = Vec::from_iter(fs::read_dir(&folder).map_err(Error::io(&folder))?.flatten());
        all.sort_by_key(|entry| std::cmp::Reverse(entry.metadata().and_then(|found| found.modified()).ok()));
        Ok(all
            .iter()
            .skip(MAX_BUNDLES)
            .try_for_each(|entry| fs::remove_file(entry.path()))
            .map_err(Error::io(&folder))?)
    }

    /// Only an empty folder or an unedited pack is replaced.
    pub fn export(&self, target: &Path) -> Result<Stored> {
        let is_ours = || {
            Self::read_manifest(target).ok().flatten().is_some_and(|manifest| {
                faults(target, &manifest)
                    .is_ok_and(|all| all.iter().all(|fault| fault.change == Difference::Removed))
            })
        };
        if target.exists() && fs::read_dir(target).map_err(Error::io(target))?.next().is_some() && !is_ours()
        {
            return Err(Failure::bad_request(format!(
                "{} holds something else than an unedited pack, and was left alone. Name an empty or new folder.",
                target.display()
            )));
        }
        let all = contents(&self.home.join(PACK))?;
        target.parent().map(fs::create_dir_all).transpose().map_err(Error::io(target))?;
        files::replace_folder(target, |folder| {
            all.iter().try_for_each(|(name, content)| {
                fs::write(folder.join(name), content).map_err(Error::io(folder))
            })
        })?;
        Ok(Stored { folder: target.display().to_string(), bundles: Vec::new(), ..self.list()? })
    }

    pub fn discard(&self) -> Result<()> {
        Ok(self
            .home
            .exists()
            .then(|| fs::remove_dir_all(&self.home))
            .transpose()
            .map(drop)
            .map_err(Error::io(&self.home))?)
    }
}

fn faults(folder: &Path, manifest: &Manifest) -> Result<Vec<ChangedFile>> {
    let found = contents(folder)?
        .into_iter()
        .filter(|(name, _)| name != MANIFEST)
        .map(|(name, content)| (name, sha256_hex(&content)));
    Ok(changed(
        manifest.artifacts.iter().map(|artifact| (artifact.name.clone(), artifact.sha256.clone())).collect(),
        found.collect(),
    ))
}
