use super::check;

pub const SHOP: &str = "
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
fn names_are_found_through_namespaces_usings_and_partial_classes() {
    check(SHOP);
}

#[test]
fn a_project_file_adds_usings_to_its_own_files_alone() {
    check(
        r#"
--- App/App.csproj
<Project><ItemGroup><Using Include="Shop" /></ItemGroup></Project>
--- Other/Other.csproj
<Project />
--- Shop/Cart.cs
namespace Shop; public class Cart {} public class Item {}
--- Shop/Tools.cs
namespace Shop; public static class Tools { public static void Show(this Cart cart) {} } ⇒ Cart.cs:Cart
--- App/Main.cs
class Main {
  void A(Cart cart) { cart.Show(); } ⇒ Cart.cs:Cart, Tools.cs:Tools.Show
  void B(Item item) { item.Show(); } ⇒ Cart.cs:Item
}
--- Other/Decoy.cs
class Decoy { Cart cart; }
"#,
    );
}
