//! Rails, Laravel, Lombok and Razor, and what their languages leave unsaid.

use super::{Project, check};

pub const RAILS: &str = r#"
--- Gemfile
gem "rails"
--- app/models/category.rb
class Category
  def label; end
end
--- app/models/person.rb
class Person; end
--- app/models/owner.rb
class Owner; end
--- app/models/checks.rb
module Checks
  def tidy; end
  def draft?; end
  def title; end
end
--- app/models/book.rb
class Book
  include Checks ⇒ checks.rb:Checks
  has_many :categories ⇒ category.rb:Category
  has_many :owners, class_name: "Person" ⇒ person.rb:Person
  belongs_to :owner, polymorphic: true
  belongs_to :category
  before_save :tidy, unless: [:draft?] ⇒ checks.rb:Checks.tidy, checks.rb:Checks.draft?
  validates :title, presence: true
  def tag
    category.label ⇒ category.rb:Category.label
  end
end
--- app/controllers/books_controller.rb
class BooksController
  def index; end
  def show; end
  def lend; end
  def front; end
end
--- app/controllers/staff/books_controller.rb
class Staff::BooksController
  def index; end
  def show; end
end
--- config/routes.rb
Rails.application.routes.draw do
  root "books#front" ⇒ books_controller.rb:BooksController.front
  resources :books, only: %i[index] do ⇒ books_controller.rb:BooksController.index
    member { post :lend } ⇒ books_controller.rb:BooksController.lend
  end
  namespace :staff do
    resources :books, except: :index ⇒ books_controller.rb:BooksController.show
  end
end
"#;

#[test]
fn rails_binds_callbacks_associations_and_routes() {
    let map = check(RAILS).map;
    let routes = map.layout.tree.file("config/routes.rb").unwrap();
    let staff = map.links[routes].edges.iter().find(|edge| edge.line == 7).unwrap();
    assert_eq!(map.path(staff.to.file), "app/controllers/staff/books_controller.rb");
}

#[test]
fn without_rails_a_symbol_is_only_data() {
    let map = Project::of(&RAILS.replace("\"rails\"", "\"sinatra\"")).map;
    let routes = map.layout.tree.file("config/routes.rb").unwrap();
    assert_eq!(map.links[routes].edges, []);
}

pub const LARAVEL: &str = r#"
--- composer.json
{ "require": { "laravel/framework": "^11" } }
--- app/Books.php
<?php namespace App\Http\Controllers;
class Books {
    function index() {} function create() {} function show() {}
    function lend() {} function renew() {} function old() {} function __invoke() {}
    static function open(): static { return new static(); }
}
--- routes/web.php
<?php
use App\Http\Controllers\Books;
Route::post('/lend', [Books::class, 'lend']); ⇒ Books.php:Books, Books.php:Books.lend
Route::apiResource('books', Books::class)->except(['show']); ⇒ Books.php:Books.index
Route::get('/old', 'Books@old'); ⇒ Books.php:Books.old
Route::middleware('auth')->get('/', Books::class); ⇒ Books.php:Books.__invoke
Route::controller(Books::class)->prefix('a')->group(function () {
    Route::get('/show', 'renew'); ⇒ Books.php:Books.renew
});
Books::open()->create(); ⇒ Books.php:Books.open, Books.php:Books.create
"#;

#[test]
fn a_laravel_route_uses_its_action() {
    check(LARAVEL);
}

#[test]
fn php_requires_the_file_that_a_path_spells() {
    let project = Project::of(
        r#"
--- boot.php
--- lib/db.php
--- lib/mail.php
--- site/lib/db.php
--- site/menu.php
--- site/index.php
<?php
require_once dirname(__DIR__) . '/lib/db.php';
include('menu.php');
require ROOT . "/lib/mail.php";
require dirname(__FILE__, 2) . DIRECTORY_SEPARATOR . 'boot.php';
require __DIR__ . '/../vendor/autoload.php';
require __DIR__ . "/lib/$name.php";
"#,
    );
    let required = ["boot.php", "lib/db.php", "lib/mail.php", "site/menu.php"];
    assert_eq!(project.imports(), required.map(|file| format!("site/index.php -> {file}")));
    assert!(project.query().gaps(Vec::new()).is_none());
}

#[test]
fn what_lombok_generates_stands_for_its_field() {
    check(
        r#"
--- Shelf.java
class Shelf { int width; void dust() {} }
--- Book.java
import lombok.*;
@Data @Builder class Book {
    private Shelf shelf; ⇒ Shelf.java:Shelf
    private boolean isLent;
    private int pages, year;
    @Getter(AccessLevel.NONE) private int secret;
}
--- Desk.java
class Desk {
    void tidy(Book book, Shelf plain) { ⇒ Book.java:Book, Shelf.java:Shelf
        book.getShelf().dust(); ⇒ Book.java:Book.shelf, Shelf.java:Shelf.dust
        book.setLent(true); ⇒ Book.java:Book.isLent
        book.getSecret(); plain.getWidth();
        Book.builder().pages(1).build().getYear(); ⇒ Book.java:Book.pages, Book.java:Book.year
    }
}
"#,
    );
}

#[test]
fn calling_a_kotlin_value_uses_its_invoke() {
    check(
        "
--- Lend.kt
class Lend {
    operator fun invoke() {}
}
--- Desk.kt
fun make() = Lend() ⇒ Lend.kt:Lend
fun serve(lend: Lend) { ⇒ Lend.kt:Lend
    lend() ⇒ Lend.kt:Lend.invoke
}
",
    );
}

pub const RAZOR: &str = r#"
--- Library.csproj
<Project Sdk="Microsoft.NET.Sdk.Web" />
--- Data/Shelf.cs
namespace Library.Data;
public class Book { public string Title; public bool IsLent; public void Lend() {} public int Year; }
public class Shelf { public List<Book> All() => null; public int Count; public void Dust() {} }
--- Ui/_Imports.razor
@using Library.Data
@using Library.Ui.Parts
--- Ui/Parts/Badge.razor
<b>é</b>
--- Ui/Pages/Books.razor.cs
namespace Library.Ui.Pages;
public partial class Books { void Reload() {} }
--- Ui/Pages/Books.razor
@page "/books"
@inject Shelf Shelf ⇒ Shelf.cs:Shelf
@* @Shelf.Count *@ desk@Shelf.Count, @@Shelf.Count, Shelf.Count
@foreach (var book in Shelf.All()) ⇒ Shelf.cs:Shelf.All
{
    <li class="row @book.Year">It's @book.Title.<br></li> ⇒ Shelf.cs:Book.Title, Shelf.cs:Book.Year
    if (book.IsLent) { <Badge /> } ⇒ Shelf.cs:Book.IsLent, Badge.razor:Badge
    else { <button @onclick="() => book.Lend()">Lend</button> } ⇒ Shelf.cs:Book.Lend
}
<button @onclick="Reload" /> ⇒ Books.razor.cs:Books.Reload
@code {
    void Clean() => Shelf.Dust(); ⇒ Shelf.cs:Shelf.Dust
}
--- Views/Show.cshtml
@model Library.Data.Book ⇒ Shelf.cs:Book
<h1>@(Model.Title + "}")</h1> ⇒ Shelf.cs:Book.Title
"#;

#[test]
fn a_razor_file_is_the_class_that_its_compiler_makes() {
    check(RAZOR);
}
