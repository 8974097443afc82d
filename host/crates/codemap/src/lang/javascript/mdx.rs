//! MDX: a paragraph that begins with `import` or `export` is script, and the prose holds JSX.

use std::ops::Range;

use oxc_span::SourceType;

use super::astro;
use super::template::Template;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Script,
    Prose,
    /// Fenced code, or the frontmatter.
    Shown,
}

fn stretches(source: &str) -> Vec<(Kind, Range<usize>)> {
    let mut at = astro::frontmatter(source).map_or(0, |frontmatter| frontmatter.end);
    let (mut all, mut fence, mut kind) = (Vec::<(Kind, Range<usize>)>::new(), None::<&str>, Kind::Prose);
    let (mut follows_gap, mut depth) = (true, 0);
    for line in source[at..].split_inclusive('\n') {
        let text = line.trim();
        let marks = ['`', '~'].map(|mark| &text[..text.len() - text.trim_start_matches(mark).len()]);
        let marks = marks.into_iter().find(|marks| marks.len() >= 3 && !text[marks.len()..].contains('`'));
        kind = match (fence, marks) {
            _ if kind == Kind::Script && (!text.is_empty() || depth > 0) && marks.is_none() => Kind::Script,
            (Some(open), _) => {
                fence = fence.filter(|_| marks != Some(text) || !text.starts_with(open));
                Kind::Shown
            }
            (None, Some(_)) => {
                fence = marks;
                Kind::Shown
            }
            _ if follows_gap
                && ["import ", "import{", "export "].iter().any(|word| line.starts_with(word)) =>
            {
                Kind::Script
            }
            _ => Kind::Prose,
        };
        let opened =
            line.matches(['{', '(', '[']).count() as i64 - line.matches(['}', ')', ']']).count() as i64;
        depth = if kind == Kind::Script { depth + opened } else { 0 };
        follows_gap = text.is_empty() || kind == Kind::Shown || text.starts_with('#') || text == "---";
        match all.last_mut() {
            Some((last, range)) if *last == kind => range.end += line.len(),
            _ => all.push((kind, at..at + line.len())),
        }
        at += line.len();
    }
    all
}

pub fn scripts(source: &str) -> Vec<Range<usize>> {
    stretches(source).into_iter().filter(|(kind, _)| *kind == Kind::Script).map(|(_, range)| range).collect()
}

pub fn template(source: &str) -> Template<'_> {
    let mut template = Template::new(source, SourceType::tsx());
    for (_, prose) in stretches(source).into_iter().filter(|(kind, _)| *kind == Kind::Prose) {
        // What stands between backticks is only shown.
        source[prose].split('`').step_by(2).for_each(|markup| astro::jsx(&mut template, markup));
    }
    // Words in prose are no code, whatever else could not be read.
    template.has_gaps = false;
    template
}
