//! One run of a guest export, in a store of its own and within the limits.
//!
//! Dropping the future cancels the run: the guest stops at its next tick, and a git process or
//! HTTP request that it waits for is dropped with it.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde_json::{Map, Value};
use shadowlens_home::projects::Catalog;
use wasmtime::component::ResourceTable;
use wasmtime::{Store, Trap};
use wasmtime_wasi::WasiCtx;

use crate::Sandbox;
use crate::grants::Grants;
use crate::ledger::Ledger;
use crate::limits::{Exceeded, MemoryBudget};

/// Handles that a guest may hold at once, since each costs the host memory.
const MAX_HANDLES: usize = 10_000;

/// Who makes a call.
#[derive(Debug, Clone)]
pub struct Caller {
    pub name: String,
    /// An assistant reads the answer, so tools keep it short.
    pub size_capped: bool,
}

pub struct Answer {
    pub text: String,
    pub structured: Option<Map<String, Value>>,
}

pub struct CallState {
    pub sandbox: Arc<Sandbox>,
    pub grants: Grants,
    pub client_name: String,
    pub ledger: Ledger,
    pub catalog: OnceLock<Result<Catalog, shadowlens_home::Error>>,
    pub table: ResourceTable,
    pub wasi: WasiCtx,
    memory: MemoryBudget,
}

/// Why a run gave no answer.
#[derive(Debug, thiserror::Error)]
pub enum Stopped {
    #[error(transparent)]
    Limit(#[from] Exceeded),
    #[error("it crashed ({0})")]
    Crash(String),
}

impl From<wasmtime::Error> for Stopped {
    fn from(error: wasmtime::Error) -> Self {
        match (error.downcast_ref::<Exceeded>(), error.downcast_ref::<Trap>()) {
            (Some(exceeded), _) => Self::Limit(*exceeded),
            (_, Some(trap)) => Self::Crash(trap.to_string()),
            _ => Self::Crash(error.root_cause().to_string()),
        }
    }
}

impl CallState {
    pub fn new_store(
        sandbox: &Arc<Sandbox>,
        grants: Grants,
        client_name: &str,
        ledger: Ledger,
    ) -> Store<Self> {
        let limits = &sandbox.policy.limits;
        let mut table = ResourceTable::new();
        table.set_max_capacity(MAX_HANDLES);
        let state = Self {
            sandbox: sandbox.clone(),
            grants,
            client_name: client_name.to_owned(),
            ledger,
            catalog: OnceLock::new(),
            table,
            wasi: crate::wasi::inert_context(),
            memory: MemoryBudget::new(limits),
        };
        let mut store = Store::new(&sandbox.runtime.engine, state);
        store.limiter(|state| &mut state.memory);
        // Without this, a list of strings that all point at one buffer could fill the host's memory.
        store.set_hostcall_fuel(limits.memory_bytes());
        store.set_epoch_deadline(1);
        // Tokio's own yield lets timers and stdin be polled; wasmtime's plain one can starve them.
        store.epoch_deadline_callback(|_| {
            Ok(wasmtime::UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now())))
        });
        store
    }
}

pub async fn within<T>(
    sandbox: &Sandbox,
    time: Duration,
    run: impl Future<Output = wasmtime::Result<T>>,
) -> Result<T, Stopped> {
    let _ticking = sandbox.runtime.keep_ticking();
    let too_long = Exceeded::Time(time.as_millis().try_into().unwrap_or(u32::MAX));
    Ok(tokio::time::timeout(time, run).await.map_err(|_| too_long)??)
}
