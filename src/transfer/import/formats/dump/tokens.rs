//! Reads the pieces of a dump with the SQL library: a statement's start, a list of columns, a row.

use csv::StringRecord;
use sqlparser::{
    dialect::MySqlDialect,
    keywords::Keyword,
    tokenizer::{Token, Tokenizer},
};

/// What a statement says before its first parenthesis.
pub(super) enum Start {
    CreateTable(String),
    Insert { table: String, names_columns: bool },
    Lock,
    Unlock,
    Other,
}

/// `None` if the text is not SQL.
fn tokens(text: &str) -> Option<impl Iterator<Item = Token>> {
    let tokens = Tokenizer::new(&MySqlDialect {}, text).tokenize_with_location().ok()?;
    Some(tokens.into_iter().map(|it| it.token).filter(|it| !matches!(it, Token::Whitespace(_))))
}

/// A word in backticks is a name, whatever it spells.
fn keyword(token: &Token) -> Keyword {
    if let Token::Word(word) = token { word.keyword } else { Keyword::NoKeyword }
}

fn name(token: &Token) -> Option<String> {
    match token {
        Token::Word(word) => Some(word.value.clone()),
        Token::DoubleQuotedString(name) => Some(name.clone()),
        _ => None,
    }
}

fn is_values(token: &Token) -> bool {
    matches!(keyword(token), Keyword::VALUES | Keyword::VALUE)
}

pub(super) fn start(text: &str) -> Start {
    let mut tokens = Vec::from_iter(tokens(text).into_iter().flatten());
    let names_columns = tokens.pop_if(|last| is_values(last)).is_none();
    let Some(table) = tokens.last().and_then(name) else { return Start::Other };
    match Vec::from_iter(tokens.iter().take(2).map(keyword))[..] {
        [Keyword::CREATE, Keyword::TABLE] => Start::CreateTable(table),
        [Keyword::INSERT | Keyword::REPLACE, _] => Start::Insert { table, names_columns },
        [Keyword::LOCK, Keyword::TABLES] => Start::Lock,
        [Keyword::UNLOCK, Keyword::TABLES] => Start::Unlock,
        _ => Start::Other,
    }
}

/// Whether this text between two parentheses leads to a row.
pub(super) fn leads_to_row(text: &[u8]) -> bool {
    let is_keyword = || {
        let text = String::from_utf8_lossy(text);
        tokens(&text).and_then(|mut tokens| tokens.next()).is_some_and(|first| is_values(&first))
    };
    text.trim_ascii() == b"," || is_keyword()
}

/// The columns in a table's definition or an insert's list.
pub(super) fn columns(text: &str) -> Vec<String> {
    use Keyword::{CHECK, CONSTRAINT, FOREIGN, FULLTEXT, INDEX, KEY, PRIMARY, SPATIAL, UNIQUE};
    const NO_COLUMNS: [Keyword; 9] =
        [CHECK, CONSTRAINT, FOREIGN, FULLTEXT, INDEX, KEY, PRIMARY, SPATIAL, UNIQUE];
    let (mut names, mut depth, mut is_first) = (Vec::new(), 0, true);
    for token in tokens(text).into_iter().flatten() {
        if is_first && !NO_COLUMNS.contains(&keyword(&token)) {
            names.extend(name(&token));
        }
        depth += i32::from(token == Token::LParen) - i32::from(token == Token::RParen);
        is_first = depth == 0 && token == Token::Comma;
    }
    names
}

/// Puts a row's values into `cells`. `None` if one of them is more than a plain value.
pub(super) fn row(text: &str, cells: &mut StringRecord) -> Option<()> {
    cells.clear();
    let mut cell = String::new();
    for token in tokens(text)?.chain([Token::Comma]) {
        match token {
            Token::Comma => cells.push_field(&std::mem::take(&mut cell)),
            Token::SingleQuotedString(text)
            | Token::DoubleQuotedString(text)
            | Token::NationalStringLiteral(text)
            | Token::Number(text, _) => cell = if cell.is_empty() { text } else { cell + &text },
            Token::Minus => cell.push('-'),
            Token::HexStringLiteral(digits) => {
                let byte = |at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
                let bytes: Vec<_> =
                    (0..digits.len()).step_by(2).map(byte).collect::<Option<_>>()?;
                cell += &String::from_utf8_lossy(&bytes);
            }
            // A word such as `_binary` names the character set of the text after it.
            Token::Word(word) if word.keyword == Keyword::NULL || word.value.starts_with('_') => {}
            _ => return None,
        }
    }
    Some(())
}
