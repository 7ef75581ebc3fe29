//! One address as Go's `net/mail` reads it: bare, or with a display name, a comment or a group around it.

use std::net::IpAddr;

use super::{Fixed, fixed};

pub(super) fn is_address(text: &str) -> bool {
    static ADDRESS: Fixed = Fixed::new(|| {
        let space = r"[ \t]*";
        let letter = r#"[^\x00-\x20\x7f()<>\[\]:;@\\,".]"#;
        let dotted = format!(r"{letter}+(?:\.{letter}+)*");
        let quoted = r#"(?:[^\x00-\x08\x0a-\x1f\x7f"\\]|\\[^\x00-\x08\x0a-\x1f\x7f])"#;
        let comments = format!(r"{space}(?:\((?:[^()\\]|\\.|\([^()]*\))*\){space})*");
        let domain = format!(r"(?:{dotted}|\[([^\]]+)\])");
        let bare = format!(r#"{space}(?:{dotted}|"{quoted}+")@{space}{domain}"#);
        let name = format!(r#"(?:(?:{letter}|\.|"{quoted}*"){space})+{comments}"#);
        let mailbox = format!(r"(?:{bare}|{space}(?:{name})?<{bare}>){comments}");
        fixed(&format!(r"^(?:{mailbox}|{space}{name}:{mailbox};{comments})$"))
    });
    let mut found = ADDRESS.create_captures();
    ADDRESS.captures(text, &mut found);
    // The groups are the domains that are written in brackets.
    found.is_match() && found.iter().skip(1).flatten().all(|span| text[span].parse::<IpAddr>().is_ok())
}
