//! Calls that no longer fit a signature.

use super::{PYTHON, TYPESCRIPT, check, check_parameters};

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
