//! `Wasm` steps offline.

use std::io::Write;

use flate2::write::GzEncoder;
use tenon_pipeline::protocol::{Response, State};

use crate::support::{Run, folder_with, run, tenon};
use crate::wat_guests::{composition_and_xr, greeter, misbehaving, returning, wasm_input};

fn render(inputs: &[&str], modules: &[(&str, Vec<u8>)], flags: &[&str]) -> Run {
    let manifests = ("app/all.yaml", composition_and_xr("XApp", inputs).into_bytes());
    let folder = folder_with(modules.iter().cloned().chain([manifests]));
    run(tenon(folder.path()).args(["render", "app"]).args(flags))
}

#[track_caller]
fn assert_greets(run: &Run) {
    assert!(run.status == Some(0) && run.stdout.contains("text: hello"), "{run:?}");
}

#[track_caller]
fn assert_fails(run: &Run, message: &str) {
    assert!(run.status == Some(1) && run.stderr.contains(message), "expected `{message}` in {run:?}");
}

#[test]
fn a_module_comes_from_beside_the_composition_or_from_inside_it() {
    let mut gzip = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&greeter("hello")).unwrap();
    let inline = |bytes: &[u8]| {
        wasm_input(&format!("module: {{inline: '{}'}}", data_encoding::BASE64_MIME.encode(bytes)))
    };
    for input in [
        wasm_input("module: {path: fn.wasm}"),
        "{apiVersion: wasm.fn.crossplane.io/v1beta1, kind: Input, module: {type: Path, path: fn.wasm}, \
         limits: {timeout: 20s, memory: 128Mi, concurrency: 2}, config: [1]}"
            .into(),
        inline(&greeter("hello")).replace("\r\n", " "),
        inline(&gzip.finish().unwrap()).replace("\r\n", " "),
    ] {
        assert_greets(&render(&[&input], &[("app/fn.wasm", greeter("hello"))], &[]));
    }
}

#[test]
fn a_guest_that_goes_wrong_fails_its_own_claim_only() {
    let mut files = vec![("z.wasm".to_owned(), greeter("hello"))];
    let add = |kind: String, name: &str, limits: &str| {
        let input = wasm_input(&format!("module: {{path: {name}.wasm}}, limits: {limits}"));
        (format!("{name}.yaml"), composition_and_xr(&kind, &[&input]).into_bytes())
    };
    files.push(add("XGood".into(), "z", "{}"));
    for (index, (name, module, limits, _)) in misbehaving().into_iter().enumerate() {
        files.extend([add(format!("X{index}"), name, limits), (format!("{name}.wasm"), module)]);
    }
    let folder = folder_with(files.iter().map(|(name, content)| (name.as_str(), content)));
    let run = run(tenon(folder.path()).args(["render", "."]));
    assert!(run.status == Some(1) && run.stdout.contains("text: hello"), "{run:?}");
    for (name, _, _, cause) in misbehaving() {
        let errors = run
            .stderr
            .lines()
            .filter(|line| line.starts_with("error") && line.contains(&format!("`{name}.wasm`")));
        assert!(
            matches!(errors.collect::<Vec<_>>()[..], [only] if only.contains(cause)),
            "{name}: {}",
            run.stderr
        );
    }
}

#[test]
fn resources_are_dropped_only_by_a_response_that_says_so() {
    let steps = ["first", "second"].map(|name| wasm_input(&format!("module: {{path: {name}.wasm}}")));
    let after_greeting = |second: &[u8]| {
        let modules = [("app/first.wasm", greeter("hello")), ("app/second.wasm", returning(second))];
        render(&[&steps[0], &steps[1]], &modules, &[])
    };
    assert_fails(&after_greeting(&[]), "a response without `desired`");
    assert_fails(&after_greeting(&Response::default().encode()), "a response without `desired`");
    let emptied =
        after_greeting(&Response { desired: Some(State::default()), ..Response::default() }.encode());
    assert!(emptied.status == Some(0) && !emptied.stdout.contains("ConfigMap"), "{emptied:?}");
}

#[test]
fn a_step_may_go_up_to_the_flags_limits() {
    let input = wasm_input("module: {path: fn.wasm}, limits: {timeout: 40s, memory: 1Gi}");
    let with = |flags: &[&str]| render(&[&input], &[("app/fn.wasm", greeter("hello"))], flags);
    assert_fails(&with(&[]), "not raise it past 30s");
    assert_fails(&with(&["--module-timeout=40s", "--module-memory-limit=1023"]), "not raise it past 1023Mi");
    assert_greets(&with(&["--module-timeout=40s", "--module-memory-limit=1024"]));
}

#[test]
fn a_module_must_be_inside_the_project_and_of_a_sane_size() {
    let manifests = composition_and_xr("XApp", &[&wasm_input("module: {path: fn.wasm}")]);
    let folder =
        folder_with([("project/all.yaml", manifests.into_bytes()), ("outside.wasm", greeter("hello"))]);
    let (project, module) = (folder.path().join("project"), folder.path().join("project/fn.wasm"));
    std::os::unix::fs::symlink("../outside.wasm", &module).unwrap();
    assert_fails(&run(tenon(&project).args(["render", "."])), "error[outside-project]");

    std::fs::remove_file(&module).unwrap();
    std::fs::File::create(&module).unwrap().set_len((128 << 20) + 1).unwrap();
    assert_fails(&run(tenon(&project).args(["render", "."])), "larger than the limit of 128 MiB");
}

#[test]
fn a_malformed_inline_module_is_refused() {
    for (text, problem) in [("not-base64", "it is not base64"), ("H4sIAAAA", "its gzip is damaged")] {
        assert_fails(&render(&[&wasm_input(&format!("module: {{inline: {text}}}"))], &[], &[]), problem);
    }
}
