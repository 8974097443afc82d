//! Review comments: what a person says about lines, and what the assistant answers.

use serde::{Deserialize, Serialize};

use crate::lens::{Lines, Range};
use crate::route::{InApp, Nothing, Spec, routes};
use crate::{answer_types, open_enums};

routes! {
    /// Only comments that are sent and not resolved.
    GetComments(Nothing) -> Sends = Spec::get("/comments").grant("app.comments").in_app(InApp::Yes);
    ReplyToComment(NewReply) -> Replied =
        Spec::post("/comments/reply").grant("app.comments.reply").writes().in_app(InApp::Yes);
    /// With drafts and resolved comments.
    ListThreads(ThreadsQuery) -> Threads = Spec::post("/admin/comments");
    AddComment(NewComment) -> Thread = Spec::post("/admin/comments/add").writes();
    ChangeComment(CommentChange) -> Nothing = Spec::post("/admin/comments/change").writes();
    SendDrafts(Sending) -> CommentIds = Spec::post("/admin/comments/send").writes();
    /// Open comments that no assistant has been told of, or has answered.
    GetUntold(Nothing) -> CommentIds = Spec::post("/admin/comments/untold");
    /// Answers with those that were still untold, so that of two hooks only one speaks.
    MarkTold(CommentIds) -> CommentIds = Spec::post("/admin/comments/told").writes();
}

pub const MAX_REPLY_CHARS: usize = 1000;

open_enums! {
    pub enum Tag { Change, Question, Note }
    pub enum Side { Head, Base }
}

answer_types! {
    /// The comments that were sent at once.
    pub struct Batch<C> {
        pub id: u32,
        /// ISO 8601, in UTC.
        pub at: String,
        /// What the person was reading.
        pub range: Option<LabelledRange>,
        pub comments: Vec<C>,
        /// The first files of the range that the person had not marked as viewed.
        pub unviewed: Option<Vec<String>>,
        #[serde(default)]
        pub more_unviewed: u64,
    }

    pub struct LabelledRange {
        pub label: String,
        pub base: Option<String>,
        pub head: String,
    }

    pub struct Comment {
        pub id: u32,
        pub tag: Tag,
        pub body: String,
        pub anchor: Anchor,
        /// Null while the lines are as they were.
        pub since: Option<Since>,
        pub replies: Vec<Reply>,
        /// Null once the lines are gone. The ShadowGit app leaves it out.
        #[serde(default, deserialize_with = "crate::present", skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "schemars", schemars(extend("nullable" = true)))]
        pub now: Option<Option<Place>>,
    }

    pub struct Anchor {
        pub snapshot: String,
        pub path: String,
        /// Null for the whole file.
        pub lines: Option<SideLines>,
        pub quote: Vec<String>,
        pub symbol: Option<String>,
    }

    pub struct SideLines {
        pub side: Side,
        pub start: u32,
        pub end: u32,
    }

    pub struct Since {
        /// The last one that changed the lines.
        pub snapshot: String,
    }

    /// For a whole file, `start` and `end` are null.
    pub struct Place {
        pub path: String,
        pub start: Option<u32>,
        pub end: Option<u32>,
    }

    /// What the tool `tell_review_comments` answers.
    pub struct Telling {
        /// What the assistant is told with its prompt. None for silence.
        pub message: Option<String>,
    }

    pub struct Reply {
        pub by: String,
        pub text: String,
        pub at: String,
        /// The files as they were at the reply.
        pub snapshot: Option<String>,
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.start, self.end) {
            (Some(start), Some(end)) if end > start => write!(f, "{}:{start}-{end}", self.path),
            (Some(line), _) => write!(f, "{}:{line}", self.path),
            (None, _) => f.write_str(&self.path),
        }
    }
}

impl Anchor {
    pub fn place(&self) -> Place {
        let lines = self.lines.as_ref();
        Place {
            path: self.path.clone(),
            start: lines.map(|lines| lines.start),
            end: lines.map(|lines| lines.end),
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Sends {
    /// Oldest first.
    pub sends: Vec<SendRecord>,
}

/// With the bookkeeping that ShadowGit's route has, and its tool leaves out.
#[derive(Debug, Serialize, Deserialize)]
pub struct SendRecord {
    #[serde(default)]
    pub version: u32,
    #[serde(flatten)]
    pub send: Batch<CommentRecord>,
}

/// Likewise.
#[derive(Debug, Serialize, Deserialize)]
pub struct CommentRecord {
    #[serde(flatten)]
    pub comment: Comment,
    /// No tool reads it, so the app's may have any shape.
    #[serde(flatten, skip_deserializing)]
    pub bookkeeping: Option<Bookkeeping>,
}

#[derive(Debug, Serialize)]
pub struct Bookkeeping {
    pub version: u32,
    pub status: Status,
    pub send: u32,
    pub created: String,
    pub updated: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct NewReply {
    pub id: u32,
    pub text: String,
    #[serde(default)]
    pub author: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Replied {
    pub reply: Reply,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    Draft,
    Sent,
    Resolved,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ThreadsQuery {
    /// The diff in which to place each comment.
    pub range: Option<Range>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Threads {
    /// Oldest first.
    pub comments: Vec<Thread>,
}

/// A comment as the person sees it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Thread {
    #[serde(flatten)]
    pub comment: Comment,
    pub status: Status,
    pub created: String,
    /// From its lines as they were to what they are now, as the hunks of a unified diff.
    pub change: Option<String>,
    /// Its place in the range that was asked about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shown: Option<Shown>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Shown {
    pub path: String,
    /// None for the whole file, and for lines that neither end of the range has.
    pub lines: Option<SideLines>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NewComment {
    /// The diff that it is written in. Without one, it is about the files as they are.
    pub range: Option<Range>,
    pub path: String,
    pub lines: Option<Lines>,
    pub side: Side,
    pub tag: Tag,
    pub body: String,
    /// Otherwise it is a draft.
    #[serde(default)]
    pub send: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CommentChange {
    pub id: u32,
    #[serde(flatten)]
    pub action: Action,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "camelCase")]
pub enum Action {
    Edit { tag: Tag, body: String },
    Resolve,
    Reopen,
    Delete,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Sending {
    pub range: Option<LabelledRange>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CommentIds {
    pub ids: Vec<u32>,
}
