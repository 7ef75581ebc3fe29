//! Lines in the host's log. Natively they go to standard error.

use std::fmt::Write;

/// Logs a message with keys and values.
pub fn info(message: &str, fields: &[(&str, &str)]) {
    send(0, &record(message, fields));
}

/// Logs what the host shows only when it is asked to.
pub fn debug(message: &str, fields: &[(&str, &str)]) {
    send(1, &record(message, fields));
}

fn record(message: &str, fields: &[(&str, &str)]) -> String {
    let pairs: Vec<_> = fields.iter().flat_map(|(key, value)| [quoted(key), quoted(value)]).collect();
    format!(r#"{{"msg":{},"kv":[{}]}}"#, quoted(message), pairs.join(","))
}

fn quoted(text: &str) -> String {
    let mut json = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' | ..' ' => _ = write!(json, "\\u{:04x}", u32::from(letter)),
            _ => json.push(letter),
        }
    }
    json + "\""
}

#[cfg(target_family = "wasm")]
#[expect(unsafe_code, reason = "it calls the host")]
fn send(level: u32, record: &str) {
    #[link(wasm_import_module = "wasmfn")]
    unsafe extern "C" {
        #[link_name = "log"]
        fn host_log(level: u32, address: *const u8, length: usize);
    }
    // SAFETY: the host only reads these bytes, and before it returns.
    unsafe { host_log(level, record.as_ptr(), record.len()) }
}

#[cfg(not(target_family = "wasm"))]
fn send(_level: u32, record: &str) {
    eprintln!("{record}");
}

#[test]
fn a_record_is_json_whatever_the_text() {
    let text = "a \"b\"\\\n\0é";
    let parsed: serde_json::Value = serde_json::from_str(&record(text, &[("key", text)])).unwrap();
    assert_eq!(parsed, serde_json::json!({"msg": text, "kv": ["key", text]}));
}
