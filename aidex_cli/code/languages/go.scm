; grammar: go
; extensions: go
; visibility: public

[(identifier) (type_identifier) (field_identifier) (package_identifier)] @ref
(comment) @comment

(call_expression function: [
  (identifier) @call
  (selector_expression field: (_) @call)
  (index_expression operand: [(identifier) @call (selector_expression field: (_) @call)])
])
; The grammar reads `f[T](x)` as a conversion.
(type_conversion_expression type: (generic_type type: [(type_identifier) @call (qualified_type name: (_) @call)]))
(composite_literal type: [
  (type_identifier) @call
  (qualified_type name: (_) @call)
  (generic_type type: [(type_identifier) @call (qualified_type name: (_) @call)])
])

([(type_declaration) (const_declaration) (var_declaration)] @wrapper (#not-match? @wrapper "^\\w+\\s*\\("))
(func_literal body: (_) @locals)

(package_clause (package_identifier) @def.namespace) @extent
(function_declaration name: (_) @def.function) @extent
(function_declaration body: (_) @body)
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @def.method) @extent
(method_declaration body: (_) @body)

(type_spec name: (_) @def.type) @extent
(type_alias name: (_) @def.type) @extent
(type_spec name: (_) @def.struct type: (struct_type (field_declaration_list) @body))
(type_spec name: (_) @def.interface type: (interface_type "{" @body))
(type_spec type: (interface_type (method_elem name: (_) @def.method) @extent))
(field_declaration name: (field_identifier) @def.field) @extent

; What a type embeds.
(type_spec type: (struct_type (field_declaration_list (field_declaration !name type: (_) @base))))
(type_spec type: (interface_type (type_elem . [(type_identifier) (qualified_type) (generic_type)] @base .)))

(const_spec name: (identifier) @def.constant) @extent
(const_spec (identifier) @def.constant)
(var_spec name: (identifier) @def.variable) @extent
([(var_spec name: (identifier) @def.none) (const_spec (identifier) @def.none) (field_declaration name: (_) @def.none)]
  (#eq? @def.none "_"))
(var_spec name: (identifier) @def.function value: (expression_list . (func_literal body: (_) @body) .))

([
  (function_declaration name: (_) @private)
  (method_declaration name: (_) @private)
  (method_elem name: (_) @private)
  (type_spec name: (_) @private)
  (type_alias name: (_) @private)
  (field_declaration name: (field_identifier) @private)
  (const_spec (identifier) @private)
  (var_spec name: (identifier) @private)
] (#not-match? @private "^[A-ZÀ-ÖØ-ÞΑ-ΩА-Я]"))

(import_spec path: (_) @import.module) @import.statement
(import_spec name: (_) @import.alias)
