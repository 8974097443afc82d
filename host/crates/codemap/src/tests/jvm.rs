use super::check;

pub const SHOP: &str = "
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
fn java_and_kotlin_find_each_other_by_package_and_import() {
    let imports = check(SHOP).imports();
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

#[test]
fn a_kotlin_extension_needs_a_value_of_its_type() {
    check(
        "
--- Types.kt
package shop
open class Base
class Cart : Base() { fun save() {} }
class Item
class Wrapper(private val dynamic: Any) {
  val kind: Int
    get() { return when (dynamic.kind) { else -> 1 } }
}
--- Carts.kt
package shop
fun Base.show() {} ⇒ Types.kt:Base
val Cart.weight: Int get() = 1 ⇒ Types.kt:Cart
--- Items.kt
package shop
fun Item.show() {} ⇒ Types.kt:Item
--- Use.kt
package shop
fun a(cart: Cart) = cart.show() ⇒ Types.kt:Cart, Carts.kt:show
fun b(cart: Cart?) = cart!!.weight ⇒ Types.kt:Cart, Carts.kt:weight
fun c(item: Item) = item.weight ⇒ Types.kt:Item
fun d(cart: Cart?) = cart?.let { it.save() } ⇒ Types.kt:Cart, Types.kt:Cart.save
fun e(wrapper: Wrapper) = wrapper.kind ⇒ Types.kt:Wrapper, Types.kt:Wrapper.kind
fun f() = kind
",
    );
}

#[test]
fn a_kotlin_class_may_stand_on_one_line() {
    let project = check(
        r#"
--- Cart.kt
package shop
class Cart { companion object { fun make(): Cart = Cart(); const val MAX = 1 }
  fun save() = "a }" // not yet }
}
object Store { fun open() {} }
--- Decoy.kt
package decoy
object Store { fun open() {} }
--- Use.kt
package shop
fun a() = Cart.make().save() ⇒ Cart.kt:Cart, Cart.kt:Cart.make, Cart.kt:Cart.save
fun b() = Store.open() ⇒ Cart.kt:Store, Cart.kt:Store.open
"#,
    );
    assert!(project.map.facts.iter().all(|it| !it.has_syntax_errors));
}

#[test]
fn an_accessor_of_a_record_gives_its_field() {
    check(
        "
--- Line.java
record Line(Item item) {} ⇒ Item.java:Item
--- Item.java
class Item { void price() {} }
--- Decoy.java
class Decoy { void price() {} }
--- Use.java
class Use { void a(Line line) { line.item().price(); } } ⇒ Line.java:Line, Line.java:Line.item, Item.java:Item.price
",
    );
}
