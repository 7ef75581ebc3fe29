//! One address as Go's `net/mail` reads it: bare, or with a display name, a comment or a group around it.

use super::{Fixed, fixed};

pub(super) fn is_address(text: &str) -> bool {
    static ADDRESS: Fixed = Fixed::new(|| {
        let space = r"[ \t]*";
        let letter = r#"[^\x00-\x20\x7f()<>\[\]:;@\\,".]"#;
        let dotted = format!(r"{letter}+(?:\.{letter}+)*");
        let quoted = r#"(?:[^\x00-\x08\x0a-\x1f\x7f"\\]|\\[^\x00-\x08\x0a-\x1f\x7f])"#;
        let comments = format!(r"{space}(?:\((?:[^()\\]|\\.|\([^()]*\))*\){space})*");
        let byte = "(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
        let domain = format!(r"(?:{dotted}|\[(?:{byte}\.){{3}}{byte}\]|\[[0-9a-fA-F.]*:[0-9a-fA-F:.]+\])");
        let bare = format!(r#"{space}(?:{dotted}|"{quoted}+")@{space}{domain}"#);
        let name = format!(r#"(?:(?:{letter}|\.|"{quoted}*"){space})+{comments}"#);
        let mailbox = format!(r"(?:{bare}|{space}(?:{name})?<{bare}>){comments}");
        fixed(&format!(r"^(?:{mailbox}|{space}{name}:{mailbox};{comments})$"))
    });
    ADDRESS.is_match(text)
}
