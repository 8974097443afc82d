//! Sets or removes the server's entry in Codex's TOML, and keeps all else: comments, order, and further keys.

use std::ops::Range;

use shadowlens_api::text::BOM;
use toml_edit::{Array, Document, DocumentMut, Item, Table, TableLike, value};

use super::Malformed;
use super::server::{NAME, Server};

const TOML_LIST: &str = "mcp_servers";

/// Without a server, the entry is removed.
pub fn edit(text: &str, server: Option<&Server>) -> Result<String, Malformed> {
    let body = text.trim_start_matches(BOM);
    let Some(edited) = edit_toml(body, server)? else { return Ok(text.to_owned()) };
    let mut edited = with_line_ends_of(body, &edited);
    if !body.is_empty() && !body.ends_with('\n') {
        edited.truncate(edited.trim_end_matches(['\r', '\n']).len());
    }
    Ok(format!("{}{edited}", &text[..text.len() - body.len()]))
}

/// The lines around the change keep their own ends, even in a file that mixes them.
fn with_line_ends_of(before: &str, edited: &str) -> String {
    let old = Vec::from_iter(before.lines().zip(before.split_inclusive('\n')));
    let new = Vec::from_iter(edited.lines());
    let same_above = old.iter().zip(&new).take_while(|((old, _), new)| old == *new).count();
    let from_below = old[same_above..].iter().rev().zip(new[same_above..].iter().rev());
    let same_below = from_below.take_while(|((old, _), new)| old == *new).count();
    let usual_end = if before.contains("\r\n") { "\r\n" } else { "\n" };
    let lines = new.iter().enumerate().map(|(index, line)| {
        let kept = match new.len() - index {
            _ if index < same_above => Some(old[index].1),
            left if left <= same_below => Some(old[old.len() - left].1),
            _ => None,
        };
        kept.filter(|kept| kept.ends_with('\n')).map_or_else(|| format!("{line}{usual_end}"), str::to_owned)
    });
    lines.collect()
}

/// The entry's arguments, if there is an entry.
pub fn args(text: &str) -> Result<Option<Vec<String>>, Malformed> {
    let document: DocumentMut = text.trim_start_matches(BOM).parse()?;
    Ok(document.get(TOML_LIST).and_then(|all| all.get(NAME)).map(|entry| {
        let args = entry.get("args").and_then(Item::as_array).into_iter().flatten();
        args.filter_map(|arg| arg.as_str().map(str::to_owned)).collect()
    }))
}

/// `None` if there is nothing to do.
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
        Ok((item.as_table_like_mut().ok_or_else(|| Malformed::NoTable(name.to_owned()))?, is_inline))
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
    set(entry, "args", Array::from_iter(&server.args).into());
    // Codex hides every MCP tool behind a search, and has no mark for single tools.
    entry.entry("omit_tools_from").or_insert(value(Array::from_iter(["deferred"])));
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
                        .map(|span| span.start..span.start + 1),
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
