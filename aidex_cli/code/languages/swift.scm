; grammar: swift
; extensions: swift
; interpreters: swift
; visibility: internal
; preprocessor: conditions

[(simple_identifier) (type_identifier)] @ref
[(comment) (multiline_comment)] @comment
(attribute) @attached

; A subscript is a call to this grammar, but has brackets.
(call_expression
  [
    (simple_identifier) @call
    (navigation_expression suffix: (navigation_suffix suffix: (simple_identifier) @call))
    (prefix_expression target: (simple_identifier) @call)
  ]
  . (call_suffix . [(value_arguments "(") (lambda_literal)]))
(constructor_expression constructed_type: (user_type (type_identifier) @call))
(macro_invocation (simple_identifier) @call)

(import_declaration (identifier) @import.module) @import.statement

(class_declaration declaration_kind: ["class" "actor"] name: (_) @def.class body: (_) @body) @extent
(class_declaration declaration_kind: "struct" name: (_) @def.struct body: (_) @body) @extent
(class_declaration declaration_kind: "enum" name: (_) @def.enum body: (_) @body) @extent
(class_declaration declaration_kind: "extension" name: (_) @def.scope) @extent
(protocol_declaration name: (_) @def.interface body: (_) @body) @extent
(typealias_declaration name: (type_identifier) @def.type) @extent
(associatedtype_declaration name: (type_identifier) @def.type) @extent
(inheritance_specifier inherits_from: (_) @base)

[(function_declaration) (protocol_function_declaration)] @extent
(function_declaration name: [
  (simple_identifier) (custom_operator) (bang)
  "==" "!=" "===" "!==" "<" ">" "<=" ">=" "+" "-" "*" "/" "%" "+=" "-=" "*=" "/=" "%=" "&" "|" "^" "~" "<<" ">>" "++" "--"
] @def.function)
(protocol_function_declaration name: [(simple_identifier) (custom_operator) "==" "<" "+" "-" "*" "/"] @def.function)
(init_declaration "init" @def.method) @extent
(deinit_declaration "deinit" @def.method) @extent
(subscript_declaration "subscript" @def.method) @extent
(macro_declaration "macro" . (simple_identifier) @def.macro) @extent
[(function_body) (computed_property) (willset_didset_block) (protocol_property_requirements)] @body

(property_declaration name: (pattern [(simple_identifier) @def.variable (pattern (simple_identifier) @def.variable)])) @extent
(protocol_property_declaration name: (pattern (simple_identifier) @def.field)) @extent
(enum_entry name: (_) @def.constant) @extent
[(lambda_literal) (computed_property) (willset_didset_block)] @locals

(visibility_modifier "open") @public
(function_declaration ["class" @static "async" @async])
(protocol_function_declaration "async" @async)
(init_declaration "async" @async)
(property_modifier "class") @static

; The members of an extension or a protocol are as visible as it is.
((class_declaration (modifiers (visibility_modifier) @section.public) declaration_kind: "extension")
  (#eq? @section.public "public"))
((class_declaration (modifiers (visibility_modifier) @section.private) declaration_kind: "extension")
  (#any-of? @section.private "private" "fileprivate"))
(protocol_declaration (modifiers (visibility_modifier "public") @section.public))
(class_declaration (modifiers (visibility_modifier "public")) body: (enum_class_body (enum_entry name: (_) @public)))
