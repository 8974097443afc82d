//! What a node of syntax means, whatever the language calls it.

use tree_sitter::Node;

use super::Implied;
use crate::facts::Kind;

/// Children that a shape does not name are walked too, after those that it does.
pub enum Shape<'t> {
    /// It has no meaning of its own, and gives its last child's value.
    Plain,
    /// Nothing in it is a use.
    Skip,
    /// As `Plain`, with a scope of its own.
    Block,
    Lambda,
    /// A lambda whose parameters are bare names.
    Parameters(Vec<Node<'t>>),
    /// That shape, where this part of the node is no use of a name.
    Passing(Node<'t>, Box<Shape<'t>>),
    /// That shape, with the uses that a convention adds.
    Implying(Vec<Implied<'t>>, Box<Shape<'t>>),
    /// It gives this child's value.
    Same(Node<'t>),
    Literal,
    This,
    Super,
    /// Without a body it holds for the rest of the file.
    Namespace {
        name: Node<'t>,
        has_body: bool,
    },
    /// No other file can name what is declared in it.
    Internal,
    Imports(Vec<(String, Brings)>),
    /// Without a name it is no symbol.
    Type {
        kind: Kind,
        name: Option<Node<'t>>,
        bases: Vec<Node<'t>>,
    },
    /// A base named within the body, as a PHP trait or a Ruby mixin is.
    Mixes(Vec<Node<'t>>),
    Extension {
        of: Node<'t>,
        bases: Vec<Node<'t>>,
    },
    Alias {
        name: Node<'t>,
        of: Option<Node<'t>>,
    },
    Generic {
        name: Node<'t>,
        bound: Option<Node<'t>>,
    },
    /// Without a name it is a constructor. `receiver` is the type of an extension function.
    Function {
        name: Option<Node<'t>>,
        returns: Option<Node<'t>>,
        receiver: Option<Node<'t>>,
        body: Option<Node<'t>>,
    },
    ExtensionProperty {
        receiver: Node<'t>,
        name: Node<'t>,
        declared: Option<Node<'t>>,
    },
    Macro {
        name: Node<'t>,
        parameters: Option<Node<'t>>,
        body: Option<Node<'t>>,
    },
    Variables {
        kind: Kind,
        declared: Option<Node<'t>>,
        all: Vec<Variable<'t>>,
    },
    /// In a language where that declares the variable or member.
    Assign {
        name: Node<'t>,
        is_member: bool,
        value: Option<Node<'t>>,
    },
    ForEach {
        name: Option<Node<'t>>,
        declared: Option<Node<'t>>,
        over: Node<'t>,
    },
    /// A name, or a path of names.
    Name,
    /// The same, where only a type can stand. Any type arguments are below it.
    TypeName,
    /// A type that holds values of the type below it.
    Array,
    /// Without `of`, it is a member of the type around it.
    Member {
        of: Option<Node<'t>>,
        name: Node<'t>,
    },
    Call {
        callee: Node<'t>,
    },
    /// A call of a member. Without `of`, no variable hides the name.
    Method {
        of: Option<Node<'t>>,
        name: Node<'t>,
    },
    New {
        of: Node<'t>,
    },
    Cast {
        to: Node<'t>,
    },
    Index {
        of: Node<'t>,
    },
    Annotation {
        name: Node<'t>,
        suffix: &'static str,
    },
}

pub struct Variable<'t> {
    pub name: Node<'t>,
    pub value: Option<Node<'t>>,
    /// It is a member, though it stands among parameters.
    pub is_member: bool,
}

impl<'t> Variable<'t> {
    pub fn new(name: Node<'t>, value: Option<Node<'t>>) -> Self {
        Self { name, value, is_member: false }
    }
}

impl<'t> Shape<'t> {
    pub fn variable(name: Node<'t>, declared: Option<Node<'t>>, value: Option<Node<'t>>) -> Self {
        Self::Variables { kind: Kind::Variable, declared, all: vec![Variable::new(name, value)] }
    }

    pub fn passing(self, part: Node<'t>) -> Self {
        Self::Passing(part, Box::new(self))
    }

    pub fn implying(self, uses: Vec<Implied<'t>>) -> Self {
        if uses.is_empty() { self } else { Self::Implying(uses, Box::new(self)) }
    }

    /// A child such as an argument's label is neither a use nor a declaration.
    pub fn labelled(label: Node<'t>) -> Self {
        Self::Plain.passing(label)
    }

    pub fn constant(name: Node<'t>, value: Option<Node<'t>>) -> Self {
        Self::Variables { kind: Kind::Constant, declared: None, all: vec![Variable::new(name, value)] }
    }
}

pub enum Brings {
    /// The path's last name, or the same under another.
    Name(Option<String>),
    /// All names of a namespace or type.
    All,
    /// The same, in every file of the project.
    AllEverywhere,
    /// A file, whose names are then visible.
    Included,
    /// A file or package, which brings no name of its own.
    Required,
}

/// `a.b.C` for `a::b::C<T>`. An absolute path begins with a dot.
pub fn dotted(path: &str) -> String {
    let mut depth = 0u32;
    let outside = path.chars().filter(|letter| {
        depth = if *letter == '<' { depth + 1 } else { depth };
        let is_kept = depth == 0 && !letter.is_whitespace() && *letter != '`';
        depth = if *letter == '>' { depth.saturating_sub(1) } else { depth };
        is_kept
    });
    let path = outside.collect::<String>();
    if path.contains([':', '\\']) {
        path.replace("global::", ".").replace("::", ".").replace('\\', ".")
    } else {
        path
    }
}
