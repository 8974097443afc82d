//! The facts about links, from which the guest writes its sentences.

use std::sync::Arc;

use serde_json::json;
use shadowlens_api::rules::Link;

use super::Project;
use crate::Comparison;

fn link(from: &str, to: &str, is_package: bool) -> Link {
    Link { from: from.to_owned(), to: to.to_owned(), is_package, way: Default::default() }
}

#[test]
fn a_link_has_its_import_and_its_first_uses() {
    let Project { map, .. } = Project::of(
        "
--- db/row.ts
export class Row {}
export function save() {}
--- db/index.ts
export * from './row';
--- ui.ts
import type { Stats } from 'node:fs';
import { Row, save } from './db';
class Item extends Row {}
function a() { save() }
function b() { save() }
function c() { save() }
function d() { save() }
",
    );
    let call = |name, line| {
        json!({
            "from": { "name": name, "file": "ui.ts", "line": line },
            "kind": "calls",
            "to": { "name": "save", "file": "db/row.ts", "line": 2 },
        })
    };
    let inheritance = json!({
        "from": { "name": "Item", "file": "ui.ts", "line": 3 },
        "kind": "extends",
        "to": { "name": "Row", "file": "db/row.ts", "line": 1 },
    });
    assert_eq!(
        json!(map.link_facts(&link("ui.ts", "db/row.ts", false))),
        json!({
            "from": "ui.ts", "to": "db/row.ts", "line": 2, "typesOnly": false, "through": "db/index.ts",
            "uses": { "items": [inheritance, call("a", 4), call("b", 5), call("c", 6)], "total": 5 },
        })
    );
    assert_eq!(
        json!(map.link_facts(&link("ui.ts", "fs", true))),
        json!({
            "from": "ui.ts", "to": "node:fs", "line": 1, "typesOnly": true, "through": null,
            "uses": { "items": [], "total": 0 },
        })
    );
    assert_eq!(map.link_facts(&link("db/row.ts", "ui.ts", false)), None);
}

#[test]
fn a_story_counts_the_links_between_areas_both_ways() {
    let Project { map: base, mut files } = Project::of_files([
        ("db/row.ts", "export const row = 1"),
        ("ui/page.ts", "import '../db/row'\nexport const page = 1"),
    ]);
    let edit = files.edit("db/row.ts", Some(b"import '../ui/page'\nexport const row = 2"));
    let head = base.update(&[edit], &files).unwrap();
    let story = Comparison::new(Arc::new(base), Arc::new(head), &files).unwrap().story().unwrap();
    assert_eq!(
        json!(story.groups),
        json!({
            "areas": [{
                "from": { "label": "db", "path": "db" },
                "to": { "label": "ui", "path": "ui" },
                "forth": { "before": 0, "after": 1 },
                "back": { "before": 1, "after": 1 },
                "examples": [{
                    "from": "db/row.ts", "to": "ui/page.ts", "line": 1, "typesOnly": false, "through": null,
                    "uses": { "items": [], "total": 0 },
                }],
                "steps": ["c1"],
            }],
            "packages": [],
        })
    );
}
