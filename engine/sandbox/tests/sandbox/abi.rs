use tenon_sandbox::Fault;

use crate::support::{LIMITS, host, load, module, response, run_within};

#[test]
fn each_call_has_a_fresh_instance_that_is_initialised_once() {
    let count = "(i32.store8 (i32.const 0) (i32.add (i32.load8_u (i32.const 0)) (i32.const 1)))";
    let items = format!(r#"(func (export "_initialize") {count})"#);
    let run = format!("{count} (i32.store8 (i32.const 1) (i32.load8_u (local.get $at))) (i64.const 2)");
    let guest = load(module(&items, &run)).unwrap();
    for request in [b"a", b"b"] {
        assert_eq!(guest.run(request, LIMITS, &mut host(0)).response.unwrap(), [2, request[0]]);
    }
}

#[test]
fn a_module_that_departs_from_the_abi_is_refused() {
    let text = |text: &str| wat::parse_str(text).unwrap();
    let whole = module("", "(i64.const 0)");
    for (wasm, problem) in [
        (b"password: hunter2".to_vec(), "it is not a WebAssembly binary"),
        (b"\0asm\x0d\0\x01\0".to_vec(), "it is a component"),
        (whole[..whole.len() / 2].to_vec(), "it is not valid WebAssembly"),
        (text("(module)"), "does not export its memory"),
        (text(r#"(module (memory (export "memory") 1))"#), "does not export `wasmfn_alloc`"),
        (
            module(r#"(func (export "_initialize") (param i32))"#, "(i64.const 0)"),
            "`_initialize` is not a function of",
        ),
        (module(r#"(import "env" "system" (func))"#, "(i64.const 0)"), "`env::system`"),
        (module(r#"(import "wasmfn" "log" (func))"#, "(i64.const 0)"), "`wasmfn::log`"),
        (module("(memory 1)", "(i64.const 0)"), "multiple memories"),
    ] {
        let error = load(wasm).err().unwrap();
        assert!(error.code == "invalid-module" && error.message.contains(problem), "{error}");
    }
}

#[test]
fn a_pointer_must_lie_in_memory() {
    assert_eq!(response("", "(i64.const 0x0000ffff_00000001)").unwrap(), [0]);
    for packed in ["0x0000ffff_00000002", "0xffffffff_00000002", "0x00000001_ffffffff", "-1"] {
        assert_eq!(response("", &format!("(i64.const {packed})")), Err(Fault::WildPointer("its response")));
    }
    let too_long = load(module("", "(i64.const 0)")).unwrap().run(&[0; 1 << 16], LIMITS, &mut host(0));
    assert_eq!(too_long.response, Err(Fault::WildPointer("the buffer from `wasmfn_alloc`")));
}

#[test]
fn http_is_answered_with_a_refusal() {
    let import = r#"(import "wasmfn" "http" (func $http (param i32 i32) (result i64)))"#;
    let answer = response(import, "(call $http (i32.const 0) (i32.const 2))").unwrap();
    let answer = tenon_value::json::parse(str::from_utf8(&answer).unwrap()).unwrap();
    assert_eq!(answer["status"].as_i64(), Some(0));
    assert!(answer["error"].text().starts_with("sandbox.egress: "));
}

#[test]
fn what_is_logged_outlives_a_trap() {
    let items = r#"(import "wasmfn" "log" (func $log (param i32 i32 i32))) (data (i32.const 0) "oh no")"#;
    let run =
        run_within(LIMITS, items, "(call $log (i32.const 0) (i32.const 0) (i32.const 5)) (unreachable)");
    assert_eq!(run.response, Err(Fault::Trap("it reached `unreachable`".into())));
    assert_eq!(run.output, ["oh no"]);
}
