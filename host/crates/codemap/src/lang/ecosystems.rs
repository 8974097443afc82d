//! From the name under which a package is declared to those under which it is imported.

use super::descriptor::Ecosystem;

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

impl Ecosystem {
    /// With `/` between its parts, and spelt as the ecosystem compares names.
    pub fn folded(self, name: &str) -> String {
        match self {
            Self::Python | Self::Cargo => {
                name.to_lowercase().replace('-', "_").replace("::", "/").replace('.', "/")
            }
            _ => name.to_owned(),
        }
    }

    /// Whether an import always spells the name that the manifest has.
    pub fn imports_by_package_name(self) -> bool {
        self != Self::Python
    }

    /// The names by which a package may be imported, each folded.
    pub fn import_names(self, package: &str) -> Vec<String> {
        let name = self.folded(package);
        let mut names = vec![name.clone()];
        names.extend(name.strip_prefix("@types/").map(str::to_owned));
        if self == Self::Python {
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
}
