//! Joins declared dependencies to the imports that use them.

use std::collections::{HashMap, HashSet};

use shadowlens_api::inspect::Dependency;
use shadowlens_codemap::{CodeMap, Imported, file_name, is_under, parent};

use crate::manifests::Manifests;
use crate::{first, place};

/// Python distributions whose module cannot be told from their name.
const MODULES: [(&str, &str); 16] = [
    ("argon2_cffi", "argon2"),
    ("attrs", "attr"),
    ("beautifulsoup4", "bs4"),
    ("dnspython", "dns"),
    ("djangorestframework", "rest_framework"),
    ("gitpython", "git"),
    ("grpcio", "grpc"),
    ("mysqlclient", "mysqldb"),
    ("opencv_python", "cv2"),
    ("pillow", "pil"),
    ("protobuf", "google/protobuf"),
    ("pycryptodome", "crypto"),
    ("pyzmq", "zmq"),
    ("scikit_image", "skimage"),
    ("scikit_learn", "sklearn"),
    ("setuptools", "pkg_resources"),
];

pub fn ecosystem_of(source: &str) -> &'static str {
    match source.rsplit('.').next() {
        Some("py" | "pyi") => "python",
        Some("rs") => "cargo",
        Some("go") => "go",
        Some("ts" | "tsx" | "mts" | "cts" | "js" | "jsx" | "mjs" | "cjs" | "vue" | "svelte") => "npm",
        _ => "",
    }
}

/// With `/` between its parts, and spelt as the ecosystem compares names.
fn folded(ecosystem: &str, name: &str) -> String {
    match ecosystem {
        "python" | "cargo" => name.to_lowercase().replace('-', "_").replace("::", "/").replace('.', "/"),
        _ => name.to_owned(),
    }
}

/// The names by which it may be imported.
fn import_names(dependency: &Dependency) -> Vec<String> {
    let name = folded(&dependency.ecosystem, &dependency.name);
    let mut names = vec![name.clone()];
    names.extend(name.strip_prefix("@types/").map(str::to_owned));
    if dependency.ecosystem == "python" {
        let bare = ["python_", "py", "django_"].iter().filter_map(|it| name.strip_prefix(it));
        names.extend(
            bare.chain(["_binary", "_python"].iter().filter_map(|it| name.strip_suffix(it)))
                .map(str::to_owned),
        );
        names.extend(MODULES.iter().filter(|it| it.0 == name).map(|it| it.1.to_owned()));
        names.push(name.replace('_', "/"));
    }
    names
}

impl Manifests {
    /// Each with at most `limit` uses. The project's own packages are left out.
    pub fn dependencies(&self, map: &CodeMap, limit: usize) -> Vec<Dependency> {
        let mut imports = HashMap::<_, Vec<Imported<'_>>>::new();
        for import in map.package_imports() {
            let ecosystem = ecosystem_of(import.file);
            let name = folded(ecosystem, import.target);
            for end in name.match_indices('/').map(|it| it.0).chain([name.len()]) {
                imports.entry((ecosystem, name[..end].to_owned())).or_default().push(Imported { ..import });
            }
        }
        let own = HashSet::<_>::from_iter(
            self.packages.iter().filter(|it| !crate::view::is_aside(&it.file)).map(|it| &it.name),
        );
        let with_uses = |declared: &Dependency| {
            let folder = Some(parent(&declared.file)).filter(|it| file_name(it) != "requirements");
            let folder = folder.unwrap_or(parent(parent(&declared.file)));
            let uses = import_names(declared)
                .into_iter()
                .filter_map(|name| imports.get(&(declared.ecosystem.as_str(), name)))
                .flatten();
            let mut uses = Vec::from_iter(uses.filter(|it| is_under(it.file, folder)));
            uses.sort_by_key(|it| (it.is_test, it.file, it.line));
            uses.dedup_by_key(|it| it.file);
            Dependency {
                used_in: first(limit, uses.iter().map(|it| place(it.file, it.line))),
                ..declared.clone()
            }
        };
        self.declared.iter().filter(|it| !own.contains(&it.name)).map(with_uses).collect()
    }
}
