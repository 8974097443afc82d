//! What `connect` had to make around its entries, so that `--remove` takes that away and nothing of the user's.
//!
//! It holds names alone, since a configuration may hold keys.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use shadowlens_home::{Home, sha256_hex};

use super::Malformed;
use super::json::Json;

const VERSION: u32 = 1;
/// The root, `hooks`, and an event's list.
const CONTAINER_LEVELS: usize = 3;

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    version: u32,
    /// The file and the folders above it, if they were not there.
    made_paths: BTreeSet<PathBuf>,
    /// As JSON pointers.
    made_keys: BTreeSet<String>,
}

fn place(home: &Home, file: &Path) -> PathBuf {
    home.file("connected").join(format!("{}.json", sha256_hex(file.as_os_str().as_encoded_bytes())))
}

impl Receipt {
    /// Without one that can be read, all that is there counts as the user's.
    pub fn load(home: &Home, file: &Path) -> Self {
        let stored = fs::read(place(home, file)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        stored.filter(|receipt: &Self| receipt.version == VERSION).unwrap_or(Self {
            version: VERSION,
            made_paths: BTreeSet::new(),
            made_keys: BTreeSet::new(),
        })
    }

    pub fn save(&self, home: &Home, file: &Path) -> io::Result<()> {
        home.folder("connected").map_err(io::Error::other)?;
        fs::write(place(home, file), serde_json::to_vec(self)?)
    }

    pub fn discard(home: &Home, file: &Path) -> io::Result<()> {
        match fs::remove_file(place(home, file)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }

    /// Call it before anything is written.
    pub fn note(&mut self, file: &Path, before: &str, after: &str) {
        self.made_paths.extend(file.ancestors().take_while(|path| !path.exists()).map(Path::to_owned));
        let known = pointers(before);
        self.made_keys.extend(pointers(after).into_iter().filter(|pointer| !known.contains(pointer)));
    }

    /// Takes out each object and list that was made for us and is now empty.
    pub fn tidied(&self, text: &str) -> Result<String, Malformed> {
        let mut json = Json::new(text);
        // In this order, what lies inside comes before what holds it.
        for pointer in self.made_keys.iter().rev().filter(|pointer| !pointer.is_empty()) {
            remove_if_empty(&mut json, pointer)?;
        }
        // Hooks that the user has since added to a file of ours need its version.
        let has_later_hooks = self.made_keys.contains("/hooks") && json.get("/hooks")?.is_some();
        if self.made_keys.contains("/version") && !has_later_hooks {
            json.remove("/version")?;
        }
        if self.made_keys.contains("") {
            remove_if_empty(&mut json, "")?;
        }
        Ok(json.into_text())
    }

    pub fn made(&self, path: &Path) -> bool {
        self.made_paths.contains(path)
    }
}

fn remove_if_empty(json: &mut Json, pointer: &str) -> Result<(), Malformed> {
    let is_empty = json.get(pointer)?.is_some_and(|value| value == json!({}) || value == json!([]));
    if is_empty { json.remove(pointer) } else { Ok(()) }
}

/// None for a text that is not JSON.
fn pointers(text: &str) -> BTreeSet<String> {
    fn collect(value: &Value, pointer: String, levels: usize, found: &mut BTreeSet<String>) {
        for (key, inner) in value.as_object().into_iter().flatten().filter(|_| levels > 1) {
            collect(inner, format!("{pointer}/{key}"), levels - 1, found);
        }
        found.insert(pointer);
    }
    let mut found = BTreeSet::new();
    if let Ok(Some(root)) = Json::new(text).get("") {
        collect(&root, String::new(), CONTAINER_LEVELS, &mut found);
    }
    found
}
