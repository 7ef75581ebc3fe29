//! Expressions without a schema, and the limits that are tenon's own. These need no server.

use tenon_schema::cel::{EvaluationError, Expression};
use tenon_value::{Value, map, yaml};

fn evaluate(text: &str, value: &Value) -> Result<Value, EvaluationError> {
    Expression::compile(text, &["it"]).unwrap_or_else(|error| panic!("{error}")).evaluate(&[value])
}

#[test]
fn values_are_typed_as_json_has_them() {
    let value = yaml::parse("{count: 2, ratio: 0.5, tags: {a-b: [x]}, nothing: null}").unwrap();
    let text = "{'sum': dyn(it.count + 1), 'half': dyn(it.ratio * 3.0), 'tags': dyn(it.tags['a-b'] + ['y']), \
                'null': dyn(has(it.nothing)), 'wait': dyn(duration('90s')), 'bytes': dyn(b'hi'), 'none': dyn(it.?other)}";
    let expected = "{sum: 3, half: 1.5, tags: [x, 'y'], 'null': true, wait: 1m30s, bytes: aGk=, none: null}";
    assert_eq!(evaluate(text, &value).unwrap(), yaml::parse(expected).unwrap());
}

#[test]
fn a_mistake_is_named_with_the_nearest_name() {
    let problem = |text| Expression::compile(text, &["claim"]).err().unwrap().to_string();
    assert_eq!(problem("clam.size"), "there is no variable `clam` (did you mean `claim`?)");
    assert_eq!(
        problem("claim.startWith('a')"),
        "there is no function `startWith` (did you mean `startsWith`?)"
    );
    assert_eq!(problem("1 + 'a'"), "`+` does not take (int, string)");
    assert!(Expression::compile("claim", &["claim"]).unwrap().evaluate(&[]).is_err());
}

#[test]
fn errors_do_not_quote_the_data() {
    let secret = Value::from("hunter2(%q");
    for text in [
        "int(it)",
        "double(it)",
        "bool(it)",
        "duration(it)",
        "timestamp(it)",
        "url(it)",
        "ip(it)",
        "cidr(it)",
        "quantity(it)",
        "semver(it)",
        "'a'.matches(it)",
        "it.format([])",
        "{'a': 1}[it]",
        "timestamp(0).getHours(it)",
    ] {
        let error = evaluate(text, &secret).unwrap_err();
        assert!(!error.is_limit() && !error.to_string().contains("hunter2"), "{text}: {error}");
    }
}

#[test]
fn what_the_server_prices_too_low_is_stopped_too() {
    let value = Value::from(map! { "list" => (0..1000).collect::<Value>(), "text" => "x".repeat(100_000) });
    for text in [
        format!("[it.list]{}", ".map(l, l + l)".repeat(40)),
        format!("[it.text]{}.all(t, t == t)", ".map(t, [t, t])".repeat(60)),
        format!("[it.text]{}", ".map(t, {'a': t, 'b': t})".repeat(60)),
        format!("'%s'.format([it.text]{})", ".map(t, [t, t])".repeat(60)),
        "it.text.replace('x', it.text)".to_owned(),
        "it.list.map(a, it.list.map(b, 1)).size() > 0 || true".to_owned(),
        "lists.range(9223372036854775807)".to_owned(),
        "quantity('1e999999999').add(1)".to_owned(),
        "'a'.matches('(((a{1000}){1000})' + '{1000})')".to_owned(),
    ] {
        assert!(evaluate(&text, &value).is_err_and(|error| error.is_limit()), "{text}");
    }
}

#[test]
fn literal_patterns_are_bounded_together() {
    let searches = |count| vec![r"it.matches(r'\pL{40}')"; count].join(" || ");
    assert!(Expression::compile(&searches(2), &["it"]).is_ok());
    let problem = Expression::compile(&searches(3000), &["it"]).err().unwrap();
    assert_eq!(problem.to_string(), "its regular expressions are larger than tenon allows");
}

#[test]
fn deep_expressions_work_or_are_refused_on_a_small_stack() {
    let nestings = [
        ("(", ")"),
        ("[", "][0]"),
        ("dyn(", ")"),
        ("", " + 0"),
        ("true ? 1 : ", ""),
        ("[1].map(x, ", ")[0]"),
        ("{1: ", "}[1]"),
    ];
    let run = move || {
        for (before, after) in nestings {
            let nested = |depth| format!("{}it{}", before.repeat(depth), after.repeat(depth));
            assert_eq!(evaluate(&nested(100), &1.into()), Ok(1.into()), "{before}{after}");
            assert!(Expression::compile(&nested(7000), &["it"]).is_err() || before == "(", "{before}{after}");
        }
        assert!(Expression::compile(&format!("it{}", ".a".repeat(49_000)), &["it"]).is_err());
        assert_eq!(evaluate(&["it == 1"; 5000].join(" && "), &1.into()), Ok(true.into()));
        assert!(Expression::compile(&format!("'{}'", "x".repeat(100_000)), &[]).is_err());
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap();
}
