//! Where traces go, and how many. At `debug` each tool call, route, snapshot and map is a timed span.

use shadowlens_home::{Home, RotatedLog};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::{self, MakeWriter, format::FmtSpan};
use tracing_subscriber::prelude::*;

const LEVEL_VARIABLE: &str = "SHADOWLENS_LOG";

pub fn to_stderr() {
    start(std::io::stderr, LevelFilter::OFF);
}

pub fn to_engine_log(home: &Home) {
    let log = RotatedLog::engine(home);
    start(move || log.clone(), LevelFilter::INFO);
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!("{panic}\n{}", std::backtrace::Backtrace::capture());
    }));
}

fn start(writer: impl for<'a> MakeWriter<'a> + Send + Sync + 'static, default: LevelFilter) {
    let typed = std::env::var(LEVEL_VARIABLE).ok().filter(|typed| !typed.trim().is_empty());
    let level = typed.map_or(default, |typed| {
        typed.trim().parse().unwrap_or_else(|_| {
            crate::output::complain(format!(
                "{LEVEL_VARIABLE} is {typed:?}, and is ignored. Give off, error, warn, info or debug."
            ));
            default
        })
    });
    if level != LevelFilter::OFF {
        let lines = fmt::layer().with_writer(writer).with_target(false).with_span_events(FmtSpan::CLOSE);
        // Libraries would trace whole messages, and so the user's code.
        let ours = Targets::new().with_target("shadowlens", level);
        let _ =
            tracing::subscriber::set_global_default(tracing_subscriber::registry().with(lines).with(ours));
    }
}
