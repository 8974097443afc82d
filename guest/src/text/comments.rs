//! Review comments, for an assistant.

use shadowlens_api::comments::{Batch, Comment, Side};

use super::{name, names, quoted, say, short};

pub fn batches(text: &mut String, batches: &[Batch<Comment>]) {
    for batch in batches {
        batch.range.iter().for_each(|range| say!(text, "While reading {}:", quoted(&range.label)));
        batch.comments.iter().for_each(|comment| one(text, comment));
        if let Some(files) = batch.unviewed.as_ref().filter(|files| !files.is_empty()) {
            let more = if batch.more_unviewed > 0 {
                format!(" and {} more", batch.more_unviewed)
            } else {
                String::new()
            };
            say!(text, "Not marked as viewed: {}{more}.", names(files));
        }
    }
}

fn one(text: &mut String, Comment { id, tag, body, anchor, since, replies, now }: &Comment) {
    let then = anchor.place();
    let is_removed = anchor.lines.as_ref().is_some_and(|lines| lines.side == Side::Base);
    let side = if is_removed { " as it was before the change" } else { "" };
    let symbol = anchor.symbol.as_ref().map(|symbol| format!(", in {}", name(symbol))).unwrap_or_default();
    say!(
        text,
        "Comment {id} ({}) on {}{side}{symbol}: {}",
        name(&tag.to_string()),
        name(&then.to_string()),
        quoted(body)
    );
    anchor.quote.iter().for_each(|line| say!(text, "  > {}", quoted(line)));
    match now {
        Some(None) if anchor.lines.is_some() => say!(text, "  Those lines are gone."),
        Some(None) => say!(text, "  That file is gone."),
        Some(Some(now)) if *now != then => say!(text, "  Now at {}.", name(&now.to_string())),
        _ => {}
    }
    since.iter().for_each(|since| say!(text, "  Changed since, in {}.", short(&since.snapshot)));
    replies.iter().for_each(|reply| say!(text, "  Reply by {}: {}", name(&reply.by), quoted(&reply.text)));
}
