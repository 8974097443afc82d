use super::check;

pub const SHOP: &str = r"
--- src/Cart.php
<?php namespace Shop\Model;
class Cart { use Saves; const MAX = 1; static function make(): static {} } ⇒ Saves.php:Saves
function total() {}
--- src/Saves.php
<?php namespace Shop\Model;
trait Saves { function save() {} }
--- src/Decoy.php
<?php namespace Decoy;
class Cart {} class Logger {}
--- src/Main.php
<?php namespace Shop\App;
use Shop\Model\{Cart as Basket};
use Shop\Model;
use Psr\Log\Logger;
class Main {
  function a() { Basket::make()->save(); } ⇒ Cart.php:Cart, Cart.php:Cart.make, Saves.php:Saves.save
  function b(Logger $log) { return Model\Cart::MAX + \Shop\Model\total(); } ⇒ Cart.php:Cart, Cart.php:Cart.MAX, Cart.php:total
  function c() { $this->cart = new Basket; } ⇒ Cart.php:Cart
  function d() { $this->cart->save(); new Cart; } ⇒ Saves.php:Saves.save
}
";

#[test]
fn names_are_found_through_namespaces_and_uses() {
    check(SHOP);
}

#[test]
fn a_namespace_is_not_the_class_of_its_name() {
    let project = check(
        r"
--- Node.php
<?php namespace Tree;
class Node {}
--- Node/Leaf.php
<?php namespace Tree\Node;
class Leaf {}
--- Main.php
<?php namespace App;
use Tree\Node\Leaf;
function a(Leaf $leaf) {} ⇒ Leaf.php:Leaf
function b() { return new \Tree\Node\Leaf; } ⇒ Leaf.php:Leaf
",
    );
    assert_eq!(project.imports(), ["Main.php -> Node/Leaf.php"]);
}
