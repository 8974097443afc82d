use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use shadowlens_api::map::ContextQuery;

use super::{
    Files, Project, c, csharp, go, javascript, jvm, other_frameworks, php, python, python_frameworks, ruby,
    rust, split, swift, web_frameworks, without_marks,
};
use crate::graph::Graph;
use crate::growth::Growth;
use crate::link::{Extensions, Links, extensions_of};
use crate::lookups::union;
use crate::numbering::Shift;
use crate::reshaping::Reshaping;
use crate::tree::{file_name, join, parent};
use crate::{CodeMap, Comparison, Disk, Query, processes};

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
    c::CHAIN,
    NESTED_MODULES,
    DECLARED_ELSEWHERE,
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

/// What a name means in these rests on declarations in files that they never name.
const NESTED_MODULES: &str = r#"
--- Cargo.toml
[package]
name = "shop"
--- src/lib.rs
pub mod a;
#[path = "far/c.rs"]
pub mod c;
pub fn total() {}
--- src/main.rs
mod z;
pub fn total() { shop::a::b::run(); }
--- src/a.rs
pub mod b;
pub fn helper() {}
--- src/a/b.rs
pub fn run() { super::helper(); crate::total(); shout!(); }
--- src/far/c.rs
#[macro_export]
macro_rules! shout { () => {} }
pub fn far() { super::total(); }
--- src/z.rs
pub fn last() { crate::total(); shop::total(); }
"#;
const DECLARED_ELSEWHERE: &str = r#"
--- App/Usings.cs
global using Shop;
--- App/Main.cs
using Tools;
class Main { Cart cart; Saw saw; }
--- Shop/Cart.cs
namespace Shop;
public class Cart {}
--- Shop/Saw.cs
namespace Tools;
public class Saw {}
--- web/index.php
<?php
require __DIR__ . '/parts/menu.php';
--- web/parts/menu.php
<?php
function menu() {}
--- lib/gem.rb
require 'gem/part'
require_relative 'gem/other'
--- lib/gem/part.rb
class Part; end
--- lib/gem/other.rb
class Other < Part; end
"#;

fn function(path: &str, name: &str) -> String {
    match path.rsplit('.').next().unwrap() {
        "py" => format!("def {name}(): pass"),
        "go" | "swift" => format!("func {name}() {{}}"),
        "rs" => format!("pub fn {name}() {{}}"),
        "kt" => format!("fun {name}() {{}}"),
        "rb" => format!("def {name}; end"),
        "c" | "h" | "cpp" | "hpp" => format!("void {name}(void) {{}}"),
        "java" | "cs" => format!("class {name} {{}}"),
        "php" => format!("function {name}() {{}}"),
        _ => format!("export function {name}() {{}}"),
    }
}

#[test]
fn other_files_see_an_edit_only_if_it_changes_what_they_can_reach() {
    let base = "class Cart:\n    def pay(self):\n        print(1)\ndef make():\n    return Cart()\n";
    let is_seen = |edited: String| {
        let user = "from lib import make, later\nmake().pay()\nmake().refund()\n".to_owned();
        let Project { mut files, map } = Project::of_files([("lib.py", base.to_owned()), ("use.py", user)]);
        let after = map.update(&[files.edit("lib.py", Some(edited.as_bytes()))], &files).unwrap();
        let [lib, user] = ["lib.py", "use.py"].map(|path| map.layout.tree.file(path).unwrap());
        Growth::of(&map, lib, after.facts(lib)).is_none_or(|growth| growth.seen_by(&map).contains(&user))
    };
    assert!(!is_seen(base.replace("print(1)", "# Why\n        log(make(), 2)")));
    assert!(!is_seen(format!(
        "import json\ndef fresh(): pass\nclass Till:\n    def ring(self): pass\n{base}"
    )));
    assert!(!is_seen(base.replace("print(1)", "self.sum = 1\n    def clear(self): pass")));
    assert!(is_seen(format!("def later(): pass\n{base}")));
    assert!(is_seen(base.replace("print(1)", "pass\n    def refund(self): pass")));
    assert!(is_seen(base.replace("print(1)", "pass\n    def __init__(self): pass")));
    assert!(is_seen(base.replace("return Cart()", "return Cart")));
}

#[test]
fn a_file_that_comes_or_goes_leaves_the_links_of_the_rest_as_they_are() {
    for (project, path, text) in [
        (python::SHOP, "src/shop/fresh.py", "def fresh(): pass"),
        (javascript::BARRELS, "src/fresh.ts", "export function fresh() {}"),
        (rust::WORKSPACE, "core/src/fresh.rs", "pub fn fresh() {}"),
        (jvm::SHOP, "shop/Fresh.java", "package shop; class Fresh {}"),
        (jvm::SHOP, "new/Fresh.kt", "package fresh\nclass Fresh"),
        (csharp::SHOP, "Fresh.cs", "namespace Shop; class Fresh {}"),
        (c::SHOP, "src/fresh.c", "#include <list.h>\nvoid fresh(void) {}"),
        (php::SHOP, "src/Fresh.php", "<?php namespace Shop; class Fresh {}"),
        (ruby::SHOP, "lib/fresh.rb", "class Fresh; end"),
        (swift::SHOP, "Sources/Core/Fresh.swift", "struct Fresh {}"),
    ] {
        let Project { mut files, map } = Project::of(project);
        let more = map.update(&[files.edit(path, Some(text.as_bytes()))], &files).unwrap();
        let fewer = more.update(&[files.edit(path, None)], &files).unwrap();
        assert_eq!([unsettled(&map, &more, &[]), unsettled(&more, &fewer, &[])], [vec![], vec![path]]);
        let fresh = vec![more.layout.tree.file(path).unwrap()];
        assert_eq!(
            [map.links.unshared(&more.links), more.links.unshared(&fewer.links)],
            [fresh.clone(), fresh]
        );
    }
}

#[test]
fn a_new_declaration_unsettles_only_the_files_that_it_concerns() {
    for (project, path, line, concerned) in [
        (NESTED_MODULES, "src/a.rs", "mod fresh;", &[][..]),
        (NESTED_MODULES, "src/lib.rs", "mod z;", &["src/z.rs"]),
        (c::CHAIN, "src/main.c", "#include \"other.h\"", &["src/main.c"]),
        (c::CHAIN, "src/outer.h", "#include \"other.h\"", &["src/main.c", "src/outer.h"]),
    ] {
        let Project { mut files, map } = Project::of(project);
        let (_, text) = split(project).into_iter().find(|(own, _)| *own == path).unwrap();
        let text = format!("{}\n{line}\n", without_marks(text));
        let after = map.update(&[files.edit(path, Some(text.as_bytes()))], &files).unwrap();
        assert_eq!(unsettled(&map, &after, &[map.layout.tree.file(path).unwrap()]), concerned, "{line}");
    }
}

/// The paths of the files that are linked again for the sake of the layout.
fn unsettled<'a>(map: &'a CodeMap, next: &CodeMap, restated: &[u32]) -> Vec<&'a str> {
    let paths = &next.layout.tree.paths;
    let shift = Shift::between(&map.layout.tree.paths, paths);
    let files = Reshaping::new(map, &shift, restated, paths.clone(), &next.facts).unsettled();
    union(files).into_iter().map(|file| map.path(file)).collect()
}

#[test]
fn a_file_is_found_by_code_that_does_not_name_it() {
    let through_a_namespace = "\n--- pkg/old.py\n\n--- a.py\nimport pkg\n--- b.py\nfrom a import pkg\nx = pkg.mod.X()\n\
        --- c.py\nfrom b import x\nx.run()";
    for (project, path, text) in [
        ("\n--- s/z.ts\n\n--- s/a.b/u.ts\nimport { it } from '.';", "s/a.b.ts", "export const it = 1;"),
        ("\n--- p/z.py\n\n--- p/foo/a.py\nfrom . import it", "p/foo.py", "it = 1"),
        (through_a_namespace, "pkg/mod.py", "class X:\n    def run(self): pass"),
    ] {
        let Project { mut files, map } = Project::of(project);
        let more = map.update(&[files.edit(path, Some(text.as_bytes()))], &files).unwrap();
        assert_eq!(
            by_position(&more),
            by_position(&Project::of(&format!("{project}\n--- {path}\n{text}")).map)
        );
    }
}

#[test]
fn an_import_of_a_file_that_took_the_id_of_another_is_a_new_link() {
    let Project { mut files, map } =
        Project::of("\n--- a.py\nfrom m import f\n--- m.py\ndef f(): pass\n--- z.py\n");
    let edits = [("a.py", Some("from n import f")), ("m.py", None), ("n.py", Some("def f(): pass"))];
    let renamed =
        map.update(&edits.map(|(path, text)| files.edit(path, text.map(str::as_bytes))), &files).unwrap();
    assert_eq!(renamed.layout.tree.file("n.py"), map.layout.tree.file("m.py"));
    let added = Comparison::new(Arc::new(map), Arc::new(renamed), &files).unwrap().added_links();
    assert_eq!(Vec::from_iter(added.iter().map(|(link, _)| (&*link.from, &*link.to))), [("a.py", "n.py")]);
}

#[test]
fn an_updated_map_equals_one_built_from_nothing() {
    let seeds = std::env::var("SEEDS").map_or(9 * PROJECTS.len() as u64, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        // Every third project is laid over another.
        let other = (seed as usize / PROJECTS.len() % 3 == 2).then(|| *random.choice(PROJECTS).unwrap());
        let all = other.into_iter().chain([PROJECTS[seed as usize % PROJECTS.len()]]).flat_map(split);
        let mut originals = Vec::from_iter(all.map(|(path, text)| (path.to_owned(), without_marks(text))));
        let mut texts: BTreeMap<_, _> = originals.iter().cloned().collect();
        let built = |texts: &BTreeMap<String, String>| {
            Project::of_files(texts.iter().map(|(at, text)| (&**at, text)))
        };
        let Project { mut files, map } = built(&texts);
        let (mut map, mut last_fresh) = (Arc::new(map), Arc::new(built(&texts).map));
        for step in 0..15 {
            let before = texts.clone();
            for _ in 0..random.usize(1..3) {
                let [(path, original), (other, foreign)] =
                    [(); 2].map(|()| random.choice(&originals).unwrap().clone());
                let text = texts.remove(&path).unwrap_or_else(|| original.clone());
                match random.u8(..17) {
                    0 | 12 => None,
                    // A copy beside it, under its own name with more, or under that of another file.
                    13..=15 => {
                        let stem = [format!("{}{step}", stem_of(&path)), stem_of(&other).to_owned()];
                        let name =
                            file_name(&path).replacen(stem_of(&path), random.choice(&stem).unwrap(), 1);
                        let copy = join(parent(&path), &name);
                        originals.push((copy.clone(), text.clone()));
                        texts.insert(path, text.clone());
                        texts.insert(copy, text)
                    }
                    1 => texts.insert(other, text),
                    // A new name that sorts where the old one did.
                    16 => {
                        let renamed = path.replace(".js", ".ts").replace(".py", ".pyi");
                        originals.push((renamed.clone(), text.clone()));
                        texts.insert(renamed, text)
                    }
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
                        lines.insert(at, format!("\n{}\n", function(&path, name)));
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
            let paths = BTreeSet::from_iter(before.keys().chain(texts.keys())).into_iter();
            let changed = paths.filter(|path| before.get(*path) != texts.get(*path));
            let edits: Vec<_> =
                changed.map(|path| files.edit(path, texts.get(path).map(String::as_bytes))).collect();
            let last = map.clone();
            map = Arc::new(map.update(&edits, &files).unwrap());
            if step % 5 == 4 {
                let mut bytes = Vec::new();
                map.encode(&mut bytes).unwrap();
                map = Arc::new(CodeMap::decode(&mut &bytes[..]).unwrap());
                assert!(CodeMap::decode(&mut &bytes[..random.usize(..bytes.len())]).is_none(), "seed {seed}");
            }
            let (fresh, at) = (built(&texts), format!("seed {seed}, step {step}"));
            assert_eq!(by_position(&map), by_position(&fresh.map), "{at}");
            assert!(map.facts.iter().eq(fresh.map.facts.iter()), "{at}");
            assert!(map.facts.iter().all(|it| it.skipped.is_none()), "{at}");
            assert!(map.graph().equals(&Graph::new(&map)), "{at}");
            let extensions = map.facts.entries().flat_map(|(file, facts)| extensions_of(file, facts));
            assert!(*map.extensions() == Extensions::new(extensions), "{at}");
            let all = processes::find(&map);
            for symbol in map.files().flat_map(|file| map.symbols(file)) {
                let among_all = all.iter().filter(|process| process.contains(&symbol));
                assert!(processes::through(&map, symbol).iter().eq(among_all), "{at}");
            }
            if step % 5 == 3 {
                assert_eq!(answers(&Query { map: &map, ..fresh.query() }), answers(&fresh.query()), "{at}");
            }
            let fresh = Arc::new(fresh.map);
            let [patched, from_nothing] = [(last, &map), (last_fresh, &fresh)]
                .map(|(base, head)| findings(&Comparison::new(base, head.clone(), &files).unwrap(), &files));
            assert_eq!(patched, from_nothing, "{at}");
            last_fresh = fresh;
        }
    }
}

fn stem_of(path: &str) -> &str {
    file_name(path).split('.').next().unwrap()
}

/// Each file's path, whether it is a test, and its links, with positions in the place of ids.
fn by_position(map: &CodeMap) -> Vec<(&str, bool, Links)> {
    let ids = Vec::from_iter(map.facts.ids());
    let of_file = |(file, links): (u32, &Arc<Links>)| {
        let mut links = Links::clone(links);
        let used = links.edges.iter_mut().map(|edge| &mut edge.to.file);
        let imported = links.files.iter_mut().map(|link| &mut link.to);
        for id in used.chain(imported).chain(links.consulted.iter_mut().filter(|key| **key >> 31 == 0)) {
            *id = ids.binary_search(id).map_or(u32::MAX, |at| at as u32);
        }
        (map.path(file), map.layout.is_test[file], links)
    };
    map.links.entries().map(of_file).collect()
}

fn findings(comparison: &Comparison, files: &Files) -> String {
    let breaks = comparison.break_facts(files, &super::breaks::Ignoring).unwrap();
    format!("{:?}", (comparison.added_links(), comparison.removed_links(), breaks))
}

fn answers(query: &Query<'_>) -> String {
    let files = query.map.layout.tree.paths.iter().map(|path| path.to_string()).collect();
    let context =
        query.context(&ContextQuery { files, ..Default::default() }, &Disk { root: "/", exists: &|_| None });
    format!("{:?}", (query.summary("shop", "0"), context.unwrap(), query.map.all_links()))
}
