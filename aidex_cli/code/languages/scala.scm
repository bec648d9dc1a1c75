; grammar: scala
; extensions: scala sc sbt
; interpreters: scala scala-cli
; visibility: public

[(identifier) (type_identifier) (operator_identifier)] @ref
[(comment) (block_comment)] @comment
(annotation) @attached

(call_expression function: [
  (identifier) @call
  (field_expression field: (_) @call)
  (generic_function function: [(identifier) @call (field_expression field: (_) @call)])
])
(infix_expression operator: (identifier) @call)
(instance_expression [
  (type_identifier) @call
  (stable_type_identifier (type_identifier) @call)
  (generic_type type: [(type_identifier) @call (stable_type_identifier (type_identifier) @call)])
])

(import_declaration) @import.statement
(import_declaration . (identifier) @import.start)
(import_declaration "," . (identifier) @import.start)
(namespace_selectors [(identifier) @import.name (as_renamed_identifier name: (_) @import.name)])
(arrow_renamed_identifier name: (_) @import.name alias: (_) @import.alias)
(as_renamed_identifier alias: (_) @import.alias)

(package_clause name: (_) @def.namespace) @extent
(package_object name: (_) @def.namespace) @extent
(class_definition name: (_) @def.class) @extent
(object_definition name: (_) @def.class) @extent
(trait_definition name: (_) @def.interface) @extent
(enum_definition name: (_) @def.enum) @extent
(type_definition name: (_) @def.type) @extent
(extends_clause [(type_identifier) (stable_type_identifier) (generic_type)] @base)
(extends_clause (compound_type (_) @base))
[(template_body) (enum_body) (with_template_body)] @body

(function_definition name: (_) @def.function body: (_) @body) @extent
(function_declaration name: (_) @def.function) @extent
(extension_definition (parameters . (parameter type: (_) @def.scope))) @extent
(object_definition body: (template_body (function_definition name: (_) @static)))

(val_definition pattern: [(identifier) @def.variable (identifiers (_) @def.variable) (tuple_pattern (identifier) @def.variable)]) @extent
(var_definition pattern: [(identifier) @def.variable (identifiers (_) @def.variable) (tuple_pattern (identifier) @def.variable)]) @extent
(val_declaration name: (_) @def.variable) @extent
(var_declaration name: (_) @def.variable) @extent
(given_definition name: (_) @def.variable) @extent
(class_parameter ["val" "var"] name: (_) @def.field) @extent
(class_definition "case" class_parameters: (class_parameters (class_parameter name: (_) @def.field) @extent))
(simple_enum_case name: (_) @def.constant) @extent
(full_enum_case name: (_) @def.class) @extent
[(block) (indented_block) (lambda_expression) (case_block)] @locals
(instance_expression (template_body)) @members

(access_modifier ["private" @private "protected" @protected])
