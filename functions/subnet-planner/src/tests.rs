use tenon_guest::testing::{call, json, value};

use super::*;

fn planned(cidr: &str, zones: &[&str]) -> Response {
    call(plan, json!({"xr": {"spec": {"cidr": cidr, "zones": zones}}}))
}

#[test]
fn the_fields_the_key_and_the_sizes_can_be_set() {
    let config = json!({
        "cidrField": "spec.network.cidr", "zonesField": "spec.azs", "contextKey": "plan",
        "maxZones": 4, "publicPrefixLength": 24, "slots": {"edge": 3},
    });
    let xr = json!({"spec": {"network": {"cidr": "10.1.0.0/16"}, "azs": ["edge", "euw1-az2"]}});
    let response = call(plan, json!({"config": config, "xr": xr, "context": {"earlier": 1}}));
    let expected = json!([
        {"zone": "euw1-az2", "private": "10.1.32.0/19", "public": "10.1.160.0/24"},
        {"zone": "edge", "private": "10.1.96.0/19", "public": "10.1.224.0/24"},
    ]);
    assert_eq!(response.context["plan"]["zones"], value(expected));
    assert_eq!(response.context["earlier"], 1.into());
}

#[test]
fn no_range_depends_on_the_other_zones_or_their_order() {
    let all = ["us-east-1d", "us-east-1a", "us-east-1h", "us-east-1c", "us-east-1f", "us-east-1b"];
    let whole = planned("10.0.0.0/16", &all).context;
    for subset in 1..1 << all.len() {
        let mut zones: Vec<_> =
            (0..all.len()).filter(|bit| subset >> bit & 1 == 1).map(|bit| all[bit]).collect();
        let turn = subset % zones.len();
        zones.rotate_left(turn);
        let part = planned("10.0.0.0/16", &zones).context;
        for (zone, tier) in zones.iter().flat_map(|zone| [(zone, "public"), (zone, "private")]) {
            assert_eq!(part["subnets"][tier][zone].as_str().unwrap(), whole["subnets"][tier][zone].text());
        }
    }
}

#[test]
fn the_slots_fill_the_network_without_overlap() {
    let context = planned("255.255.255.0/24", &["1", "2", "3", "4", "5", "6", "7", "8"]).context;
    let zones = context["subnets"]["zones"].items();
    let ranges = ["private", "public"].map(|tier| zones.iter().map(move |zone| zone[tier].text()));
    let expected: Vec<_> = (0..16).map(|slot| format!("255.255.255.{}/28", slot * 16)).collect();
    assert_eq!(ranges.into_iter().flatten().collect::<Vec<_>>(), expected);
}

#[test]
fn every_cloud_s_zone_names_have_a_slot() {
    for zone in ["eu-west-1b", "europe-west1-b", "euw1-az2", "westeurope-2", "b", "2"] {
        assert_eq!(slot_by_name(zone), Some(1), "{zone}");
    }
    for zone in ["", "east", "0", "é", "az99999999999"] {
        assert_eq!(slot_by_name(zone), None, "{zone}");
    }
}

#[test]
fn what_does_not_fit_or_collides_is_fatal() {
    for (cidr, zones, message) in [
        ("10.0.0.0/25", &["a"][..], "a /25 is too small for two subnets in each of 8 zones; use a /24"),
        ("10.0.0.1/16", &["a"], "`spec.cidr`: the address is not the first of its /16"),
        ("10.0.0.0/33", &["a"], "`spec.cidr`: expected an IPv4 range"),
        ("fd00::/56", &["a"], "`spec.cidr`: expected an IPv4 range"),
        ("10.0.0.0/16", &[], "`spec.zones`: there are no zones"),
        ("10.0.0.0/16", &["a", "a"], "the zone `a` is there twice"),
        ("10.0.0.0/16", &["us-west-2a", "us-west-2-lax-1a"], "would share slot 0"),
        ("10.0.0.0/16", &["i"], "the zone `i` needs slot 8, but the last is 7"),
        ("10.0.0.0/16", &["east"], "ends in neither its letter nor its number"),
    ] {
        let response = planned(cidr, zones);
        assert!(response.fatal().unwrap().contains(message), "{response:?}");
        assert!(response.context.is_empty());
    }
}

#[test]
fn a_bad_setting_is_fatal() {
    for (config, message) in [
        (json!({"maxZones": 0}), "must be a power of two"),
        (json!({"maxZones": 3}), "must be a power of two"),
        (json!({"publicPrefixLength": 19}), "`config.publicPrefixLength` must be from 20 to 28"),
        (json!({"privatePrefixLength": 29}), "`config.privatePrefixLength` must be from 20 to 28"),
        (json!({"cidrField": "spec.vpc"}), "`spec.vpc`: expected a string, found nothing"),
    ] {
        let xr = json!({"spec": {"cidr": "10.0.0.0/16", "zones": ["a"]}});
        let response = call(plan, json!({"config": config, "xr": xr}));
        assert!(response.fatal().unwrap().contains(message), "{response:?}");
    }
}
