//! The inputs that page an answer's lists.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::host::Host;
use crate::size::Shrink;
use crate::tool::Answer;

pub const MAX_LIMIT: u32 = 1000;

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
pub struct Paging {
    /// Items per list. Lifts the size cap.
    #[schemars(range(min = 1, max = MAX_LIMIT))]
    pub limit: Option<u32>,
    /// Items to skip in each list.
    pub offset: Option<u32>,
}

impl Paging {
    pub fn answer(self, host: &dyn Host, output: impl Shrink) -> Answer {
        let mut answer =
            if self.limit.is_some() { Answer::new(output.text(), &output) } else { output.fitted(host) };
        if let Some(offset) = self.offset.filter(|offset| *offset > 0) {
            answer.text += &format!(
                "\nThe first {offset} items of each list were skipped, and are counted with those not shown."
            );
        }
        answer
    }
}
