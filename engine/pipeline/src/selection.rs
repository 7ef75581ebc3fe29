//! Which Composition an XR gets.

use tenon_schema::Xrd;
use tenon_value::{Diagnostic, Location, Manifest, Map, Object};

use crate::Composite;

const CODE: &str = "composition-selection";

/// What decides, in Crossplane's order of precedence.
enum Wish<'a> {
    Enforced(&'a str),
    Named(&'a str),
    Labels(&'a Map),
    Default(&'a str),
    Any,
}

/// Chooses among Compositions as Crossplane does, and gives the index of the chosen one.
///
/// With `lone_file`, there is one Composition and the user named its file. Crossplane's CLI then uses it
/// whatever the XR asks for, and so does this, with a warning.
pub fn select_composition(
    composite: &Composite,
    xrd: Option<&Xrd>,
    compositions: &[&Manifest],
    lone_file: bool,
    warnings: &mut Vec<Diagnostic>,
) -> Result<usize, Diagnostic> {
    let xr = composite.object();
    let fits_kind = |composition: &Manifest| {
        let target = &composition.object["spec"]["compositeTypeRef"];
        (target["apiVersion"].text(), target["kind"].text()) == (xr.api_version(), xr.kind())
    };
    let candidates: Vec<usize> =
        (0..compositions.len()).filter(|&index| fits_kind(compositions[index])).collect();
    if candidates.is_empty() {
        return Err(no_candidate(composite, compositions));
    }
    let wish = Wish::of(composite, xrd);
    let names =
        |indexes: &[usize]| indexes.iter().map(|&index| compositions[index].name()).collect::<Vec<_>>();
    let granted: Vec<usize> =
        candidates.iter().copied().filter(|&index| wish.is_granted_by(compositions[index])).collect();
    match granted[..] {
        [only] => Ok(only),
        // The CLI does check a selector, but only where Crossplane 2 keeps it.
        [] if lone_file && (composite.is_legacy() || !matches!(wish, Wish::Labels(_))) => {
            let message =
                format!("rendering with `{}`, although {}", compositions[0].name(), wish.describe());
            warnings.push(Diagnostic::warning(CODE, message).at(wish.location(composite, xrd)));
            Ok(0)
        }
        [] => Err(Diagnostic::error(
            CODE,
            format!("{}, but no such Composition of {} is loaded", wish.describe(), xr.kind()),
        )
        .at(wish.location(composite, xrd))
        .help(format!("those loaded are: {}", names(&candidates).join(", ")))),
        _ => Err(Diagnostic::error(
            CODE,
            format!("Crossplane would pick one of these at random: {}", names(&granted).join(", ")),
        )
        .at(wish.location(composite, xrd))
        .help(
            "set `compositionRef`, a narrower `compositionSelector`, or the XRD's `defaultCompositionRef`",
        )),
    }
}

fn no_candidate(composite: &Composite, compositions: &[&Manifest]) -> Diagnostic {
    let xr = composite.object();
    let error =
        Diagnostic::error(CODE, format!("no Composition of {} in {} is loaded", xr.kind(), xr.api_version()))
            .at(composite.origin().field(&["kind"]));
    let same_kind =
        compositions.iter().find(|each| each.object["spec"]["compositeTypeRef"]["kind"].text() == xr.kind());
    match same_kind.or(compositions.first().filter(|_| compositions.len() == 1)) {
        Some(other) => {
            error.label(other.origin.field(&["spec", "compositeTypeRef"]), "this one is for another type")
        }
        None => error,
    }
}

impl<'a> Wish<'a> {
    fn of(composite: &'a Composite, xrd: Option<&'a Xrd>) -> Self {
        static NO_LABELS: Map = Map::new();
        let selector = composite.machinery("compositionSelector");
        let labels = selector.as_map().map(|selector| selector["matchLabels"].as_map().unwrap_or(&NO_LABELS));
        // Crossplane takes a selector that it cannot read for none.
        let labels = labels
            .filter(|labels| labels.iter().all(|(_, value)| value.as_str().is_some() || value.is_null()));
        (xrd.and_then(Xrd::enforced_composition).map(Self::Enforced))
            .or(composite.machinery("compositionRef")["name"].as_str().map(Self::Named))
            .or(labels.map(Self::Labels))
            .or(xrd.and_then(Xrd::default_composition).map(Self::Default))
            .unwrap_or(Self::Any)
    }

    fn is_granted_by(&self, composition: &Manifest) -> bool {
        match self {
            Self::Enforced(name) | Self::Named(name) | Self::Default(name) => composition.name() == *name,
            Self::Labels(labels) => composition.has_labels(labels),
            Self::Any => true,
        }
    }

    fn describe(&self) -> String {
        match self {
            Self::Enforced(name) => format!("the XRD enforces the Composition `{name}`"),
            Self::Named(name) => format!("`compositionRef` names `{name}`"),
            Self::Default(name) => format!("the XRD's default Composition is `{name}`"),
            Self::Labels(labels) => {
                let pairs: Vec<_> =
                    labels.iter().map(|(key, value)| format!("{key}={}", value.text())).collect();
                format!("`compositionSelector` asks for the labels {}", pairs.join(", "))
            }
            Self::Any => "any Composition would do".to_owned(),
        }
    }

    fn location(&self, composite: &Composite, xrd: Option<&Xrd>) -> Option<Location> {
        let in_xrd = |field| xrd.map(|xrd| xrd.manifest().origin.field(&["spec", field, "name"]));
        let in_xr =
            |fields: &[&str]| Some(composite.origin().field(&[composite.machinery_path(), fields].concat()));
        match self {
            Self::Enforced(_) => in_xrd("enforcedCompositionRef"),
            Self::Default(_) => in_xrd("defaultCompositionRef"),
            Self::Named(_) => in_xr(&["compositionRef", "name"]),
            Self::Labels(_) => in_xr(&["compositionSelector"]),
            Self::Any => Some(composite.origin().field(&["metadata", "name"])),
        }
    }
}
