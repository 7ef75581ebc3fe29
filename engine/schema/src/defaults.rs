use tenon_value::Value;

/// Fills in a structural schema's defaults as the API server does.
///
/// A default applies only inside an object that is there, and also replaces a `null` that is not allowed.
pub fn apply_defaults(value: &mut Value, schema: &Value) {
    let default = &schema["default"];
    if value.is_null() && schema["nullable"] != Value::Bool(true) {
        *value = default.clone();
    }
    match value {
        Value::Map(object) => {
            let properties = &schema["properties"];
            let is_absent =
                |name: &str, property: &Value| !property["default"].is_null() && !object.contains_key(name);
            let absent = properties.entries().filter(|(name, property)| is_absent(name, property));
            let added: Vec<_> =
                absent.map(|(name, property)| (name.clone(), property["default"].clone())).collect();
            object.extend(added);
            for (name, field) in object.iter_mut() {
                let field_schema = properties.get(name).unwrap_or(&schema["additionalProperties"]);
                if field_schema.as_map().is_some() {
                    apply_defaults(field, field_schema);
                }
            }
        }
        Value::List(items) => {
            items.make_mut().iter_mut().for_each(|item| apply_defaults(item, &schema["items"]))
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use tenon_value::yaml::parse;

    use super::*;

    fn defaulted(value: &str, schema: &str) -> Value {
        let mut value = parse(value).unwrap();
        apply_defaults(&mut value, &parse(schema).unwrap());
        value
    }

    #[test]
    fn a_default_is_itself_defaulted_but_an_absent_object_is_not_created() {
        let schema = "properties: {a: {default: {}, properties: {x: {default: 1}}}, b: {properties: {x: {default: 1}}}}";
        assert_eq!(defaulted("{}", schema), parse("a: {x: 1}").unwrap());
    }

    #[test]
    fn null_is_replaced_unless_it_is_allowed() {
        let schema = "properties: {a: {default: 1}, b: {default: 1, nullable: true}, c: {}}";
        assert_eq!(
            defaulted("{a: null, b: null, c: null}", schema),
            parse("{a: 1, b: null, c: null}").unwrap()
        );
    }

    #[test]
    fn items_and_additional_properties_are_defaulted() {
        let schema = "additionalProperties: {items: {properties: {x: {default: 1}}}}";
        assert_eq!(defaulted("a: [{}, {x: 2}]", schema), parse("a: [{x: 1}, {x: 2}]").unwrap());
    }
}
