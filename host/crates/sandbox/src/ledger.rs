//! One call's uses of its imports. It outlives the call's store, so a stopped call is logged too.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::limits::{Exceeded, Limits};
use crate::log::Use;

/// A reason can quote what the guest sent, and so is kept too short to carry a file.
const MAX_REASON_CHARS: usize = 120;

#[derive(Clone, Default)]
pub struct Ledger(Arc<Mutex<Entries>>);

#[derive(Default)]
struct Entries {
    import_calls: u32,
    uses: Vec<Use>,
}

impl Ledger {
    /// Stops the call once it has used its imports too often.
    pub fn count_import_call(&self, limits: &Limits) -> Result<(), Exceeded> {
        let calls = &mut self.entries().import_calls;
        *calls += 1;
        if *calls > limits.import_calls { Err(Exceeded::ImportCalls(limits.import_calls)) } else { Ok(()) }
    }

    /// `action` is the host's own word for what was asked, never the guest's.
    pub fn note(&self, import: &str, action: &str, project: Option<&str>, denial: Option<&str>) {
        let cause = denial.map(|reason| reason.split_inclusive(". ").next().unwrap_or_default().trim());
        let noted = Use {
            import: import.to_owned(),
            action: action.to_owned(),
            project: project.map(str::to_owned),
            denied: cause.map(|cause| cause.chars().take(MAX_REASON_CHARS).collect()),
            count: 1,
        };
        let uses = &mut self.entries().uses;
        match uses.iter_mut().find(|it| {
            (&it.import, &it.action, &it.project, &it.denied)
                == (&noted.import, &noted.action, &noted.project, &noted.denied)
        }) {
            Some(same) => same.count += 1,
            None => uses.push(noted),
        }
    }

    pub fn take_uses(&self) -> Vec<Use> {
        std::mem::take(&mut self.entries().uses)
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
