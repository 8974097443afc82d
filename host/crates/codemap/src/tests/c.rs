use super::check;

pub const SHOP: &str = r#"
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
fn a_file_sees_what_it_includes_and_the_definitions_of_that() {
    let project = check(SHOP);
    assert_eq!(project.imports()[..2], ["app/main.cpp -> include/list.h", "app/main.cpp -> vector"]);
    let found = super::queries::symbol(&project, "open_list");
    assert_eq!(
        (found["symbol"]["file"].as_str(), found["dependents"]["total"].as_u64()),
        (Some("src/list.c"), Some(1))
    );
}

#[test]
fn macros_around_declarations_hide_none() {
    let project = check(
        r#"
--- api.h
#ifdef __cplusplus
extern "C" {
#endif
struct timer {
  HANDLE_FIELDS
  TIMER_FIELDS
};
enum { FIRST,
  LAST
};
#define TWICE(x) do { /* decoy */ \
  x; x; } while (0)
API_EXTERN int start(struct timer *timer);
PUBLIC(int) stop(void) NO_THROW;
int CALLBACK tick(void);
#ifdef __cplusplus
}
#endif
--- db.hpp
class DB_EXPORT Db final {
 public:
  void put(int key) LOCKS(mutex_);
  void put(long key) LOCKS(mutex_);
  Db *const next GUARDED_BY(mutex_);
};
void open(int flags);
void open(long flags);
--- db.cpp
#include "db.hpp"
void open(int flags) {}
--- linux.c
#include "api.h"
int stop(void) { return 0; }
UNUSED(static int own(void)) { return stop(); } ⇒ api.h:stop
#if OLD
int twin(int a) {
#else
int twin(long a) {
#endif
  if (a) TWICE(a); ⇒ api.h:TWICE
  return LAST; ⇒ api.h:LAST
}
--- windows.c
#include "api.h"
int stop(void) { return 1; }
int decoy(void) { return 0; }
--- main.cpp
#include "api.h"
#include "db.hpp"
int a() { return start(0) + tick(); } ⇒ api.h:start, api.h:tick
void b(Db *db) { db->next->put(1); } ⇒ db.hpp:Db, db.hpp:Db.next, db.hpp:Db.put
void c() { open(1); put(1); } ⇒ db.hpp:open, db.cpp:open
"#,
    );
    assert!(project.map.facts.iter().all(|it| !it.has_syntax_errors));
}

#[test]
fn a_namespace_may_have_another_name_or_none() {
    check(
        r#"
--- cart.hpp
namespace shop::model { int total(); }
namespace decoy { int total(); }
--- own.cpp
namespace { int helper() { return 1; } }
--- main.cpp
#include "cart.hpp"
namespace model = shop::model;
int helper();
int a() { return helper() + model::total(); } ⇒ cart.hpp:total
"#,
    );
}

pub const CHAIN: &str = r#"
--- src/main.c
#include "outer.h"
int a() { return deep() + other(); } ⇒ inner.h:deep, inner.c:deep
--- src/outer.h
#include "middle.h"
--- lib/middle.h
#include "inner.h"
#include "table.py"
--- lib/inner.h
int deep(void);
--- lib/other.h
#include "inner.h"
int other(void);
--- lib/inner.c
#include "other.h"
int deep(void) { return 0; }
int other(void) { return 0; }
--- lib/table.py
rows = 1
"#;

#[test]
fn includes_are_followed_through_headers_and_end_at_a_file_of_another_language() {
    check(CHAIN);
}
