use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use shadowlens_api::docs::{
    self as api, DocsWritten, Limits, NewPage, NewPages, PageKey, PageLeft, Piece, Words,
};
use shadowlens_api::route::Route;

use crate::arguments::{self, UnknownKeys};
use crate::host::{Host, Owner};
use crate::project::Repo;
use crate::text::{self, join, name, one_line, quoted, say};
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, app};

pub const LIMITS: Limits = Limits { summary: 200, body_words: 400 };
/// Text without spaces, as Chinese is, would otherwise have no limit.
const MAX_BODY_CHARS: usize = 8000;

pub struct WriteDocs;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// As get_docs gave it.
    head: String,
    #[schemars(length(min = 1, max = 10))]
    pages: Vec<TypedPage>,
    #[serde(flatten)]
    repo: Repo,
}

#[derive(Deserialize, JsonSchema)]
struct TypedPage {
    #[schemars(length(min = 1))]
    area: Option<String>,
    #[serde(default)]
    overview: bool,
    /// Its words are still true. In place of `summary` and `body`.
    #[serde(default)]
    holds: bool,
    summary: Option<String>,
    body: Option<Vec<Paragraph>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Paragraph {
    Plain(String),
    Pieces(Vec<Piece>),
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    repo: String,
    #[serde(flatten)]
    written: DocsWritten,
}

impl Tool for WriteDocs {
    const NAME: &str = "write_docs";
    const TITLE: &str = "Write docs pages";
    const DESCRIPTION: &str = "Write the words of docs pages: what an area is for and how it works, for someone new to \
        it. A paragraph is text, or pieces that may each link a symbol or an area. Links are checked, and tell later \
        when the page is behind. Backticks mark code; use no other Markdown. Do not repeat the facts that get_docs shows.";
    const TOOLSET: &str = "docs";
    const EFFECT: Effect = Effect::Replaces;
    const NEEDS: &[&str] = &[api::WriteDocs::GRANT];
    const EXAMPLE: Option<&str> =
        Some(r#"{"head": "4f2a9c10", "pages": [{"area": "src/billing", "summary": "…", "body": ["…"]}]}"#);
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Ignored;
    type Input = Input;
    type Output = Output;

    /// A body that is one text is its paragraphs.
    fn loosen(arguments: &mut Value) {
        let pages = arguments::decoded(arguments, "pages").and_then(Value::as_array_mut);
        for body in pages.into_iter().flatten().filter_map(|page| arguments::decoded(page, "body")) {
            if let Some(text) = body.as_str() {
                *body = text.replace("\r\n", "\n").split("\n\n").collect();
            }
        }
    }

    fn run(host: &dyn Host, Input { head, pages, repo }: Input) -> Result<Answer, Failure> {
        let shaped = (1..).zip(pages).map(|(at, page): (u32, _)| {
            page.shaped().map_err(|need| format!("Page {at} needs {need}. Nothing was written."))
        });
        let (mut pages, mut left) = (shaped.collect::<Result<Vec<_>, _>>()?, Vec::new());
        let project = repo.resolve(host)?;
        // The app has limits of its own.
        if project.owner == Owner::Engine {
            pages.retain(|page| {
                let fault = page.words.as_ref().and_then(fault);
                left.extend(fault.clone().map(|why| PageLeft { page: Some(page.key.clone()), why }));
                fault.is_none()
            });
        }
        if pages.is_empty() {
            return Err(format!(
                "Nothing was written.\n{}",
                Vec::from_iter(left.iter().map(left_out)).join("\n")
            ));
        }
        let mut written =
            app::ask::<api::WriteDocs>(host, project, &NewPages { head, author: host.client_name(), pages })?;
        written.left.extend(left);
        Ok(Answer::new(tell(&project.name, &written), &Output { repo: project.name.clone(), written }))
    }
}

impl TypedPage {
    /// The error is what it needs.
    fn shaped(self) -> Result<NewPage, &'static str> {
        let key = match (self.area, self.overview) {
            (Some(id), false) => PageKey::area(id),
            (None, true) => PageKey::overview(),
            _ => return Err("exactly one of `area` and `overview`"),
        };
        let words = match (self.holds, self.summary, self.body) {
            (true, None, None) => None,
            (false, Some(summary), Some(body)) => {
                let paragraphs = body.into_iter().map(|paragraph| match paragraph {
                    Paragraph::Plain(text) => vec![Piece { text, symbol: None, area: None }],
                    Paragraph::Pieces(pieces) => pieces,
                });
                let has_text = |pieces: &Vec<Piece>| pieces.iter().any(|piece| !piece.text.trim().is_empty());
                Some(Words { summary: one_line(summary.trim()), body: paragraphs.filter(has_text).collect() })
            }
            _ => return Err("either `holds`, or both `summary` and `body`"),
        };
        Ok(NewPage { key, holds: words.is_none().then_some(true), words })
    }
}

fn fault(Words { summary, body }: &Words) -> Option<String> {
    let paragraphs =
        Vec::from_iter(body.iter().map(|pieces| String::from_iter(pieces.iter().map(|piece| &*piece.text))));
    let text = paragraphs.join("\n");
    let (summary, words, chars) =
        (summary.chars().count(), text.split_whitespace().count(), text.chars().count());
    if !(1..=LIMITS.summary).contains(&summary) {
        Some(format!("Its summary has {summary} characters, and must have 1 to {}.", LIMITS.summary))
    } else if words > LIMITS.body_words {
        Some(format!("Its body has {words} words, and may have {}.", LIMITS.body_words))
    } else if chars > MAX_BODY_CHARS {
        Some(format!("Its body has {chars} characters, and may have {MAX_BODY_CHARS}."))
    } else {
        let has_both = body.iter().flatten().find(|piece| piece.symbol.is_some() && piece.area.is_some());
        has_both
            .map(|piece| format!("The piece {} links a symbol and an area. Keep one.", quoted(&piece.text)))
    }
}

fn left_out(PageLeft { page, why }: &PageLeft) -> String {
    format!("Left out {}: {}", page.as_ref().map_or("a page".to_owned(), text::docs::key), one_line(why))
}

fn tell(repo: &str, DocsWritten { head, pages, left }: &DocsWritten) -> String {
    let kept = join(pages.iter().filter(|page| page.kept).map(|page| text::docs::key(&page.page)));
    let kept = if kept.is_empty() { "no page" } else { &kept };
    let mut text = format!("Wrote {kept} of {}, as of {}.", name(repo), text::short(head));
    for page in pages {
        if let Some(dropped) = page.dropped.as_ref().filter(|dropped| !dropped.is_empty()) {
            let links = join(dropped.iter().map(|link| quoted(link)));
            say!(
                text,
                "In {}, these links name nothing and are now plain text: {links}.",
                text::docs::key(&page.page)
            );
        }
        if let Some(why) = page.reason.clone() {
            say!(text, "{}", left_out(&PageLeft { page: Some(page.page.clone()), why }));
        }
    }
    left.iter().for_each(|page| say!(text, "{}", left_out(page)));
    text
}
