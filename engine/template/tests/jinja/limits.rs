use std::time::Instant;

use tenon_template::ErrorKind;
use tenon_template::limits::Limit;
use tenon_template::safe::Role;

use crate::Step;

/// Runs on a stack far smaller than a server's.
fn limit_of(step: Step) -> Result<Limit, String> {
    let run = move || match step.run() {
        Err(error) if let ErrorKind::Limit(limit) = error.kind => Ok(limit),
        other => Err(format!("{:.200}", format!("{other:?}"))),
    };
    let thread = std::thread::Builder::new().stack_size(512 << 10).spawn(run);
    thread.expect("a thread starts").join().expect("nothing panics")
}

fn repeating(start: &str, next: &str, times: usize) -> String {
    format!(
        "{{% set ns = namespace(x={start}) %}}{{% for i in range({times}) %}}{{% set ns.x = {next} %}}{{% endfor %}}"
    )
}

#[test]
fn growth_is_refused_before_it_happens() {
    for (source, limit) in [
        ("'x' * 10**9", Limit::Text),
        ("[1] * 10**12", Limit::Memory),
        ("range(10000) | join('x' * 10000)", Limit::Text),
        ("'a\nb' | indent(10**9)", Limit::Text),
        ("'%999999999999s' | format(1)", Limit::Text),
        ("'{:999999999}'.format(1)", Limit::Text),
        ("('{0}' * 1000).format('x' * 10**6)", Limit::Text),
        ("'1'.zfill(10**9)", Limit::Text),
        ("[1] | tojson(indent=10**9)", Limit::Text),
        ("('x' * 10**5) | replace('x', 'y' * 10**5)", Limit::Memory),
        ("[1] | batch(10**10, 0)", Limit::Memory),
        ("[1] | slice(10**10)", Limit::Memory),
        ("(['x' * 10**6] * 1000) | sort", Limit::Memory),
        ("tpl(values.endless)", Limit::Tpl),
    ] {
        assert_eq!(limit_of(Step::of(Role::Expression, source)), Ok(limit), "{source}");
    }
    assert!(Step::of(Role::Expression, "range(10**9)").report().contains("too many"));
}

#[test]
fn growth_in_a_loop_is_refused() {
    for (start, next, limit) in [
        ("'x'", "ns.x ~ ns.x", Limit::Text),
        ("[1]", "ns.x + ns.x", Limit::Memory),
        ("[]", "ns.x + ['x' * 10**6]", Limit::Memory),
        ("[]", "[ns.x]", Limit::ValueDepth),
        ("{}", "dict('a', ns.x)", Limit::ValueDepth),
        ("[1]", "ns.x | batch(1)", Limit::ValueDepth),
    ] {
        assert_eq!(limit_of(Step::yaml(&repeating(start, next, 10_000))), Ok(limit), "{next}");
    }
    let doubling = "{% macro m(s, n) %}{% set d %}{{ s }}{{ s }}{% endset %}{{ m(d, n) }}{% endmacro %}{{ m('x' * 999, 0) }}";
    assert_eq!(limit_of(Step::yaml(doubling)), Ok(Limit::Text));
}

#[test]
fn what_is_dropped_no_longer_counts() {
    Step::yaml(&(repeating("''", "ns.x ~ 'x' * 1000", 400) + "{{ ns.x | length }}")).gives("400000");
    Step::yaml(&(repeating("[]", "ns.x + [{'a': i}]", 300) + "{{ ns.x | length }}")).gives("300");
}

#[test]
fn endless_recursion_is_refused() {
    for step in [
        Step::yaml("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}"),
        Step::yaml("{% for a in [1] recursive %}{{ loop([1]) }}{% endfor %}"),
        Step::yaml("{% block a %}{{ self.a() }}{% endblock %}"),
        Step::yaml("{% include 'a' %}").with("a", "{% include 'a' %}"),
        Step::yaml("{% import 'a' as a %}").with("a", "{% import 'a' as a %}"),
    ] {
        assert_eq!(limit_of(step), Ok(Limit::JinjaRecursion));
    }
    Step::yaml("{% macro m(n) %}{{ m(n - 1) if n else 'end' }}{% endmacro %}{{ m(70) }}").gives("end");
    let circle = Step::yaml("{% extends 'a' %}").with("a", "{% extends 'a' %}");
    assert!(circle.report().contains("in a circle"));
}

#[test]
fn deep_source_is_refused_and_long_chains_are_not() {
    let nested =
        |before: &str, after: &str, times| format!("{}1{}", before.repeat(times), after.repeat(times));
    for (before, after) in [
        ("(", ")"),
        ("[", "]"),
        ("not ", ""),
        ("-", ""),
        ("", " + 1"),
        ("", " | abs"),
        ("", ".a"),
        ("1 if 1 else ", ""),
    ] {
        let step = Step::of(Role::Expression, &nested(before, after, 100_000));
        assert_eq!(limit_of(step), Ok(Limit::JinjaNesting), "{before}1{after}");
    }
    for source in [
        nested("{% if 1 %}", "{% endif %}", 200),
        nested("{% set a %}", "{% endset %}", 50_000),
        format!("{{% if 0 %}}{}{{% endif %}}", "{% elif 0 %}".repeat(50_000)),
        format!("{{% for {} in [] %}}{{% endfor %}}", nested("(", ")", 100_000)),
    ] {
        assert_eq!(limit_of(Step::yaml(&source)), Ok(Limit::JinjaNesting), "{source:.30}");
    }
    Step::of(Role::Expression, &nested("", " + 1", 1000)).gives("1001");
    Step::of(Role::Expression, &nested("0 or ", "", 1000)).gives("1");
    Step::of(Role::Expression, &format!("[{}] | length", "[-1], ".repeat(5000))).gives("5000");
    Step::yaml(&format!("{{% if 0 %}}{}{{% else %}}1{{% endif %}}", "{% elif 0 %}".repeat(1000))).gives("1");
}

#[test]
fn work_is_bounded_by_steps_and_by_the_deadline() {
    let scanning = "{% set s = 'x' * 10**7 %}{% for i in range(99999) if 'y' in s %}{% endfor %}";
    assert_eq!(limit_of(Step::yaml(scanning)), Ok(Limit::Steps));
    for source in [
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
        "{% macro m(n) %}{{ m(n - 1) ~ m(n - 1) if n }}{% endmacro %}{{ m(60) }}",
        &(repeating("[]", "[ns.x, ns.x]", 30) + "{{ ns.x == ns.x[:] }}"),
    ] {
        let late = Step::yaml(source).session(Some(Instant::now()), |mut session| session.document(0));
        assert_eq!(late.unwrap_err().kind, ErrorKind::Limit(Limit::Deadline), "{source}");
    }
}
