//! The audit log: a line of JSON for each call, and for each component that is swapped in or refused.
//!
//! Invariant: no argument, answer or output of git is written, so it holds no file's content.

use std::io::{self, BufRead, BufReader, Write};
use std::sync::Once;
use std::time::Instant;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use shadowlens_home::{Error, Home, RotatedLog};

use crate::ledger::Ledger;

const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    pub time: Timestamp,
    /// None for a swap.
    pub tool: Option<String>,
    pub client: Option<String>,
    /// The component's SHA-256. None for a file that could not be read as one.
    pub component: Option<String>,
    pub duration_ms: f64,
    pub outcome: Outcome,
    /// Why the host stopped the call or refused the component.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub imports: Vec<Use>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Ok,
    /// The tool answered with a failure.
    Error,
    /// It crashed or passed a limit.
    Stopped,
    Cancelled,
    /// No such tool is offered, or the new component did not pass.
    Refused,
    Swapped,
}

/// Uses of an import that were alike.
#[derive(Debug, Serialize, Deserialize)]
pub struct Use {
    pub import: String,
    pub action: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// Why, if it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub denied: Option<String>,
    pub count: u64,
}

/// Writes its record when it is dropped, which a cancelled call does too.
pub(crate) struct Entry<'a> {
    home: &'a Home,
    began: Instant,
    pub record: Record,
    pub ledger: Ledger,
}

impl<'a> Entry<'a> {
    pub fn begin(home: &'a Home) -> Self {
        let record = Record {
            version: VERSION,
            time: Timestamp::now(),
            tool: None,
            client: None,
            component: None,
            duration_ms: 0.0,
            outcome: Outcome::Cancelled,
            reason: None,
            imports: Vec::new(),
        };
        Self { home, began: Instant::now(), record, ledger: Ledger::default() }
    }
}

impl Drop for Entry<'_> {
    fn drop(&mut self) {
        self.record.duration_ms = self.began.elapsed().as_micros() as f64 / 1000.0;
        self.record.imports = self.ledger.take_uses();
        // The call has happened, and a full disk is no reason to hide its answer.
        if let Err(error) = append(self.home, &self.record) {
            static COMPLAINT: Once = Once::new();
            COMPLAINT
                .call_once(|| drop(writeln!(io::stderr(), "Calls are missing from the audit log. {error}")));
        }
    }
}

fn append(home: &Home, record: &Record) -> Result<(), Error> {
    let log = RotatedLog::audit(home);
    let line = serde_json::to_string(record).map_err(io::Error::from).map_err(Error::io(&log.current()))?;
    log.append((line + "\n").as_bytes())
}

/// Oldest first. A line that is no record, as a full disk may leave, is `None`.
pub fn read(home: &Home) -> Result<Vec<Option<Record>>, Error> {
    let mut records = Vec::new();
    for path in RotatedLog::audit(home).files() {
        for line in
            BufReader::new(shadowlens_platform::open_regular(&path).map_err(Error::io(&path))?).split(b'\n')
        {
            records.push(serde_json::from_slice(&line.map_err(Error::io(&path))?).ok());
        }
    }
    Ok(records)
}
