use super::check;

pub const SHOP: &str = "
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
fn a_constant_is_found_by_its_nesting_without_a_require() {
    assert!(check(SHOP).imports().contains(&"app/jobs/nightly.rb -> redis".to_owned()));
}

#[test]
fn a_name_with_a_path_opens_only_its_last_part() {
    check(
        "
--- lib/shop/encoding.rb
module Shop
  module Encoding; end
end
--- lib/shop/row.rb
Shop::Row = Struct.new(:price)
--- lib/shop/compact.rb
class Shop::Compact
  LIMIT = 1
  def a = Encoding
  def b = Shop::Row ⇒ row.rb:Row
  def c = Row
end
--- lib/shop/nested.rb
module Shop
  class Nested
    def a = Encoding ⇒ encoding.rb:Encoding
    def b = Compact::LIMIT ⇒ compact.rb:Compact.LIMIT
  end
end
",
    );
}
