; What C, C++ and Objective-C share. A name lies deep in its declarator, so patterns match the declarator alone.

[(identifier) (field_identifier) (type_identifier)] @ref
(comment) @comment

(call_expression function: [(identifier) @call (field_expression field: (field_identifier) @call)])

(struct_specifier name: (type_identifier) @def.struct body: (_) @body) @extent
(union_specifier name: (type_identifier) @def.struct body: (_) @body) @extent
(enum_specifier name: (type_identifier) @def.enum body: (_) @body) @extent
(enumerator name: (_) @def.constant) @extent

(function_definition) @extent
(ERROR (function_declarator) @extent)
(function_definition body: (_) @body)
(function_declarator declarator: [
  (identifier) @def.prototype
  (field_identifier) @def.prototype
  (parenthesized_declarator (identifier) @def.prototype)
  (type_identifier) @def.type
])

(type_definition) @extent
(type_definition declarator: [(type_identifier) (primitive_type)] @def.type)
(type_definition type: (struct_specifier !name) declarator: (type_identifier) @def.struct)
(type_definition type: (union_specifier !name) declarator: (type_identifier) @def.struct)
(type_definition type: (enum_specifier !name) declarator: (type_identifier) @def.enum)

(field_declaration) @extent
(field_declaration declarator: (field_identifier) @def.field)
(pointer_declarator declarator: [(field_identifier) @def.field (type_identifier) @def.type])
(array_declarator declarator: [(field_identifier) @def.field (type_identifier) @def.type])
(parenthesized_declarator (type_identifier) @def.type)

; Parameters and local variables are named as globals are.
[(parameter_list) (compound_statement)] @locals
(declaration) @extent
(declaration declarator: (identifier) @def.variable)
(init_declarator declarator: (identifier) @def.variable)
(pointer_declarator declarator: (identifier) @def.variable)
(array_declarator declarator: (identifier) @def.variable)
