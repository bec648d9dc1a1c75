; grammar: rust
; extensions: rs
; visibility: private
; blank: (?m)^(?:\w+::)*\w+!(?=\s*\{\s*(?:(?://|#\[)[^\n]*+\s*)*+(?:pub(?:\(\w+\))? )?(?:async |unsafe )*(?:struct \w++(?!:)|(?:enum|fn|impl|mod|use|trait|static|const|type)\b))|(?<=\bstatic )ref\b

; Items in a macro's braces, as in `pin_project! { struct ... }`, are read as if the macro were not there.
; pattern: ^(?:\w+::)*(?P<call>\w+)! \{$

[(identifier) (type_identifier) (field_identifier) (shorthand_field_identifier)] @ref
[(line_comment) (block_comment)] @comment

(call_expression function: [
  (identifier) @call
  (scoped_identifier name: (_) @call)
  (field_expression field: (field_identifier) @call)
])
(generic_function function: [(identifier) @call (scoped_identifier name: (_) @call) (field_expression field: (_) @call)])
(struct_expression name: [(type_identifier) @call (scoped_type_identifier name: (_) @call)])
(macro_invocation macro: [(identifier) @call (scoped_identifier name: (_) @call)])

; A macro's arguments are bare tokens: a call is a word right before a parenthesis.
((token_tree _ @call . (token_tree . "("))
  (#match? @call "^(?!(as|else|fn|for|if|in|let|match|mut|pub|return|while)$)[^\\W\\d]\\w*$"))

(attribute_item) @attached
((visibility_modifier) @internal (#match? @internal "\\("))

(struct_item name: (_) @def.struct) @extent
(union_item name: (_) @def.struct) @extent
(field_declaration_list) @body
(field_declaration name: (_) @def.field) @extent
(enum_item "enum" @section.public name: (_) @def.enum body: (_) @body) @extent
(enum_variant name: (_) @def.constant) @extent
(enum_variant body: (field_declaration_list "{" @section.public))
(trait_item "trait" @section.public name: (_) @def.interface body: (_) @body) @extent
(trait_item bounds: (trait_bounds [(type_identifier) (scoped_type_identifier) (generic_type)] @base))
(type_item name: (_) @def.type) @extent
(associated_type name: (_) @def.type) @extent
(const_item name: (_) @def.constant) @extent
(static_item name: (_) @def.variable) @extent
(mod_item name: (_) @def.module) @extent
(mod_item body: (_) @body)
(macro_definition name: (_) @def.macro ["{" "(" "["] @body) @extent
(function_item name: (_) @def.function body: (_) @body) @extent
(function_signature_item name: (_) @def.function) @extent

(impl_item type: [
  (type_identifier) @def.scope
  (primitive_type) @def.scope
  (tuple_type) @def.scope
  (unit_type) @def.scope
  (array_type) @def.scope
  (scoped_type_identifier name: (_) @def.scope)
  (generic_type type: [(type_identifier) @def.scope (scoped_type_identifier name: (_) @def.scope)])
  (dynamic_type trait: [(type_identifier) @def.scope (generic_type type: (_) @def.scope)])
  (pointer_type type: [(type_identifier) @def.scope (generic_type type: (_) @def.scope)])
  (reference_type type: [
    (type_identifier) @def.scope
    (primitive_type) @def.scope
    (array_type) @def.scope
    (scoped_type_identifier name: (_) @def.scope)
    (generic_type type: [(type_identifier) @def.scope (scoped_type_identifier name: (_) @def.scope)])
  ])
])
(impl_item) @extent
(impl_item trait: (_) @base "for" @section.public)

; An associated function takes no `self`.
((impl_item body: (declaration_list (function_item name: (_) @static parameters: (_) @_parameters)))
  (#not-match? @_parameters "^\\(\\s*(&\\s*('\\w+\\s+)?)?(mut\\s+)?self\\b"))
((trait_item body: (declaration_list [
  (function_item name: (_) @static parameters: (_) @_parameters)
  (function_signature_item name: (_) @static parameters: (_) @_parameters)
]))
  (#not-match? @_parameters "^\\(\\s*(&\\s*('\\w+\\s+)?)?(mut\\s+)?self\\b"))

[(use_declaration) (extern_crate_declaration)] @import.statement
(extern_crate_declaration name: (_) @import.module)
(extern_crate_declaration alias: (_) @import.alias)
(use_declaration argument: [
  (identifier) @import.module
  (scoped_identifier path: (_) @import.prefix name: (_) @import.name)
  (use_as_clause path: (identifier) @import.module)
])
(scoped_use_list path: (_) @import.prefix)
(use_list [
  (identifier) @import.name
  (self) @import.name
  (scoped_identifier path: (_) @import.prefix name: (_) @import.name)
  (use_as_clause path: [(identifier) (self)] @import.name)
])
(use_as_clause path: (scoped_identifier path: (_) @import.prefix name: (_) @import.name))
(use_as_clause alias: (_) @import.alias)
(use_wildcard (_) @import.prefix)
(use_wildcard "*" @import.name)
