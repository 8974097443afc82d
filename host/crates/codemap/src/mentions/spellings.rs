//! The ways in which text can name a symbol or a file.

use super::words::{COMPUTED, Clue, Mark, WordFilter, clue_of, is_word_byte, words};
use crate::facts::{Kind, TOP};
use crate::link::Sym;
use crate::map::CodeMap;
use crate::tree::{FileId, file_name, join, parent};

/// Such a file is known by the name of its folder.
const FOLDER_STEMS: [&str; 4] = ["index", "__init__", "__main__", "mod"];

pub(super) struct Spelling {
    pub text: String,
    pub form: Form,
    /// Its words, which are part of each clue.
    plain: Clue,
    clues: Vec<Clue>,
    /// The folder in which its plain words are a clue too.
    beside: Option<String>,
}

pub(super) enum Form {
    Name {
        is_member: bool,
    },
    /// Only after this character, as a tag or as a template's name for a getter.
    After(char),
    /// The end of a path, or of a module's dotted name.
    Path(PathForm),
    /// Before a part that is computed, as in `./locales/${code}.js`.
    Folder,
}

pub(super) struct PathForm {
    /// Without its ending.
    module: String,
    /// Empty for a folder.
    endings: Vec<&'static str>,
    is_only_one_so_named: bool,
}

pub(super) fn of_symbol(map: &CodeMap, symbol: Sym) -> Vec<Spelling> {
    let facts = map.facts(symbol.file);
    let def = facts.def(symbol.def);
    let name = facts.name(def.name);
    let is_member = def.owner.is_some() || (def.parent != TOP && !def.is_type);
    if name == "default" {
        return of_path(map, symbol.file);
    } else if name == map.layout.language(symbol.file).traits.constructor {
        return Vec::new();
    }
    let mut all = vec![Spelling::new(name.to_owned(), Form::Name { is_member })];
    let property =
        name.strip_prefix("get").filter(|rest| rest.starts_with(|first: char| first.is_ascii_uppercase()));
    if let Some(property) = property.filter(|_| def.kind == Kind::Method) {
        all.push(Spelling::new(property[..1].to_lowercase() + &property[1..], Form::After('.')));
    }
    let tag = heck::ToKebabCase::to_kebab_case(name);
    if !is_member
        && name.starts_with(char::is_uppercase)
        && name.contains(char::is_lowercase)
        && tag.contains('-')
    {
        all.push(Spelling::new(tag, Form::After('<')));
    }
    all
}

pub(super) fn of_path(map: &CodeMap, file: FileId) -> Vec<Spelling> {
    let path = map.path(file);
    let name = file_name(path);
    let (stem, ending) = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""));
    let dialects = map.layout.language(file).dialects.iter().filter(|_| !ending.is_empty());
    let mut others = map.layout.tree.paths.entries().filter(|(other, _)| *other != file);
    let has_namesake = others.any(|(_, other)| other.ends_with(name) && file_name(other) == name);
    let form = PathForm {
        module: join(parent(path), stem),
        endings: dialects.flat_map(|(_, endings)| endings.iter().copied()).collect(),
        is_only_one_so_named: !has_namesake,
    };
    let mut all = vec![Spelling::new(stem.to_owned(), Form::Path(form))];
    let folder = file_name(parent(path)).to_owned();
    if !folder.is_empty() {
        all.push(Spelling::new(folder.clone(), Form::Folder));
        if FOLDER_STEMS.contains(&stem) {
            let form = PathForm {
                module: parent(path).to_owned(),
                endings: Vec::new(),
                is_only_one_so_named: false,
            };
            all.push(Spelling::new(folder, Form::Path(form)));
        }
    }
    all
}

/// Such as `save` or `Cart`, which prose has too.
pub fn is_plain_word(name: &str) -> bool {
    name.chars().skip(1).all(char::is_lowercase)
}

impl Spelling {
    pub fn new(text: String, form: Form) -> Self {
        let plain = clue_of(&text);
        let has_word_ends = |text: &str| {
            [text.bytes().next(), text.bytes().next_back()].iter().all(|end| end.is_some_and(is_word_byte))
        };
        let ends = words(&text).next().zip(words(&text).next_back()).filter(|_| has_word_ends(&text));
        let with = |mark: Mark<'_>| [&plain[..], &[mark.sum()]].concat();
        let (clues, beside) = match (&form, ends) {
            (Form::Folder, Some((_, last))) => (vec![with(Mark::BeforeComputed(last))], None),
            (Form::Path(path), Some((first, last))) if !path.is_only_one_so_named => {
                let (folder, mut clues) = (parent(&path.module), vec![with(Mark::AfterSlash(first))]);
                clues.extend(
                    path.endings
                        .iter()
                        .filter_map(|ending| Some(with(Mark::Joined(last, words(ending).next()?)))),
                );
                clues.extend(match words(file_name(folder)).next_back() {
                    Some(above) if has_word_ends(file_name(folder)) => Some(with(Mark::Joined(above, first))),
                    _ => (!folder.is_empty()).then(|| plain.clone()),
                });
                (clues, Some(folder.to_owned()))
            }
            _ => (vec![plain.clone()], None),
        };
        Self { text, form, plain, clues, beside }
    }

    #[inline]
    pub fn may_be_in(&self, path: &str, words: &WordFilter) -> bool {
        let is_beside = || self.beside.as_ref().is_some_and(|folder| parent(path) == folder);
        words.may_have(&self.plain) && (self.clues.iter().any(|clue| words.may_have(clue)) || is_beside())
    }

    /// Whether it may be in a text among those that have these words, wherever that lies.
    pub fn may_be_among(&self, words: &WordFilter) -> bool {
        words.may_have(&self.plain)
    }

    /// Whether the text between `before` and `after`, in the file at `path`, is this spelling.
    pub fn fits(&self, path: &str, before: &str, after: &str) -> bool {
        let is_word = |byte: Option<u8>| byte.is_some_and(is_word_byte);
        if is_word(before.bytes().next_back()) || is_word(after.bytes().next()) {
            return false;
        }
        match &self.form {
            Form::Name { .. } => true,
            Form::After(mark) => before.ends_with(*mark) && !after.starts_with('-'),
            Form::Path(form) => {
                !before.ends_with('-') && !after.starts_with('-') && form.fits(path, before, after)
            }
            Form::Folder => COMPUTED.iter().any(|open| after.starts_with(open)),
        }
    }
}

impl PathForm {
    fn fits(&self, path: &str, before: &str, after: &str) -> bool {
        let ending = after
            .strip_prefix('.')
            .map(|rest| &rest[..rest.bytes().take_while(|byte| is_word_byte(*byte)).count()]);
        let has_ending = ending.is_some_and(|ending| self.endings.contains(&ending));
        let is_of_path = |letter: char| letter.is_alphanumeric() || "_-./\\".contains(letter);
        let written =
            before.rsplit(|letter| !is_of_path(letter)).next().unwrap_or_default().replace('\\', "/");
        let (folder, name) = (parent(&self.module), file_name(&self.module));
        let is_in_its_folder = written.strip_suffix(['/', '.']).is_some_and(|start| {
            !folder.is_empty() && start.rsplit(['/', '.']).next() == Some(file_name(folder))
        });
        let is_beside = join(parent(path), &format!("{written}{name}")) == self.module;
        if has_ending {
            let is_bare = written.chars().all(|letter| matches!(letter, '.' | '/'));
            return is_in_its_folder
                || is_beside
                || (is_bare && folder.is_empty())
                || self.is_only_one_so_named;
        } else if after.starts_with('/')
            || (written.ends_with('/') && ending.is_some_and(|ending| !ending.is_empty()))
        {
            return false;
        }
        // As in `main:app`, `worker.handler` and `-m worker`.
        let names_a_member =
            after.strip_prefix([':', '.']).is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        let is_module = written.is_empty() && (names_a_member || before.ends_with("-m "));
        is_in_its_folder
            || (is_beside && !written.is_empty())
            || (is_module && (is_beside || self.is_only_one_so_named))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_filter_lets_through_every_text_in_which_a_path_fits() {
        let parts = [
            "", "db", "my-db", ".db", "query", "py", "app", ".", "/", "\\", "./", "../", ":", "-m ", " ",
            "/*", ".{",
        ];
        let mut fitting = 0;
        for module in ["src/db/query", "src/my-db/query", "src/.db/query", "query"] {
            let form =
                PathForm { module: module.to_owned(), endings: vec!["py"], is_only_one_so_named: false };
            for spelling in
                [Form::Path(form), Form::Folder].map(|form| Spelling::new("query".to_owned(), form))
            {
                let pairs =
                    Vec::from_iter(parts.iter().flat_map(|one| parts.map(|other| format!("{one}{other}"))));
                for (before, after) in
                    pairs.iter().flat_map(|before| pairs.iter().step_by(3).map(move |after| (before, after)))
                {
                    for path in ["run.sh", "src/db/run.sh", "src/run.sh"]
                        .into_iter()
                        .filter(|path| spelling.fits(path, before, after))
                    {
                        let text = format!("{before}query{after}");
                        assert!(
                            spelling.may_be_in(path, &WordFilter::of(&text, None)),
                            "{module} in {path}: {text}"
                        );
                        fitting += 1;
                    }
                }
            }
        }
        assert!(fitting > 1000, "{fitting}");
    }
}
