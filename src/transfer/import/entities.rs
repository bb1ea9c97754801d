//! Reads a title as YOURLS shows it. YOURLS stores what a client sends, and lets the browser decode
//! the character references in it, such as the `&amp;` and `&#8217;` that WordPress writes.

use html5gum::{Token, Tokenizer};

/// Only a reference that ends in a semicolon counts, so `?a=1&copy=2` stays as it is.
pub(super) fn decode(title: &str) -> String {
    // YOURLS undoes one level itself.
    let title = title.replace("&amp;", "&");
    let mut pieces = title.split('&');
    let mut decoded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once(';').and_then(|(name, rest)| Some((meaning(name)?, rest))) {
            Some((text, rest)) => decoded.extend([&*text, rest]),
            None => decoded.extend(["&", piece]),
        }
    }
    decoded
}

fn meaning(name: &str) -> Option<String> {
    if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'#') {
        return None;
    }
    let reference = format!("&{name};");
    let texts = Tokenizer::new(&*reference).flatten().filter_map(|token| match token {
        Token::String(text) => Some(text.value.0),
        _ => None,
    });
    // Of an unknown name, at most the start is decoded. A number may stand for no character.
    let text = String::from_utf8(texts.flatten().collect()).ok()?;
    (!text.ends_with([';', char::REPLACEMENT_CHARACTER])).then_some(text)
}
