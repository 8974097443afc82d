use super::{Project, check};

pub const SHOP: &str = "
--- pyproject.toml
[project]
name = 'shop'
--- src/shop/__init__.py
from .models import *
--- src/shop/models.py
__all__ = ['Cart', 'helper', 'LIMIT']
LIMIT = 3
def helper(): pass
def hidden(): pass
class Item:
    def price(self): pass
class Cart:
    def __init__(self):
        self.item = Item()
    @property
    def first(self): return self.item
    @classmethod
    def make(cls): return cls()
    def save(self): pass
--- src/shop/decoy.py
def helper(): pass
def get(): pass
--- src/shop/jobs/nightly.py
import shop.models as m
import shop.decoy
from shop import *
from ..models import Item
def a(): return helper() ⇒ models.py:helper
def b(): return m.Cart.make().first.price() ⇒ models.py:Cart, models.py:Cart.make, models.py:Cart.first, models.py:Item.price
def c(): return shop.decoy.helper ⇒ decoy.py:helper
def d(items: 'list[Item] | None'): return [it.price() for it in items] ⇒ models.py:Item, models.py:Item.price
def e():
    from shop.models import hidden as inner
    inner(LIMIT) ⇒ models.py:hidden, models.py:LIMIT
def f(): Cart(item=1) ⇒ models.py:Cart, models.py:Cart.__init__, models.py:Cart.item
def g(): patch('shop.decoy.get') ⇒ decoy.py:get
def not_starred(): hidden()
def shadowed():
    for _ in 'ab':
        print(helper)
        helper = 1
def builtin(): {}.get(1)
class Big(Cart): ⇒ models.py:Cart
    def f(self): super().save() ⇒ models.py:Cart.save
    def g(self): self.h(Item()) ⇒ models.py:Item
    def h(self, passed): passed.price() ⇒ models.py:Item.price
@helper ⇒ models.py:helper
def decorated(x):
    if isinstance(x, Item): x.price() ⇒ models.py:Item, models.py:Item.price
";

#[test]
fn names_resolve_by_scope_import_and_type() {
    check(SHOP);
}

#[test]
fn a_made_base_and_a_filled_container_give_types() {
    check(
        "
--- lib.py
class Base:
    @classmethod
    def extended(cls): return type('Made', (cls,), {})
    def save(self): pass
class Made(Base.extended()): pass
class Registry:
    def __init__(self, total):
        self.by_name, self.ordered = {}, []
    def add(self, name):
        self.by_name[name] = Made()
        self.ordered.append(Base())
    def total(self): pass
--- app.py
from lib import Made, Registry
def a(): Made.save() ⇒ lib.py:Made, lib.py:Base.save
def b(of: Registry): of.by_name['a'].save() ⇒ lib.py:Registry, lib.py:Registry.by_name, lib.py:Base.save
def c(of: Registry): of.ordered[0].save() ⇒ lib.py:Registry, lib.py:Registry.ordered, lib.py:Base.save
def d(): Registry(total=1) ⇒ lib.py:Registry, lib.py:Registry.__init__
",
    );
}

pub const DUCKS: &str = "
--- lib.py
class Response:
    def set_cookie(self): pass
    def close(self): pass
    def has_header(self): pass
class Stream(Response):
    def set_cookie(self): pass
class Jar:
    def set_cookie(self): pass
    def has_header(self): pass
--- tests/fakes.py
class Fake:
    def set_cookie(self): pass
    def close(self): pass
--- app.py
import requests
def a(response): response.set_cookie() ⇒ lib.py:Response.set_cookie
def b(response): response.close() ⇒ lib.py:Response.close
def one_member(single): single.set_cookie()
def two_classes(either): either.set_cookie(either.has_header)
def no_class(other): other.set_cookie(other.close, other.flush)
def from_a_library():
    response = requests.get()
    response.set_cookie()
";

#[test]
fn an_untyped_value_is_of_the_class_that_alone_has_its_members() {
    let project = check(DUCKS);
    let app = project.map.layout.tree.file("app.py").unwrap();
    let ways = project.map.links[app].edges.iter().map(|edge| edge.how.names().join(" "));
    assert_eq!(Vec::from_iter(ways), ["calls inferred", "calls inferred"]);
}

#[test]
fn a_module_named_like_a_package_does_not_take_its_imports() {
    let project = Project::of(
        "
--- tools/redis.py
import redis
--- tools/json.py
--- tools/run.py
import json, sibling
--- tools/sibling.py
",
    );
    assert_eq!(
        project.imports(),
        ["tools/redis.py -> redis", "tools/run.py -> tools/sibling.py", "tools/run.py -> json"]
    );
}

#[test]
fn a_file_in_mid_edit_gives_the_rest() {
    check(
        "\n--- a.py\ndef f(): pass\n--- b.py\nfrom a import f\ndef edited(:\n    x = \ndef after(): f() ⇒ a.py:f\n",
    );
}

#[test]
fn a_slip_below_a_folder_that_a_manifest_names_is_unknown() {
    let map = Project::of_files([
        ("pyproject.toml", "[project]\nname = 'shop'\npackages = ['shop']\n"),
        ("shop/billing/a.py", ""),
    ])
    .map;
    assert!(map.meaning("shop/billing", &|_| false).is_known);
    assert!(!map.meaning("shop/biling", &|_| false).is_known);
}

#[test]
fn what_comes_with_python_is_no_package() {
    let text = "from __future__ import annotations\nimport __main__, _typeshed, os, yaml\n";
    let project = Project::of_files([("a.py", text)]);
    assert_eq!(Vec::from_iter(project.map.package_imports().map(|import| import.target)), ["yaml"]);
}
