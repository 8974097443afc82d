//! Comments, strings and indentation.

use ruff_python_ast::PySourceType;
use ruff_python_ast::token::TokenKind as Token;
use ruff_text_size::Ranged;

use crate::lang::descriptor::{Lexeme, Lexemes};

pub fn lexemes(source: &str) -> Lexemes {
    let parsed = ruff_python_parser::parse_unchecked_source(source, PySourceType::Python);
    let (mut found, mut starts_statement) = (Vec::new(), true);
    let tokens = parsed.tokens();
    for (at, token) in tokens.iter().enumerate() {
        let range = std::ops::Range::<usize>::from(token.range());
        found.extend(match token.kind() {
            // A string that is a statement by itself is documentation.
            Token::String
                if starts_statement && tokens.get(at + 1).is_some_and(|it| it.kind() == Token::Newline) =>
            {
                Some((range, Lexeme::Comment))
            }
            Token::Comment => Some((range, Lexeme::Comment)),
            Token::String | Token::FStringMiddle | Token::TStringMiddle => Some((range, Lexeme::Literal)),
            Token::Dedent => Some((range.end..range.end, Lexeme::Mark(1))),
            _ => None,
        });
        starts_statement = matches!(token.kind(), Token::Newline | Token::Indent | Token::Dedent)
            || (starts_statement && token.kind().is_trivia());
    }
    found
}
