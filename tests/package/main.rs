//! End-to-end tests of `tenon package`. They need Linux and `docker-registry`, which `tests/run` installs.

mod bad_input;
mod configuration;
mod contents;
mod push;
mod registry;
mod runtime;
mod support;
