//! The configuration of a private git directory: fixed, plus the few keys of the history's own
//! that git needs in order to read it, none of which can name a program or a file.

use std::fmt::Write;
use std::io;
use std::path::Path;

use gix::config::file::{Metadata, init::Options};

const COPIED: &[(&str, &[&str])] = &[
    (
        "core",
        &[
            "repositoryformatversion",
            "filemode",
            "symlinks",
            "ignorecase",
            "precomposeunicode",
            "autocrlf",
            "eol",
        ],
    ),
    ("extensions", &["objectformat", "refstorage"]),
    // What `@{upstream}` is made of. With no URL, nothing can be fetched.
    ("branch", &["remote", "merge"]),
    ("remote", &["fetch"]),
];

pub struct PrivateConfig {
    pub text: Vec<u8>,
    pub lacks_filters: bool,
}

impl PrivateConfig {
    pub fn derive(original: &[u8], private_dir: &Path) -> io::Result<Self> {
        let original =
            gix::config::File::from_bytes_no_includes(original, Metadata::api(), Options::default())
                .map_err(|_| io::Error::other("its config file is malformed"))?;
        let mut text = String::new();
        for (name, keys) in COPIED {
            for section in original.sections_by_name(name).into_iter().flatten() {
                let subsection = section.header().subsection_name().map(ToString::to_string);
                let header = subsection
                    .map_or((*name).to_owned(), |subsection| format!("{name} {}", quoted(&subsection)));
                for (key, value) in keys.iter().filter_map(|key| Some((key, section.value_implicit(key)?))) {
                    let value = value.map_or("true".to_owned(), |value| value.to_string());
                    let _ = writeln!(text, "[{header}]\n{key} = {}", quoted(&value));
                }
            }
        }

        // Unless these are set, git looks in the user's own folders and on the PATH.
        let nothing = quoted(&private_dir.join("nothing").to_string_lossy());
        let _ = write!(
            text,
            "[core]\nbare = false\nquotePath = false\nsafecrlf = false\n\
             excludesFile = {nothing}\nattributesFile = {nothing}\nhooksPath = {nothing}\n\
             [advice]\nstatusHints = false\n\
             [gpg]\nprogram = {nothing}\n[gpg \"ssh\"]\nprogram = {nothing}\n[gpg \"x509\"]\nprogram = {nothing}\n"
        );
        let lacks_filters = original.sections_by_name("filter").into_iter().flatten().next().is_some();
        Ok(Self { text: text.into_bytes(), lacks_filters })
    }
}

fn quoted(value: &str) -> String {
    format!("\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
