use std::collections::BTreeMap;

use super::{
    Project, c, csharp, go, javascript, jvm, other_frameworks, php, python, python_frameworks, ruby, rust,
    split, swift, web_frameworks, without_marks,
};
use crate::CodeMap;
use crate::interface::Unseen;

const PROJECTS: &[&str] = &[
    javascript::BARRELS,
    javascript::TYPES,
    javascript::WORKSPACE,
    python::SHOP,
    python::DUCKS,
    go::SHOP,
    rust::WORKSPACE,
    jvm::SHOP,
    csharp::SHOP,
    c::SHOP,
    php::SHOP,
    ruby::SHOP,
    swift::SHOP,
    web_frameworks::LOADED,
    web_frameworks::NUXT,
    web_frameworks::TEMPLATES,
    web_frameworks::ANGULAR,
    web_frameworks::PAGES,
    other_frameworks::RAILS,
    other_frameworks::LARAVEL,
    other_frameworks::RAZOR,
    python_frameworks::DJANGO,
    python_frameworks::PYTEST,
    python_frameworks::SCRIPTS,
];

fn function(path: &str, name: &str) -> String {
    match path.rsplit('.').next().unwrap() {
        "py" => format!("def {name}(): pass"),
        "go" | "swift" => format!("func {name}() {{}}"),
        "rs" => format!("pub fn {name}() {{}}"),
        "kt" => format!("fun {name}() {{}}"),
        "rb" => format!("def {name}; end"),
        "c" | "h" | "cpp" | "hpp" => format!("void {name}(void) {{}}"),
        "php" => format!("function {name}() {{}}"),
        _ => format!("export function {name}() {{}}"),
    }
}

#[test]
fn other_files_see_an_edit_only_if_it_changes_what_they_can_reach() {
    let base = "class Cart:\n    def pay(self):\n        print(1)\ndef make():\n    return Cart()\n";
    let is_unseen = |edited: String| {
        let user = "from lib import make, later\nmake().pay()\n".to_owned();
        let Project { mut files, map } = Project::of_files([("lib.py", base.to_owned()), ("use.py", user)]);
        let after = map.update(&[files.edit("lib.py", Some(edited.as_bytes()))], &files).unwrap();
        Unseen::between(map.facts(0), &after.facts, 0, map.layout.language(0)).is_some()
    };
    assert!(is_unseen(base.replace("print(1)", "# Why\n        log(make(), 2)")));
    assert!(is_unseen(format!("def fresh(): pass\n{base}")));
    assert!(!is_unseen(format!("def later(): pass\n{base}")));
    assert!(!is_unseen(base.replace("return Cart()", "return Cart")));
    assert!(!is_unseen(base.replace("print(1)", "self.sum = 1")));
}

#[test]
fn an_updated_map_equals_one_built_from_nothing() {
    for seed in 0..10 * PROJECTS.len() as u64 {
        let mut random = fastrand::Rng::with_seed(seed);
        let originals: Vec<_> = split(PROJECTS[seed as usize % PROJECTS.len()])
            .into_iter()
            .map(|(path, text)| (path, without_marks(text)))
            .collect();
        let mut texts: BTreeMap<_, _> = originals.iter().cloned().collect();
        let Project { mut files, mut map } = Project::of_files(texts.clone());
        for step in 0..15 {
            let before = texts.clone();
            for _ in 0..random.usize(1..3) {
                let [(path, original), (other, foreign)] =
                    [(); 2].map(|()| random.choice(&originals).unwrap());
                let text = texts.remove(path).unwrap_or_else(|| original.clone());
                match random.u8(..12) {
                    0 => None,
                    1 => texts.insert(other, text),
                    2 => texts.insert(path, original.clone()),
                    3 => texts.insert(
                        path,
                        text + random
                            .choice(foreign.split_inclusive('\n').collect::<Vec<_>>())
                            .unwrap_or_default(),
                    ),
                    4 => texts.insert(path, text.chars().filter(|_| random.u8(..) > 2).collect()),
                    5..=7 => {
                        let name = random.choice(["fresh_one", "freshTwo", "total", "helper"]).unwrap();
                        let mut lines = Vec::from_iter(text.split_inclusive('\n').map(str::to_owned));
                        let starts = (0..=lines.len()).filter(|at| {
                            lines.get(*at).is_none_or(|line| !line.starts_with([' ', '\t', '}']))
                        });
                        let at = random.choice(Vec::from_iter(starts)).unwrap();
                        lines.insert(at, format!("\n{}\n", function(path, name)));
                        texts.insert(path, lines.concat())
                    }
                    8 => {
                        let words = Vec::from_iter(text.match_indices(char::is_lowercase).map(|(at, _)| at));
                        let at = random.choice(words).unwrap_or(0);
                        texts.insert(path, format!("{}x{}", &text[..at], &text[at..]))
                    }
                    _ => texts
                        .insert(path, text.split_inclusive('\n').filter(|_| random.u8(..5) > 0).collect()),
                };
            }
            let changed =
                originals.iter().map(|(path, _)| path).filter(|path| before.get(*path) != texts.get(*path));
            let edits: Vec<_> =
                changed.map(|path| files.edit(path, texts.get(path).map(String::as_bytes))).collect();
            map = map.update(&edits, &files).unwrap();
            if step % 5 == 4 {
                map = CodeMap::decode(&map.encode_after(Vec::new()).unwrap()).unwrap();
            }
            let fresh = Project::of_files(texts.clone()).map;
            assert_eq!(
                (&map.layout.tree.paths, Vec::from_iter(map.links.iter())),
                (&fresh.layout.tree.paths, Vec::from_iter(fresh.links.iter())),
                "seed {seed}, step {step}"
            );
            assert!(map.graph().equals(fresh.graph()), "seed {seed}, step {step}");
            assert!(map.extensions() == fresh.extensions(), "seed {seed}, step {step}");
            for symbol in map.files().flat_map(|file| map.symbols(file)) {
                let among_all = fresh.processes().iter().filter(|process| process.contains(&symbol));
                assert!(
                    crate::processes::through(&map, symbol).iter().eq(among_all),
                    "seed {seed}, step {step}"
                );
            }
            assert!(
                map.facts == fresh.facts && map.facts.iter().all(|it| it.skipped.is_none()),
                "seed {seed}, step {step}"
            );
        }
    }
}
