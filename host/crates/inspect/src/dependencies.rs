//! Joins declared dependencies to the imports that use them.

use std::collections::{HashMap, HashSet};

use shadowlens_api::inspect::Dependency;
use shadowlens_codemap::{CodeMap, Ecosystem, Imported, ecosystem_of, file_name, is_under, parent};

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

/// With `/` between its parts, and spelt as the ecosystem compares names.
fn folded(ecosystem: Ecosystem, name: &str) -> String {
    match ecosystem {
        Ecosystem::Python | Ecosystem::Cargo => {
            name.to_lowercase().replace('-', "_").replace("::", "/").replace('.', "/")
        }
        _ => name.to_owned(),
    }
}

/// The names by which a package may be imported.
fn import_names(ecosystem: Ecosystem, package: &str) -> Vec<String> {
    let name = folded(ecosystem, package);
    let mut names = vec![name.clone()];
    names.extend(name.strip_prefix("@types/").map(str::to_owned));
    if ecosystem == Ecosystem::Python {
        let without_prefix =
            ["python_", "py", "django_"].iter().filter_map(|prefix| name.strip_prefix(prefix));
        let without_suffix = ["_binary", "_python"].iter().filter_map(|suffix| name.strip_suffix(suffix));
        let modules =
            MODULES.iter().filter(|(distribution, _)| *distribution == name).map(|(_, module)| *module);
        names.extend(without_prefix.chain(without_suffix).chain(modules).map(str::to_owned));
        names.push(name.replace('_', "/"));
    }
    names
}

impl Manifests {
    /// Each with at most `limit` uses. The project's own packages are left out.
    pub fn dependencies(&self, map: &CodeMap, limit: usize) -> Vec<Dependency> {
        let mut imports = HashMap::<_, Vec<Imported<'_>>>::new();
        for import in map.package_imports() {
            let Some(ecosystem) = ecosystem_of(import.file) else { continue };
            let name = folded(ecosystem, import.target);
            for end in name.match_indices('/').map(|(at, _)| at).chain([name.len()]) {
                imports.entry((ecosystem, name[..end].to_owned())).or_default().push(Imported { ..import });
            }
        }
        let own = self.packages.iter().filter(|package| !crate::view::is_aside(&package.file));
        let own = HashSet::<_>::from_iter(own.map(|package| &package.name));
        let with_uses = |(ecosystem, declared): &(Ecosystem, Dependency)| {
            let folder = Some(parent(&declared.file)).filter(|folder| file_name(folder) != "requirements");
            let folder = folder.unwrap_or(parent(parent(&declared.file)));
            let uses = import_names(*ecosystem, &declared.name)
                .into_iter()
                .filter_map(|name| imports.get(&(*ecosystem, name)))
                .flatten();
            let mut uses = Vec::from_iter(uses.filter(|import| is_under(import.file, folder)));
            uses.sort_by_key(|import| (import.is_test, import.file, import.line));
            uses.dedup_by_key(|import| import.file);
            Dependency {
                used_in: first(limit, uses.iter().map(|import| place(import.file, import.line))),
                ..declared.clone()
            }
        };
        self.declared.iter().filter(|(_, declared)| !own.contains(&declared.name)).map(with_uses).collect()
    }
}
