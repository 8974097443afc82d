//! What must hold for each language of the shared reader.

use std::sync::Arc;

use super::queries::symbol;
use super::{Files, Project, c, csharp, jvm, php, ruby, split, swift, without_marks};
use crate::lang;
use crate::tree::Tree;
use crate::{CodeMap, Comparison};

/// A file that declares `Zone`, one that uses it and an external package, and that package's name in a rule.
const PAIRS: [(&str, &str, &str, &str, &str); 8] = [
    (
        "z.java",
        "package p; class Zone { }",
        "a.java",
        "package p; import org.log.Log; class App extends Zone { }",
        "org.log",
    ),
    (
        "z.kt",
        "package p\nopen class Zone",
        "a.kt",
        "package p\nimport org.log.Log\nclass App : Zone()",
        "org.log",
    ),
    ("z.cs", "class Zone { }", "a.cs", "using Org.Log; class App : Zone { }", "Org.Log"),
    (
        "z.h",
        "int Zone(void);",
        "a.c",
        "#include <log/log.h>\n#include \"z.h\"\nint App(void) { return Zone(); }",
        "log",
    ),
    (
        "z.hpp",
        "class Zone { };",
        "a.cpp",
        "#include <log/log.h>\n#include \"z.hpp\"\nclass App : Zone { };",
        "log",
    ),
    (
        "z.php",
        "<?php class Zone { }",
        "a.php",
        "<?php use Psr\\Log\\Log; class App extends Zone { }",
        "Psr/Log",
    ),
    ("z.rb", "class Zone\nend", "a.rb", "require 'log'\nclass App < Zone\nend", "log"),
    ("z.swift", "class Zone { }", "a.swift", "import Log\nclass App: Zone { }", "Log"),
];

#[test]
fn rules_see_the_link_and_the_package() {
    for (base, declares, user, uses, package) in PAIRS {
        let map = Project::of_files([(base, declares), (user, uses)]).map;
        let links = Vec::from_iter(map.all_links().into_iter().map(|it| (it.from, it.to, it.is_package)));
        assert_eq!((links.len(), &links[0]), (2, &(user.to_owned(), base.to_owned(), false)));
        assert!(links[1].2 && links[1].1.starts_with(&package.replace('.', "/")), "{links:?}");
        assert!(map.meaning(package, &|_| false).is_package, "{user}");
        assert!(!map.meaning("nothing", &|_| false).is_known, "{user}");
    }
}

#[test]
fn a_rule_may_name_a_namespace_that_has_a_folder_to_itself() {
    let project = Project::of(
        r#"
--- jvm/db/Store.java
package shop.db;
--- jvm/db/sql/Query.kt
package shop.db.sql
--- jvm/dbx/Decoy.java
package shop.dbx;
--- php/Cart.php
<?php namespace Shop\Model;
--- mixed/A.cs
namespace Shop.One;
--- mixed/B.cs
namespace Shop.Two;
--- Package.swift
let package = Package(targets: [.target(name: "Net")])
--- Sources/Net/Client.swift
"#,
    );
    let folder = |name| project.map.meaning(name, &|_| false).path.unwrap_or_default();
    assert_eq!(
        ["shop.db", "Shop/Model", "Net", "Shop.One"].map(folder),
        ["jvm/db", "php", "Sources/Net", ""]
    );
}

#[test]
fn the_lens_tells_of_what_is_used_before_its_user() {
    for (base, declares, user, uses, _) in PAIRS {
        let Project { map, files } = Project::of_files([(base, declares), (user, uses)]);
        let story =
            Comparison::new(Arc::new(CodeMap::default()), Arc::new(map), &files).unwrap().story().unwrap();
        let told = Vec::from_iter(story.files.iter().flatten().filter_map(|file| file.paths[1].as_deref()));
        assert_eq!(told, [base, user]);
        assert_eq!(story.lens.flows.len(), 1, "{user}");
    }
}

#[test]
fn a_file_that_breaks_off_keeps_what_came_before() {
    for (base, declares, user, uses, _) in PAIRS {
        let project = Project::of_files([(base, format!("{declares}\n\n) ( \"")), (user, uses.to_owned())]);
        assert_eq!(symbol(&project, "Zone")["dependents"]["total"], 1, "{base}");
        assert_eq!(project.query().gaps(Vec::new()).unwrap().syntax_errors.total, 1, "{base}");
    }
}

#[test]
fn no_beginning_of_a_file_fails_its_reader() {
    for (path, text) in
        [c::SHOP, csharp::SHOP, jvm::SHOP, php::SHOP, ruby::SHOP, swift::SHOP].into_iter().flat_map(split)
    {
        let (text, mut files) = (without_marks(text), Files::default());
        let edits = (0..text.len())
            .step_by(3)
            .map(|end| files.edit(&format!("{end}/{path}"), Some(&text.as_bytes()[..end])));
        let map = CodeMap::default().update(&Vec::from_iter(edits), &files).unwrap();
        assert!(map.facts.iter().all(|it| it.skipped.is_none()), "{path}");
    }
}

#[test]
fn tests_are_known_by_each_convention() {
    let tests = "core/src/test/java/A.java app/src/androidTest/A.kt lib/src/testFixtures/A.kt Shop.Tests/A.cs db/db_test.cc \
        test/a.c Shop/Tests/ATest.php gem/spec/helper.rb models/a_test.rb Tests/ShopTests/A.swift";
    let code = "src/main/java/test/A.java src/main/java/abTest/A.kt Contests/A.cs db/latest.cc src/NullTest.php \
        lib/rack/test/a.rb Sources/Contest/A.swift";
    for (paths, wanted) in [(tests, true), (code, false)] {
        for path in paths.split_whitespace() {
            assert_eq!(lang::of(path).unwrap().is_test(&Tree::default(), path), wanted, "{path}");
        }
    }
}

#[test]
fn each_extension_leads_to_the_language_that_lists_it() {
    for language in lang::ALL {
        for (name, extensions) in language.dialects {
            for path in extensions.iter().map(|extension| format!("src/a.{extension}")) {
                assert!(lang::of(&path) == Some(*language), "{path}");
                assert_eq!(lang::language_name(&path), Some(*name));
            }
        }
    }
    assert_eq!(["a.min.js", "a.md", "a.rs/b"].map(lang::language_name), [None; 3]);
}
