//! The parts of the protocol's codec that no recorded case reaches, and what it does with damaged bytes.

use bytes::Bytes;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tenon_pipeline::protocol::{Request, Response, Subject};
use tenon_value::limits::MAX_DEPTH;
use tenon_value::protobuf::Error;
use tenon_value::{Map, Value, map, yaml};

use crate::protojson::{from_bytes, to_bytes};

const REQUEST: &str = "
meta: {tag: t, capabilities: [CAPABILITY_CAPABILITIES, CAPABILITY_CONDITIONS]}
observed:
  composite:
    resource: {kind: XApp, metadata: {name: shop, labels: {crossplane.io/claim-namespace: acme}}, spec: {list: [1.5, null, [é], {}]}}
    connectionDetails: {a: YQ==}
desired: {resources: {a: {ready: READY_FALSE}}}
input: {}
context: {key: true}
extraResources: {none: {}}
requiredResources: {some: {items: [{resource: {a: 1}}, {resource: {b: 2}}]}}
credentials: {db: {credentialData: {data: {user: YQ==}}}, other: {}}
requiredSchemas: {found: {openapiV3: {type: object}}, absent: {}}
";

const RESPONSE: &str = "
meta: {tag: t, ttl: -1.500s}
results:
- {severity: SEVERITY_WARNING, message: first, reason: Why, target: TARGET_COMPOSITE_AND_CLAIM}
- {message: second}
requirements:
  extraResources: {a: {apiVersion: v1, kind: A, matchLabels: {labels: {k: v}}}}
  resources: {b: {apiVersion: v1, kind: B, matchName: b, namespace: ns}}
  schemas: {c: {apiVersion: v1, kind: C}}
conditions:
- {type: T, status: STATUS_CONDITION_FALSE, reason: R, message: m, target: TARGET_COMPOSITE}
";

fn parse(text: &str) -> Value {
    yaml::parse(text).expect("it is YAML")
}

#[test]
fn every_field_of_a_request_survives() {
    let bytes = to_bytes("RunFunctionRequest", &parse(REQUEST));
    let request = Request::decode(&bytes).unwrap();
    assert_eq!(request.to_value(), parse(REQUEST));
    assert_eq!(from_bytes("RunFunctionRequest", request.encode()), parse(REQUEST));
    assert_eq!(Subject::of(&bytes), Subject { kind: "XApp", name: "shop", namespace: "acme" });
}

#[test]
fn every_field_of_a_response_survives() {
    let response = Response::decode(&to_bytes("RunFunctionResponse", &parse(RESPONSE))).unwrap();
    assert_eq!(from_bytes("RunFunctionResponse", response.encode()), parse(RESPONSE));
}

#[test]
fn nesting_is_limited() {
    let decode_nested = |depth: usize| {
        let input = (1..depth).fold(Map::new(), |inner, _| map! { "a" => inner });
        Request::decode(&Request { input: Some(input), ..Request::default() }.encode()).err()
    };
    assert_eq!(decode_nested(MAX_DEPTH), None);
    assert_eq!(decode_nested(MAX_DEPTH + 1), Some(Error::TooDeep));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_bytes_are_refused_or_read_consistently(changes in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..3)) {
        static BYTES: std::sync::LazyLock<Bytes> = std::sync::LazyLock::new(|| {
            Request::decode(&to_bytes("RunFunctionRequest", &parse(REQUEST))).unwrap().encode()
        });
        let mut damaged = BYTES.to_vec();
        changes.into_iter().for_each(|(at, byte)| *at.get_mut(&mut damaged) = byte);
        Subject::of(&damaged);
        if let Ok(request) = Request::decode(&damaged.into()) {
            let again = Request::decode(&request.encode()).unwrap();
            prop_assert_eq!(tenon_value::json::to_string(&again.to_value()), tenon_value::json::to_string(&request.to_value()));
        }
    }
}
