//! Sets or removes our entry in a configuration's text, and keeps all else: comments, order, and further keys of the entry.

use std::ops::Range;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use shadowlens_api::text::BOM;
use toml_edit::{Array, Document, DocumentMut, Item, Table, TableLike, value};

const NAME: &str = "shadowlens";
const TOML_LIST: &str = "mcp_servers";

pub struct Server {
    pub command: String,
    pub args: Vec<String>,
    pub env: Vec<(&'static str, String)>,
}

impl Server {
    /// Its arguments, with each flag that the entry had and that is not given anew.
    fn args_over(&self, earlier: &[String]) -> Vec<String> {
        let mut args = self.args.clone();
        for flag in ["--toolsets", "--component", "--policy"]
            .into_iter()
            .filter(|flag| self.args.iter().all(|it| it != flag))
        {
            let apart = earlier.windows(2).find(|pair| pair[0] == flag).map(|pair| pair[1].as_str());
            let value =
                apart.or_else(|| earlier.iter().find_map(|it| it.strip_prefix(flag)?.strip_prefix('=')));
            args.extend(value.into_iter().flat_map(|value| [flag.to_owned(), value.to_owned()]));
        }
        args
    }
}

#[derive(Clone, Copy)]
pub enum Format {
    Json { list: &'static str },
    Toml,
}

impl Format {
    /// Without a server, the entry is removed.
    pub fn edit(self, text: &str, server: Option<&Server>) -> Result<String, Malformed> {
        let body = text.trim_start_matches(BOM);
        let edited = match self {
            Self::Json { list } => edit_json(body, list, server)?,
            Self::Toml if body.contains("\r\n") => {
                edit_toml(body, server)?.map(|it| it.replace("\r\n", "\n").replace('\n', "\r\n"))
            }
            Self::Toml => edit_toml(body, server)?,
        };
        Ok(edited.map_or(text.to_owned(), |edited| format!("{}{edited}", &text[..text.len() - body.len()])))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Malformed {
    #[error(transparent)]
    Json(#[from] jsonc_parser::errors::ParseError),
    #[error(transparent)]
    Toml(#[from] toml_edit::TomlError),
    #[error("its {0} is not a set of keys and values")]
    NoTable(String),
}

fn no_table(name: &str) -> Malformed {
    Malformed::NoTable(name.to_owned())
}

/// `None` if there is nothing to do.
fn edit_json(text: &str, list: &str, server: Option<&Server>) -> Result<Option<String>, Malformed> {
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let root = CstRootNode::parse(text, &options)?;
    let top = root.object_value_or_create().ok_or_else(|| no_table("content"))?;
    let Some(server) = server else {
        return Ok(top.object_value(list).and_then(|all| all.get(NAME)).map(|entry| {
            entry.remove();
            root.to_string()
        }));
    };
    let child =
        |parent: &CstObject, name: &str| parent.object_value_or_create(name).ok_or_else(|| no_table(name));
    let set = |owner: &CstObject, name: &str, value: CstInputValue| match owner.get(name) {
        Some(known) => known.set_value(value),
        None => drop(owner.append(name, value)),
    };
    let entry = child(&child(&top, list)?, NAME)?;
    set(&entry, "command", server.command.as_str().into());
    let earlier = entry.array_value("args").map(|it| it.elements()).unwrap_or_default();
    let earlier = Vec::from_iter(earlier.iter().filter_map(|it| it.as_string_lit()?.decoded_value().ok()));
    set(&entry, "args", server.args_over(&earlier).into());
    for (name, text) in &server.env {
        set(&child(&entry, "env")?, name, text.as_str().into());
    }
    Ok(Some(root.to_string()))
}

fn edit_toml(text: &str, server: Option<&Server>) -> Result<Option<String>, Malformed> {
    fn child<'a>(
        parent: &'a mut dyn TableLike,
        name: &str,
        is_inline: bool,
    ) -> Result<(&'a mut dyn TableLike, bool), Malformed> {
        let mut table = Table::new();
        table.set_implicit(true);
        let item = parent.entry(name).or_insert(if is_inline {
            value(table.into_inline_table())
        } else {
            Item::Table(table)
        });
        let is_inline = item.is_value();
        Ok((item.as_table_like_mut().ok_or_else(|| no_table(name))?, is_inline))
    }
    let mut document: DocumentMut = text.parse()?;
    let has_entry = document.get(TOML_LIST).is_some_and(|all| all.get(NAME).is_some());
    let is_open = document.get(TOML_LIST).is_none_or(Item::is_table);
    let server = match server {
        None if !has_entry => return Ok(None),
        None if is_open => return without_entry(text).map(Some),
        None => {
            document[TOML_LIST].as_table_like_mut().and_then(|all| all.remove(NAME));
            return Ok(Some(document.to_string()));
        }
        // At the very end, so that no comment comes to stand under it.
        Some(server) if !has_entry && is_open && !text.trim().is_empty() => {
            let gap = if text.ends_with('\n') { "\n" } else { "\n\n" };
            return Ok(edit_toml("", Some(server))?.map(|entry| format!("{text}{gap}{entry}")));
        }
        Some(server) => server,
    };
    let (all, is_inline) = child(document.as_table_mut(), TOML_LIST, false)?;
    let (entry, is_inline) = child(all, NAME, is_inline)?;
    let set = |owner: &mut dyn TableLike, name: &str, mut new: toml_edit::Value| {
        let item = owner.entry(name).or_insert(Item::None);
        item.as_value().into_iter().for_each(|known| *new.decor_mut() = known.decor().clone());
        *item = value(new);
    };
    set(entry, "command", server.command.as_str().into());
    let earlier = entry.get("args").and_then(Item::as_array).into_iter().flatten();
    let earlier = Vec::from_iter(earlier.filter_map(|it| it.as_str().map(str::to_owned)));
    set(entry, "args", Array::from_iter(server.args_over(&earlier)).into());
    for (name, text) in &server.env {
        set(child(entry, "env", is_inline)?.0, name, text.into());
    }
    Ok(Some(document.to_string()))
}

/// Takes out the entry's lines alone. In the parsed document, the comments among them would go with it.
fn without_entry(text: &str) -> Result<String, Malformed> {
    fn spans(item: &Item, all: &mut Vec<Range<usize>>) {
        match item.as_table() {
            Some(table) => {
                all.extend(
                    table
                        .span()
                        .filter(|_| !table.is_implicit() && !table.is_dotted())
                        .map(|it| it.start..it.start + 1),
                );
                table.iter().for_each(|(_, inner)| spans(inner, all));
            }
            None => all.extend(item.span()),
        }
    }
    let (document, mut ours) = (Document::parse(text)?, Vec::new());
    spans(&document[TOML_LIST][NAME], &mut ours);
    let (mut kept, mut end) = (Vec::<&str>::new(), 0);
    for line in text.split_inclusive('\n') {
        end += line.len();
        if !ours.iter().any(|span| span.start < end && span.end > end - line.len()) {
            kept.push(line);
        } else if line.starts_with('[') {
            kept.pop_if(|above| above.trim().is_empty());
        }
    }
    Ok(kept.concat())
}
