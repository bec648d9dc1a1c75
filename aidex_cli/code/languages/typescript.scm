; grammar: typescript
; extensions: ts mts cts
; interpreters: deno bun tsx ts-node
; include: ecmascript
; blank: (?s)\A<\?xml.*

; Qt's translation files end in .ts too, and are left blank.

(type_identifier) @ref
(ambient_declaration) @wrapper

(call_expression function: (non_null_expression [(identifier) @call (member_expression property: (_) @call)]))
; The grammar reads `await f<T>()` as a call of `await f`.
(call_expression function: (await_expression [(identifier) @call (member_expression property: (_) @call)]))

(abstract_class_declaration name: (_) @def.class body: (_) @body) @extent
(interface_declaration name: (_) @def.interface body: (interface_body "{" @section.public) @body) @extent
(enum_declaration name: (_) @def.enum body: (enum_body "{" @section.public) @body) @extent
(type_alias_declaration name: (_) @def.type) @extent
(type_alias_declaration value: (object_type "{" @section.public) @body)
(type_alias_declaration value: (intersection_type (object_type "{" @section.public)))
(function_signature name: (_) @def.function) @extent
(internal_module name: [(identifier) @def.module (nested_identifier object: (_) @owner property: (_) @def.module)] body: (_) @body) @extent
(module name: [(identifier) @def.module (string (string_fragment) @def.namespace)] body: (_) @body) @extent

(extends_clause value: [(identifier) (member_expression)] @base)
(implements_clause (_) @base)
(extends_type_clause type: (_) @base)

(enum_body name: (property_identifier) @def.constant @extent)
(enum_assignment name: [(property_identifier) @def.constant (string (string_fragment) @def.constant)]) @extent

(public_field_definition
  name: [
    (property_identifier) @def.field
    (private_property_identifier) @def.field @private
    (string (string_fragment) @def.field)
  ]) @extent
(public_field_definition
  name: [(property_identifier) (private_property_identifier)] @def.method
  value: [
    (arrow_function "async"? @async body: (_) @body)
    (function_expression "async"? @async body: (_) @body)
    (generator_function "async"? @async body: (_) @body)
  ])
(abstract_method_signature name: (_) @def.method) @extent
(class_body (method_signature name: (_) @def.method) @extent)
(interface_body [
  (construct_signature "new" @def.method)
  (method_signature name: [(property_identifier) @def.method (string (string_fragment) @def.method)])
  (property_signature name: [(property_identifier) @def.field (string (string_fragment) @def.field)])
] @extent)
(type_alias_declaration
  value: [
    (object_type [
      (method_signature name: (property_identifier) @def.method)
      (property_signature name: (property_identifier) @def.field)
    ] @extent)
    (intersection_type (object_type [
      (method_signature name: (property_identifier) @def.method)
      (property_signature name: (property_identifier) @def.field)
    ] @extent))
  ])

; Constructor parameters that declare fields.
(required_parameter [(accessibility_modifier) "readonly" @public] pattern: (identifier) @def.member) @extent
(optional_parameter [(accessibility_modifier) "readonly" @public] pattern: (identifier) @def.member) @extent

(variable_declarator
  name: (identifier) @def.function
  value: [
    (as_expression (parenthesized_expression (arrow_function "async"? @async body: (_) @body)))
    (satisfies_expression (parenthesized_expression (arrow_function "async"? @async body: (_) @body)))
  ])

(import_require_clause (identifier) @import.alias source: (_) @import.module)
