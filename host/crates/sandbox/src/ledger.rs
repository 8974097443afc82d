//! Counts one call's uses of its imports.

use crate::limits::{Exceeded, Limits};

#[derive(Default)]
pub struct Ledger {
    import_calls: u32,
}

impl Ledger {
    /// Stops the call once it has used its imports too often.
    pub fn count_import_call(&mut self, limits: &Limits) -> Result<(), Exceeded> {
        self.import_calls += 1;
        if self.import_calls > limits.import_calls {
            Err(Exceeded::ImportCalls(limits.import_calls))
        } else {
            Ok(())
        }
    }
}
