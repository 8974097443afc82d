//! Nuxt: its aliases, and the components and functions that it imports by itself.

use heck::{ToLowerCamelCase, ToSnakeCase, ToUpperCamelCase};
use rustc_hash::FxHashMap;

use super::bundlers::{Alias, Config};
use crate::resolve::Export;
use crate::tree::{FileId, Tree, file_name, is_under, join, parent};

/// Before the name of a tag that its file does not declare.
pub const TAG: char = '<';
/// In Nuxt 4, one of these in `app/` makes that the source folder.
const APP_PARTS: [&str; 7] =
    ["pages", "components", "composables", "layouts", "middleware", "plugins", "utils"];

pub struct App {
    pub aliases: Vec<Alias>,
    server: String,
    components: FxHashMap<String, FileId>,
    /// The files whose exports are in scope, in the app and on the server.
    for_app: Vec<FileId>,
    for_server: Vec<FileId>,
}

impl App {
    pub fn new(tree: &Tree, root: &str, config: &Config) -> Self {
        let manifest = tree.configs.get(join(root, "package.json").as_str()).map_or("", |text| text);
        let version = manifest.split_once("\"nuxt\":").and_then(|(_, rest)| rest.split('"').nth(1));
        let is_older = version
            .is_some_and(|version| version.trim_start_matches(['^', '~']).starts_with(['2', '3']))
            && !config.settings.iter().any(|(key, _)| key.ends_with("compatibilityVersion"))
            && tree.folder(&join(root, "app/pages")).is_none();
        let has_app = tree.file(&join(root, "app/app.vue")).is_some()
            || APP_PARTS.iter().any(|part| tree.folder(&join(root, &format!("app/{part}"))).is_some());
        let source = join(
            root,
            config.values("srcDir").next().unwrap_or(if has_app && !is_older { "app" } else { "" }),
        );
        let (shared, server) = (join(root, "shared"), join(root, "server"));
        let aliases = [
            ("~~", root),
            ("@@", root),
            ("~", &source),
            ("@", &source),
            ("#shared", &shared),
            ("#server", &server),
        ];
        let aliases = Vec::from_iter(aliases.map(|(name, path)| Alias::new(name, path.to_owned())));

        let locate = |folder: &str| {
            aliases.iter().find_map(|alias| alias.apply(folder)).unwrap_or_else(|| join(&source, folder))
        };
        let files_in = |folder: String| {
            let (start, is_deep) =
                folder.split_once("/*").map_or((&*folder, false), |(start, _)| (start, true));
            Vec::from_iter(tree.files_under(start).filter(|file| {
                let path = tree.path(*file);
                is_deep
                    || parent(path) == start
                    || (parent(parent(path)) == start && file_name(path).starts_with("index."))
            }))
        };
        let everywhere = ["utils", "types"].map(|folder| join(&shared, folder));
        let stores = manifest.contains("\"@pinia/nuxt\"").then_some("stores");
        let folders = ["composables", "utils"]
            .into_iter()
            .chain(stores)
            .chain(config.values("imports.dirs"))
            .map(locate);
        let is_off = config.values("imports.autoImport").any(|value| value == "false");
        let for_app = folders.chain(everywhere.clone()).filter(|_| !is_off).flat_map(files_in).collect();
        let for_server =
            everywhere.into_iter().chain([join(&server, "utils/**")]).flat_map(files_in).collect();

        let listed = ["components", "components.path", "components.dirs", "components.dirs.path"];
        let listed = listed
            .iter()
            .flat_map(|keys| config.values(keys))
            .filter(|value| !matches!(*value, "true" | "false"));
        let has_prefix =
            !config.settings.iter().any(|(keys, value)| keys.ends_with("pathPrefix") && value == "false");
        let mut components = FxHashMap::default();
        for folder in listed.chain(["components/global", "components/islands", "components"]).map(locate) {
            for file in tree.files_under(&folder) {
                let name =
                    component_name(tree.path(file)[folder.len()..].trim_start_matches('/'), has_prefix);
                components.entry(name).or_insert(file);
            }
        }
        Self { aliases, server, components, for_app, for_server }
    }

    /// Where a name that `from` does not declare may come from.
    pub fn providers(&self, tree: &Tree, from: FileId, name: &str) -> Vec<(FileId, Export)> {
        if let Some(tag) = name.strip_prefix(TAG) {
            let tag = fold(tag);
            let found = self.components.get(&tag).or_else(|| self.components.get(tag.strip_prefix("lazy")?));
            return Vec::from_iter(found.map(|file| (*file, Export::Default)));
        }
        let files = if is_under(tree.path(from), &self.server) { &self.for_server } else { &self.for_app };
        let export = |file: FileId| {
            let stem = file_name(tree.path(file)).split('.').next().unwrap_or_default();
            let is_its_name = stem == name || (stem.contains('-') && stem.to_lower_camel_case() == name);
            [(file, Export::Named)].into_iter().chain(is_its_name.then_some((file, Export::Default)))
        };
        files.iter().copied().flat_map(export).collect()
    }
}

/// So that `<base-button>` is `<BaseButton>`.
fn fold(name: &str) -> String {
    name.to_upper_camel_case().to_lowercase()
}

/// Its folders and then its own name, less the words with which that repeats them.
fn component_name(path: &str, has_prefix: bool) -> String {
    let words = |text: &str| {
        Vec::from_iter(text.to_snake_case().split('_').filter(|word| !word.is_empty()).map(str::to_owned))
    };
    let stem = file_name(path).split('.').next().unwrap_or_default();
    let own = match stem {
        "index" if has_prefix => Vec::new(),
        "index" => words(file_name(parent(path))),
        _ => words(stem),
    };
    let folders = parent(path).split('/').filter(|folder| has_prefix && !folder.starts_with('('));
    let prefix = Vec::from_iter(folders.flat_map(words));
    let kept = (0..prefix.len()).find(|start| own.starts_with(&prefix[*start..])).unwrap_or(prefix.len());
    [&prefix[..kept], &own].concat().concat()
}
