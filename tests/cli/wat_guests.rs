//! WebAssembly guests for the tests of every command.

use tenon_pipeline::protocol::{Response, State};
use tenon_value::map;

/// A module with one page of memory, which takes its request at 4096. The items come first, so they may be imports.
pub fn guest(items: &str, run: &str) -> Vec<u8> {
    let text = format!(
        r#"(module {items} (memory (export "memory") 1)
            (func (export "wasmfn_alloc") (param i32) (result i32) (i32.const 4096))
            (func $run (export "wasmfn_run") (param $at i32) (param $length i32) (result i64) {run}))"#
    );
    wat::parse_str(text).expect("it is well formed")
}

pub fn returning(bytes: &[u8]) -> Vec<u8> {
    let data: String = bytes.iter().map(|byte| format!("\\{byte:02x}")).collect();
    guest(&format!(r#"(data (i32.const 0) "{data}")"#), &format!("(i64.const {})", bytes.len()))
}

/// Composes a ConfigMap named `greeting` with this text.
pub fn greeter(text: &str) -> Vec<u8> {
    let config_map = map! {"apiVersion" => "v1", "kind" => "ConfigMap", "data" => map! {"text" => text}};
    let desired = State { resources: [("greeting".into(), config_map.into())].into(), composite: None };
    returning(&Response { desired: Some(desired), ..Response::default() }.encode())
}

/// Desires nothing, and returns its request in field 15, which the protocol does not have.
pub fn echo() -> Vec<u8> {
    let seven_bits = |at: u32, shift: u32, more: u32| {
        let bits = format!("(i32.and (i32.shr_u (local.get $length) (i32.const {shift})) (i32.const 127))");
        format!("(i32.store8 (i32.const {at}) (i32.or {bits} (i32.const {more})))")
    };
    let length = seven_bits(4094, 0, 128) + &seven_bits(4095, 7, 0);
    let packed =
        format!("(i64.add (i64.const {}) (i64.extend_i32_u (local.get $length)))", 4091u64 << 32 | 5);
    guest(r#"(data (i32.const 4091) "\12\00\7a")"#, &(length + &packed))
}

/// Logs a panic with this message, and traps.
pub fn panicking(message: &str) -> Vec<u8> {
    let record = format!(r#"{{"msg":"panicked at lib.rs:1:1:\n{message}"}}"#);
    let items =
        format!(r#"(import "wasmfn" "log" (func $log (param i32 i32 i32))) (data (i32.const 0) {record:?})"#);
    guest(
        &items,
        &format!("(call $log (i32.const 0) (i32.const 0) (i32.const {})) (unreachable)", record.len()),
    )
}

/// Guests that go wrong: each with a name, the limits to set, and what its fatal result must say.
pub fn misbehaving() -> Vec<(&'static str, Vec<u8>, &'static str, &'static str)> {
    let open = r#"(import "wasi_snapshot_preview1" "path_open"
        (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32))) (data (i32.const 0) "zones.txt")"#;
    let opens = "(drop (call $open (i32.const 3) (i32.const 0) (i32.const 0) (i32.const 9) (i32.const 0)
        (i64.const 2) (i64.const 0) (i32.const 0) (i32.const 100))) (i64.const 0)";
    let looping = |body: &str| guest("", &format!("(loop $again {body} (br $again)) (i64.const 0)"));
    vec![
        ("loop", looping(""), "{timeout: 100ms}", "ran past its time limit of 100ms"),
        (
            "grow",
            looping("(drop (memory.grow (i32.const 1)))"),
            "{memory: 2Mi}",
            "out of memory: its limit is 2 MiB",
        ),
        ("recurse", guest("", "(call $run (i32.const 0) (i32.const 0))"), "{}", "stack overflow"),
        (
            "trap",
            guest("", "(i64.div_u (i64.const 1) (i64.const 0))"),
            "{}",
            "trapped: integer divide by zero",
        ),
        ("panic", panicking("no zones"), "{}", "it last said: panicked at lib.rs:1:1: no zones"),
        ("wild", guest("", "(i64.const 0x7fffffff_00000010)"), "{}", "its response lies outside its memory"),
        ("garbage", returning(b"\xff\xff\xff"), "{}", "returned garbage"),
        ("text", returning(b"hi"), "{}", "returned garbage"),
        ("open", guest(open, opens), "{}", r#"tried to open the file "/zones.txt""#),
        ("no-module", b"(module)".to_vec(), "{}", "it is not a WebAssembly binary"),
    ]
}

/// The input of a step, in YAML's flow style.
pub fn wasm_input(fields: &str) -> String {
    format!("{{apiVersion: tenon.fn.crossplane.io/v1alpha1, kind: Wasm, {fields}}}")
}

/// A Composition for a kind, with a step for each input, and an XR of that kind.
pub fn composition_and_xr(kind: &str, inputs: &[&str]) -> String {
    let step = |(index, input)| {
        format!("  - {{step: s{index}, functionRef: {{name: function-tenon}}, input: {input}}}\n")
    };
    format!(
        "apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {{name: {name}}}
spec:
  compositeTypeRef: {{apiVersion: example.org/v1, kind: {kind}}}
  pipeline:
{steps}---
{{apiVersion: example.org/v1, kind: {kind}, metadata: {{name: shop}}}}
",
        name = kind.to_lowercase(),
        steps = inputs.iter().enumerate().map(step).collect::<String>()
    )
}
