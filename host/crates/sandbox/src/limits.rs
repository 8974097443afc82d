//! How much one call may use.

use std::num::NonZeroU32;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize};
use wasmtime::ResourceLimiter;

/// Far above the function tables of real programs, and small in bytes.
const MAX_TABLE_ELEMENTS: usize = 1_000_000;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    #[serde(deserialize_with = "positive")]
    pub memory_mib: u32,
    /// For the whole call, by the wall clock.
    #[serde(deserialize_with = "positive")]
    pub time_ms: u32,
    /// For the answer, text and structured part together.
    #[serde(deserialize_with = "positive")]
    pub output_kib: u32,
    /// Uses of `git` and `app` in one call.
    #[serde(deserialize_with = "positive")]
    pub import_calls: u32,
    #[serde(deserialize_with = "positive")]
    pub git_time_ms: u32,
    #[serde(deserialize_with = "positive")]
    pub git_output_kib: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            memory_mib: 256,
            time_ms: 59_500,
            output_kib: 16 * 1024,
            import_calls: 1000,
            git_time_ms: git_time_from(std::env::var("SHADOWGIT_TIMEOUT").ok().as_deref()),
            git_output_kib: 1024,
        }
    }
}

fn positive<'de, D: Deserializer<'de>>(value: D) -> Result<u32, D::Error> {
    NonZeroU32::deserialize(value).map(NonZeroU32::get)
}

/// As in ShadowGit, anything but a whole number from 1 to 2147483647 gives the default.
fn git_time_from(variable: Option<&str>) -> u32 {
    variable
        .and_then(|text| text.trim().parse::<i32>().ok())
        .filter(|ms| *ms > 0)
        .map_or(10_000, i32::unsigned_abs)
}

impl Limits {
    pub fn memory_bytes(&self) -> usize {
        (self.memory_mib as usize).saturating_mul(1 << 20)
    }

    pub fn time(&self) -> Duration {
        Duration::from_millis(self.time_ms.into())
    }
}

/// Why the host stopped a call.
#[derive(Debug, Clone, Copy, thiserror::Error)]
pub enum Exceeded {
    #[error("it needed more than {0} MiB of memory (limits.memory_mib)")]
    Memory(u32),
    #[error("it ran for more than {0} ms (limits.time_ms)")]
    Time(u32),
    #[error("its answer was larger than {0} KiB (limits.output_kib)")]
    Output(u32),
    #[error("it used git and the app more than {0} times (limits.import_calls)")]
    ImportCalls(u32),
}

/// Counts all of a component's memories together. Wasmtime's own limiter caps each one, and a
/// component may have many.
pub struct MemoryBudget {
    limit_mib: u32,
    bytes_left: usize,
    elements_left: usize,
}

impl MemoryBudget {
    pub fn new(limits: &Limits) -> Self {
        Self {
            limit_mib: limits.memory_mib,
            bytes_left: limits.memory_bytes(),
            elements_left: MAX_TABLE_ELEMENTS,
        }
    }
}

impl ResourceLimiter for MemoryBudget {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        let left = self.bytes_left.checked_sub(desired.saturating_sub(current));
        self.bytes_left = left.ok_or(Exceeded::Memory(self.limit_mib))?;
        Ok(true)
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        let left = self.elements_left.checked_sub(desired.saturating_sub(current));
        self.elements_left = left.ok_or(Exceeded::Memory(self.limit_mib))?;
        Ok(true)
    }

    /// Each memory reserves 4 GiB of address space, however small it is.
    fn memories(&self) -> usize {
        16
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_git_timeout_gives_the_default() {
        assert_eq!(git_time_from(Some("250")), 250);
        assert_eq!(git_time_from(Some("2147483647")), 2_147_483_647);
        for bad in ["", "0", "-5", "1.5", "5s", "2147483648"] {
            assert_eq!(git_time_from(Some(bad)), 10_000, "{bad}");
        }
    }
}
