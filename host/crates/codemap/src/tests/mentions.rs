//! Mentions and entry points.

use serde_json::{Value, json};

use super::{Project, split, without_marks};
use crate::{Disk, Texts};

/// `asked` is a symbol, or the path of a file.
pub fn target(text: &str, asked: &str) -> Value {
    let (mut project, mut texts) = (Project::of(text), Texts::default());
    let edit = |(path, text): (&str, &str)| project.files.edit(path, Some(without_marks(text).as_bytes()));
    texts.update(&Vec::from_iter(split(text).into_iter().map(edit)));
    let is_file = split(text).iter().any(|(path, _)| *path == asked);
    let asked = if is_file { json!({ "files": [asked] }) } else { json!({ "symbols": [{ "name": asked }] }) };
    let (asked, disk) = (serde_json::from_value(asked).unwrap(), Disk { root: "", exists: &|_| None });
    let query = crate::Query { page: crate::Page { limit: Some(100), offset: 0 }, ..project.query() };
    let mut context = query.context(&asked, &disk).unwrap();
    let read = |_: &str, content: Option<_>| query.sources.read(content.unwrap());
    query.add_unbound(&mut context, (&asked, &disk), &texts, &read).unwrap();
    json!(context.targets[0])
}

fn mentions(text: &str, asked: &str) -> Vec<String> {
    let target = target(text, asked);
    let items = target["mentions"]["items"].as_array().unwrap().iter();
    items.map(|place| format!("{}:{}", place["file"].as_str().unwrap(), place["line"])).collect()
}

#[test]
fn a_symbol_is_mentioned_only_where_the_map_binds_nothing() {
    let project = r#"
--- README.md
Call `net_price`.
--- shop/prices.py
def net_price():
    raise ValueError("net_price failed")
HOOKS = ["net_price"]
--- shop/cart.py
from shop.prices import net_price
# net_price rounds
def total():
    """Sums each net_price."""
    return net_price() + net_price()
def late(module):
    return getattr(module, "net_price")
--- shop/other.py
def gross(net_price):
    return net_price
--- templates/cart.html
{{ net_prices }} {{ my_net_price }}
{{ row|net_price }} {{ net_price }}
--- web/bridge.ts
// net_price
python.net_price()
--- web/own.test.ts
function net_price() {}
net_price()
--- poetry.lock
net_price
--- tests/test_cart.py
@patch("shop.prices.net_price")
def test_a(): run("net_price")
def test_b(): run("net_price")
"#;
    assert_eq!(
        mentions(project, "net_price"),
        [
            "shop/cart.py:7",
            "shop/prices.py:3",
            "templates/cart.html:2",
            "web/bridge.ts:2",
            "tests/test_cart.py:2",
            "tests/test_cart.py:3",
            "README.md:1"
        ]
    );
}

#[test]
fn a_name_is_found_in_its_other_spellings() {
    let project = r#"
--- Cart.java
class Cart { int getTotal() { return 1; } }
--- cart.jsp
${cart.total}
a total
--- PriceTag.ts
export class PriceTag {}
--- page.hbs
<price-tag>
<price-tag-list> price-tag
--- order.rb
class Order
  def paid?; end
end
--- report.rb
rows.select(&:paid?)
--- free.js
new PriceTag()
"#;
    assert_eq!(mentions(project, "Cart.getTotal"), ["cart.jsp:1"]);
    assert_eq!(mentions(project, "PriceTag"), ["free.js:1", "page.hbs:1"]);
    assert_eq!(mentions(project, "Order.paid?"), ["report.rb:1"]);
}

#[test]
fn a_file_is_mentioned_by_its_path_or_its_module() {
    let project = r#"
--- jobs/sweep.py
def run(): pass
--- tools/sweep.py
--- Makefile
	python jobs/sweep.py
	python tools/sweep.py
	python -m jobs.sweep
	echo sweep the floor
--- jobs/Procfile
worker: gunicorn sweep:run
--- app.py
import jobs.sweep
--- web/locales/de.ts
--- web/load.ts
read(`./locales/${code}.ts`)
"#;
    assert_eq!(mentions(project, "jobs/sweep.py"), ["Makefile:1", "Makefile:3", "jobs/Procfile:1"]);
    assert_eq!(mentions(project, "web/locales/de.ts"), ["web/load.ts:1"]);
}

#[test]
fn a_framework_runs_its_entry_points_only_in_a_project_that_uses_it() {
    let project = r#"
--- site/package.json
{"name":"site","dependencies":{"next":"15"}}
--- site/steps.ts
export function trim() {}
export class Money { toJSON() {} }
--- site/run.ts
import * as steps from './steps';
Object.values(steps).forEach(run);
--- api/shop/mixins.py
from lib import View
class Owned:
    def get_rows(self): pass
class Mine(Owned, View): pass
--- go/start.go
package main
func init() {}
--- site/app/shop/page.tsx
export default function Shop() {}
function helper() {}
--- site/app/api/route.ts
export function POST() {}
--- plain/package.json
{ "name": "next", "dependencies": { "next-tick": "1" } }
--- plain/app/page.tsx
export default function Plain() {}
--- api/manage.py
--- api/shop/management/commands/sweep.py
from django.core.management import BaseCommand
class Command(BaseCommand):
    def handle(self): pass
--- api/shop/migrations/0001_first.py
class Migration: pass
--- api/shop/parts.py
from lib import Visitor, plugin
class Base(Visitor): pass
class Printer(Base):
    def visit_row(self): pass
class Own:
    @staticmethod
    def make(): pass
@plugin("a")
def extra(): pass
--- blog/Gemfile
gem "rails"
--- blog/app/controllers/posts_controller.rb
class PostsController < ApplicationController
  def index; end
  private
  def stale; end
end
--- pom.xml
<groupId>org.springframework.boot</groupId>
--- Orders.java
class Orders { @GetMapping("/") String list() { return ""; } }
--- src/main.rs
struct Cart;
impl std::fmt::Display for Cart { fn fmt(&self) {} }
#[tauri::command]
fn greet() {}
#[inline]
fn idle() {}
"#;
    let entries = [
        ("Shop", "Next.js page true"),
        ("site/app/shop/page.tsx", "Next.js page true"),
        ("POST", "Next.js route true"),
        ("helper", ""),
        ("Plain", ""),
        ("Command.handle", "Django command true"),
        ("api/shop/migrations/0001_first.py", "Django migration true"),
        ("Printer.visit_row", "Visitor override false"),
        ("Own.make", ""),
        ("extra", "plugin decorated false"),
        ("PostsController.index", "Rails route true"),
        ("Orders.list", "Spring route true"),
        ("Cart.fmt", "Display override false"),
        ("greet", "command decorated false"),
        ("idle", ""),
        ("trim", "site/run.ts whole false"),
        ("Money.toJSON", "TypeScript implicit false"),
        ("Owned.get_rows", "View override false"),
        ("api/shop/parts.py", "plugin decorated false"),
        ("go/start.go", "Go initializer true"),
        ("PostsController.stale", ""),
    ];
    let found = entries.map(|(asked, _)| {
        let target = target(project, asked);
        assert!(target["mentions"].is_object(), "{target}");
        let entry = target["entryPoint"].as_object();
        let told = entry.map(|entry| format!("{} {} {}", entry["by"], entry["role"], entry["certain"]));
        (asked, told.unwrap_or_default().replace('"', ""))
    });
    assert_eq!(found, entries.map(|(asked, told)| (asked, told.to_owned())));
}
