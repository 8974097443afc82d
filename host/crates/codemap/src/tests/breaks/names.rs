//! Uses of a name that was renamed, moved, hidden or removed.

use super::{TYPESCRIPT, check};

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
