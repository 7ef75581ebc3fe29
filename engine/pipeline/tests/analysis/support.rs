use std::sync::LazyLock;

use tenon_pipeline::analysis::{Project, analyse};
use tenon_pipeline::steps::Builtin;
use tenon_pipeline::{Composition, NoTemplateFiles, PipelineStep, TemplateFiles};
use tenon_value::{Diagnostic, Manifest, Origin, Source, Value, yaml};

/// Short forms that the tests' templates may use.
const SHORT_FORMS: [(&str, &str); 5] = [
    ("XR.", ".observed.composite.resource."),
    ("BUCKET", "apiVersion: example.org/v1\nkind: Bucket"),
    ("QUEUE", "apiVersion: example.org/v1\nkind: Queue"),
    ("OBJECT", "apiVersion: kubernetes.crossplane.io/v1alpha2\nkind: Object"),
    ("NAMED", "metadata:\n  annotations:\n    gotemplating.fn.crossplane.io/composition-resource-name:"),
];

/// A project whose schemas come from a function.
pub struct WithSchemas<F>(pub F);

impl<F: Fn(&str, &str) -> Result<Option<Value>, Diagnostic>> Project for WithSchemas<F> {
    fn schema(&self, api_version: &str, kind: &str) -> Result<Option<Value>, Diagnostic> {
        self.0(api_version, kind)
    }

    fn builtin(&self, step: &PipelineStep) -> Option<Builtin> {
        Builtin::recognise(None, step.input.as_ref(), &step.function)
    }

    fn files<'a>(&'a self, _: &'a PipelineStep) -> Box<dyn TemplateFiles + 'a> {
        Box::new(NoTemplateFiles)
    }
}

pub fn manifests(name: &str, text: &str) -> Vec<Manifest> {
    let source = Source::new(name, text);
    let documents = yaml::documents(text.as_bytes()).map(|document| document.expect("it is YAML"));
    documents
        .filter_map(|each| {
            Some(Manifest { object: each.value.as_map()?.clone(), origin: Origin::new(&source, each.span) })
        })
        .collect()
}

pub fn spelt_out(template: &str) -> String {
    SHORT_FORMS.iter().fold(template.to_owned(), |text, (short, long)| text.replace(short, long))
}

/// A pipeline step that runs a template.
pub fn step(template: &str) -> String {
    let indented = spelt_out(template).replace('\n', "\n        ");
    format!(
        "- step: s\n  functionRef: {{name: go-templating}}\n  input:\n    source: Inline\n    inline:\n      template: |2\n        {indented}\n"
    )
}

fn composition_text(steps: &str) -> String {
    let steps = steps.replace('\n', "\n  ");
    format!("spec:\n  compositeTypeRef: {{apiVersion: example.org/v1, kind: XApp}}\n  pipeline:\n  {steps}")
}

pub fn findings_in_steps(steps: &str) -> Vec<Diagnostic> {
    static SCHEMAS: LazyLock<Value> =
        LazyLock::new(|| yaml::parse(include_str!("schemas.yaml")).expect("it is YAML"));
    let manifest = manifests("composition.yaml", &composition_text(steps)).remove(0);
    let schemas = |api_version: &str, kind: &str| match (api_version, kind) {
        ("example.org/v0", "Queue" | "Bucket") => {
            Err(Diagnostic::error("unknown-version", "it is not served"))
        }
        (_, "queue") | ("v1", "Queue") | ("example.org/v1", "Secret") => {
            Err(Diagnostic::error("missing-schema", "there is no such kind"))
        }
        _ => Ok(SCHEMAS.get(&format!("{api_version} {kind}")).cloned()),
    };
    analyse(&Composition::new(manifest).expect("it is a Composition"), &WithSchemas(schemas))
}

pub fn findings(template: &str) -> Vec<Diagnostic> {
    findings_in_steps(&step(template))
}

/// Asserts that the steps have a finding of this code at just the places «between marks», and no other error.
#[track_caller]
pub fn expect_in_steps(code: &str, steps: &str) {
    let unmarked = steps.replace(['«', '»'], "");
    let (mut found, mut marked) = (findings_in_steps(&unmarked), composition_text(&unmarked));
    found.sort_by_key(|finding| finding.location().map(|place| place.span().start));
    for finding in
        found.iter().rev().filter(|finding| finding.code == code || finding.code != "unquoted-text")
    {
        assert_eq!(finding.code, code, "{finding}\n{steps}");
        let span = finding.location().expect("it has a place").span();
        marked.insert(span.end, '»');
        marked.insert(span.start, '«');
    }
    assert!(
        marked == composition_text(steps),
        "found:\n{marked}\nexpected:\n{}\n{found:#?}",
        composition_text(steps),
        found = found.iter().map(ToString::to_string).collect::<Vec<_>>()
    );
}

/// [`expect_in_steps`] for each of some templates.
#[track_caller]
pub fn expect(code: &str, templates: &[&str]) {
    for template in templates {
        expect_in_steps(code, &step(template));
    }
}

/// The message and the help of a template's first finding.
pub fn said(template: &str) -> String {
    let found =
        findings(template).into_iter().find(|finding| finding.code != "unquoted-text").expect("a finding");
    format!("{}; {}", found.message, found.help.as_deref().unwrap_or("no help"))
}
