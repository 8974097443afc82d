//! Bundlers, templates and the other files around JavaScript.

use super::mentions::target;
use super::{Files, Project, check, split, without_marks};
use crate::CodeMap;

#[test]
fn an_alias_in_a_config_leads_where_its_bundler_would_go() {
    let project = Project::of(
        r#"
--- a/vite.config.ts
const here = path.dirname(fileURLToPath(import.meta.url));
const alias = [{ find: /^~\/(.*)/, replacement: `${here}/src/$1` }, { find: "kit", replacement: "/src/kit" }];
export default defineConfig(() => ({ resolve: { alias } }));
--- a/src/kit/index.js
--- a/src/units.js
--- a/src/main.js
import "~/units"; import "kit"; import "kitchen";
--- b/package.json
{}
--- b/config/webpack.dev.js
module.exports = { resolve: { modules: ["lib"], alias: { Exact$: path.join(__dirname, "..", "one.js") } } };
--- b/one.js
--- b/lib/two.js
--- b/main.js
import "Exact"; import "Exact/more"; import "two"; import "kit";
--- c/svelte.config.js
export default { kit: { alias: { "$ui/*": "src/ui/*" } } };
--- c/jest.config.js
module.exports = { moduleNameMapper: { "^net$": "<rootDir>/fake.js" } };
--- c/fake.js
--- c/src/ui/row.js
--- c/src/main.js
import "$ui/row"; import "net";
--- d/package.json
{ "devDependencies": { "@vue/cli-service": "5" } }
--- d/src/till.js
--- d/src/main.js
import "@/till";
"#,
    );
    let wanted = [
        "a/src/main.js -> a/src/kit/index.js",
        "a/src/main.js -> a/src/units.js",
        "a/src/main.js -> kitchen",
        "b/main.js -> b/lib/two.js",
        "b/main.js -> b/one.js",
        "b/main.js -> Exact/more",
        "b/main.js -> kit",
        "c/src/main.js -> c/src/ui/row.js",
        "c/src/main.js -> net",
        "d/src/main.js -> d/src/till.js",
    ];
    assert_eq!(project.imports(), wanted);
}

pub const LOADED: &str = r#"
--- package.json
{ "dependencies": { "react-native": "0.80" } }
--- src/maps/cave.ts
export const coins = 1
--- src/maps/draft.ts
--- src/maps/deep/sea.ts
--- src/words/de.js
--- src/icons/a.icon.js
--- src/icons/b.js
--- src/solver.ts
--- src/index.ts
--- public/sw.js
--- src/Clock/index.ios.tsx
export function Clock() {}
--- src/Clock/index.tsx
export function Clock() {}
--- src/main.ts
import { Clock } from "./Clock"
import.meta.glob(["!**/draft.ts", "./maps/*.ts"])
import(`./words/${code}.js`)
require.context("./icons", false, /\.icon\.js$/)
new Worker(new URL("./solver.js", import.meta.url))
new URL("./", import.meta.url); new URL("./index.ts", base); new URL("./gone.ts", import.meta.url)
navigator.serviceWorker.register("/sw.js")
"#;

#[test]
fn patterns_workers_and_platforms_lead_to_each_of_their_files() {
    let project = Project::of(LOADED);
    let files = "public/sw.js src/Clock/index.ios.tsx src/Clock/index.tsx src/icons/a.icon.js src/maps/cave.ts src/solver.ts src/words/de.js";
    assert_eq!(
        project.imports(),
        Vec::from_iter(files.split(' ').map(|file| format!("src/main.ts -> {file}")))
    );
    assert!(project.query().gaps(Vec::new()).is_none());
    assert_eq!(target(LOADED, "coins")["entryPoint"]["by"], "src/main.ts");
}

pub const NUXT: &str = r#"
--- package.json
{ "dependencies": { "nuxt": "^4.1.0" } }
--- nuxt.config.ts
export default defineNuxtConfig({ imports: { dirs: ["extra"] } })
--- app/components/base/BaseButton.vue
--- app/components/shop/Row.client.vue
--- app/composables/use-till.ts
export default function () {}
--- app/composables/deep/hidden.ts
export function hidden() {}
--- app/extra/more.ts
export function more() {}
--- app/lib/own.ts
export function own() {}
--- server/utils/db.ts
export function db() {}
--- server/api/a.ts
db(); more() ⇒ db.ts:db
--- app/pages/index.vue
<script setup>
import { own } from "~/lib/own"
useTill(); hidden(); db(); own() ⇒ use-till.ts:default, own.ts:own
</script>
<template>
  <base-button>{{ more() }}</base-button> ⇒ BaseButton.vue:BaseButton, more.ts:more
  <Row />
  <LazyShopRow /> ⇒ Row.client.vue:Row
</template>
"#;

#[test]
fn nuxt_imports_what_lies_in_its_folders() {
    check(NUXT);
    assert_eq!(target(NUXT, "app/extra/more.ts")["importedBy"]["items"][0], "app/pages/index.vue");
}

pub const TEMPLATES: &str = r#"
--- book.ts
export class Book { title = ""; year = 0; lend() {} renew() {} }
export function row() {}
export function fade() {}
export async function fetchBook(): Promise<Book> {}
--- Shelf.vue
<script setup lang="ts">
import { ref } from "vue"
import { Book, row } from "./book"
const books = ref<Book[]>([]) ⇒ book.ts:Book
defineProps<{ pick: Book }>() ⇒ book.ts:Book
</script>
<template>
  <p>row é <br> {{ broken( }}</p>
</template>
--- List.vue
<script setup lang="ts">
import { Book, row } from "./book"
const books = ref<Book[]>([]) ⇒ book.ts:Book
defineProps<{ pick: Book }>() ⇒ book.ts:Book
</script>
<template>
  <li v-for="(row, at) in books" @click="row.lend(); at > 1">row ⇒ book.ts:Book.lend
    {{ row.title }}</li> ⇒ book.ts:Book.title
  <p :id="pick.year" v-pre>{{ pick.renew() }}</p>
  <p :id="pick.year" /> ⇒ book.ts:Book.year
  <Table #default="{ row }">{{ row() }}</Table>
  {{ row() }} ⇒ book.ts:row
</template>
--- List.svelte
<script lang="ts">
import { type Book, fade, fetchBook, row } from "./book"
let books = $state<Book[]>([]) ⇒ book.ts:Book
</script>
{#each books as row, at (row.year)} ⇒ book.ts:Book.year
  <p class="a {row.title}" transition:fade>It's {at > 1 ? "}" : ""}</p> ⇒ book.ts:Book.title, book.ts:fade
{/each}
{#await fetchBook()} ⇒ book.ts:fetchBook
{:then book}
  <button onclick={() => book.lend()}/> ⇒ book.ts:Book.lend
{/await}
--- Card.astro
---
import { Book } from "./book"
const books: Book[] = [] ⇒ book.ts:Book
---
{books.map((book) => <p>It's {book.title}</p>)} ⇒ book.ts:Book.title
<script>import { fade } from "./book"; fade()</script> ⇒ book.ts:fade
--- guide.mdx
---
title: import
---
import Card from "./Card.astro"
import { row, fade } from "./book"

Write `{fade()}` to fade, or:

```js
import { Book } from "./book"; new Book()
```

<Card size={row()} /> ⇒ Card.astro:Card, book.ts:row
"#;

#[test]
fn a_template_is_read_as_code_with_scopes_and_types() {
    // Where some of it cannot be read, each word may be a use.
    check(&TEMPLATES.replace("{{ broken( }}</p>", "{{ broken( }}</p> ⇒ book.ts:row"));
}

pub const ANGULAR: &str = r#"
--- package.json
{ "dependencies": { "@angular/core": "20" } }
--- book.ts
export class Book { title = ""; year = 0; lend() {} renew() {} }
--- shelf.ts
import { Component, signal } from "@angular/core"
import { Book } from "./book"
@Component({ templateUrl: "shelf.html" })
export class Shelf {
  books = signal<Book[]>([]) ⇒ book.ts:Book
  old: Book[] = [] ⇒ book.ts:Book
  due$: Observable<Book[]> ⇒ book.ts:Book
  book = 1; format = ""; input = 1; byId() {}
}
@Component({ template: `<b>{{ pick.title }}</b>` }) ⇒ book.ts:Book.title
export class Pick { pick?: Book } ⇒ book.ts:Book
--- shelf.html
<input #input> {{ input }} book
@for (book of books(); track book.year) { ⇒ shelf.ts:Shelf.books, book.ts:Book.year
  <a (click)="book.lend()">{{ (book.title | pad: format) + 1 }}</a> ⇒ book.ts:Book.lend, book.ts:Book.title, shelf.ts:Shelf.format
}
<p *ngFor="let book of old | slice:1; trackBy: byId">{{ book }}</p> ⇒ shelf.ts:Shelf.old, shelf.ts:Shelf.byId
{{ book }} ⇒ shelf.ts:Shelf.book
<a *ngFor="let late of due$ | async" (click)="late.renew()"></a> ⇒ shelf.ts:Shelf.due$, book.ts:Book.renew
--- stray.html
{{ books() }}
"#;

#[test]
fn an_angular_template_uses_the_members_of_its_component() {
    check(ANGULAR);
    assert!(
        Project::of(&ANGULAR.replace("\"@angular/core\": ", "\"other\": "))
            .map
            .layout
            .tree
            .file("shelf.html")
            .is_none()
    );
}

pub const PAGES: &str = r#"
--- index.html
<script src="js/score.js?v=2"></script><script src="/js/board.js"></script>
<button onclick="reset()">score()</button> ⇒ score.js:reset
--- js/score.js
function score() {}
function reset() {}
var best = 0
--- js/board.js
score() ⇒ score.js:score
window.best ⇒ score.js:best
--- js/elsewhere.js
score()
"#;

#[test]
fn the_scripts_of_one_page_share_their_globals() {
    check(PAGES);
}

#[test]
fn jsdoc_imports_and_types_are_uses() {
    check(
        r#"
--- book.js
export class Book { lend() {} }
export class Shelf { dust() {} }
/** @typedef {{ days: number }} Loan */
--- desk.js
/** @import {
 *   Book } from "./book.js" */
/**
 * Mail desk@type {Book}.
 * @param {Array.<Book>} books ⇒ book.js:Book
 * @returns {import("./book.js").Loan} ⇒ book.js:Loan
 */
export function serve(books) {
  books[0].lend() ⇒ book.js:Book.lend
  /** @type {?import("./book.js").Shelf} */ ⇒ book.js:Shelf
  const shelf = find()
  shelf.dust() ⇒ book.js:Shelf.dust
}
"#,
    );
}

#[test]
fn no_beginning_of_a_template_or_notebook_fails_its_reader() {
    let all =
        [TEMPLATES, ANGULAR, PAGES, super::other_frameworks::RAZOR, super::python_frameworks::NOTEBOOKS];
    for (path, text) in all.into_iter().flat_map(split) {
        let (text, mut files) = (without_marks(text), Files::default());
        let mut edits =
            vec![files.edit("package.json", Some(br#"{ "dependencies": { "@angular/core": "20" } }"#))];
        edits.extend(
            (0..text.len()).map(|end| files.edit(&format!("{end}/{path}"), Some(&text.as_bytes()[..end]))),
        );
        let map = CodeMap::default().update(&edits, &files).unwrap();
        assert!(map.facts.iter().all(|facts| facts.skipped.is_none()), "{path}");
    }
}
