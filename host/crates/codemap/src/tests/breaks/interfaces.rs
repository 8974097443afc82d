//! Types that no longer meet an interface.

use super::{check, check_parameters};

#[test]
fn a_class_must_still_meet_its_interface() {
    let base = "
--- store.ts
export interface Store { load(): void }
--- disk.ts
import { Store } from './store';
export class Disk implements Store { load() {} }
export abstract class Half implements Store { abstract load(): void }
export class Loose implements Partial<Store> {}";
    let lacks = |symbol: &str, member: &str| {
        format!(
            "disk.ts:2 {symbol} Unimplemented {{ implementer: Disk, interface: Store, member: {member} }}"
        )
    };
    check(
        base,
        &[
            ("store.ts\nexport interface Store { load(): void; save(): void }", &[&lacks("Store", "save")]),
            ("store.ts\nexport interface Store { load(): void; save?(): void }", &[]),
            ("store.ts\nexport interface Store {}", &[]),
            (
                "disk.ts\nimport { Store } from './store';\nexport class Disk implements Store {}",
                &[&lacks("Disk.load", "load")],
            ),
        ],
    );
}

#[test]
fn go_and_rust_hold_a_type_to_what_it_claims() {
    check(
        "\n--- go.mod\nmodule shop\n--- render.go\npackage shop\ntype Render interface { Write() }\nvar _ Render = (*JSON)(nil)\n\
         --- json.go\npackage shop\ntype JSON struct{}\nfunc (JSON) Write() {}",
        &[(
            "json.go\npackage shop\ntype JSON struct{}\nfunc (JSON) Put() {}",
            &["render.go:3 JSON.Write Unimplemented { implementer: JSON, interface: Render, member: Write }"],
        )],
    );
    check(
        "\n--- Cargo.toml\n[package]\nname = \"shop\"\n--- src/store.rs\npub trait Store { fn load(&self); }\n\
         --- src/lib.rs\nmod store;\nstruct Disk;\nimpl store::Store for Disk {\n    fn load(&self) {}\n}",
        &[
            ("src/store.rs\npub trait Store { fn load(&self); fn save(&self) {} }", &[]),
            (
                "src/store.rs\npub trait Store { fn load(&self); fn save(&self); }",
                &["src/lib.rs:3 Store Unimplemented { implementer: Disk, interface: Store, member: save }"],
            ),
            ("src/store.rs\npub trait Store {}", &["src/lib.rs:4 Store.load Stranded"]),
        ],
    );
}

#[test]
fn go_holds_a_type_to_each_interface_that_it_is_given_as() {
    let base = "
--- go.mod
module shop
--- render.go
package shop
type Render interface { Write(to int) }
type Page struct { body Render }
func show(code int, body Render) Render {
\tshow(1, JSON{})
\tbody = &JSON{}
\t_ = Page{body: JSON{}}
\tprintln(JSON{})
\treturn JSON{}
}
--- json.go
package shop
type JSON struct{}
func (JSON) Write(to int) {}";
    for (method, misfit) in [("Put(to int)", "Unimplemented"), ("Write(to, more int)", "Mismatched")] {
        let wanted = [5, 6, 7, 9].map(|line| {
            format!("render.go:{line} JSON.Write {misfit} {{ implementer: JSON, interface: Render, member: Write }}")
        });
        let edit = format!("json.go\npackage shop\ntype JSON struct{{}}\nfunc (JSON) {method} {{}}");
        check(base, &[(&edit, &wanted.each_ref().map(String::as_str))]);
    }
}

#[test]
fn an_implementer_must_take_what_its_interface_declares() {
    let mismatched = |place: &str, symbol: &str| {
        format!("{place} {symbol}.load Mismatched {{ implementer: Disk, interface: Store, member: load }}")
    };
    check_parameters(
        "store.ts\nexport interface Store { load(PARAMETERS): void }",
        "key: string",
        "disk.ts\nimport { Store } from './store';\nexport class Disk implements Store {\n  load(key: string) {}\n}",
        &[("key: string, fresh: boolean", &[]), ("", &[&mismatched("disk.ts:3", "Store")])],
    );
    check_parameters(
        "Store.java\ninterface Store { void load(PARAMETERS); }",
        "int key",
        "Disk.java\nclass Disk implements Store {\n  public void load(int key) {}\n  public void load() {}\n}",
        &[("", &[]), ("int key, int age", &[&mismatched("Disk.java:2", "Store")])],
    );
    check_parameters(
        "src/lib.rs\nmod store;\nstruct Disk;\nimpl store::Store for Disk {\n    fn load(PARAMETERS) {}\n}",
        "&self",
        "src/store.rs\npub trait Store { fn load(&self); }\n--- Cargo.toml\n[package]\nname = \"shop\"",
        &[("&self, key: u8", &[&mismatched("src/lib.rs:4", "Disk")])],
    );
}
