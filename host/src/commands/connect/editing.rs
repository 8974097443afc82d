//! Sets or removes our entry in a configuration's text, and keeps all else: comments, order, and further keys of the entry.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, value};

const NAME: &str = "shadowlens";
const TOML_LIST: &str = "mcp_servers";

pub struct Server {
    pub command: String,
    pub args: Vec<String>,
    pub env: Vec<(&'static str, String)>,
}

#[derive(Clone, Copy)]
pub enum Format {
    Json { list: &'static str },
    Toml,
}

impl Format {
    /// Without a server, the entry is removed.
    pub fn edit(self, text: &str, server: Option<&Server>) -> Result<String, String> {
        let body = text.trim_start_matches('\u{feff}');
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

fn no_table(name: &str) -> String {
    format!("its {name} is not a set of keys and values")
}

/// `None` if there is nothing to do.
fn edit_json(text: &str, list: &str, server: Option<&Server>) -> Result<Option<String>, String> {
    let root = CstRootNode::parse(text, &ParseOptions::default()).map_err(|error| error.to_string())?;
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
    set(&entry, "args", server.args.clone().into());
    for (name, text) in &server.env {
        set(&child(&entry, "env")?, name, text.as_str().into());
    }
    Ok(Some(root.to_string()))
}

fn edit_toml(text: &str, server: Option<&Server>) -> Result<Option<String>, String> {
    fn child<'a>(
        parent: &'a mut dyn TableLike,
        name: &str,
        is_inline: bool,
    ) -> Result<(&'a mut dyn TableLike, bool), String> {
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
    let mut document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| error.to_string())?;
    let Some(server) = server else {
        let removed =
            document.get_mut(TOML_LIST).and_then(Item::as_table_like_mut).and_then(|all| all.remove(NAME));
        // A comment above the entry's header may be about something else.
        let above = removed
            .as_ref()
            .and_then(|it| it.as_table()?.decor().prefix()?.as_str())
            .filter(|it| it.contains('#'));
        return Ok(removed.as_ref().map(|_| format!("{document}{}", above.unwrap_or_default())));
    };
    let (all, is_inline) = child(document.as_table_mut(), TOML_LIST, false)?;
    let (entry, is_inline) = child(all, NAME, is_inline)?;
    let set = |owner: &mut dyn TableLike, name: &str, mut new: toml_edit::Value| {
        let item = owner.entry(name).or_insert(Item::None);
        item.as_value().into_iter().for_each(|known| *new.decor_mut() = known.decor().clone());
        *item = value(new);
    };
    set(entry, "command", server.command.as_str().into());
    set(entry, "args", Array::from_iter(&server.args).into());
    for (name, text) in &server.env {
        set(child(entry, "env", is_inline)?.0, name, text.into());
    }
    Ok(Some(document.to_string()))
}
