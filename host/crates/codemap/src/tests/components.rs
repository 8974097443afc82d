//! Vue and Svelte files.

use super::check;

#[test]
fn a_template_uses_what_its_scripts_import() {
    check(
        r#"
--- package.json
{ "name": "shop" }
--- src/lib/prices.ts
export function total() {}
export function unused() {}
export const count = 1
--- src/CartRow.vue
<template><p /></template>
--- src/Cart.vue
<!-- <script>import { unused } from './lib/prices'; unused()</script> -->
<script setup lang="ts" generic="T extends Array<string>">
import CartRow from './CartRow.vue'
import { total, unused } from './lib/prices'
</script>
<template>
  <cart-row :price="total()" /> ⇒ CartRow.vue:CartRow, prices.ts:total
  <p>{{ row.unused }}</p>
</template>
<style>.a { unused: 1 }</style>
--- src/Row.svelte
<p>total</p>
--- src/Page.svelte
<script>
  import Row from './Row.svelte'
  import { count } from '$lib/prices'
</script>
<Row size={$count} /> ⇒ Row.svelte:Row, prices.ts:count
"#,
    );
}

#[test]
fn a_script_tag_in_a_string_opens_no_script() {
    check(
        "
--- Code.svelte
<pre></pre>
--- Page.svelte
<script>import Code from './Code.svelte';</script>
<Code is={text.startsWith('<script')} /> ⇒ Code.svelte:Code
{@html `<script>import Decoy from './Decoy.svelte'; Decoy()</script>`}
--- Decoy.svelte
<p></p>
",
    );
}
