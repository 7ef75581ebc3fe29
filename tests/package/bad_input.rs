//! Binaries, files and references that cannot be used.

use crate::support::{AMD64, ARM64, SMALL_PROGRAM, Scratch, assert_refused, static_program};

fn small_program_with(old: &str, new: &str) -> Vec<u8> {
    let mut program = std::fs::read(SMALL_PROGRAM).expect("it can be read");
    let at = program.windows(old.len()).position(|bytes| bytes == old.as_bytes()).expect("it has the text");
    program[at..at + new.len()].copy_from_slice(new.as_bytes());
    program
}

#[test]
fn a_bad_binary_is_named_and_leaves_the_earlier_package_alone() {
    let program = std::fs::read(SMALL_PROGRAM).unwrap();
    let mut foreign = program.clone();
    foreign[18..20]
        .copy_from_slice(&(if cfg!(target_arch = "x86_64") { ARM64 } else { AMD64 }).to_le_bytes());
    let mut object = static_program(AMD64);
    object[16] = 1;

    let scratch = Scratch::new();
    scratch.write("out", "earlier");
    for (content, reason) in [
        (Vec::new(), "bad is not a Linux executable: it is not an ELF file"),
        (b"#!/bin/sh\n".to_vec(), "bad is not a Linux executable: it is not an ELF file"),
        (program[..program.len() / 2].to_vec(), "bad is not a Linux executable: it is damaged"),
        (object, "bad is not a Linux executable: it is a library or an object file"),
        (static_program(8), "bad is for an unsupported architecture"),
        (small_program_with("libc.so", "libq.so"), "bad needs libq.so"),
        (small_program_with("/ld-", "/no-"), "which is not on this machine"),
        (foreign, "which it needs, is not; use a static binary"),
    ] {
        scratch.write("bad", content);
        assert_refused(&mut scratch.package("--binary bad -o out"), reason);
        assert_eq!(scratch.read("out"), b"earlier");
    }
}

#[test]
fn bad_arguments_are_explained() {
    let scratch = Scratch::new();
    for (arguments, reason) in [
        ("--binary absent", "cannot read absent"),
        ("--binary .", "cannot read .: it is not a regular file"),
        ("--binary amd64 --binary arm64 --binary ./amd64", "amd64 and ./amd64 are both for amd64"),
        ("--binary amd64 -o absent/out", "cannot write absent/out: its folder does not exist"),
        ("--binary amd64 -o .", "cannot write .: it is not a regular file"),
        ("--binary amd64 -o ./amd64", "cannot write ./amd64: it is the binary to package"),
    ] {
        assert_refused(&mut scratch.package(arguments), reason);
    }
}

#[test]
fn a_bad_reference_is_refused_first_and_not_quoted() {
    let scratch = Scratch::new();
    for (reference, reason) in [
        ("http://me:secret@localhost/tenon:v1".to_owned(), "is malformed"),
        ("localhost/Tenon:v1".to_owned(), "is malformed"),
        ("acme/tenon:v1".to_owned(), "names no registry"),
        ("localhost:5000/tenon".to_owned(), "has no tag"),
        (format!("localhost/tenon@sha256:{}", "0".repeat(64)), "has a digest"),
    ] {
        // With no binary, a reference that is wrongly accepted still reaches no registry.
        let message = assert_refused(scratch.package("--binary absent --push").arg(&reference), reason);
        assert!(!message.contains(&reference), "{message}");
    }
}
