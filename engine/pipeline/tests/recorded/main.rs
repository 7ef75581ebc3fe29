//! Replays answers that were recorded from upstream's functions; `tests/cases/README.md` has the format.

mod limits;
mod patch_limits;
mod protojson;
mod wire;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use tenon_pipeline::protocol::Response;
use tenon_pipeline::steps::{Builtin, Builtins};
use tenon_pipeline::{Call, Findings, Host, NoTemplateFiles};
use tenon_value::go::base64;
use tenon_value::{Diagnostic, Value, json, map};

#[test]
fn templates_print_what_go_prints() {
    replay("template", Builtin::GoTemplate);
}

#[test]
fn the_go_template_step_answers_as_upstream_does() {
    replay("go-templating", Builtin::GoTemplate);
}

#[test]
fn the_auto_ready_step_answers_as_upstream_does() {
    replay("auto-ready", Builtin::AutoReady);
}

#[test]
fn the_environment_configs_step_answers_as_upstream_does() {
    replay("environment-configs", Builtin::EnvironmentConfigs);
}

#[test]
fn the_extra_resources_step_answers_as_upstream_does() {
    replay("extra-resources", Builtin::ExtraResources);
}

#[test]
fn the_sequencer_step_answers_as_upstream_does() {
    replay("sequencer", Builtin::Sequencer);
}

#[test]
fn the_patch_and_transform_step_answers_as_upstream_does() {
    replay("patch-and-transform", Builtin::PatchAndTransform);
}

/// `TENON_CASES` names another folder of the same layout, to try newly recorded cases.
fn cases_folder() -> PathBuf {
    std::env::var_os("TENON_CASES")
        .map_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases"), PathBuf::from)
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn replay(folder: &str, builtin: Builtin) {
    let (builtins, mut count, mut failures) = (Builtins::default(), 0, Vec::new());
    let probe =
        json::parse(&read(&cases_folder().join("template/request.json"))).expect("the request is JSON");
    let files = std::fs::read_dir(cases_folder().join(folder)).expect("the folder exists");
    for path in files
        .map(|file| file.expect("it is readable").path())
        .filter(|path| path.extension() == Some("jsonl".as_ref()))
    {
        for line in read(&path).split_terminator('\n') {
            let case = json::parse(line).expect("each line is JSON");
            let request = protojson::request(
                &case.get("request").cloned().unwrap_or_else(|| probe_request(&probe, &case)),
            );
            let mut host = LiveHost(ChaCha20Rng::seed_from_u64(count));
            let (mut call, mut findings) = (Call::new(&mut host), Findings::default());
            call.findings = Some(&mut findings);
            if let Err(problem) = check(&case, builtins.run(builtin, &request, &NoTemplateFiles, &mut call)) {
                failures.push(format!(
                    "{}: {}: {problem}",
                    path.file_stem().unwrap_or_default().display(),
                    case["name"].text()
                ));
            }
            count += 1;
        }
    }
    assert!(count > 0, "no cases in {folder}");
    assert!(failures.is_empty(), "{} of {count} cases differ:\n{}", failures.len(), failures.join("\n"));
    println!("{count} cases of {folder} agree");
}

/// Wraps a template so that its text comes back in the context.
fn probe_request(probe: &Value, case: &Value) -> Value {
    let template = format!(
        "{}{{{{ define \"case\" }}}}{}{{{{ end }}}}\napiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1\n\
         kind: Context\ndata:\n  text: \"{{{{ include \"case\" . | b64enc }}}}\"\n",
        case["defines"].text(),
        case["template"].text(),
    );
    let mut input = map! {
        "apiVersion" => "gotemplating.fn.crossplane.io/v1beta1", "kind" => "GoTemplate",
        "source" => "Inline", "inline" => map! { "template" => template },
    };
    input.extend(case.get("options").map(|options| ("options".into(), options.clone())));
    let mut request = probe.clone();
    request.make_map().insert("input", input);
    request
}

fn check(case: &Value, answer: Result<Response, Diagnostic>) -> Result<(), String> {
    let (want, got) = match (case.get("error"), answer) {
        (Some(_), Err(error)) if error.to_string().contains(case["mentions"].text()) => return Ok(()),
        (Some(error), Ok(_)) => return Err(format!("succeeded, but upstream says: {}", error.text())),
        (_, Err(error)) => return Err(format!("failed with: {error}")),
        (None, Ok(response)) if case.get("output").is_some() => {
            (case["output"].clone(), probe_output(&response))
        }
        (None, Ok(response)) => {
            (without_wording(case["response"].clone()), without_wording(protojson::response(&response)))
        }
    };
    if want == got {
        Ok(())
    } else {
        Err(format!("\n  want {}\n  got  {}", json::to_string(&want), json::to_string(&got)))
    }
}

/// Of results, only the severity and the target count.
fn without_wording(mut response: Value) -> Value {
    if let Some(Value::List(results)) = response.make_map().get_mut("results") {
        results.make_mut().iter_mut().for_each(|result| _ = result.make_map().remove("message"));
    }
    response
}

/// Bytes that are not UTF-8 were recorded as `\xff`.
fn probe_output(response: &Response) -> Value {
    let encoded = response.context.as_ref().map_or("", |context| context["text"].text());
    let bytes = base64::decode(encoded.as_bytes()).expect("the probe encodes its text");
    let chunks =
        bytes.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()));
    chunks.collect::<String>().into()
}

struct LiveHost(ChaCha20Rng);

impl Host for LiveHost {
    fn now(&mut self) -> SystemTime {
        SystemTime::now()
    }

    fn fill_random(&mut self, bytes: &mut [u8]) {
        self.0.fill_bytes(bytes);
    }
}
