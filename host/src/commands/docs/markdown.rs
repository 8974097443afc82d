//! Docs pages as Markdown. They hold no hash or time, so that an export changes only when its content does.

use std::collections::{BTreeMap, HashSet};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use shadowlens_api::docs::{AreaFacts, Facts, OverviewFacts, Page, Piece, ROOT_AREA, State};
use shadowlens_api::text::fenced;

use crate::markup::{code, label, plain, prose};
use crate::output::count;

pub const MARK: &str = "<!-- Written by `shadowlens docs export`, which replaces any edit. -->";
pub const UNWRITTEN: &str = "Nobody has written about this yet.";
pub const AREAS_FOLDER: &str = "areas";
const IN_ADDRESS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
/// More make a diagram unreadable.
const ARROWS: usize = 20;
const NAME_CHARS: usize = 100;

pub struct Manual<'a> {
    project: &'a str,
    pages: &'a [Page],
    /// By the area's id.
    file_names: BTreeMap<&'a str, String>,
    /// How many folders below the project's root it lies. `None` outside the project, where no source can be linked.
    depth: Option<usize>,
}

impl<'a> Manual<'a> {
    pub fn new(project: &'a str, pages: &'a [Page], depth: Option<usize>) -> Self {
        let mut file_names = BTreeMap::from_iter(
            pages.iter().filter_map(|page| Some((page.page.area.as_deref()?, String::new()))),
        );
        let mut taken = HashSet::new();
        for (id, file_name) in &mut file_names {
            let letters = if *id == ROOT_AREA { "root" } else { id }.chars().take(NAME_CHARS);
            // In lower case, since some disks cannot tell cases apart.
            let stem =
                String::from_iter(letters.map(|letter| if letter.is_alphanumeric() { letter } else { '-' }))
                    .to_lowercase();
            let mut names =
                [format!("{stem}.md")].into_iter().chain((2..).map(|number| format!("{stem}-{number}.md")));
            *file_name = names.find(|name| taken.insert(name.clone())).unwrap_or_default();
        }
        Self { project, pages, file_names, depth }
    }

    /// Each text by its path. A page whose area is gone is left out.
    pub fn files(&self) -> BTreeMap<String, String> {
        let files = self.pages.iter().filter_map(|page| {
            let (path, title, facts) = match page.facts.as_ref()? {
                Facts::Overview(all) => ("README.md".to_owned(), self.project, self.overview(all)),
                Facts::Area(area) => (
                    format!("{AREAS_FOLDER}/{}", self.file_names.get(&*area.id)?),
                    &*page.label,
                    self.area(area),
                ),
            };
            let rules = section("Rules", page.rules.iter().map(|rule| code(rule)));
            let head = [MARK.to_owned(), format!("# {}", plain(title))];
            let blocks = head.into_iter().chain(self.words(page)).chain(facts).chain(rules);
            Some((path, Vec::from_iter(blocks).join("\n\n") + "\n"))
        });
        files.collect()
    }

    fn words(&self, page: &Page) -> Vec<String> {
        let Some(version) = &page.words else { return vec![UNWRITTEN.to_owned()] };
        let warning = (page.state != State::Current)
            .then(|| "> The code may have changed since these words were written.".to_owned());
        let is_area = page.page.area.is_some();
        let paragraph = |pieces: &Vec<Piece>| {
            String::from_iter(pieces.iter().map(|piece| self.piece(piece, is_area))).trim().to_owned()
        };
        warning
            .into_iter()
            .chain([prose(&version.words.summary)])
            .chain(version.words.body.iter().map(paragraph))
            .collect()
    }

    fn piece(&self, Piece { text, symbol, area }: &Piece, from_area: bool) -> String {
        let space = |has_one: bool| if has_one { " " } else { "" };
        let shown = match (symbol, area) {
            (Some(symbol), _) => self.source_link(prose(text), &symbol.file, from_area),
            (_, Some(id)) => self.area_link(text, id, from_area),
            // Before a link, it would make that an image.
            _ => prose(text).strip_suffix('!').map_or_else(|| prose(text), |rest| format!("{rest}\\!")),
        };
        [space(text.starts_with(char::is_whitespace)), &shown, space(text.ends_with(char::is_whitespace))]
            .concat()
    }

    fn source_link(&self, shown: String, file: &str, from_area: bool) -> String {
        let Some(depth) = self.depth else { return shown };
        format!(
            "[{shown}]({}{})",
            "../".repeat(depth + usize::from(from_area)),
            utf8_percent_encode(file, IN_ADDRESS)
        )
    }

    fn area_link(&self, text: &str, id: &str, from_area: bool) -> String {
        let is_written =
            self.pages.iter().any(|page| page.page.area.as_deref() == Some(id) && page.facts.is_some());
        let Some(name) = self.file_names.get(id).filter(|_| is_written) else { return plain(text) };
        let folder = if from_area { String::new() } else { format!("{AREAS_FOLDER}/") };
        format!("[{}]({folder}{})", plain(text), utf8_percent_encode(name, IN_ADDRESS))
    }

    fn overview(&self, all: &OverviewFacts) -> Vec<String> {
        let arrows = Vec::from_iter(all.links.items.iter().map(|link| (&*link.from.label, &*link.to.label)));
        let areas = self.pages.iter().filter_map(|page| {
            let Facts::Area(area) = page.facts.as_ref()? else { return None };
            let summary = page.words.as_ref().map(|version| format!(": {}", prose(&version.words.summary)));
            let link = self.area_link(&area.label, &area.id, false);
            Some(format!("{link} ({}){}", count(area.files, "file"), summary.unwrap_or_default()))
        });
        diagram(&arrows, all.links.total).into_iter().chain(section("Areas", areas)).collect()
    }

    fn area(&self, area: &AreaFacts) -> Vec<String> {
        let (files, symbols) = (count(area.files, "file"), count(area.symbols, "symbol"));
        let size =
            format!("{} has {files} and {symbols}. [Back to the overview](../README.md).", code(&area.id));
        let uses = area.depends_on.iter().map(|other| (other.count, (&*area.label, &*other.label)));
        let mut arrows = Vec::from_iter(
            uses.chain(area.depended_on_by.iter().map(|other| (other.count, (&*other.label, &*area.label)))),
        );
        arrows.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
        let arrows = Vec::from_iter(arrows.into_iter().map(|(_, arrow)| arrow));
        let neighbours =
            [("Depends on", &area.depends_on), ("Used by", &area.depended_on_by)].map(|(title, all)| {
                section(title, all.iter().map(|other| self.area_link(&other.label, &other.id, true)))
            });
        let most_used = area.most_depended.items.iter().map(|used| {
            let link = self.source_link(code(&used.symbol.name), &used.symbol.file, true);
            format!("{link}, with {}", count(used.dependents, "dependent"))
        });
        let blocks = [Some(size), diagram(&arrows, arrows.len() as u64), section("Most used", most_used)];
        blocks.into_iter().chain(neighbours).flatten().collect()
    }
}

fn section(title: &str, items: impl Iterator<Item = String>) -> Option<String> {
    let bullets = String::from_iter(items.map(|item| format!("\n- {item}")));
    (!bullets.is_empty()).then(|| format!("## {title}\n{bullets}"))
}

/// The heaviest arrows come first.
fn diagram(arrows: &[(&str, &str)], total: u64) -> Option<String> {
    let (mut names, mut text) = (Vec::new(), "flowchart LR\n".to_owned());
    for (from, to) in arrows.iter().take(ARROWS) {
        let [from, to] = [from, to].map(|name| match names.iter().position(|known| *known == name) {
            Some(at) => format!("n{at}"),
            None => {
                names.push(name);
                format!("n{}[\"{}\"]", names.len() - 1, label(name))
            }
        });
        text += &format!("  {from} --> {to}\n");
    }
    let cut =
        (total > ARROWS as u64).then(|| format!("\n\nThese are the {ARROWS} heaviest of {total} links."));
    (!arrows.is_empty()).then(|| fenced("mermaid", &text) + &cut.unwrap_or_default())
}
