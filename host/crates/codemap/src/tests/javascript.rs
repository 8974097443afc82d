use super::{Project, check};

pub const BARRELS: &str = "
--- src/a.ts
export function helper() {}
export default class Cart { save() {} static make(): Cart { return new Cart() } }
export const api = { get() {}, limit: 3 };
--- src/decoy.ts
export function helper() {}
export function get() {}
export class Other { save() {} }
--- src/helper.py
def helper(): pass
--- src/index.ts
export * from './a.js';
export { default as Cart, helper as assist } from './a';
export * as all from './a';
--- src/use.ts
import { helper, assist, Cart, all, api } from '.';
import * as m from './a';
const one = () => helper(); ⇒ a.ts:helper
const two = () => assist(); ⇒ a.ts:helper
const three = () => all.helper(); ⇒ a.ts:helper
const four = [m.helper]; ⇒ a.ts:helper
const five = () => Cart.make().save(); ⇒ a.ts:Cart, a.ts:Cart.make, a.ts:Cart.save
const six = () => api.get(); ⇒ a.ts:api, a.ts:api.get
const shadowed = (helper: any) => helper();
const builtin = () => new Map<string, number>().get('a');
const untyped = (value: any) => value.save();
";

#[test]
fn names_reach_their_definition_through_barrels_and_never_a_namesake() {
    check(BARRELS);
}

pub const TYPES: &str = "
--- shop.ts
export interface Store { load(): Item }
export class Item { price() {} }
export class Base<T> { held!: T; save() {} each(visit: (item: T) => void) {} }
export type Options = { onDone(item: Item): void };
export function run(options: Options) {}
export function isItem(value: unknown): value is Item { return true }
export async function fetchAll(): Promise<Item[]> { return [] }
--- use.ts
import { Store, Item, Base, run, isItem, fetchAll } from './shop';
class Cart extends Base<Item> { ⇒ shop.ts:Base, shop.ts:Item
  constructor(private store: Store) { super() } ⇒ shop.ts:Store
  a() { this.save() } ⇒ shop.ts:Base.save
  b() { this.store.load().price() } ⇒ shop.ts:Store.load, shop.ts:Item.price
  c() { this.held.price() } ⇒ shop.ts:Base.held, shop.ts:Item.price
  each() { super.each((item) => item.price()) } ⇒ shop.ts:Base.each, shop.ts:Item.price
}
const d = () => run({ onDone: (item) => item.price() }); ⇒ shop.ts:run, shop.ts:Options.onDone, shop.ts:Item.price
const e = (x: unknown) => isItem(x) && x.price(); ⇒ shop.ts:isItem, shop.ts:Item.price
async function f() { for (const item of await fetchAll()) item.price() } ⇒ shop.ts:fetchAll, shop.ts:Item.price
const g = () => fetchAll().then((all) => all.map((it) => it.price())); ⇒ shop.ts:fetchAll, shop.ts:Item.price
";

#[test]
fn methods_resolve_through_types() {
    check(TYPES);
}

#[test]
fn commonjs_exports_and_prototypes() {
    check(
        "
--- one.js
function Queue() { this.size = 0 }
Queue.prototype.push = function () {};
module.exports = Queue;
--- many.js
function named() {}
module.exports = { named, inline() {} };
--- added.js
exports.later = () => {};
const res = (exports.res = {});
res.set = res.header = function () {};
Object.assign(module.exports, { res });
--- use.js
const Queue = require('./one');
const { named } = require('./many');
const a = () => new Queue().push(); ⇒ one.js:Queue, one.js:Queue.push
const b = () => named(); ⇒ many.js:named
const c = () => require('./many').inline(); ⇒ many.js:inline
const d = async () => (await import('./added.js')).later(); ⇒ added.js:later
const e = () => require('./added').res.set(); ⇒ added.js:res, added.js:res.set
const bundled = (require) => require('./many').inline();
",
    );
}

#[test]
fn jsx_decorators_and_globals() {
    check(
        "
--- ui.tsx
export function Button(props: { onPress(): void }) { return <b /> }
export const logged = (target: any) => {};
export namespace Forms { export function Field() { return <i /> } }
--- card.jsx
const Card = () => <i />;
export default memo(Card);
--- globals.d.ts
declare const VERSION: string;
--- use.jsx
import { Button, logged, Forms } from './ui';
const a = <Button><button /></Button>; ⇒ ui.tsx:Button
const b = <Forms.Field />; ⇒ ui.tsx:Forms, ui.tsx:Forms.Field
@logged class C {} ⇒ ui.tsx:logged
const lazy = () => import('./card'); ⇒ card.jsx:Card, card.jsx:default
const d = VERSION; ⇒ globals.d.ts:VERSION
",
    );
}

pub const WORKSPACE: &str = r##"
--- tsconfig.base.json
{ // shared
  "compilerOptions": { "baseUrl": "apps/web", "paths": { "@app/*": ["src/*"], }, },
}
--- apps/web/tsconfig.json
{ "extends": "../../tsconfig.base" }
--- apps/web/package.json
{ "name": "web", "imports": { "#db/*": { "default": "./src/db/*.js" } } }
--- apps/web/src/main.ts
import '@app/view.js';
import 'src/shapes.js';
import '#db/pool';
import '@shop/core';
import '@shop/core/money';
import 'lodash/fp';
import './style.css';
--- apps/web/src/view.tsx
--- apps/web/src/shapes.d.ts
--- apps/web/src/db/pool.ts
--- apps/web/src/uuid.ts
import 'uuid';
--- packages/core/package.json
{ "name": "@shop/core", "exports": { ".": { "import": "./dist/index.mjs" }, "./money": "./dist/esm/money.js" } }
--- packages/core/tsconfig.json
{ "compilerOptions": { "paths": { "@app/*": ["./src/*"] } } }
--- packages/core/src/index.ts
import '@app/money';
--- packages/core/src/money.ts
"##;

#[test]
fn aliases_workspaces_and_subpaths_lead_to_sources() {
    let project = Project::of(WORKSPACE);
    assert_eq!(
        project.imports(),
        [
            "apps/web/src/main.ts -> apps/web/src/db/pool.ts",
            "apps/web/src/main.ts -> apps/web/src/shapes.d.ts",
            "apps/web/src/main.ts -> apps/web/src/view.tsx",
            "apps/web/src/main.ts -> packages/core/src/index.ts",
            "apps/web/src/main.ts -> packages/core/src/money.ts",
            "apps/web/src/main.ts -> /apps/web/src/style.css",
            "apps/web/src/main.ts -> lodash/fp",
            "apps/web/src/uuid.ts -> uuid",
            "packages/core/src/index.ts -> packages/core/src/money.ts",
        ]
    );
    assert!(project.query().gaps(Vec::new()).is_none());
}

#[test]
fn a_file_in_mid_edit_gives_the_rest() {
    for broken in
        ["cart.", "const x = ;", "call(1,", "if (a) {", "const s = 'open", "}}", "/* open", "let y: = {"]
    {
        let project = check(&format!(
            "
--- a.ts
export function f() {{}}
--- use.ts
import {{ f }} from './a';
export function edited() {{
  f(); ⇒ a.ts:f
  {broken}
}}
export function after() {{ f() }} ⇒ a.ts:f
"
        ));
        assert_eq!(project.query().gaps(Vec::new()).unwrap().syntax_errors.items, ["use.ts"], "{broken}");
    }
}

#[test]
fn vue_and_svelte_files_use_their_imports_in_scripts_and_templates() {
    check(
        "
--- a.ts
export function format() {}
--- UserCard.vue
<template><p>format</p></template>
--- Page.vue
<script setup lang=\"ts\">
import UserCard from './UserCard.vue';
import { format } from './a';
const title: string = format(); ⇒ a.ts:format
</script>
<template><user-card /></template> ⇒ UserCard.vue:UserCard
--- Page.svelte
<script>import { format } from './a';</script>
<p>{format()}</p> ⇒ a.ts:format
",
    );
}

#[test]
fn a_local_called_window_is_not_the_global() {
    check(
        "
--- pane.ts
export class Pane { close() {} }
--- app.ts
import { Pane } from './pane';
export function shut(window: Pane) { window.close(); } ⇒ pane.ts:Pane, pane.ts:Pane.close
export function leave() { window.close(); }
",
    );
}
