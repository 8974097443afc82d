use super::check;

pub const WORKSPACE: &str = r#"
--- Cargo.toml
[workspace]
dependencies = { shop-core = { path = "core" } }
--- core/Cargo.toml
package.name = "shop-core"
--- core/src/lib.rs
wrapped! { mod cart; }
pub use cart::*;
#[path = "elsewhere/odd.rs"]
pub mod even;
pub mod fmt;
pub mod spawn;
pub use spawn::spawn;
fn private() {}
#[macro_export]
macro_rules! shout { () => {} }
--- core/src/elsewhere/odd.rs
use super::*;
pub fn f() { private() } ⇒ lib.rs:private
--- core/src/fmt.rs
pub struct Display;
--- core/src/spawn.rs
pub fn spawn() {}
pub struct Task;
pub const MAX: u8 = 1;
--- core/src/cart.rs
use std::fmt;
pub struct Item { pub len: u8 }
impl Item { pub fn len(&self) {} }
impl fmt::Display for Item {}
pub struct Cart { pub items: Vec<Item> }
impl Cart { pub fn open() -> Result<Self, ()> { todo!() } }
pub trait Save { fn save(&self) {} }
impl Save for Cart {}
pub enum Event { Added(u8, Item) }
--- app/Cargo.toml
package.name = "app"
dependencies = { shop-core.workspace = true, serde = "1" }
--- app/src/main.rs
use shop_core::{Cart, Event, Item as Thing, Save};
fn a() { Cart::open()?.save() } ⇒ cart.rs:Cart, cart.rs:Cart.open, cart.rs:Save.save
fn b(cart: Arc<Cart>) { cart.items.iter().map(|it| it.len()) } ⇒ cart.rs:Cart, cart.rs:Cart.items, cart.rs:Item.len
fn c(e: u8) { if let Event::Added(_, it) = e { it.len() } } ⇒ cart.rs:Event, cart.rs:Event.Added, cart.rs:Item.len
fn d(it: &Thing) { println!("{}", shop_core::even::f(it.len())) } ⇒ cart.rs:Item, odd.rs:f, cart.rs:Item.len
fn e<T>(it: T) where T: Save { it.save() } ⇒ cart.rs:Save, cart.rs:Save.save
fn f() { shop_core::shout!() } ⇒ lib.rs:shout
fn g(_: shop_core::spawn::Task) {} ⇒ spawn.rs:Task
use shop_core::spawn::MAX;
fn i() { println!("{MAX:?}") } ⇒ spawn.rs:MAX
struct J { #[serde(default = "shop_core::spawn")] j: u8 } ⇒ spawn.rs:spawn
fn h() { serde::open() }
"#;

#[test]
fn names_resolve_by_manifest_module_tree_and_type() {
    let imports = check(WORKSPACE).imports();
    assert!(imports.contains(&"app/src/main.rs -> serde".to_owned()));
    assert_eq!(
        Vec::from_iter(imports.iter().filter(|it| it.starts_with("core/src/cart.rs"))),
        ["core/src/cart.rs -> std"]
    );
}
