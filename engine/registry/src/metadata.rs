//! `package.yaml`, the one file of a package that Crossplane reads.

pub const NAME: &str = "function-tenon";
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

const FUNCTION: &str = include_str!("../../../schemas/function.yaml");
const INPUTS: [&str; 4] = [
    include_str!("../../../schemas/gotemplate.yaml"),
    include_str!("../../../schemas/template.yaml"),
    include_str!("../../../schemas/guard.yaml"),
    include_str!("../../../schemas/wasm.yaml"),
];

/// Whether the package carries the CRDs of the steps' inputs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InputCrds {
    /// It carries them, for tools that check Compositions.
    Included,
    /// It leaves them to other packages, since an installed CRD has only one owner.
    Omitted,
}

pub fn package_yaml(crds: InputCrds) -> String {
    let inputs = INPUTS.into_iter().filter(|_| crds == InputCrds::Included);
    std::iter::once(FUNCTION).chain(inputs).collect::<Vec<_>>().join("---\n")
}
