; grammar: javascript
; extensions: js jsx mjs cjs
; interpreters: node nodejs
; include: ecmascript jsx

(class_heritage [(identifier) (member_expression)] @base)

(field_definition property: [(property_identifier) @def.field (private_property_identifier) @def.field @private]) @extent
(field_definition
  property: [(property_identifier) (private_property_identifier)] @def.method
  value: [
    (arrow_function "async"? @async body: (_) @body)
    (function_expression "async"? @async body: (_) @body)
    (generator_function "async"? @async body: (_) @body)
  ])

; Binding a method makes no field.
((assignment_expression
  left: (member_expression object: (this) property: (property_identifier) @def.member @public)
  right: (_) @_value) @extent
  (#not-match? @_value "\\.bind\\(this\\)$"))

; A constructor function's own methods.
(function_declaration body: (statement_block (expression_statement (assignment_expression
  left: (member_expression object: (this) property: (_) @def.method)
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]))))

(import_specifier name: "default" @import.name)
(export_specifier name: "default" @import.name)
