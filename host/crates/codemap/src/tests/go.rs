use super::check;

pub const SHOP: &str = r#"
--- go.mod
module example.com/shop // ours
--- store/v2/store.go
package store
type Item struct{ Name string }
func (i *Item) Price() int { return 0 }
type Base struct{}
func (Base) Save() {}
func Open() (*Item, error) { return nil, nil }
func All() map[string][]Item { return nil }
--- store/v2/more.go
package store
func first() { Open() } ⇒ store.go:Open
--- decoy/decoy.go
package decoy
func Open() {}
--- main.go
package main
import (
	"os"
	"example.com/shop/store/v2"
	renamed "example.com/shop/decoy"
)
type Cart struct{ store.Base } ⇒ store.go:Base
func a() { item, _ := store.Open(); item.Price() } ⇒ store.go:Open, store.go:Item.Price
func b(c *Cart) { c.Save() } ⇒ store.go:Base.Save
func c() { for _, it := range store.All()["a"] { it.Price() } } ⇒ store.go:All, store.go:Item.Price
func d() { _ = []store.Item{{Name: "a"}} } ⇒ store.go:Item, store.go:Item.Name
func e() { renamed.Open() } ⇒ decoy.go:Open
func f(v any) { switch v := v.(type) { case *store.Item: v.Price() } } ⇒ store.go:Item, store.go:Item.Price
func standard() { os.Open("a") }
func shadowed(store unknown) { store.Open() }
"#;

#[test]
fn names_resolve_by_package_and_type() {
    let imports = check(SHOP).imports();
    assert_eq!(
        imports,
        [
            "main.go -> decoy/decoy.go",
            "main.go -> store/v2/store.go",
            "main.go -> os",
            "store/v2/more.go -> store/v2/store.go"
        ]
    );
}
