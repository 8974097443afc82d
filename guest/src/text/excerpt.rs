//! Lines of a file.

use shadowlens_api::inspect::Excerpt;

use super::{fenced, name, say};

/// With each line's number.
pub fn numbered(it: &Excerpt) -> String {
    let lines =
        (it.start_line..).zip(it.content.split('\n')).map(|(number, line)| format!("{number}\t{line}\n"));
    framed(it, &fenced("", &String::from_iter(lines)))
}

pub fn framed(it: &Excerpt, body: &str) -> String {
    let mut text = match it.total_lines {
        0 => format!("{} is empty.", name(&it.file)),
        total => {
            format!("{}, lines {} to {} of {total}:\n{body}", name(&it.file), it.start_line, it.end_line)
        }
    };
    it.note.iter().for_each(|note| say!(text, "[{note}]"));
    if it.truncated && it.end_line < it.total_lines {
        say!(text, "[Cut. Pass start_line {} for more.]", it.end_line + 1);
    }
    text
}
