//! Django, pytest, notebooks and scripts.

use super::mentions::target;
use super::{Project, check};

pub const DJANGO: &str = r#"
--- requirements/base.txt
Django==5.1
--- site/settings.py
INSTALLED_APPS = ["django.contrib.auth", "books", "loans.apps.Loans"] ⇒ apps.py:Loans
ROOT_URLCONF = "site_urls"
AUTH_USER_MODEL = "loans.Reader" ⇒ models.py:Reader
TEMPLATES = [{"OPTIONS": {"context_processors": ["books.hooks.shelf"]}}] ⇒ hooks.py:shelf
LOGGING = {"loggers": {"books.urls": {}}, "file": "books.log"}
if DEBUG:
    MIDDLEWARE += ["books.hooks.Timer"] ⇒ hooks.py:Timer
--- site_urls.py
urlpatterns = [path("", include(("books.urls", "books")))]
handler404 = "books.hooks.lost" ⇒ hooks.py:lost
TITLE = "books.hooks.shelf"
--- books/__init__.py
--- books/urls.py
--- books/hooks.py
def shelf(): pass
def lost(): pass
class Timer: pass
--- books/models.py
class Reader: pass
class Book:
    holder = models.ForeignKey("loans.Reader") ⇒ models.py:Reader
--- loans/apps.py
class Loans: pass
--- loans/models.py
class Reader: pass
"#;

#[test]
fn django_follows_the_strings_that_it_imports() {
    assert_eq!(
        check(DJANGO).imports(),
        [
            "site/settings.py -> books/__init__.py",
            "site/settings.py -> site_urls.py",
            "site_urls.py -> books/urls.py"
        ]
    );
}

#[test]
fn without_django_a_dotted_string_is_only_text() {
    let project = Project::of(&DJANGO.replace("Django==5.1", "django-stubs"));
    assert!(project.map.links.iter().all(|links| links.edges.is_empty() && links.files.is_empty()));
}

pub const PYTEST: &str = r#"
--- shop.py
class Cart:
    def add(self): pass
    def empty(self): pass
--- conftest.py
import pytest
from shop import Cart
from support.money import coins
pytest_plugins = ["support.clock"]
@pytest.fixture
def cart():
    yield Cart() ⇒ shop.py:Cart
@pytest.fixture(name="user")
def make_user(): pass
def size(): pass
--- support/money.py
import pytest
@pytest.fixture
def coins(): pass
--- support/clock.py
import pytest
@pytest.fixture()
def now(): pass
--- tests/web/conftest.py
import pytest
@pytest.fixture
def user(user): pass ⇒ conftest.py:make_user
@pytest.fixture(autouse=True)
def server(): pass
--- tests/web/test_pages.py
def test_front(user, size): pass ⇒ conftest.py:user, conftest.py:server
--- tests/test_cart.py
import pytest, shop
def test_add(cart, coins, now): ⇒ conftest.py:cart, money.py:coins, clock.py:now
    cart.add() ⇒ shop.py:Cart.add
@pytest.mark.parametrize("cart, now", [])
@pytest.mark.usefixtures("user") ⇒ conftest.py:make_user
def test_given(cart, now, monkeypatch):
    monkeypatch.setattr(shop.Cart, "empty", None) ⇒ shop.py:Cart, shop.py:Cart.empty
def helper(cart): pass
class TestOwn:
    @pytest.fixture
    def cart(self): pass
    def test_it(self, cart): pass
"#;

#[test]
fn a_test_uses_the_nearest_fixture_of_each_name() {
    check(PYTEST);
    assert_eq!(
        target(PYTEST, "make_user")["tests"]["items"],
        serde_json::json!(["tests/test_cart.py", "tests/web/conftest.py"])
    );
}

pub const NOTEBOOKS: &str = r#"
--- tides.py
def high(): pass
def low(): pass
--- study/march.ipynb
{"cells": [
 {"source": ["from tides import low\n", "low()"], "cell_type": "markdown"},
 {"cell_type": "code", "source": ["%%bash\n", "low() {\n"]},
 {"cell_type": "code", "outputs": [{"source": "tides.low()"}], "source": [
   "%matplotlib inline\n",
   "import tides\n",
   "if \"é\":\n",
   "    tides.high()" ⇒ tides.py:high
 ]}
], "metadata": {"kernelspec": {"language": "python"}}}
--- study/in_r.ipynb
{"cells": [{"cell_type": "code", "source": "import tides; tides.low()"}], "metadata": {"kernelspec": {"language": "R"}}}
"#;

#[test]
fn a_notebook_uses_what_its_code_cells_do() {
    check(NOTEBOOKS);
}

pub const SCRIPTS: &str = r#"
--- tides.py
def high(): pass
--- tides.rb
class Tides; end
--- bin/report
#!/usr/bin/env -S python3.12 -u
import tides
tides.high() ⇒ tides.py:high
--- bin/console
#!/usr/bin/ruby
Tides.new ⇒ tides.rb:Tides
--- bin/setup
#!/bin/sh
import tides
tides.high()
--- HOWTO
import tides
tides.high()
"#;

#[test]
fn a_script_is_known_by_its_first_line() {
    assert_eq!(check(SCRIPTS).map.facts.len(), 4);
}
