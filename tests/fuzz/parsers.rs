//! Feeds one of our parsers, named by `PARSER`. Each crate's `fuzzing` module says what must hold.

#![no_main]

use std::sync::LazyLock;

static PARSER: LazyLock<fn(&str)> = LazyLock::new(|| match std::env::var("PARSER").as_deref() {
    Ok("commands") => shadowlens_guest::fuzzing::commands,
    Ok("rules") => shadowlens_guest::fuzzing::rules,
    Ok("words") => shadowlens_guest::fuzzing::words,
    Ok("git-options") => shadowlens_sandbox::fuzzing::git_options,
    Ok("routes") => shadowlens_sandbox::fuzzing::routes,
    Ok("times") => shadowlens_engine::fuzzing::times,
    _ => panic!("Set PARSER to commands, rules, words, git-options, routes or times."),
});

libfuzzer_sys::fuzz_target!(|text: &str| PARSER(text));
