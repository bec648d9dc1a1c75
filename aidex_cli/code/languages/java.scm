; grammar: java
; extensions: java
; visibility: internal

[(identifier) (type_identifier)] @ref
[(line_comment) (block_comment)] @comment
[(annotation) (marker_annotation)] @attached

(method_invocation name: (_) @call)
(method_reference "::" (identifier) @call)
(method_reference (identifier) @call "new")
(object_creation_expression type: [
  (type_identifier) @call
  (scoped_type_identifier (type_identifier) @call .)
  (generic_type [(type_identifier) @call (scoped_type_identifier (type_identifier) @call .)])
])

(import_declaration) @import.statement
(import_declaration (scoped_identifier scope: (_) @import.module name: (_) @import.name) .)
(import_declaration (_) @import.module . (asterisk) @import.name)

(package_declaration [(identifier) (scoped_identifier)] @def.namespace) @extent
(module_declaration name: (_) @def.namespace body: (_) @body) @extent

(class_declaration name: (_) @def.class body: (_) @body) @extent
(record_declaration name: (_) @def.class body: (_) @body) @extent
(enum_declaration name: (_) @def.enum body: (_) @body) @extent
(interface_declaration name: (_) @def.interface @section.public body: (_) @body) @extent
(annotation_type_declaration name: (_) @def.interface @section.public body: (_) @body) @extent
(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))

(method_declaration name: (_) @def.method body: (_)? @body) @extent
(constructor_declaration name: (_) @def.method body: (_) @body) @extent
(compact_constructor_declaration name: (_) @def.method body: (_) @body) @extent
(annotation_type_element_declaration name: (_) @def.method) @extent

(field_declaration declarator: (variable_declarator name: (_) @def.field)) @extent
((field_declaration (modifiers "final") declarator: (variable_declarator name: (_) @def.constant))
  (#match? @def.constant "^[A-Z][A-Z0-9_]*$"))
(constant_declaration declarator: (variable_declarator name: (_) @def.constant @static)) @extent
(enum_constant name: (_) @def.constant @public @static body: (_)? @body) @extent
(record_declaration parameters: (formal_parameters [
  (formal_parameter name: (_) @def.field @public)
  (spread_parameter (variable_declarator name: (_) @def.field @public))
] @extent))
