//! The host's side of `wit/tools.wit`.

wasmtime::component::bindgen!({
    path: "../../../wit",
    world: "tools",
    imports: {
        "shadowlens:tools/git.run": async | trappable,
        "shadowlens:tools/git.read-own": async | trappable,
        "shadowlens:tools/git.write-own": async | trappable,
        "shadowlens:tools/app.send": async | trappable,
        default: trappable,
    },
    exports: { default: async },
    with: {
        "shadowlens:tools/calls.project": shadowlens_home::projects::Project,
        "shadowlens:tools/calls.context": crate::call::Caller,
    },
});

pub use shadowlens::tools::{app, calls, git};
