//! Finds the title of a web page.

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

const MAX_TITLE_CHARS: usize = 300;

/// Browsers look only this far for an encoding at first, but heed one that comes later in the head.
const ENCODING_WITHIN_BYTES: usize = 16 << 10;

/// The page's `<title>`, or else its Open Graph title. `media_type` is its `Content-Type`, in lower case.
pub(super) fn title_of(page: &[u8], media_type: &str) -> Option<String> {
    let encoding = charset_in(media_type).or_else(|| declared_encoding(page));
    let (html, ..) = encoding.unwrap_or_else(|| likely_encoding(page)).decode(page);
    let (mut tokens, mut in_svg, mut stand_in) = (tokens(html.as_bytes()), false, None);
    while let Some(token) = tokens.next() {
        match token {
            Token::StartTag(tag) => match &**tag.name {
                b"svg" => in_svg |= !tag.self_closing,
                b"title" if !in_svg => {
                    let text = tokens.by_ref().take_while(|it| !matches!(it, Token::EndTag(_)));
                    let text = text.filter_map(|it| {
                        if let Token::String(text) = it { Some(text.value.0) } else { None }
                    });
                    if let title @ Some(_) =
                        tidy(&String::from_utf8_lossy(&Vec::from_iter(text.flatten())))
                    {
                        return title;
                    }
                }
                b"meta" if stand_in.is_none() && attribute(&tag, "property") == "og:title" => {
                    stand_in = tidy(&attribute(&tag, "content"));
                }
                _ => {}
            },
            Token::EndTag(tag) if &**tag.name == b"svg" => in_svg = false,
            _ => {}
        }
    }
    stand_in
}

fn tokens(html: &[u8]) -> impl Iterator<Item = Token> {
    let mut emitter = DefaultEmitter::default();
    // Or a tag within a script would count.
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, emitter).flatten()
}

fn attribute(tag: &StartTag<()>, name: &str) -> String {
    tag.attributes
        .get(name.as_bytes())
        .map(|value| String::from_utf8_lossy(value).into())
        .unwrap_or_default()
}

fn charset_in(media_type: &str) -> Option<&'static Encoding> {
    let label = media_type.split_once("charset=")?.1.split(';').next()?;
    Encoding::for_label(label.trim_matches(['"', '\'', ' ']).as_bytes())
}

fn declared_encoding(page: &[u8]) -> Option<&'static Encoding> {
    let declared =
        tokens(&page[..page.len().min(ENCODING_WITHIN_BYTES)]).find_map(|token| match token {
            Token::StartTag(tag) if &**tag.name == b"meta" => {
                Encoding::for_label(attribute(&tag, "charset").as_bytes())
                    .or_else(|| charset_in(&attribute(&tag, "content").to_ascii_lowercase()))
            }
            _ => None,
        });
    // A page that could be read as ASCII is not in UTF-16, whatever it says.
    declared.map(Encoding::output_encoding)
}

fn likely_encoding(page: &[u8]) -> &'static Encoding {
    match std::str::from_utf8(page) {
        Err(error) if error.error_len().is_some() => WINDOWS_1252,
        _ => UTF_8,
    }
}

/// One line of bounded length, unless it is blank.
fn tidy(text: &str) -> Option<String> {
    let words = text
        .split(|it: char| it.is_whitespace() || it.is_control())
        .filter(|word| !word.is_empty());
    let line =
        String::from_iter(words.flat_map(|word| word.chars().chain([' '])).take(MAX_TITLE_CHARS));
    Some(line.trim_end().to_owned()).filter(|line| !line.is_empty())
}

#[cfg(test)]
mod tests {
    use super::title_of;

    #[test]
    fn a_title_is_read_as_a_browser_would() {
        let pages: [(&[u8], &str, Option<&str>); 12] = [
            (b"<TITLE lang=en>\n A &amp; B &#x2014;\t<b>C</b> </TITLE>", "", Some("A & B — <b>C</b>")),
            (b"<script>'<title>no</title>'</script><!-- <title>no</title> --><title>Yes</title>", "", Some("Yes")),
            (b"<svg><title>icon</title></svg><title>Yes</title>", "", Some("Yes")),
            (b"<meta property=og:title content='Open Graph'><title> </title>", "", Some("Open Graph")),
            (b"<meta property=og:title content=no><title>Yes</title>", "", Some("Yes")),
            (b"<title>Caf\xe9</title>", "", Some("Café")),
            (b"<title>Caf\xc3\xa9</title>\xc3", "", Some("Café")),
            (b"<meta charset=utf-8><title>\xd6\xd0\xce\xc4</title>", "text/html; charset=\"gbk\"", Some("中文")),
            (b"<meta charset=Shift_JIS><title>\x93\xfa\x96\x7b &eacute;</title>", "", Some("日本 é")),
            (b"<meta http-equiv=content-type content='text/html; CHARSET=windows-1251'><title>\xc4\xe0</title>", "", Some("Да")),
            (b"<title>a\x07b", "", Some("a b")),
            (b"<h1>None</h1>", "", None),
        ];
        for (page, media_type, title) in pages {
            assert_eq!(title_of(page, media_type).as_deref(), title, "{}", page.escape_ascii());
        }
        let long = format!("<title>{}</title>", "é".repeat(5000));
        assert_eq!(title_of(long.as_bytes(), ""), Some("é".repeat(300)));
    }
}
