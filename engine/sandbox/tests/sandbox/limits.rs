use std::num::NonZero;
use std::time::{Duration, Instant, SystemTime};

use tenon_sandbox::{Fault, Limits};
use tenon_template::SeededHost;

use crate::support::{LIMITS, host, load, module, response, run_within};

const SPIN: &str = "(loop $again (br $again))";
const BRIEF: Limits = Limits { time: Duration::from_millis(100), ..LIMITS };

#[test]
fn a_loop_is_stopped_wherever_it_is() {
    for (items, run) in [
        (String::new(), SPIN),
        (format!("(func $start {SPIN}) (start $start)"), ""),
        (format!(r#"(func (export "_initialize") {SPIN})"#), ""),
        ("(func $tail (return_call $tail))".into(), "(call $tail)"),
    ] {
        let run = run_within(BRIEF, &items, &format!("{run} (i64.const 0)"));
        assert_eq!(run.response, Err(Fault::Timeout(BRIEF.time)), "{items}");
    }
}

#[test]
fn a_guest_is_stopped_by_its_own_deadline_only() {
    let guest = load(module("", &format!("{SPIN} (i64.const 0)"))).unwrap();
    let deadline = Instant::now() + Duration::from_millis(500);
    std::thread::scope(|scope| {
        let hurried = scope.spawn(|| guest.run(b"", BRIEF, &mut host(0)).response);
        let mut host = SeededHost::new(SystemTime::UNIX_EPOCH, [0; 32], Some(deadline));
        assert_eq!(guest.run(b"", LIMITS, &mut host).response, Err(Fault::Deadline));
        assert_eq!(hurried.join().unwrap(), Err(Fault::Timeout(BRIEF.time)));
    });
}

#[test]
fn calls_take_turns_under_a_limit_on_concurrency() {
    let guest = load(module("", &format!("{SPIN} (i64.const 0)"))).unwrap();
    let (limits, started) = (Limits { concurrency: NonZero::new(1), ..BRIEF }, Instant::now());
    std::thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(|| guest.run(b"", limits, &mut host(0)))));
    // A lower bound, which no slow machine can break.
    assert!(started.elapsed() >= 3 * BRIEF.time);
}

#[test]
fn whatever_follows_a_refusal_of_memory_is_put_down_to_that() {
    let grow = |pages: u32| format!("(drop (memory.grow (i32.const {pages})))");
    assert_eq!(response("", &format!("{} (i64.const 0x01ffffff_00000001)", grow(511))), Ok(vec![0]));
    assert_eq!(response("", &format!("{} (i64.const 0)", grow(512))), Ok(vec![]));
    for run in [
        format!("{} (unreachable)", grow(512)),
        format!("{} (i64.const -1)", grow(u32::MAX)),
        format!("{} {SPIN} (i64.const 0)", grow(512)),
    ] {
        assert_eq!(run_within(BRIEF, "", &run).response, Err(Fault::OutOfMemory(32 << 20)), "{run}");
    }
    let endless = format!("(loop $again {} (br $again)) (i64.const 0)", grow(1));
    assert_eq!(response("", &endless), Err(Fault::OutOfMemory(32 << 20)));
    let tiny = Limits { memory_bytes: 1000, ..LIMITS };
    assert_eq!(run_within(tiny, "", "(i64.const 0)").response, Err(Fault::OutOfMemory(1000)));
}

#[test]
fn tables_have_one_limit_together() {
    let table = "(table 500000 funcref)";
    assert_eq!(response(&table.repeat(2), "(i64.const 0)"), Ok(vec![]));
    assert_eq!(response(&table.repeat(3), "(i64.const 0)"), Err(Fault::OutOfTables(1 << 20)));
    let endless =
        "(loop $again (drop (table.grow (ref.null func) (i32.const 100000))) (br $again)) (i64.const 0)";
    assert_eq!(response("(table 0 funcref)", endless), Err(Fault::OutOfTables(1 << 20)));
}

#[test]
fn recursion_is_stopped_even_on_a_small_stack() {
    let through_the_host = r#"(module
        (import "wasmfn" "http" (func $http (param i32 i32) (result i64)))
        (memory (export "memory") 1)
        (func (export "wasmfn_alloc") (param i32) (result i32) (i32.wrap_i64 (call $http (i32.const 0) (i32.const 0))))
        (func (export "wasmfn_run") (param i32 i32) (result i64) (i64.const 0)))"#;
    let plain = module("", "(call $run (local.get $at) (local.get $length))");
    for wasm in [plain, wat::parse_str(through_the_host).unwrap()] {
        let guest = load(wasm).unwrap();
        let thread = std::thread::Builder::new().stack_size(128 << 10);
        let run = thread.spawn(move || guest.run(b"", LIMITS, &mut host(0))).unwrap().join().unwrap();
        assert_eq!(run.response, Err(Fault::StackOverflow));
    }
}

#[test]
fn a_response_has_a_limit() {
    let of_length =
        |length: u32| response("", &format!("(drop (memory.grow (i32.const 300))) (i64.const {length})"));
    assert_eq!(of_length(16 << 20).map(|response| response.len()), Ok(16 << 20));
    assert_eq!(of_length((16 << 20) + 1), Err(Fault::ResponseTooLarge(16 << 20)));
}
