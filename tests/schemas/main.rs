//! End-to-end tests of `tenon schemas`. They need `docker-registry` and an API server, which `tests/run` installs.

mod bad_packages;
mod cluster;
mod export;
mod images;
mod lock;
mod mock;
mod modules;
mod pull;
#[expect(dead_code, reason = "the rest is for the tests of `tenon package`")]
#[path = "../package/registry.rs"]
mod registry;
#[expect(dead_code, reason = "the rest is for the tests of `tenon package`")]
#[path = "../package/support.rs"]
mod support;
mod tokens;
mod user;
#[expect(dead_code, reason = "the rest is for the tests of the other commands")]
#[path = "../cli/wat_guests.rs"]
mod wat_guests;
