//! The tools that read the user's review comments and reply to them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shadowlens_api::comments::{Batch, Comment, GetComments, NewReply, Reply, ReplyToComment, Telling};
use shadowlens_api::route::{Nothing, Route};

use crate::arguments::UnknownKeys;
use crate::host::{Host, Project};
use crate::project::Repo;
use crate::size::{Shrink, chars};
use crate::text::{self, count, join, name, say};
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, app};

/// Clients put a longer message into a file, or cut it.
const MAX_TOLD_CHARS: usize = 9000;

fn open_comments(host: &dyn Host, project: &Project) -> Result<Vec<Batch<Comment>>, Failure> {
    let records = app::ask::<GetComments>(host, project, &Nothing {})?.sends;
    let batches = records.into_iter().map(|record| {
        let Batch { id, at, range, comments, unviewed, more_unviewed } = record.send;
        let comments = comments.into_iter().map(|record| record.comment).collect();
        Batch { id, at, range, comments, unviewed, more_unviewed }
    });
    Ok(batches.collect())
}

fn all(batches: &[Batch<Comment>]) -> impl Iterator<Item = &Comment> {
    batches.iter().flat_map(|batch| &batch.comments)
}

fn keep_only(batches: &mut Vec<Batch<Comment>>, ids: &[u32]) {
    batches.iter_mut().for_each(|batch| batch.comments.retain(|comment| ids.contains(&comment.id)));
    batches.retain(|batch| !batch.comments.is_empty());
}

fn next(batches: &[Batch<Comment>]) -> Option<String> {
    let ids = join(all(batches).map(|comment| comment.id.to_string()));
    (!ids.is_empty()).then(|| {
        format!("Address each comment ({ids}), then call reply_to_review_comment with its id. Only the user resolves one.")
    })
}

pub struct GetReviewComments;

#[derive(Serialize, JsonSchema)]
pub struct Comments {
    repo: String,
    sends: Vec<Batch<Comment>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cut: Option<String>,
    #[serde(skip)]
    total: u64,
}

impl Tool for GetReviewComments {
    const NAME: &str = "get_review_comments";
    const TITLE: &str = "Read the user's review comments";
    const DESCRIPTION: &str =
        "Read the user's open comments on lines of code. Address each, then reply to it.";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: &[&str] = &[GetComments::GRANT];
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Ignored;
    type Input = Repo;
    type Output = Comments;

    fn run(host: &dyn Host, repo: Repo) -> Result<Answer, Failure> {
        let project = repo.resolve(host)?;
        let sends = open_comments(host, project)?;
        let (next, total) = (next(&sends), all(&sends).count() as u64);
        Ok(Comments { repo: project.name.clone(), sends, next, cut: None, total }.fitted(host))
    }
}

impl Shrink for Comments {
    fn text(&self) -> String {
        let mut text = format!("{} has {}.", name(&self.repo), count(self.total, "open review comment"));
        text::comments::batches(&mut text, &self.sends);
        self.cut.iter().for_each(|cut| say!(text, "{cut}"));
        self.next.iter().for_each(|next| say!(text, "Next: {next}"));
        text
    }

    /// Unanswered comments stay longest, so that replying and asking again leads through all of them.
    fn shrink(&mut self, items: usize) {
        let mut ranked =
            Vec::from_iter(all(&self.sends).map(|comment| (!comment.replies.is_empty(), comment.id)));
        ranked.sort_unstable();
        let ids = Vec::from_iter(ranked.into_iter().take(items.max(1)).map(|(_, id)| id));
        keep_only(&mut self.sends, &ids);
        for comment in self.sends.iter_mut().flat_map(|batch| &mut batch.comments) {
            comment.anchor.quote.truncate(items.max(3));
            comment.replies.drain(..comment.replies.len().saturating_sub(items.max(1)));
        }
        self.next = next(&self.sends);
        self.cut = Some(format!(
            "This is {} of them, unanswered ones first, with quotes and replies cut. Reply, then call again for the rest.",
            ids.len()
        ));
    }
}

pub struct ReplyToReviewComment;

#[derive(Deserialize, JsonSchema)]
pub struct ReplyInput {
    #[schemars(range(min = 1))]
    id: u32,
    #[schemars(length(min = 1, max = 1000))]
    text: String,
    #[serde(flatten)]
    repo: Repo,
}

#[derive(Serialize, JsonSchema)]
pub struct Replied {
    repo: String,
    id: u32,
    reply: Reply,
}

impl Tool for ReplyToReviewComment {
    const NAME: &str = "reply_to_review_comment";
    const TITLE: &str = "Reply to a review comment";
    const DESCRIPTION: &str = "Answer a review comment, or say what you changed for it.";
    const EFFECT: Effect = Effect::Adds;
    const NEEDS: &[&str] = &[ReplyToComment::GRANT];
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Ignored;
    type Input = ReplyInput;
    type Output = Replied;

    /// Space around the text does not count towards its length.
    fn loosen(arguments: &mut serde_json::Value) {
        if let Some(serde_json::Value::String(text)) = arguments.get_mut("text") {
            *text = text.trim().to_owned();
        }
    }

    fn run(host: &dyn Host, ReplyInput { id, text, repo }: ReplyInput) -> Result<Answer, Failure> {
        let project = repo.resolve(host)?;
        let asked = NewReply { id, text, author: Some(host.client_name()) };
        let reply = app::ask::<ReplyToComment>(host, project, &asked)?.reply;
        let text = format!(
            "Replied to comment {id} in {}. It stays open until the user resolves it.",
            name(&project.name)
        );
        Ok(Answer::new(text, &Replied { repo: project.name.clone(), id, reply }))
    }
}

pub struct TellReviewComments;

#[derive(Deserialize, JsonSchema)]
pub struct TellInput {
    ids: Vec<u32>,
    #[serde(flatten)]
    repo: Repo,
}

impl Tool for TellReviewComments {
    const NAME: &str = "tell_review_comments";
    const TITLE: &str = "Word review comments for a prompt";
    const DESCRIPTION: &str =
        "Word these open comments. The prompt hook passes `message` on to the assistant.";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: &[&str] = &[GetComments::GRANT];
    const TOOLSET: &str = "hook";
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Ignored;
    type Input = TellInput;
    type Output = Telling;

    fn run(host: &dyn Host, TellInput { ids, repo }: TellInput) -> Result<Answer, Failure> {
        let mut batches = open_comments(host, repo.resolve(host)?)?;
        keep_only(&mut batches, &ids);
        let message = next(&batches).map(|next| {
            let opening = format!("The user sent {}.", count(all(&batches).count() as u64, "review comment"));
            let mut whole = opening.clone();
            text::comments::batches(&mut whole, &batches);
            say!(whole, "{next}");
            if chars(&whole) <= MAX_TOLD_CHARS {
                whole
            } else {
                format!("{opening} Call get_review_comments to read them.")
            }
        });
        Ok(Answer::new(
            message.as_deref().unwrap_or("None of those comments is open."),
            &Telling { message: message.clone() },
        ))
    }
}
