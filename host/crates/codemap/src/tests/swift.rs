use super::check;

pub const SHOP: &str = r#"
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
fn a_target_sees_its_own_files_and_those_that_it_imports() {
    assert!(!check(SHOP).imports().iter().any(|link| link.contains("Decoy")));
}

#[test]
fn only_the_manifest_makes_a_folder_a_target() {
    check(
        r#"
--- Kit/Package.swift
let package = Package(name: "Kit", targets: [
  .target(name: "Net", dependencies: [.product(name: "Log", package: "log")], path: "Code"),
])
--- Kit/Code/Client/Client.swift
public class Client { var request: Request? } ⇒ Request.swift:Request
--- Kit/Code/Models/Request.swift
public struct Request { var cart: Cart }
--- Sources/Models/Cart.swift
struct Cart { var client: Client }
--- Sources/Views/Page.swift
import Net
struct Page { var cart: Cart; var client: Client } ⇒ Cart.swift:Cart, Client.swift:Client
"#,
    );
}

#[test]
fn an_extension_of_a_foreign_type_needs_a_value_of_that_type() {
    check(
        r#"
--- Package.swift
let package = Package(targets: [.target(name: "App"), .target(name: "Decoy")])
--- Sources/App/Text.swift
extension String {
  func shout() -> String { self }
  static let blank = ""
}
extension UIView { func pin() {} }
--- Sources/Decoy/Decoy.swift
extension String { func shout() {} }
--- Sources/App/Use.swift
func a(name: String) { name.shout() } ⇒ Text.swift:String.shout
func b() -> String { String.blank } ⇒ Text.swift:String.blank
func c(url: URL, name: String) { url.shout(); name.pin() }
class Page: UIView { func show() { pin() } } ⇒ Text.swift:UIView.pin
"#,
    );
}
