//! The few forms that pages are made of.

use shadowlens_api::Listed;
use shadowlens_api::map::Place;
pub use shadowlens_api::text::code;

pub fn cite(file: &str, line: u32) -> String {
    code(&format!("{file}:{line}"))
}

pub fn place(it: &Place) -> String {
    cite(&it.file, it.line)
}

pub struct Page(pub String);

impl Page {
    pub fn paragraph(&mut self, text: &str) {
        self.0 += &format!("\n{text}\n");
    }

    /// Nothing if the list is empty.
    pub fn list<T>(&mut self, heading: &str, list: &Listed<T>, limit: usize, show: impl Fn(&T) -> String) {
        let shown = &list.items[..limit.min(list.items.len())];
        let more = (list.total > shown.len() as u64)
            .then(|| format!("and {} more", list.total - shown.len() as u64));
        self.items(heading, shown.iter().map(show).chain(more));
    }

    pub fn items(&mut self, heading: &str, items: impl IntoIterator<Item = String>) {
        let items = String::from_iter(items.into_iter().map(|it| format!("- {it}\n")));
        if !items.is_empty() {
            self.0 += &format!("\n## {heading}\n\n{items}");
        }
    }
}
