//! The languages of the shared reader. Each project has decoys: the same names where they are not in scope.

use super::check;

pub const JVM: &str = "
--- shop/Cart.java
package shop;
public class Cart extends Base { public static Cart make() { return null; } public java.util.List<Item> items() {} public int getSize() {} } ⇒ Base.java:Base, Item.java:Item
--- shop/Base.java
package shop;
class Base { void save() {} }
--- shop/Item.java
package shop;
public class Item { public static final int MAX = 1; public int price() {} public static class Tag {} }
--- decoy/Item.java
package decoy;
public class Item { public int price() {} }
--- app/Main.java
package app;
import shop.*;
import static shop.Item.MAX;
import org.slf4j.Logger;
class Main {
  void a() { Cart.make().save(); } ⇒ Cart.java:Cart, Cart.java:Cart.make, Base.java:Base.save
  void b(Cart cart) { for (var it : cart.items()) it.price(); } ⇒ Cart.java:Cart, Cart.java:Cart.items, Item.java:Item.price
  int c = MAX; ⇒ Item.java:Item.MAX
  void d() { new decoy.Item(); } ⇒ Item.java:Item
  <Item> void generic(Item it, int MAX) { it.price(MAX); }
  void e() { ToolsKt.total(); } ⇒ Tools.kt:total
}
--- app/Tools.kt
package app
import shop.Cart as Basket
fun total(basket: Basket) = basket.size ⇒ Cart.java:Cart, Cart.java:Cart.getSize
fun String.shout() {}
--- app/Use.kt
package app
fun f(name: String) { name.shout() } ⇒ Tools.kt:shout
class G(val total: Int) {
  fun g() = total
}
";

#[test]
fn java_and_kotlin() {
    let imports = check(JVM).imports();
    assert!(
        [
            "shop/Cart.java -> shop/Base.java",
            "app/Main.java -> decoy/Item.java",
            "app/Main.java -> org.slf4j.Logger"
        ]
        .iter()
        .all(|it| imports.contains(&(*it).to_owned()))
    );
}

pub const CSHARP: &str = "
--- Cart.cs
namespace Shop.Model;
public partial class Cart { public int Size { get; set; } void Own() { Other(); } } ⇒ Cart.More.cs:Cart.Other
--- Cart.More.cs
namespace Shop.Model { public partial class Cart { public void Other() {} } public static class Tools { public static void Shout(this string s) {} } }
--- Decoy.cs
namespace Decoy { class Cart { public void Other() {} } }
--- Root.cs
namespace Shop { class AuditAttribute {} }
--- Usings.cs
global using Shop.Model;
--- Main.cs
using D = Decoy.Cart;
namespace Shop.App;
[Audit] class Main { ⇒ Root.cs:AuditAttribute
  void A(Cart cart) { cart?.Other(); } ⇒ Cart.cs:Cart, Cart.More.cs:Cart.Other
  void B() { var cart = new Model.Cart { Size = 1 }; } ⇒ Cart.cs:Cart, Cart.cs:Cart.Size
  void C(string name) { name.Shout(); } ⇒ Cart.More.cs:Tools.Shout
  D e; ⇒ Decoy.cs:Cart
}
";

#[test]
fn csharp() {
    check(CSHARP);
}

pub const C: &str = r#"
--- compile_commands.json
[{ "directory": "/work/build", "file": "../app/main.cpp", "command": "c++ -I../include -c ../app/main.cpp" }]
--- app/old/list.h
int decoy(void);
--- include/list.h
typedef struct { int size; } List;
#define LIMIT 3
List *open_list(void);
namespace shop { class Cart { public: void save(); }; }
--- src/list.c
#include "../include/list.h"
static int helper(void) { return 0; }
List *open_list(void) { return 0; } ⇒ list.h:List
--- src/cart.cpp
#include "../include/list.h"
namespace shop { void Cart::save() {} } ⇒ list.h:Cart
--- app/main.cpp
#include <list.h>
#include <vector>
int a() { return open_list()->size + LIMIT; } ⇒ list.h:open_list, list.c:open_list, list.h:List.size, list.h:LIMIT
void b(shop::Cart &cart) { cart.save(); } ⇒ list.h:Cart, list.h:Cart.save, cart.cpp:Cart.save
int hidden() { return helper() + decoy(); }
"#;

#[test]
fn c_and_cpp() {
    let project = check(C);
    assert_eq!(project.imports()[..2], ["app/main.cpp -> include/list.h", "app/main.cpp -> vector"]);
    let found = super::queries::symbol(&project, "open_list");
    assert_eq!(
        (found["symbol"]["file"].as_str(), found["dependents"]["total"].as_u64()),
        (Some("src/list.c"), Some(1))
    );
}

pub const PHP: &str = r"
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
fn php() {
    check(PHP);
}

pub const RUBY: &str = "
--- app/models/shop/cart.rb
module Shop
  class Cart
    MAX = 1
    include Saves ⇒ saves.rb:Saves
    def self.make; end
  end
end
--- lib/saves.rb
module Saves
  def save; end
end
--- lib/decoy.rb
module Decoy
  class Cart; end
end
--- app/jobs/nightly.rb
require 'saves'
require 'redis'
module Shop
  class Nightly
    def a = Cart.new.save ⇒ cart.rb:Cart, saves.rb:Saves.save
    def b = ::Shop::Cart::MAX ⇒ cart.rb:Cart.MAX
    def c = Decoy::Cart ⇒ decoy.rb:Cart
    def d(cart) = cart.save
  end
end
class Outside
  def e = Cart.make
end
";

#[test]
fn ruby() {
    assert!(check(RUBY).imports().contains(&"app/jobs/nightly.rb -> redis".to_owned()));
}

pub const SWIFT: &str = r#"
--- Package.swift
let package = Package(targets: [.target(name: "Core"), .target(name: "Decoy"), .executableTarget(name: "App")])
--- Sources/Core/Cart.swift
public struct Cart { public init() {} }
private func hidden() {}
--- Sources/Core/Saving.swift
extension Cart { ⇒ Cart.swift:Cart
  func save() { hidden() }
}
--- Sources/Decoy/Cart.swift
struct Cart {}
struct Item {}
--- Sources/App/Main.swift
import Core
func a() { let cart = Cart(); cart.save() } ⇒ Cart.swift:Cart, Cart.swift:Cart.init, Saving.swift:Cart.save
func b(with cart: Cart?) { if let cart { cart.save() } } ⇒ Cart.swift:Cart, Saving.swift:Cart.save
func c(item: Item) {}
"#;

#[test]
fn swift() {
    assert!(!check(SWIFT).imports().iter().any(|link| link.contains("Decoy")));
}
