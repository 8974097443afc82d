//! Jupyter notebooks: their code cells, in order, are one module.

use std::ops::Range;

use crate::extract::Extract;
use crate::lang::descriptor::{Lexeme, Lexemes};

/// Within the notebook's object and its list of cells.
const CELL_DEPTH: u32 = 3;
/// After any other `%%` magic, the cell is in another language.
const PYTHON_MAGICS: [&str; 4] = ["%%time", "%%capture", "%%prun", "%%debug"];

pub fn is_notebook(path: &str) -> bool {
    path.ends_with(".ipynb")
}

pub fn code(notebook: &str) -> Extract {
    let mut extract = Extract::default();
    for cell in code_cells(notebook) {
        let decoded = |range: &Range<usize>| serde_json::from_str::<String>(&notebook[range.clone()]).ok();
        let lines =
            Vec::from_iter(cell.iter().filter_map(|range| Some((decoded(range)?, range.start as u32))));
        let first = lines.first().map_or("", |(line, _)| line.trim_start());
        if first.starts_with("%%") && !PYTHON_MAGICS.iter().any(|magic| first.starts_with(magic)) {
            continue;
        }
        lines.iter().for_each(|(line, at)| extract.write_for(line, *at));
        extract.write("\n");
    }
    extract
}

/// Prose, outputs and metadata are as comments.
pub fn lexemes(notebook: &str) -> Lexemes {
    let (mut all, mut done) = (Vec::new(), 0);
    for line in code_cells(notebook).into_iter().flatten() {
        all.push((done..line.start, Lexeme::Comment));
        done = line.end;
    }
    all.push((done..notebook.len(), Lexeme::Comment));
    all.retain(|(range, _)| !range.is_empty());
    all
}

/// For each, the JSON strings of its source. A JSON parser would not tell where they lie.
fn code_cells(notebook: &str) -> Vec<Vec<Range<usize>>> {
    let (bytes, mut cells, mut lines) = (notebook.as_bytes(), Vec::new(), Vec::new());
    let (mut at, mut depth, mut section, mut key, mut is_code) = (0, 0u32, "", "", false);
    while let Some(byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => {
                if depth == CELL_DEPTH {
                    let source = std::mem::take(&mut lines);
                    cells.extend(std::mem::take(&mut is_code).then_some(source));
                }
                depth = depth.saturating_sub(1);
            }
            b'"' => {
                while bytes.get(at).is_some_and(|byte| *byte != b'"') {
                    at += if bytes[at] == b'\\' { 2 } else { 1 };
                }
                let Some(text) = notebook.get(start + 1..at).filter(|_| at < bytes.len()) else { break };
                at += 1;
                match (notebook[at..].trim_start().starts_with(':'), depth) {
                    (true, 1) => section = text,
                    (true, ..=CELL_DEPTH) => key = text,
                    (true, _) => {}
                    _ if section == "metadata"
                        && key == "language"
                        && !text.eq_ignore_ascii_case("python") =>
                    {
                        return Vec::new();
                    }
                    _ if section == "cells" && key == "source" => lines.push(start..at),
                    _ => is_code |= section == "cells" && key == "cell_type" && text == "code",
                }
            }
            _ => {}
        }
    }
    cells
}
