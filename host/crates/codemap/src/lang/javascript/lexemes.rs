//! Comments, and the literals whose spaces count.

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use crate::lang::descriptor::{Lexeme, Lexemes};

struct Literals(Vec<Span>);

impl<'a> Visit<'a> for Literals {
    fn enter_node(&mut self, node: AstKind<'a>) {
        if matches!(node, AstKind::StringLiteral(_) | AstKind::TemplateElement(_) | AstKind::RegExpLiteral(_))
        {
            self.0.push(node.span());
        }
    }
}

pub fn lexemes(path: &str, source: &str) -> Lexemes {
    let (allocator, mut literals) = (Allocator::default(), Literals(Vec::new()));
    let scripts = super::components::is_component(path).then(|| super::components::scripts(path, source));
    let source = scripts.as_deref().unwrap_or(source);
    let program = super::repair::parse(&allocator, source, super::source_type(path)).program;
    literals.visit_program(&program);
    let comments = program.comments.iter().map(|it| (it.span, Lexeme::Comment));
    let all = comments.chain(literals.0.into_iter().map(|span| (span, Lexeme::Literal)));
    all.map(|(span, lexeme)| (span.start as usize..span.end as usize, lexeme)).collect()
}
