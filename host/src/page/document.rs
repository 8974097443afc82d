//! The page as one HTML document, live or with one Lens in it.
//!
//! Invariant: its policy lets only the embedded script and style run, and lets it load nothing but, from
//! its own server, the worker that lays out the map.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use sha2::{Digest, Sha256};

const SCRIPT: &str = include_str!("../../page/dist/page.js");
const STYLE: &str = include_str!("../../page/dist/page.css");

pub struct Document {
    pub html: String,
    /// Its content security policy.
    pub policy: String,
}

impl Document {
    pub fn live() -> Self {
        Self::new("'self'", "")
    }

    pub fn of_lens(lens: &impl Serialize) -> serde_json::Result<Self> {
        // With no `<` in it, no text can end the element.
        let data = crate::output::printable(&serde_json::to_string(lens)?).replace('<', "\\u003c");
        Ok(Self::new("'none'", &format!(r#"<script type="application/json" id="lens">{data}</script>"#)))
    }

    fn new(reachable: &str, data: &str) -> Self {
        let [script, style] = [SCRIPT, STYLE].map(|text| BASE64_STANDARD.encode(Sha256::digest(text)));
        let policy = format!(
            "default-src 'none'; script-src 'sha256-{script}'; style-src 'sha256-{style}'; img-src data:; \
             connect-src {reachable}; worker-src {reachable}; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
        );
        let html = format!(
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E%3Ccircle cx='8' cy='8' r='5.5' fill='none' stroke='%235b5bd6' stroke-width='4'/%3E%3C/svg%3E">
<title>Shadowlens</title>
<style>{STYLE}</style>
<body>
<noscript>This page needs JavaScript. Turn it on, or use <code>shadowlens lens --format markdown</code>.</noscript>
{data}<script type="module">{SCRIPT}</script>
</body>
</html>
"#
        );
        Self { html, policy }
    }
}
