use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Logs JSON lines to standard error, for the whole process.
pub fn init_logging(debug: bool) {
    // Our own events only: at debug level, libraries log the frames that carry credentials.
    let ours =
        Targets::new().with_target(env!("CARGO_CRATE_NAME"), if debug { Level::DEBUG } else { Level::INFO });
    let json = tracing_subscriber::fmt::layer()
        .json()
        .flatten_event(true)
        .with_target(false)
        .with_writer(std::io::stderr);
    tracing_subscriber::registry().with(ours).with(json).init();
    // A panic's message may quote the data that caused it.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(
            location = panic.location().map(ToString::to_string),
            "Panicked; this is a bug in tenon"
        );
    }));
}
