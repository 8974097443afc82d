//! The comments of a project, as `comments/KEY.json` in the state folder keeps them.

use serde::{Deserialize, Serialize};
use shadowlens_api::comments::{LabelledRange, Reply, SideLines, Status, Tag};
use shadowlens_home::files::Stored;

use crate::failure::{Failure, Result};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Book {
    pub changes: u64,
    /// Ids count up, and that of a deleted comment is not used again.
    pub last_comment: u32,
    pub last_send: u32,
    /// Oldest first, as are the sends.
    pub comments: Vec<Entry>,
    pub sends: Vec<Send>,
}

impl Stored for Book {
    const VERSION: u32 = 1;
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub id: u32,
    pub tag: Tag,
    pub body: String,
    pub status: Status,
    pub send: Option<u32>,
    /// A hook has passed it on, or an assistant has replied.
    pub is_told: bool,
    pub created: String,
    pub updated: String,
    /// The one that has the lines.
    pub snapshot: String,
    /// For the old side of a diff: the snapshot on the new side.
    pub compared_with: Option<String>,
    pub path: String,
    pub lines: Option<SideLines>,
    pub replies: Vec<Reply>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Send {
    pub id: u32,
    pub at: String,
    pub range: Option<LabelledRange>,
    pub unviewed: Option<Vec<String>>,
    pub more_unviewed: u64,
}

impl Book {
    pub fn open(&self) -> impl Iterator<Item = &Entry> {
        self.comments.iter().filter(|entry| entry.status == Status::Sent)
    }

    pub fn find(&mut self, id: u32) -> Result<&mut Entry> {
        self.comments.iter_mut().find(|entry| entry.id == id).ok_or_else(|| {
            Failure::NotFound(format!(
                "There is no comment {id}. `shadowlens comments list --all` lists them."
            ))
        })
    }

    /// Sends these comments at once. `unviewed` is the start of a list, and how many follow it.
    pub fn send(&mut self, ids: &[u32], range: Option<LabelledRange>, unviewed: Option<(Vec<String>, u64)>) {
        self.last_send += 1;
        let (unviewed, more_unviewed) = unviewed.unzip();
        let more_unviewed = more_unviewed.unwrap_or(0);
        self.sends.push(Send { id: self.last_send, at: now(), range, unviewed, more_unviewed });
        for entry in self.comments.iter_mut().filter(|entry| ids.contains(&entry.id)) {
            (entry.status, entry.send) = (Status::Sent, Some(self.last_send));
        }
    }
}

pub fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}
