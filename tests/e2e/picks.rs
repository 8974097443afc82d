//! The tests to run, in `shadowlens tests`, `checkpoint` and `get_lens`.

use std::fs;

use serde_json::json;

use crate::support::{Project, World, assert_contains, contents};

/// Files under `--- path` lines.
fn files(text: &str) -> Vec<(&str, &str)> {
    text.split("\n--- ").skip(1).map(|file| file.split_once('\n').unwrap_or((file, ""))).collect()
}

struct Trial {
    world: World,
    project: Project,
}

impl Trial {
    fn of(text: &str) -> Self {
        let mut world = World::new();
        let project = world.tracked("shop", &files(text));
        world.cwd = project.root.clone();
        Self { world, project }
    }

    /// What the command says of one edit, which is then taken back. An empty `new` deletes the file.
    #[track_caller]
    fn after(&self, file: &str, old: &str, new: &str) -> String {
        let before = self.project.read(file);
        assert_contains(&before, old);
        match (old, new) {
            ("", "") => fs::remove_file(self.project.root.join(file)).unwrap(),
            _ => self.project.write(file, before.replacen(old, new, 1)),
        }
        let ran = self.world.run(&["tests"]);
        self.project.write(file, before);
        let notes = ran.stderr.lines().filter(|line| !line.starts_with("Picked") || line.contains("since"));
        let notes = Vec::from_iter(notes.map(str::trim)).join(" ");
        format!("{} {notes}", ran.ok().replace('\n', " ").trim_end()).trim().to_owned()
    }
}

const PYTHON: &str = r#"
--- pyproject.toml
[project]
name = "shop"
--- uv.lock
version = 1
--- README.md
Shop
--- logo.svg
<svg/>
--- shop/__init__.py
--- shop/prices.py
import math

def net(amount):
    return amount - 1

def gross(amount):
    return math.ceil(amount + 2)

def unused():
    return 3
--- shop/cart.py
from shop.prices import net

def logged(function):
    def wrapper(*args):
        return function(*args)
    return wrapper

class Cart:
    def total(self):
        return net(self.fee())
    def fee(self):
        return 4
    def untested(self):
        return 5
    def __len__(self):
        return 6

class GiftCart(Cart):
    def fee(self):
        return 7

@logged
def receipt():
    return open("templates/receipt.html")
--- shop/hooks.py
HOOKS = []

def hook(function):
    HOOKS.append(function)

@hook
def greet():
    return "hello"
--- templates/receipt.html
{% include "footer.html" %}
--- templates/footer.html
Thanks
--- tests/conftest.py
import pytest
from shop.cart import Cart

@pytest.fixture
def cart():
    return Cart()
--- tests/helpers.py
from shop.prices import gross

def price():
    return gross(1)
--- tests/test_cart.py
def test_total(cart):
    assert cart.total() and len(cart)
--- tests/test_gift.py
from shop.cart import GiftCart

def test_total():
    assert GiftCart().total()
--- tests/test_gross.py
from tests.helpers import price

def test_price():
    assert price() == 3
--- tests/test_hooks.py
from shop.hooks import HOOKS

def test_all():
    assert [run() for run in HOOKS]
--- tests/test_receipt.py
from shop.cart import receipt

def test_receipt():
    assert receipt()
"#;
const ALL_PYTHON: &str =
    "tests/test_cart.py tests/test_gift.py tests/test_gross.py tests/test_hooks.py tests/test_receipt.py";

#[test]
fn fixtures_helpers_overrides_and_decorators_are_followed() {
    let trial = Trial::of(PYTHON);
    assert_eq!(trial.after("shop/prices.py", "- 1", "- 9"), "tests/test_cart.py tests/test_gift.py");
    assert_eq!(trial.after("shop/prices.py", "+ 2", "+ 9"), "tests/test_gross.py");
    assert_eq!(trial.after("shop/cart.py", "7", "9"), "tests/test_gift.py");
    assert_eq!(trial.after("shop/cart.py", "6", "9"), "tests/test_cart.py tests/test_gift.py");
    assert_eq!(trial.after("shop/hooks.py", "hello", "bye"), "tests/test_hooks.py");
    assert_contains(&trial.after("shop/cart.py", "function(*args)", "None"), "tests/test_receipt.py");
    assert_eq!(trial.after("tests/conftest.py", "Cart()", "Cart() or 1"), "tests/test_cart.py");
    assert_eq!(trial.after("tests/test_gross.py", "3", "4"), "tests/test_gross.py");
}

#[test]
fn what_no_test_reaches_is_listed() {
    let trial = Trial::of(PYTHON);
    let unreached = "Changed, and no test is seen to reach:";
    assert_eq!(trial.after("shop/prices.py", "3", "9"), format!("{unreached} shop/prices.py:9: unused"));
    assert_eq!(trial.after("shop/cart.py", "5", "9"), format!("{unreached} shop/cart.py:13: Cart.untested"));
    assert_eq!(trial.after("logo.svg", "svg", "g"), "Changed, no code, and no test is seen to use: logo.svg");
    assert_eq!(trial.after("README.md", "Shop", "Store"), "");
    assert_eq!(trial.after("shop/prices.py", "- 1", "- 1  # why"), "");
}

#[test]
fn removals_loading_and_configuration_count() {
    let trial = Trial::of(PYTHON);
    let gross = "def gross(amount):\n    return math.ceil(amount + 2)\n";
    assert_eq!(trial.after("shop/prices.py", gross, "\n"), "tests/test_gross.py");
    assert_eq!(trial.after("shop/hooks.py", "", ""), "tests/test_hooks.py");
    assert_eq!(trial.after("shop/prices.py", "import math", "import math\nprint(1)"), ALL_PYTHON);
    let (old, new) =
        ("gross\n\ndef price():\n    return ", "gross, net\n\ndef price():\n    return net(0) + ");
    assert_eq!(trial.after("tests/helpers.py", old, new), "tests/test_gross.py");
    assert_contains(&trial.after("templates/footer.html", "Thanks", "Bye"), "tests/test_receipt.py");
    assert_eq!(
        trial.after("uv.lock", "1", "2"),
        format!("{ALL_PYTHON} Picked all (5 test files), since configuration changed: uv.lock")
    );
}

const TYPESCRIPT: &str = r#"
--- package.json
{}
--- src/stores.ts
export interface Store { save(): number }
export class Disk implements Store { save() { return 1 } }
export class Memory { save() { return 2 } clear() { return 3 } }
export const keep = (store: Store) => store.save()
--- src/tags.ts
export const bold = () => 4
--- src/render.ts
import * as tags from './tags'
export const render = (name: string) => tags[name]()
--- src/rates.json
[5]
--- src/tax.ts
import rates from './rates.json'
export const tax = () => rates[0]
--- src/index.ts
export * from './stores'
export { render } from './render'
export { tax } from './tax'
--- src/disk.test.ts
import { Disk, keep, type Store } from '.'
it('saves', () => keep(new Disk() as Store))
--- src/memory.test.ts
import { Memory, keep } from '.'
it('saves', () => keep(new Memory()))
--- src/clear.test.ts
import { Memory } from '.'
import { wrap } from 'library'
it('empties', () => wrap(new Memory()).clear())
--- test/render.js
import { render, tax } from '../src'
describe('bold', () => render('b' + tax()))
"#;

#[test]
fn a_method_needs_both_its_type_and_a_call_of_its_name() {
    let trial = Trial::of(TYPESCRIPT);
    assert_eq!(trial.after("src/stores.ts", "1", "9"), "src/disk.test.ts");
    assert_eq!(trial.after("src/stores.ts", "2", "9"), "src/memory.test.ts");
    assert_eq!(trial.after("src/stores.ts", "3", "9"), "src/clear.test.ts");
    assert_eq!(trial.after("src/stores.ts", "number", "unknown"), "src/disk.test.ts");
    assert_eq!(trial.after("src/tags.ts", "4", "9"), "test/render.js");
    assert_eq!(trial.after("src/rates.json", "5", "9"), "test/render.js");
}

const OTHERS: &str = r#"
--- go.mod
module shop
--- cart/cart.go
package cart
type Cart struct{}
func (c Cart) Total() int { return 1 }
func Empty() int { return 2 }
--- cart/total_test.go
package cart
func TestTotal(t *testing.T) { Cart{}.Total() }
--- cart/empty_test.go
package cart
func TestEmpty(t *testing.T) { Empty() }
--- Cargo.toml
package.name = "shop"
--- src/lib.rs
pub mod tax;
pub fn fee() -> u32 { 3 }
--- src/tax.rs
pub fn tax() -> u32 { 4 }
#[cfg(test)]
mod tests {
    #[test]
    fn is_four() { assert_eq!(super::tax(), 4); }
}
--- tests/fee.rs
#[test]
fn is_three() { assert_eq!(shop::fee(), 3); }
--- src/main/java/shop/Rates.java
package shop;
public interface Rates { int rate(); }
--- src/main/java/shop/FixedRates.java
package shop;
@Service
public class FixedRates implements Rates { public int rate() { return 5; } }
--- src/test/java/shop/RatesTest.java
package shop;
class RatesTest { Rates rates; void works() { rates.rate(); } }
--- src/test/java/shop/OtherTest.java
package shop;
class OtherTest { void works() {} }
--- requirements.txt
django
--- web/views.py
def home(request):
    return 6
--- web/urls.py
from web import views
urlpatterns = [("", views.home)]
--- web/test_home.py
def test_home(client):
    client.get("/")
--- web/test_plain.py
def test_plain():
    pass
"#;

#[test]
fn other_languages_and_frameworks_have_their_own_ways() {
    let trial = Trial::of(OTHERS);
    assert_eq!(trial.after("cart/cart.go", "1", "9"), "cart/total_test.go");
    assert_eq!(trial.after("src/lib.rs", "3", "9"), "tests/fee.rs");
    assert_eq!(trial.after("src/tax.rs", "4", "9"), "src/tax.rs");
    assert_eq!(
        trial.after("src/main/java/shop/FixedRates.java", "5", "9"),
        "src/test/java/shop/RatesTest.java"
    );
    assert_eq!(trial.after("web/views.py", "6", "9"), "web/test_home.py");
}

#[test]
fn a_checkpoint_and_the_lens_have_the_same_list() {
    let Trial { world, project } = Trial::of(PYTHON);
    let mut client = world.serve();
    project.write("shop/prices.py", project.read("shop/prices.py").replace("+ 2", "+ 9").replace('3', "9"));
    let saved = client.call("checkpoint", json!({ "title": "Raise prices" })).ok();
    insta::assert_snapshot!(saved.text.split_once('\n').unwrap().1, @r"
    Tests to run (1 of 5 test files): tests/test_gross.py.
    Changed, and no test is seen to reach: unused (shop/prices.py:9).
    ");
    assert_eq!(client.call("get_lens", json!({})).ok().structured["tests"], saved.structured["tests"]);
    assert_eq!(world.run(&["tests", "--json"]).json(), saved.structured["tests"]);

    project.write("pyproject.toml", "");
    let saved = client.call("checkpoint", json!({ "title": "Empty the manifest" })).ok();
    assert_contains(
        &saved.text,
        "Tests to run: all (5 test files), since configuration changed: pyproject.toml.",
    );
    assert_eq!(saved.structured["tests"]["files"]["total"], 5);
}

#[test]
fn a_base_needs_no_tracking_and_means_where_the_branch_began() {
    let mut world = World::new();
    let project = world.project("shop");
    files(PYTHON).iter().for_each(|(path, text)| project.write(path, format!("{text}\n")));
    let git = |commands: &[&str]| {
        commands.iter().for_each(|command| _ = project.own_git(&Vec::from_iter(command.split(' '))))
    };
    git(&["init -q -b main", "add .", "commit -qm first", "branch work"]);
    project.write("uv.lock", "version = 2");
    git(&["commit -qam later", "checkout -q work"]);
    project.write("shop/prices.py", project.read("shop/prices.py").replace("+ 2", "+ 9"));
    git(&["commit -qam raise"]);
    project.write("tests/test_new.py", "def test_new(): pass");
    project.write("uv.lock", "version = 1\r\n");

    world.cwd = project.root.clone();
    let before = contents(&project.root);
    assert_eq!(world.run(&["tests", "--base", "main"]).ok(), "tests/test_gross.py\ntests/test_new.py\n");
    assert_contains(&world.run(&["tests", "--base", "nowhere"]).error(), "there is no such commit");
    assert_contains(&world.run(&["tests"]).error(), "With --base COMMIT, no tracking is needed.");
    world.cwd = project.root.join("shop");
    assert_eq!(world.run(&["tests", "--base", "HEAD"]).ok(), "../tests/test_new.py\n");
    assert_eq!(contents(&project.root), before);
    assert_eq!(world.run(&["status", "--json"]).json()["engine"]["running"], false);
}

#[test]
fn an_inherited_test_and_prose_that_code_reads_are_followed() {
    let trial = Trial::of(
        "\n--- shop.py\ndef rate():\n    return 3\ndef greeting():\n    return open('prompts/hello.md').read()\n\
        \n--- prompts/hello.md\nHello\n--- notes.md\nOne\n\
        \n--- tests/base.py\nfrom shop import rate\nclass Base:\n    def test_rate(self):\n        assert rate()\n\
        \n--- tests/test_heir.py\nfrom tests.base import Base\nclass TestHeir(Base):\n    pass\n\
        \n--- tests/test_greeting.py\nfrom shop import greeting\ndef test_it():\n    assert greeting()\n",
    );
    assert_eq!(trial.after("shop.py", "3", "4"), "tests/test_heir.py");
    assert_eq!(trial.after("prompts/hello.md", "Hello", "Hi"), "tests/test_greeting.py");
    assert_eq!(trial.after("notes.md", "One", "Two"), "");
}

#[test]
fn the_tests_of_the_last_session_stay_picked_when_more_is_edited() {
    let Trial { world, project } = Trial::of(
        "\n--- a.py\ndef a(): pass\n--- b.py\ndef b(): pass\n--- test_a.py\nfrom a import a\ndef test_a(): a()\
         \n--- test_b.py\nfrom b import b\ndef test_b(): b()",
    );
    let mut client = world.serve();
    client.call("start_session", json!({ "description": "A" })).ok();
    project.write("a.py", "def a(): return 1\n");
    client.call("end_session", json!({})).ok();
    project.write("b.py", "def b(): return 1\n");
    assert_eq!(world.run(&["tests"]).ok(), "test_a.py\ntest_b.py\n");
    world.run(&["checkpoint", "B"]).ok();
    assert!(world.run(&["tests"]).ok().contains("test_b.py"));
}
