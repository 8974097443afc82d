//! `go.mod`.

use shadowlens_codemap::Ecosystem;

use super::unread::Unread;
use super::{RUNTIME, Reading};

pub(super) fn read(file: &mut Reading<'_>) -> Result<(), Unread> {
    let mut block = None;
    for (number, line) in file.lines() {
        let (code, comment) = line.split_once("//").unwrap_or((line, ""));
        let words = Vec::from_iter(
            block.into_iter().chain(code.split([' ', '\t', '"', '(']).filter(|it| !it.is_empty())),
        );
        match words[..] {
            [verb] if code.trim_end().ends_with('(') => block = Some(verb),
            [_, ")"] => block = None,
            ["module", name] => file.all.packages.push(file.fact(name, "", number)),
            ["go", version] => file.all.toolchain.push(file.fact("go", version, number)),
            ["require", name, version] if !comment.contains("indirect") => {
                file.declare(Ecosystem::Go, RUNTIME, name, version, number)
            }
            _ => {}
        }
    }
    Ok(())
}
