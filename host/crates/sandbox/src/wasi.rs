//! WASI, present so that ordinary toolchains link, and inert but for clocks and randomness.

use wasmtime::component::Linker;
use wasmtime_wasi::cli::{WasiCli, WasiCliView};
use wasmtime_wasi::filesystem::{WasiFilesystem, WasiFilesystemView};
use wasmtime_wasi::p2::bindings::{cli, filesystem, sockets};
use wasmtime_wasi::sockets::{WasiSockets, WasiSocketsView};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use crate::call::CallState;

/// No preopened folder, environment, argument or stdio is given, and no socket can be made.
pub fn inert_context() -> WasiCtx {
    WasiCtx::builder()
        .allow_tcp(false)
        .allow_udp(false)
        .allow_ip_name_lookup(false)
        .max_random_size(1 << 20)
        .build()
}

impl WasiView for CallState {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

pub fn add_to_linker(linker: &mut Linker<CallState>) -> wasmtime::Result<()> {
    wasmtime_wasi::p2::add_to_linker_async(linker)?;

    // Every way to a file, socket, variable or stream begins at one of these. They are linked a
    // second time, so that trying them shows in the audit log.
    macro_rules! note_attempts {
        ($($package:ident :: $interface:ident as $host:ident . $view:ident: $action:literal,)*) => {$(
            $package::$interface::add_to_linker::<_, $host>(linker, |state: &mut CallState| {
                state.ledger.note(concat!("wasi:", stringify!($package)), $action, None, Some("It is inert."));
                state.$view()
            })?;
        )*};
    }
    linker.allow_shadowing(true);
    note_attempts! {
        cli::environment as WasiCli.cli: "environment",
        cli::stdin as WasiCli.cli: "stdin",
        cli::stdout as WasiCli.cli: "stdout",
        cli::stderr as WasiCli.cli: "stderr",
        filesystem::preopens as WasiFilesystem.filesystem: "files",
        sockets::instance_network as WasiSockets.sockets: "network",
        sockets::tcp_create_socket as WasiSockets.sockets: "tcp",
        sockets::udp_create_socket as WasiSockets.sockets: "udp",
    }
    linker.allow_shadowing(false);
    Ok(())
}
