//! End-to-end tests of `tenon serve`, and of `tenon render` as its client.

mod bad_messages;
mod deploy;
mod guard;
mod guests;
mod load;
mod logs;
mod manual;
mod metrics;
mod protocol;
mod remote_steps;
mod requests;
mod server;
mod settings;
mod shutdown;
mod steps;
#[expect(dead_code, reason = "it is shared with the tests of the other commands")]
#[path = "../cli/support.rs"]
mod support;
mod template;
mod template_root;
mod tls;
mod wasm;
#[expect(dead_code, reason = "it is shared with the tests of the other commands")]
#[path = "../cli/wat_guests.rs"]
mod wat_guests;
