//! Wasmtime, set up once: the linker, the cache of compiled code and the clock that interrupts guests.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};
use std::thread::{self, JoinHandle, Thread};
use std::time::Duration;

use shadowlens_home::files;
use shadowlens_platform as platform;
use wasmtime::Engine;
use wasmtime::component::{Component, HasSelf, Linker};

use crate::binary::{Binary, Packed};
use crate::bindings::Tools;
use crate::build_settings::code_settings;
use crate::call::CallState;
use crate::loading::Urgency;

/// How often a running guest yields, so that it can be timed out or cancelled.
const TICK: Duration = Duration::from_millis(5);
/// Compiled code that nobody has compiled for this long is dropped once the cache is crowded.
const CACHE_AGE: Duration = Duration::from_secs(3600);
/// Two for each component: its code and its tools.
const CACHE_ENTRIES: usize = 32;

pub struct Runtime {
    pub engine: Engine,
    pub linker: Linker<CallState>,
    ticker: Thread,
    /// Cloned by each running call. The ticker sleeps while there is none.
    running: Arc<()>,
    /// Writes the program's own compiled code to the cache.
    keeper: OnceLock<JoinHandle<()>>,
}

impl Drop for Runtime {
    fn drop(&mut self) {
        self.keeper.take().map(JoinHandle::join);
    }
}

impl Runtime {
    pub fn new() -> wasmtime::Result<Self> {
        let engine = Engine::new(&code_settings())?;
        let mut linker = Linker::new(&engine);
        crate::wasi::add_to_linker(&mut linker)?;
        Tools::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;

        let running = Arc::new(());
        let (clock, calls) = (engine.clone(), Arc::downgrade(&running));
        let ticker = thread::Builder::new().name("epoch".to_owned()).spawn(move || tick(&clock, &calls))?;
        Ok(Self { engine, linker, ticker: ticker.thread().clone(), running, keeper: OnceLock::new() })
    }

    /// Guests are interrupted for as long as the result is held.
    pub fn keep_ticking(&self) -> Arc<()> {
        let guard = self.running.clone();
        self.ticker.unpark();
        guard
    }

    /// Loads the compiled code of a component from the cache or from the program, or compiles and caches it.
    pub fn compile(&self, cache: PathBuf, binary: &Binary, urgency: Urgency) -> wasmtime::Result<Component> {
        let mut compiler = DefaultHasher::new();
        self.engine.precompile_compatibility_hash().hash(&mut compiler);
        let path = cache.join(format!("{}-{:016x}.cwasm", binary.digest, compiler.finish()));
        if let Some(component) = self.load_cached(&path) {
            return Ok(component);
        }
        if let Some(code) = binary.precompiled.map(Packed::unpack)
            && let Some(component) = self.load_precompiled(&code)
        {
            // Later starts then map the code, and share its pages, in place of unpacking it.
            self.keeper.get_or_init(|| thread::spawn(move || keep_unless_busy(&cache, &path, &code)));
            return Ok(component);
        }

        // Servers that start together wait for one compilation rather than each doing it.
        let turn = files::open_private(&cache.join("lock")).ok().filter(|file| file.lock().is_ok());
        if let Some(component) = self.load_cached(&path) {
            return Ok(component);
        }
        // Threads of its own, which end with it and may yield to calls.
        let threads =
            rayon::ThreadPoolBuilder::new().start_handler(move |_| set_priority(urgency)).build()?;
        let component = threads.install(|| Component::from_binary(&self.engine, &binary.bytes()))?;
        // A full disk costs the next start some time, and no more.
        if turn.is_some() {
            let _ = keep(&cache, &path, &component.serialize()?);
        }
        drop(turn);
        Ok(component)
    }

    #[expect(unsafe_code, reason = "mapping compiled code is what makes start-up fast")]
    fn load_cached(&self, path: &Path) -> Option<Component> {
        // SAFETY: only `keep` writes these files, in an owner-only folder, and it replaces
        // them whole, so a mapped file never changes. Wasmtime refuses another version's code.
        unsafe { Component::deserialize_file(&self.engine, path) }.ok()
    }

    #[expect(unsafe_code, reason = "compiling takes seconds")]
    fn load_precompiled(&self, code: &[u8]) -> Option<Component> {
        // SAFETY: the build script made these bytes, and they were unpacked from this program.
        unsafe { Component::deserialize(&self.engine, code) }.ok()
    }
}

fn keep_unless_busy(cache: &Path, path: &Path, code: &[u8]) {
    if let Ok(Some(_turn)) = files::try_lock(&cache.join("lock")) {
        let _ = keep(cache, path, code);
    }
}

/// The caller holds the cache's lock. The process may end at any point, so the draft has a fixed name and cannot pile up.
fn keep(cache: &Path, path: &Path, code: &[u8]) -> io::Result<()> {
    prune(cache);
    let draft = cache.join("draft");
    let mut file = platform::private_file_options().write(true).create(true).truncate(true).open(&draft)?;
    file.write_all(code)?;
    file.sync_all()?;
    drop(file);
    platform::rename(&draft, path)
}

fn set_priority(urgency: Urgency) {
    if urgency == Urgency::Background {
        platform::lower_thread_priority();
    }
}

fn tick(engine: &Engine, calls: &Weak<()>) {
    loop {
        match calls.strong_count() {
            0 => return,
            1 => thread::park(),
            _ => {
                thread::sleep(TICK);
                engine.increment_epoch();
            }
        }
    }
}

fn prune(cache: &Path) {
    let entries =
        fs::read_dir(cache).into_iter().flatten().flatten().filter(|entry| entry.file_name() != "lock");
    let mut by_age: Vec<_> = entries
        .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?.elapsed().ok()?, entry.path())))
        .collect();
    by_age.sort();
    for (_, path) in by_age.iter().skip(CACHE_ENTRIES).filter(|(age, _)| *age > CACHE_AGE) {
        let _ = fs::remove_file(path);
    }
}
