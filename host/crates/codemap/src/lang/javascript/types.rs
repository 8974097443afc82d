//! From a TypeScript type to a value of that type.

use oxc_ast::ast::{self, TSSignature, TSType, TSTypeName};
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;

use super::functions::Signature;
use super::template::UNWRAPPED;
use super::{NO_THIS, Reader, This, key_name};
use crate::facts::{CALL, DefId, Expr, ExprId, FOREIGN, How, ImportMode, Kind, UNKNOWN};

/// The member of a type guard's result that holds what it narrows its argument to.
pub const NARROWS: &str = "is ";
/// A template reads what these emit, as through Angular's `async` pipe.
const STREAMS: [&str; 4] = ["Observable", "Subject", "BehaviorSubject", "ReplaySubject"];

type Arguments<'e, 'a> = Option<&'e ast::TSTypeParameterInstantiation<'a>>;

impl Reader<'_> {
    pub(super) fn typed(&mut self, annotation: &TSType<'_>) -> ExprId {
        if !self.out.enter() {
            return UNKNOWN;
        }
        let value = match annotation {
            TSType::TSTypeReference(it) => {
                self.type_reference(&it.type_name, it.type_arguments.as_deref(), How::TYPE)
            }
            TSType::TSUnionType(it) => self.any_type(&it.types),
            TSType::TSIntersectionType(it) => self.any_type(&it.types),
            TSType::TSParenthesizedType(it) => self.typed(&it.type_annotation),
            TSType::TSTypeOperatorType(it) if it.operator == ast::TSTypeOperatorOperator::Readonly => {
                self.typed(&it.type_annotation)
            }
            TSType::TSTypePredicate(it) => {
                let narrowed =
                    it.type_annotation.as_ref().map_or(UNKNOWN, |it| self.typed(&it.type_annotation));
                let field = (self.out.name(NARROWS), narrowed);
                self.out.expr(Expr::Record([field].into()))
            }
            TSType::TSThisType(_) => self.this.value,
            TSType::TSTypeLiteral(it) => self.signatures(None, &it.members),
            TSType::TSArrayType(it) => {
                let element = self.typed(&it.element_type);
                self.out.container(element)
            }
            TSType::TSTupleType(it) => {
                let items = it
                    .element_types
                    .iter()
                    .enumerate()
                    .map(|(at, item)| (self.out.name(&at.to_string()), self.tuple_item(item)));
                let items = items.collect();
                self.out.expr(Expr::Record(items))
            }
            TSType::TSNamedTupleMember(it) => self.tuple_item(&it.element_type),
            TSType::TSFunctionType(it) => {
                it.this_param.iter().for_each(|it| self.visit_ts_this_parameter(it));
                self.function_type(it.type_parameters.as_deref(), &it.params, Some(&it.return_type))
            }
            TSType::TSConditionalType(it) => {
                self.any_type([&it.check_type, &it.extends_type]);
                self.any_type([&it.true_type, &it.false_type])
            }
            TSType::TSIndexedAccessType(it) => {
                let of = self.typed(&it.object_type);
                self.typed(&it.index_type);
                match &it.index_type {
                    TSType::TSLiteralType(key) if let ast::TSLiteral::StringLiteral(key) = &key.literal => {
                        let member = self.out.use_member(of, &key.value, How::TYPE, key.span.start);
                        self.out.held(member)
                    }
                    _ => self.out.element(of),
                }
            }
            TSType::TSTypeQuery(it) => {
                it.type_arguments.iter().for_each(|it| self.visit_ts_type_parameter_instantiation(it));
                let value = match &it.expr_name {
                    ast::TSTypeQueryExprName::TSImportType(import) => self.import_type(import),
                    name => name.as_ts_type_name().map_or(UNKNOWN, |name| self.type_name(name, How::TYPE)),
                };
                self.out.held(value)
            }
            TSType::TSImportType(import) => {
                let of = self.import_type(import);
                self.generic(of, "", import.type_arguments.as_deref())
            }
            TSType::TSStringKeyword(_)
            | TSType::TSNumberKeyword(_)
            | TSType::TSBooleanKeyword(_)
            | TSType::TSLiteralType(_) => FOREIGN,
            _ => {
                walk::walk_ts_type(self, annotation);
                UNKNOWN
            }
        };
        self.out.leave();
        value
    }

    fn any_type<'e, 'a: 'e>(&mut self, types: impl IntoIterator<Item = &'e TSType<'a>>) -> ExprId {
        let values = types.into_iter().map(|it| self.typed(it)).collect();
        self.out.any(values)
    }

    fn tuple_item(&mut self, item: &ast::TSTupleElement<'_>) -> ExprId {
        match item {
            ast::TSTupleElement::TSOptionalType(it) => self.typed(&it.type_annotation),
            ast::TSTupleElement::TSRestType(it) => self.typed(&it.type_annotation),
            other => other.as_ts_type().map_or(UNKNOWN, |it| self.typed(it)),
        }
    }

    fn function_type<'a>(
        &mut self,
        type_parameters: Option<&ast::TSTypeParameterDeclaration<'a>>,
        parameters: &ast::FormalParameters<'a>,
        returns: Option<&ast::TSTypeAnnotation<'a>>,
    ) -> ExprId {
        self.callable(Signature { type_parameters, parameters, returns }, UNKNOWN, |_, _| UNKNOWN)
    }

    fn import_type(&mut self, import: &ast::TSImportType<'_>) -> ExprId {
        let module = self.module(&import.source, ImportMode::TypesOnly);
        import.qualifier.as_ref().map_or(module, |name| self.imported_type(module, name))
    }

    fn imported_type(&mut self, module: ExprId, name: &ast::TSImportTypeQualifier<'_>) -> ExprId {
        let (of, name) = match name {
            ast::TSImportTypeQualifier::Identifier(name) => (module, &**name),
            ast::TSImportTypeQualifier::QualifiedName(it) => {
                (self.imported_type(module, &it.left), &it.right)
            }
        };
        self.out.use_member(of, &name.name, How::TYPE, name.span.start)
    }

    fn type_name(&mut self, name: &TSTypeName<'_>, how: How) -> ExprId {
        match name {
            TSTypeName::IdentifierReference(name) => self.name(name, how),
            TSTypeName::QualifiedName(name) => self.qualified(name, how),
            TSTypeName::ThisExpression(_) => self.this.value,
        }
    }

    pub(super) fn qualified(&mut self, name: &ast::TSQualifiedName<'_>, how: How) -> ExprId {
        let of = self.type_name(&name.left, How::TYPE);
        self.out.use_member(of, &name.right.name, how, name.right.span.start)
    }

    pub(super) fn type_reference(
        &mut self,
        name: &TSTypeName<'_>,
        arguments: Arguments<'_, '_>,
        how: How,
    ) -> ExprId {
        let spelling = match name {
            TSTypeName::IdentifierReference(name) => {
                if let Some(value) =
                    self.symbol_of(name).and_then(|symbol| self.local_types.get(&symbol)).copied()
                {
                    arguments.into_iter().for_each(|it| self.visit_ts_type_parameter_instantiation(it));
                    return value;
                }
                &*name.name
            }
            TSTypeName::QualifiedName(name) => &name.right.name,
            TSTypeName::ThisExpression(_) => "",
        };
        let of = self.type_name(name, how);
        self.generic(of, spelling, arguments)
    }

    /// A value of the type `of`. If that is none of the project's, `name` may tell what it holds.
    pub(super) fn generic(&mut self, of: ExprId, name: &str, arguments: Arguments<'_, '_>) -> ExprId {
        let values: Vec<_> =
            arguments.into_iter().flat_map(|it| &it.params).map(|it| self.typed(it)).collect();
        let standard = match (name, &values[..]) {
            (
                "Promise" | "PromiseLike" | "Awaited" | "Partial" | "Readonly" | "Required" | "NonNullable",
                [value],
            )
            | ("Pick" | "Omit" | "Exclude" | "Extract", [value, _])
            | ("PropsWithChildren", [value]) => *value,
            ("Array" | "ReadonlyArray" | "Set" | "ReadonlySet" | "WeakRef" | "ArrayLike", [element])
            | (
                "Iterable" | "IterableIterator" | "AsyncIterable" | "Generator" | "AsyncGenerator",
                [element, ..],
            )
            | ("Map" | "ReadonlyMap" | "WeakMap" | "Record", [_, element]) => self.out.container(*element),
            ("ReturnType", [function]) => self.out.call(*function),
            ("InstanceType", [class]) => self.out.instance(*class),
            ("FC" | "FunctionComponent", [props]) => self.out.function(vec![*props], UNKNOWN),
            _ => UNKNOWN,
        };
        let emitted = values.first().copied().filter(|_| STREAMS.contains(&name));
        let own = self.out.expr(Expr::Instance(of, values.into()));
        if let Some(emitted) = emitted {
            let field = (self.out.name(UNWRAPPED), emitted);
            let stream = self.out.expr(Expr::Record([field].into()));
            return self.out.otherwise(own, stream);
        }
        self.out.either(own, standard)
    }

    /// Those of a type are filled in by its instances. Those of a function stand for their bounds.
    pub(super) fn type_parameters(
        &mut self,
        parameters: Option<&ast::TSTypeParameterDeclaration<'_>>,
        are_of_type: bool,
    ) {
        for (position, parameter) in (0..).zip(parameters.into_iter().flat_map(|it| &it.params)) {
            let bound = parameter.constraint.as_ref().map_or(UNKNOWN, |it| self.typed(it));
            parameter.default.iter().for_each(|it| self.visit_ts_type(it));
            let value = if are_of_type { self.out.expr(Expr::TypeParameter(position, bound)) } else { bound };
            self.local_types.extend(parameter.name.symbol_id.get().map(|symbol| (symbol, value)));
        }
    }

    pub(super) fn interface(&mut self, interface: &ast::TSInterfaceDeclaration<'_>) {
        let def = self.def_of(&interface.id);
        let this = def.map_or(NO_THIS, |def| This { class: None, ..self.this_of(def) });
        self.within(def, interface.span, Some(interface.body.span), |reader| {
            reader.type_parameters(interface.type_parameters.as_deref(), true);
            let bases = interface
                .extends
                .iter()
                .map(|it| reader.type_reference(&it.type_name, it.type_arguments.as_deref(), How::EXTENDS));
            let mut bases: Vec<_> = bases.collect();
            bases.push(reader.with_this(this, |reader| reader.signatures(def, &interface.body.body)));
            bases.retain(|base| *base != UNKNOWN);
            // A class need not supply what an interface of its own name extends.
            let merged = def.filter(|def| reader.out.facts.def(*def).kind == Kind::Class);
            reader.out.facts.contracts.open_scopes.extend(merged);
            match def {
                Some(def) => reader.out.def(def).bases.extend(bases),
                None => reader.local_type(&interface.id, bases),
            }
        });
    }

    pub(super) fn type_alias(&mut self, alias: &ast::TSTypeAliasDeclaration<'_>) {
        let def = self.def_of(&alias.id);
        self.within(def, alias.span, None, |this| {
            this.type_parameters(alias.type_parameters.as_deref(), true);
            match (def, &alias.type_annotation) {
                (Some(def), TSType::TSTypeLiteral(literal)) => {
                    let indexed = this.signatures(Some(def), &literal.members);
                    this.out.def(def).is_type = true;
                    this.out.def(def).bases.extend(Some(indexed).filter(|it| *it != UNKNOWN));
                }
                (Some(def), other) => this.out.def(def).alias = this.typed(other),
                (None, other) => {
                    let value = this.typed(other);
                    this.local_type(&alias.id, vec![value]);
                }
            }
        });
    }

    fn local_type(&mut self, name: &ast::BindingIdentifier<'_>, parts: Vec<ExprId>) {
        let value = self.out.any(parts);
        self.local_types.extend(name.symbol_id.get().map(|symbol| (symbol, value)));
    }

    /// Named members become symbols of `owner`. Returns a value with all the rest.
    fn signatures(&mut self, owner: Option<DefId>, members: &[TSSignature<'_>]) -> ExprId {
        let (mut fields, mut parts) = (Vec::new(), Vec::new());
        for member in members {
            let (key, kind) = match member {
                TSSignature::TSPropertySignature(it) => (Some(&it.key), Kind::Property),
                TSSignature::TSMethodSignature(it) => (Some(&it.key), Kind::Method),
                _ => (None, Kind::Method),
            };
            let name = key.and_then(key_name);
            let def = owner
                .zip(name.as_ref())
                .map(|(owner, name)| self.out.define_member(owner, name, kind, member.span().start));
            match (def, member) {
                (Some(def), TSSignature::TSMethodSignature(method))
                    if method.kind == ast::TSMethodSignatureKind::Method =>
                {
                    self.note_signature(def, &method.params, method.return_type.as_deref(), false);
                }
                (_, TSSignature::TSPropertySignature(property)) => {
                    self.note_declared(def, property.type_annotation.as_deref());
                }
                (_, TSSignature::TSIndexSignature(_)) => self.out.facts.contracts.open_scopes.extend(owner),
                _ => {}
            }
            self.note_required(def, member);
            let value = self.within(def, member.span(), None, |this| {
                key.into_iter().for_each(|key| this.visit_property_key(key));
                this.signature(member)
            });
            match (def, name, member) {
                (Some(def), ..) => self.out.assign(def, value),
                (_, Some(name), _) => fields.push((self.out.name(&name), value)),
                (.., TSSignature::TSCallSignatureDeclaration(_)) if let Some(owner) = owner => {
                    self.out.bind(owner, CALL, value)
                }
                (.., TSSignature::TSCallSignatureDeclaration(_) | TSSignature::TSIndexSignature(_)) => {
                    parts.push(value)
                }
                _ => {}
            }
        }
        parts.extend((!fields.is_empty()).then(|| self.out.expr(Expr::Record(fields.into()))));
        self.out.any(parts)
    }

    fn signature(&mut self, member: &TSSignature<'_>) -> ExprId {
        match member {
            TSSignature::TSPropertySignature(it) => {
                it.type_annotation.as_ref().map_or(UNKNOWN, |it| self.typed(&it.type_annotation))
            }
            TSSignature::TSMethodSignature(it) => {
                it.this_param.iter().for_each(|it| self.visit_ts_this_parameter(it));
                let method =
                    self.function_type(it.type_parameters.as_deref(), &it.params, it.return_type.as_deref());
                if it.kind == ast::TSMethodSignatureKind::Get { self.out.call(method) } else { method }
            }
            TSSignature::TSCallSignatureDeclaration(it) => {
                it.this_param.iter().for_each(|it| self.visit_ts_this_parameter(it));
                self.function_type(it.type_parameters.as_deref(), &it.params, it.return_type.as_deref())
            }
            TSSignature::TSConstructSignatureDeclaration(it) => {
                self.function_type(it.type_parameters.as_deref(), &it.params, it.return_type.as_deref())
            }
            TSSignature::TSIndexSignature(it) => {
                self.visit_ts_type_annotation(&it.parameter.type_annotation);
                let element = self.typed(&it.type_annotation.type_annotation);
                self.out.container(element)
            }
        }
    }
}
