use std::collections::BTreeMap;

use super::{
    Project, c, csharp, go, javascript, jvm, other_frameworks, php, python, python_frameworks, ruby, rust,
    split, swift, web_frameworks, without_marks,
};
use crate::CodeMap;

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

#[test]
fn an_updated_map_equals_one_built_from_nothing() {
    for seed in 0..8 * PROJECTS.len() as u64 {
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
                match random.u8(..8) {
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
                map = CodeMap::decode(&map.encode().unwrap()).unwrap();
            }
            let fresh = Project::of_files(texts.clone()).map;
            assert_eq!(
                (&map.layout.tree.paths, &map.links),
                (&fresh.layout.tree.paths, &fresh.links),
                "seed {seed}, step {step}"
            );
            assert!(map.graph().equals(fresh.graph()), "seed {seed}, step {step}");
            assert!(
                map.facts == fresh.facts && map.facts.iter().all(|it| it.skipped.is_none()),
                "seed {seed}, step {step}"
            );
        }
    }
}
