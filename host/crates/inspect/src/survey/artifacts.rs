//! The JSON files of a pack. Each item has a line to itself, so that a file can be read in parts and compared.

use std::collections::BTreeMap;

use serde::Serialize;
use shadowlens_api::inspect::{Dependency, Named, Service};
use shadowlens_api::pack::{Basis, Past};
use shadowlens_codemap::CodeMap;

#[derive(Serialize)]
struct Symbol<'a> {
    name: String,
    kind: &'a str,
    file: &'a str,
    line: u32,
}

#[derive(Serialize)]
struct Import<'a> {
    file: &'a str,
    line: u32,
    imports: &'a str,
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types have string keys only")
}

fn list(items: impl IntoIterator<Item = impl Serialize>) -> String {
    format!("[{}\n]", Vec::from_iter(items.into_iter().map(|it| format!("\n{}", json(&it)))).join(","))
}

fn object(members: &[(&str, String)]) -> String {
    format!(
        "{{\"version\":1{}}}\n",
        String::from_iter(members.iter().map(|(name, value)| format!(",\n\"{name}\":{value}")))
    )
}

pub fn all(
    map: &CodeMap,
    dependencies: &[Dependency],
    (services, variables): (&[Service], &[Named]),
    (basis, past): (&Basis, &Past),
) -> BTreeMap<String, String> {
    let symbols = map.definitions().filter(|it| !it.is_test());
    let symbols = symbols.map(|symbol| Symbol {
        name: symbol.name(),
        kind: symbol.kind().name(),
        file: symbol.file(),
        line: symbol.line(),
    });
    let imports = map.file_imports().map(|it| Import { file: it.file, line: it.line, imports: it.target });
    let git = [
        ("commit", json(&basis.commit)),
        ("branch", json(&basis.branch)),
        ("unread", json(&past.git_unread)),
        ("uncommitted", json(&past.uncommitted)),
        ("commits", list(&past.commits)),
        ("checkpoints", list(&past.checkpoints)),
    ];
    let files = [
        ("symbols.json", object(&[("symbols", list(symbols))])),
        ("dependencies.json", object(&[("external", list(dependencies)), ("internal", list(imports))])),
        (
            "integrations.json",
            object(&[("inferred_services", list(services)), ("environment", list(variables))]),
        ),
        ("git-state.json", object(&git)),
    ];
    files.into_iter().map(|(name, text)| (name.to_owned(), text)).collect()
}
