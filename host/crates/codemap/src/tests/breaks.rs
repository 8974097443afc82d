//! What an edit breaks, and what it gets wrong. An edit is the files that differ; one whose text is `gone` is removed.

use std::sync::Arc;

use super::{Files, Project, split};
use crate::{Comparison, Surroundings};

/// All under `generated` is ignored.
struct Ignoring;

impl Surroundings for Ignoring {
    fn may_supply(&self, stem: &str, _: &str) -> bool {
        stem.contains("generated")
    }

    fn has_unseen_siblings(&self, source: &str) -> bool {
        source.contains("generated")
    }

    fn has_new_build(&self, _: &str) -> bool {
        false
    }
}

fn findings(comparison: &Comparison, files: &Files) -> Vec<String> {
    let facts = comparison.break_facts(files, &Ignoring).unwrap();
    let uses = facts.breaks.items.iter().flat_map(|found| {
        found.uses.items.iter().map(|used| {
            let doubt = used.doubt.map(|doubt| format!(", {doubt:?}")).unwrap_or_default();
            format!("{}:{} {} {:?}{doubt}", used.file, used.line, found.summary.symbol.name, used.misfit)
        })
    });
    let faults =
        facts.faults.items.iter().map(|fault| format!("{}:{} {:?}", fault.file, fault.line, fault.cause));
    uses.chain(faults).map(|line| line.replace('"', "")).collect()
}

fn compare(base: &str, edit: &str) -> (Comparison, Files) {
    let Project { map, mut files } = Project::of(base);
    let edits = split(edit).into_iter().map(|(path, text)| {
        files.edit(path, (text.trim() != "gone").then_some(format!("{text}\n").as_bytes()))
    });
    let head = map.update(&Vec::from_iter(edits), &files).unwrap();
    (Comparison::new(Arc::new(map), Arc::new(head), &files).unwrap(), files)
}

#[track_caller]
fn check(base: &str, cases: &[(&str, &[&str])]) {
    let wrong = cases.iter().filter_map(|(edit, wanted)| {
        let (comparison, files) = compare(base, &format!("\n--- {edit}"));
        let found = findings(&comparison, &files);
        (found != *wanted).then(|| format!("{edit}\n  gave {found:?}\n"))
    });
    let wrong = String::from_iter(wrong);
    assert!(wrong.is_empty(), "{wrong}");
}

const TYPESCRIPT: &str = "
--- lib.ts
export function pay(card: string) { return card.length * 100 + card.length * 3; }
--- app.ts
import { pay } from './lib';
export function run() {
  pay('a');
  pay('b');
}";

#[test]
fn a_typescript_call_is_held_against_the_signature_at_the_head() {
    let missing = [
        "app.ts:3 pay MissingArgument { parameter: cents }",
        "app.ts:4 pay MissingArgument { parameter: cents }",
    ];
    check(
        TYPESCRIPT,
        &[
            ("lib.ts\nexport function pay(card: string, cents: number) {}", &missing),
            ("lib.ts\nexport const pay = (card: string, cents: number) => 1", &missing),
            ("lib.ts\nexport function pay(id: string, cents = 1, note?: string, ...more: 1[]): void {}", &[]),
            ("lib.ts\nexport function pay(card: string | number) {}", &[]),
            (
                "lib.ts\nexport function pay(a: 1, b: 2): void;\nexport function pay(card: string): void;\nexport function pay() {}",
                &[],
            ),
            (
                "lib.ts\nexport function pay(card: number) {}",
                &["app.ts:3 pay Redeclared, NeedsCompiler", "app.ts:4 pay Redeclared, NeedsCompiler"],
            ),
            (
                "lib.ts\nexport function pay(card: string, cents: number) {}\n--- app.ts\nimport { pay } from './lib';\n\
             export function run(all: ['a', 1]) {\n  pay('a', 1);\n  pay('b');\n  pay(...all);\n  // @ts-expect-error\n  pay('c');\n}",
                &[
                    "app.ts:4 pay MissingArgument { parameter: cents }",
                    "app.ts:7 pay MissingArgument { parameter: cents }, Guarded",
                ],
            ),
        ],
    );
}

#[test]
fn a_typescript_name_is_looked_for_at_the_head() {
    const PAY: &str = "export function pay(card: string) { return card.length * 100 + card.length * 3; }";
    check(
        TYPESCRIPT,
        &[
            (
                "lib.ts\nexport const other = 1;",
                &["app.ts:1 pay Unbound", "app.ts:3 pay Unbound", "app.ts:4 pay Unbound"],
            ),
            (&format!("lib.ts\nexport const other = 1;\n--- cards.ts\n{PAY}"), &["app.ts:1 pay Unbound"]),
            (
                &format!("lib.ts\ngone\n--- cards/lib.ts\n{PAY}"),
                &["app.ts:1 pay NoModule { specifier: ./lib }"],
            ),
            (&format!("lib.ts\nexport * from './cards';\n--- cards.ts\n{PAY}"), &[]),
            ("lib.ts\nexport { pay } from 'stripe';", &[]),
            (
                "lib.ts\nexport * from 'stripe';",
                &[
                    "app.ts:1 pay Unbound, Unseen",
                    "app.ts:3 pay Unbound, Unseen",
                    "app.ts:4 pay Unbound, Unseen",
                ],
            ),
        ],
    );
}

#[test]
fn members_and_constructors_are_judged_through_their_bases() {
    let base = "
--- lib.ts
export class Base { save() {} }
export class Cart extends Base { constructor() { super(); } save() {} total() {} }
--- app.ts
import { Cart } from './lib';
const cart = new Cart();
cart.save();
cart.total();";
    let with = |members: &str| {
        format!("lib.ts\nexport class Base {{ save() {{}} }}\nexport class Cart extends Base {{ {members} }}")
    };
    check(
        base,
        &[
            (&with("constructor() { super(); } total() {}"), &[]),
            (&with("constructor() { super(); } save() {}"), &["app.ts:4 Cart.total Unbound"]),
            (
                &with("constructor() { super(); } save() {} private total() {}"),
                &["app.ts:4 Cart.total Private"],
            ),
            (
                &with("constructor(id: 1) { super(); } save() {} total() {}"),
                &["app.ts:2 Cart.constructor MissingArgument { parameter: id }"],
            ),
        ],
    );
}

#[test]
fn javascript_lets_a_short_call_run_but_not_a_lost_export() {
    let base = "\n--- lib.js\nfunction pay(a) {}\nmodule.exports = { pay };\n--- app.js\nconst { pay } = require('./lib');\npay(1);";
    check(
        base,
        &[
            (
                "lib.js\nfunction pay(a, b) {}\nmodule.exports = { pay };",
                &["app.js:2 pay MissingArgument { parameter: b }, Tolerated"],
            ),
            ("lib.js\nmodule.exports = {};", &["app.js:1 pay Unbound", "app.js:2 pay Unbound"]),
            (
                "lib.js\nfor (const name of all) exports[name] = 1;",
                &["app.js:1 pay Unbound, Unseen", "app.js:2 pay Unbound, Unseen"],
            ),
        ],
    );
}

const PYTHON: &str = "
--- lib.py
def pay(card, cents): pass
class Cart:
    def add(self, item): pass
--- app.py
from lib import pay, Cart
pay('a', cents=1)
Cart().add(1)
Cart.add(Cart(), 1)";

#[test]
fn a_python_call_binds_by_position_and_keyword() {
    let pay = |written: &str| format!("lib.py\n{written}: pass\nclass Cart:\n    def add(self, item): pass");
    let cart = |body: &str| format!("lib.py\ndef pay(card, cents): pass\nclass Cart:\n    {body}");
    check(
        PYTHON,
        &[
            (&pay("def pay(number: str, cents: int, note=None) -> int"), &[]),
            (&pay("def pay(*all, **named)"), &[]),
            (&pay("def pay(card, amount)"), &["app.py:2 pay UnknownKeyword { keyword: cents }"]),
            (&pay("def pay(cents, card=1)"), &["app.py:2 pay GivenTwice { parameter: cents }"]),
            (&pay("def pay(*, card, cents)"), &["app.py:2 pay ExtraArguments { given: 1, most: 0 }"]),
            (
                &pay("@inject\ndef pay(card, cents, db)"),
                &["app.py:2 pay MissingArgument { parameter: db }, Unseen"],
            ),
            (&cart("def add(self, item, count=1): pass"), &[]),
            (
                &cart("def add(self, item, count): pass"),
                &[
                    "app.py:3 Cart.add MissingArgument { parameter: count }",
                    "app.py:4 Cart.add MissingArgument { parameter: count }",
                ],
            ),
            (&cart("pass"), &["app.py:3 Cart.add Unbound", "app.py:4 Cart.add Unbound"]),
            (
                &cart("def __getattr__(self, name): return self.other[name].bound(1, 2)"),
                &["app.py:3 Cart.add Unbound, Unseen", "app.py:4 Cart.add Unbound, Unseen"],
            ),
            (
                "lib.py\ngone",
                &["app.py:1 Cart NoModule { specifier: lib }", "app.py:1 pay NoModule { specifier: lib }"],
            ),
        ],
    );
}

#[test]
fn go_counts_arguments_and_knows_its_built_ins() {
    let base = "\n--- go.mod\nmodule shop\n--- lib.go\npackage shop\nfunc Pay(a int) {}\nfunc min(a, b int) int { return a }\n\
        --- app.go\npackage shop\nfunc run() {\n\tPay(1)\n\tmin(1, 2)\n}";
    check(
        base,
        &[
            ("lib.go\npackage shop\nfunc Pay(a int, more ...int) {}", &[]),
            (
                "lib.go\npackage shop\nfunc Pay(a, b int) {}",
                &["app.go:3 Pay MissingArgument { parameter: b }"],
            ),
            ("lib.go\npackage shop", &["app.go:3 Pay Unbound"]),
            (
                "lib.go\npackage shop\nfunc Pay(a int) {\n\tprintln(\"}\")",
                &["lib.go:2 UnmatchedBracket { bracket: '{' }"],
            ),
            ("new.go\npackage shop\nimport \"shop/cards\"", &["new.go:2 NoModule { specifier: shop/cards }"]),
        ],
    );
}

#[test]
fn rust_counts_the_receiver_and_doubts_macros() {
    let base = "\n--- Cargo.toml\n[package]\nname = \"shop\"\n--- src/cart.rs\npub struct Cart;\nimpl Cart { pub fn add(&self, a: u8) {} }\n\
        pub fn pay() {}\n--- src/lib.rs\nmod cart;\nuse cart::{Cart, pay};\nfn run(cart: Cart) {\n    cart.add(1);\n    Cart::add(&cart, 1);\n    pay();\n}";
    let with = |add: &str, rest: &str| {
        format!("src/cart.rs\npub struct Cart;\nimpl Cart {{ pub fn add({add}) {{}} }}\n{rest}")
    };
    check(
        base,
        &[
            (&with("&self, item: u8", "pub fn pay() {}"), &[]),
            (
                &with("&self", "pub fn pay() {}"),
                &[
                    "src/lib.rs:4 Cart.add ExtraArguments { given: 1, most: 0 }",
                    "src/lib.rs:5 Cart.add ExtraArguments { given: 2, most: 1 }",
                ],
            ),
            (&with("&self, a: u8", ""), &["src/lib.rs:2 pay Unbound", "src/lib.rs:6 pay Unbound"]),
            (&with("&self, a: u8", "fn pay() {}"), &["src/lib.rs:2 pay Private"]),
            (
                &with("&self, a: u8", "make!(pay);"),
                &["src/lib.rs:2 pay Unbound, Unseen", "src/lib.rs:6 pay Unbound, Unseen"],
            ),
        ],
    );
}

#[test]
fn java_tries_each_overload_and_inherited_one() {
    let base = "
--- shop/Base.java
package shop; public class Base { }
--- shop/Cart.java
package shop; public class Cart extends Base { public Cart(int id) {} public void pay(int a) {} }
--- App.java
import shop.Cart;
class App { void run() {
  Cart cart = new Cart(1);
  cart.pay(1);
} }";
    let with = |members: &str| {
        format!("shop/Cart.java\npackage shop; public class Cart extends Base {{ {members} }}")
    };
    let pay = |rest: &str| with(&format!("public Cart(int id) {{}} {rest}"));
    let inherited = "\n--- shop/Base.java\npackage shop; public class Base { public void pay(int a) {} }";
    check(
        base,
        &[
            (
                &pay("public void pay(int a, int b) {}"),
                &["App.java:4 Cart.pay MissingArgument { parameter: b }"],
            ),
            (&pay("public void pay(int b, int... more) {}"), &[]),
            (&pay("public void pay() {} public void pay(int a) {}"), &[]),
            (&(pay("public void pay() {}") + inherited), &[]),
            (&pay("public void pay(String a) {}"), &["App.java:4 Cart.pay Redeclared, NeedsCompiler"]),
            (&pay("private void pay(int a) {}"), &["App.java:4 Cart.pay Private"]),
            (&pay(""), &["App.java:4 Cart.pay Unbound"]),
            (&pay("@lombok.Setter int cents;"), &["App.java:4 Cart.pay Unbound, Unseen"]),
            (
                &with("public Cart() {} public void pay(int a) {}"),
                &["App.java:3 Cart.constructor ExtraArguments { given: 1, most: 0 }"],
            ),
            ("shop/Cart.java\ngone", &["App.java:1 Cart Unbound", "App.java:3 Cart Unbound"]),
        ],
    );
}

/// `declaration` has `PARAMETERS` in it, and each case says what stands there next.
#[track_caller]
fn check_parameters(declaration: &str, before: &str, caller: &str, cases: &[(&str, &[&str])]) {
    let base = format!("\n--- {}\n--- {caller}", declaration.replace("PARAMETERS", before));
    for (parameters, wanted) in cases {
        check(&base, &[(&declaration.replace("PARAMETERS", parameters), wanted)]);
    }
}

#[test]
fn csharp_knows_defaults_names_and_extension_methods() {
    check_parameters(
        "Cart.cs\nclass Cart { public void Pay(PARAMETERS) {} }",
        "int a, int b",
        "App.cs\nclass App { void Run(Cart cart) { cart.Pay(1, b: 2); } }",
        &[
            ("int x, int b, int c = 0, params int[] more", &[]),
            ("int a, int c", &["App.cs:1 Cart.Pay UnknownKeyword { keyword: b }"]),
            ("int a, int b, int c", &["App.cs:1 Cart.Pay MissingArgument { parameter: c }"]),
        ],
    );
    check_parameters(
        "Cart.cs\nclass Cart {}\nstatic class Paying { public static void Pay(this Cart cart, PARAMETERS) {} }",
        "int a",
        "App.cs\nclass App { void Run(Cart cart) { cart.Pay(1); } }",
        &[
            ("int a, int b = 0", &[]),
            ("int a, int b", &["App.cs:1 Paying.Pay MissingArgument { parameter: b }, Unseen"]),
        ],
    );
}

#[test]
fn php_drops_an_extra_argument_and_ignores_case() {
    let (cart, app) = (
        "Cart.php\n<?php class Cart { function pay(PARAMETERS) {} }",
        "app.php\n<?php $cart = new Cart(); $cart->pay(1);",
    );
    check_parameters(
        cart,
        "$a",
        app,
        &[
            ("", &[]),
            ("$b, $c = 1, ...$more", &[]),
            ("$a, &$b", &["app.php:1 Cart.pay MissingArgument { parameter: b }"]),
        ],
    );
    check(
        &format!("\n--- {}\n--- {app}", cart.replace("PARAMETERS", "$a")),
        &[
            ("Cart.php\n<?php class Cart { function PAY($a) {} }", &[]),
            ("Cart.php\n<?php class Cart { }", &["app.php:1 Cart.pay Unbound"]),
            (
                "Cart.php\n<?php class Cart { function __call($name, $all) {} }",
                &["app.php:1 Cart.pay Unbound, Unseen"],
            ),
            ("Cart.php\ngone", &["app.php:1 Cart Unbound"]),
        ],
    );
}

#[test]
fn ruby_takes_keywords_for_a_hash() {
    check_parameters(
        "cart.rb\nclass Cart\n  def pay(PARAMETERS)\n    1\n  end\nend",
        "a, cents: 1",
        "app.rb\nCart.new.pay(1, cents: 2)",
        &[
            ("a, options", &[]),
            ("first = 1, a, cents:, &block", &[]),
            ("a, amount: 1", &["app.rb:1 Cart.pay UnknownKeyword { keyword: cents }"]),
            ("a", &["app.rb:1 Cart.pay ExtraArguments { given: 2, most: 1 }"]),
        ],
    );
}

#[test]
fn c_holds_a_call_against_its_header() {
    check_parameters(
        "pay.h\nint pay(PARAMETERS);",
        "int a",
        "app.c\n#include \"pay.h\"\nint run(void) { return pay(1); }",
        &[
            ("int cents, ...", &[]),
            ("", &[]),
            ("void", &["app.c:2 pay ExtraArguments { given: 1, most: 0 }"]),
        ],
    );
}

#[test]
fn kotlin_swift_and_cpp_leave_the_last_word_to_the_compiler() {
    check_parameters(
        "Pay.kt\nfun pay(PARAMETERS) {}",
        "a: Int",
        "App.kt\nfun run() {\n  pay(1)\n}",
        &[
            ("b: Int, c: Int = 1", &[]),
            ("a: Int, b: Int", &["App.kt:2 pay MissingArgument { parameter: b }, NeedsCompiler"]),
        ],
    );
    check_parameters(
        "Pay.swift\nfunc pay(PARAMETERS) {}",
        "_ a: Int, cents: Int",
        "App.swift\nfunc run() { pay(1, cents: 2) }",
        &[
            ("_ b: Int, cents amount: Int, note: Int = 0", &[]),
            ("_ a: Int, amount: Int", &["App.swift:1 pay UnknownKeyword { keyword: cents }, NeedsCompiler"]),
        ],
    );
    check_parameters(
        "pay.hpp\nint pay(PARAMETERS);",
        "int a",
        "app.cpp\n#include \"pay.hpp\"\nint run() { return pay(1); }",
        &[
            ("int a, int b = 0", &[]),
            ("int a, int b", &["app.cpp:2 pay MissingArgument { parameter: b }, NeedsCompiler"]),
        ],
    );
}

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

#[test]
fn a_getter_and_a_method_are_not_used_alike() {
    let cart = |total: &str, count: &str| {
        format!(
            "lib.py\nclass Cart:\n    {total}\n    def total(self): pass\n    {count}\n    def count(self): pass"
        )
    };
    let app = "app.py\nfrom lib import Cart\nprint(Cart().total)\nCart().count()";
    check(
        &format!("\n--- {}\n--- {app}", cart("@property", "")),
        &[
            (&cart("", ""), &["app.py:2 Cart.total NowMethod, Tolerated"]),
            (&cart("@cached_property", "@property"), &["app.py:3 Cart.count NowProperty, Unseen"]),
            (&cart("@lazy", ""), &[]),
            (&(cart("", "") + "\n--- " + &app.replace("total", "total()")), &[]),
        ],
    );
    check(
        "\n--- lib.ts\nexport class Cart { get total() { return 1; } }\n--- app.ts\nimport { Cart } from './lib';\nnew Cart().total;",
        &[(
            "lib.ts\nexport class Cart { total() { return 1; } }",
            &["app.ts:2 Cart.total NowMethod, Tolerated"],
        )],
    );
}

#[test]
fn no_break_is_certain_through_an_inferred_class() {
    let jar = |method: &str| format!("lib.py\nclass Jar:\n    def close(self): pass\n    def {method}: pass");
    check(
        &format!(
            "\n--- {}\n--- app.py\ndef run(jar):\n    jar.set_cookie()\n    jar.close()",
            jar("set_cookie(self)")
        ),
        &[
            (
                &jar("set_cookie(self, name)"),
                &["app.py:2 Jar.set_cookie MissingArgument { parameter: name }, UnknownType"],
            ),
            (&jar("put_cookie(self)"), &["app.py:2 Jar.set_cookie Unbound, UnknownType"]),
        ],
    );
}

#[test]
fn a_rename_reaches_local_classes_recursion_and_marked_names() {
    let store = |method: &str| format!("lib.py\nclass Store:\n    def {method}(self): pass");
    let local =
        "app.py\nfrom lib import Store\ndef test():\n    class Fake(Store):\n        def load(self): pass";
    check(
        &format!("\n--- {}\n--- {local}", store("load")),
        &[(&store("read"), &["app.py:4 Store.load Stranded, Tolerated"]), ("lib.py\nclass Store: pass", &[])],
    );
    check(
        "\n--- lib.ts\nexport class Store { load() {} }\n--- app.ts\nimport { Store } from './lib';\nrun(class extends Store { load() {} });",
        &[("lib.ts\nexport class Store { read() {} }", &["app.ts:2 Store.load Stranded, Tolerated"])],
    );
    let walk = |name: &str| {
        format!(
            "lib.ts\nexport const {name} = (steps: number): number => {{\n  return steps > 0 ? walk(steps - 1) + steps * 2 : 0;\n}};"
        )
    };
    check(&format!("\n--- {}", walk("walk")), &[(&walk("climb"), &["lib.ts:2 walk Unbound"])]);
    let cart = |rest: &str| format!("cart.rb\nclass Cart\n  def save; end\n  {rest}\nend");
    check(
        &format!("\n--- {}\n--- app.rb\nCart.new.save\nCart.new.save!", cart("def save!; end")),
        &[(&cart(""), &["app.rb:2 Cart.save! Unbound, Unseen"])],
    );
}

#[test]
fn a_moved_go_package_is_told_at_its_imports() {
    const CENTS: &str = "package money\nfunc Cents(euros int) int { return euros * 100 }";
    check(
        &format!(
            "\n--- go.mod\nmodule shop\n--- money/a.go\n{CENTS}\n--- app.go\npackage shop\nimport \"shop/money\"\nvar due = money.Cents(1)"
        ),
        &[(
            &format!("money/a.go\ngone\n--- lib/money/a.go\n{CENTS}"),
            &["app.go:2 Cents NoModule { specifier: shop/money }"],
        )],
    );
}

#[test]
fn an_old_derive_does_not_make_up_for_a_rename() {
    let cart =
        |name: &str| format!("src/cart.rs\n#[derive(Builder)]\npub struct Item;\npub fn {name}() {{}}");
    check(
        &format!(
            "\n--- Cargo.toml\n[package]\nname = \"shop\"\n--- {}\n--- src/lib.rs\nmod cart;\nuse cart::pay;",
            cart("pay")
        ),
        &[
            (&cart("charge"), &["src/lib.rs:2 pay Unbound"]),
            (&(cart("charge") + "\nalias!(pay);"), &["src/lib.rs:2 pay Unbound, Unseen"]),
        ],
    );
}

#[test]
fn a_type_that_plainly_still_fits_is_no_break() {
    let retyped: &[&str] = &["app.ts:2 pay Redeclared, NeedsCompiler"];
    let cases = [
        ("Record<string, number>", "Record<string, unknown>", &[][..]),
        ("Uint8Array", "Uint8Array<ArrayBuffer>", &[]),
        ("(string | number)[]", "Array<Amount>", &[]),
        ("{ card: string }", "{\n  card: string;\n  note?: string;\n}", &[]),
        ("{ card: string }", "{ card: string; cents: number }", retyped),
        ("string[]", "number[]", retyped),
        ("string", "string[]", retyped),
        ("Set<string | number>", "Set<string>", retyped),
    ];
    for (old, new, wanted) in cases {
        check_parameters(
            "lib.ts\ntype Amount = string | number;\nexport function pay(PARAMETERS) {}",
            &format!("given: {old}"),
            "app.ts\nimport { pay } from './lib';\npay(x);",
            &[(&format!("given: {new}"), wanted)],
        );
    }
}

#[test]
fn a_declared_function_type_is_the_signature() {
    check_parameters(
        "lib.ts\nexport class Till { pay: (PARAMETERS) => void = (...all) => {} }",
        "card: string",
        "app.ts\nimport { Till } from './lib';\nnew Till().pay('a');",
        &[
            ("id: string", &[]),
            ("card: string, cents: number", &["app.ts:2 Till.pay MissingArgument { parameter: cents }"]),
        ],
    );
}

#[test]
fn go_results_may_lose_their_names_and_a_function_may_become_a_variable() {
    let lib = |pay: &str| format!("lib.go\npackage shop\n{pay}");
    check(
        &format!(
            "\n--- go.mod\nmodule shop\n--- {}\n--- app.go\npackage shop\nvar a, b = pay()",
            lib("func pay() (cents int, err error) { return }")
        ),
        &[
            (&lib("func pay() (int, error) { return 0, nil }"), &[]),
            (&lib("var pay = sync.OnceValues(load)"), &[]),
            (
                &lib("func pay() (cents, tax int, err error) { return }"),
                &["app.go:2 pay Redeclared, NeedsCompiler"],
            ),
        ],
    );
}

#[test]
fn the_fields_of_a_dataclass_are_its_parameters() {
    check_parameters(
        "lib.py\n@dataclass\nclass Item:\n    name: str\n    PARAMETERS",
        "pass",
        "app.py\nfrom lib import Item\nItem('tea')",
        &[
            ("cents: int", &["app.py:2 Item MissingArgument { parameter: cents }"]),
            ("cents: int = field(repr=False)", &["app.py:2 Item MissingArgument { parameter: cents }"]),
            ("cents: int = 0", &[]),
            ("tags: list = field(default_factory=list)", &[]),
            ("cents: int = field(init=False)", &[]),
            ("limit: ClassVar[int]", &[]),
            ("cents: int\n    def __init__(self, name): pass", &[]),
        ],
    );
}

#[test]
fn a_rename_lists_overrides_and_possible_uses_but_not_an_alias() {
    check(
        "\n--- lib.py\nclass Store:\n    def open_it(self): pass\n--- app.py\nfrom lib import Store\nclass Disk(Store):\n    \
         def open_it(self): pass\ndef run(store):\n    store.open_it()",
        &[
            (
                "lib.py\nclass Store:\n    def open(self): pass",
                &[
                    "app.py:3 Store.open_it Stranded, Tolerated",
                    "app.py:5 Store.open_it Unbound, UnknownType",
                ],
            ),
            ("lib.py\nclass Store: pass", &[]),
        ],
    );
    check(
        "\n--- lib.ts\nexport function pay() {}\n--- app.ts\nimport { pay as charge } from './lib';\ncharge();",
        &[("lib.ts\nexport function bill() {}", &["app.ts:1 pay Unbound"])],
    );
}

#[test]
fn new_code_is_faulted_only_where_that_is_sure() {
    check(
        TYPESCRIPT,
        &[
            ("new.ts\nimport { pay } from './libs';", &["new.ts:1 NoModule { specifier: ./libs }"]),
            (
                "new.ts\nimport { payAll } from './lib';\npayAll();",
                &["new.ts:1 NoName { name: payAll, module: lib.ts }"],
            ),
            ("new.ts\nimport './new.css';", &["new.ts:1 NoModule { specifier: ./new.css }"]),
            (
                "new.ts\nimport a from './generated/api';\nimport b from './lib?worker';\nimport c from 'left-pad';",
                &[],
            ),
            ("new.js\ntry { require('./local'); } catch {}", &[]),
            ("fixtures/new.ts\nimport './nothing';", &[]),
            (
                "lib.ts\nexport function oops( {",
                &["lib.ts:1 Syntax { message: Expected `}` but found `EOF` }"],
            ),
            ("new.js\n// @flow\nfunction f(a: ?string) {}", &[]),
        ],
    );
    check(
        PYTHON,
        &[
            ("new.py\nfrom lib import refund", &["new.py:1 NoName { name: refund, module: lib.py }"]),
            ("new.py\nimport lib\nlib.refund()", &["new.py:2 NoName { name: refund, module: lib.py }"]),
            (
                "new.py\ntry:\n    from lib import refund\nexcept ImportError:\n    from .old import refund",
                &[],
            ),
            ("new.py\nfrom lazy import a\n--- lazy.py\ndef __getattr__(name): pass", &[]),
            ("new.py\nfrom all import pay, join\n--- all.py\nfrom lib import *\nfrom os.path import *", &[]),
            ("new.py\nfrom late import a, __file__\n--- late.py\ndef load():\n    global a\n    a = 1", &[]),
        ],
    );
}

#[test]
fn a_fault_of_the_base_is_not_told_again() {
    let base = "\n--- lib.ts\nexport {};\n--- app.ts\nimport { a } from './lib';\nimport './none';\n--- cut.py\ndef a(";
    check(base, &[("app.ts\n\nimport { a } from './lib';\nimport './none';\n--- cut.py\ndef b(", &[])]);
    let lazy =
        "\n--- lib.py\ndef __getattr__(name):\n    return {'a': 1}[name]\n--- app.py\nfrom lib import a, b";
    check(lazy, &[("lib.py\npass", &["app.py:1 NoName { name: a, module: lib.py }"])]);
}

#[test]
fn a_moved_file_and_a_manifest_are_left_with_dead_paths() {
    let base = "\n--- package.json\n{\"exports\": {\n\"./etag\": \"./dist/etag.js\"}}\n--- src/url.ts\nexport const url = 1;\n\
        --- src/etag.ts\nimport { url } from './url';\nexport const etag = url;";
    let entry = "package.json:2 NoEntryPoint { entry: ./etag, source: src/etag.ts }";
    check(
        base,
        &[
            ("src/etag.ts\ngone", &[entry]),
            ("src/etag.ts\ngone\n--- package.json\n{}", &[]),
            (
                "src/etag.ts\ngone\n--- src/http/etag.ts\nimport { url } from './url';\nexport const etag = url;",
                &["src/http/etag.ts:1 NoModule { specifier: ./url }", entry],
            ),
        ],
    );
}

#[test]
fn what_was_lost_while_a_file_did_not_parse_shows_when_it_is_mended() {
    let base = "\n--- lib.py\ndef a():\n    return (1\n--- app.py\nfrom lib import b";
    let (comparison, mut files) = compare(base, "\n--- lib.py\ndef a():\n    return (1)");
    let sound = files.edit("lib.py", Some(b"def a():\n    return 1\ndef b(): pass\n")).content.unwrap();
    let past = comparison.past_syntax_errors(&files, &|_| Ok(vec![sound])).unwrap().unwrap();
    assert_eq!(findings(&past, &files), ["app.py:1 b Unbound"]);
}

#[test]
fn a_promise_a_list_or_a_feature_test_is_no_import() {
    let app = |code: &str| format!("app.ts\nimport * as lib from './lib';\n{code}");
    check(
        &format!("\n--- lib.ts\nexport function pay() {{}}\n--- {}", app("")),
        &[
            (&app("import('./lib').then((loaded) => loaded.pay()).catch(log);"), &[]),
            (&app("const loading = import('./lib');\nloading.finally(log);"), &[]),
            (&app("Object.values(lib).forEach(log);"), &[]),
            (&app("if (typeof lib.tip === 'function') {\n  lib.tip();\n}"), &[]),
            (&app("if ('tip' in lib)\n  lib.tip();\nlib.tip?.();\n(lib as any).tip();"), &[]),
            (&app("lib.tip();"), &["app.ts:2 NoName { name: tip, module: lib.ts }"]),
        ],
    );
}

#[test]
fn a_member_that_is_declared_in_another_way_stays_public() {
    check(
        "\n--- lib.ts\nexport class Till { cents = 1; open() {} }\n--- app.ts\nimport { Till } from './lib';\nnew Till().cents;\nnew Till().open();",
        &[
            ("lib.ts\nexport class Till { constructor(readonly cents = 1) {} open() {} }", &[]),
            ("lib.ts\nexport class Till { cents = 1; }\nexport interface Till { open(): void }", &[]),
            (
                "lib.ts\nexport class Till { constructor(private cents = 1) {} open() {} }",
                &["app.ts:2 Till.cents Private"],
            ),
        ],
    );
    check(
        "\n--- Shape.java\ninterface Shape {}\n--- Box.java\nclass Box implements Shape {}",
        &[("Shape.java\ninterface Shape { boolean equals(Object other); }", &[])],
    );
    check(
        "\n--- lib.py\nclass Till:\n    def open(self): pass\n--- app.py\nimport lib\nlib.Till().open()",
        &[("app.py\nimport lib\nlib.extra = print\nlib.extra()", &[])],
    );
}

#[test]
fn a_lost_command_a_cut_manifest_and_code_named_like_samples_are_problems() {
    let base = "\n--- package.json\n{ \"bin\": { \"shop\": \"cli.js\" } }\n--- cli.js\nimport './templates/page.js';\n\
        --- templates/page.js\nexport const one = 1;\n--- templates/sample.js\nexport const two = 2;";
    check(
        base,
        &[
            ("cli.js\ngone", &["package.json:1 NoEntryPoint { entry: cli.js, source: cli.js }"]),
            (
                "templates/page.js\nimport './lost.js';",
                &["templates/page.js:1 NoModule { specifier: ./lost.js }"],
            ),
            ("templates/sample.js\nimport './lost.js';", &[]),
        ],
    );
    let (comparison, files) = compare(base, "\n--- package.json\n{ \"bin\":");
    assert!(
        matches!(&findings(&comparison, &files)[..], [only] if only.starts_with("package.json:1 Syntax"))
    );
}

#[test]
fn a_list_of_exports_has_to_follow_a_rename_but_not_a_move() {
    let base = "
--- lib.ts
export function pay(card: string) { return card.length * 100 + card.length * 3; }
--- index.ts
import { pay } from './lib';
export { pay };
--- alias.ts
import { pay as charge } from './lib';
export { charge };
--- own.ts
function tax(sum: number) { return sum * 100 + sum * 3; }
export { tax };";
    check(
        base,
        &[
            (
                "lib.ts\nexport function bill(card: string) { return card.length * 100 + card.length * 3; }",
                &["alias.ts:1 pay Unbound", "index.ts:1 pay Unbound", "index.ts:2 pay Unbound"],
            ),
            (
                "lib.ts\nexport {}\n--- new.ts\nexport function pay(card: string) { return card.length * 100 + card.length * 3; }",
                &["alias.ts:1 pay Unbound", "index.ts:1 pay Unbound"],
            ),
            (
                "own.ts\nfunction vat(sum: number) { return sum * 100 + sum * 3; }\nexport { tax };",
                &["own.ts:2 tax Unbound"],
            ),
        ],
    );
}
