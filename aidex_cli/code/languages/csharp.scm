; grammar: csharp
; extensions: cs csx
; visibility: internal
; preprocessor: conditions

(identifier) @ref
[(comment) (documentation_comment)] @comment
(attribute_list) @attached

(invocation_expression function: [
  (identifier) @call
  (generic_name (identifier) @call)
  (member_access_expression name: [(identifier) @call (generic_name (identifier) @call)])
  (member_binding_expression name: [(identifier) @call (generic_name (identifier) @call)])
])
(object_creation_expression type: [
  (identifier) @call
  (generic_name (identifier) @call)
  (qualified_name name: [(identifier) @call (generic_name (identifier) @call)])
])
(attribute name: [(identifier) @call (qualified_name name: (identifier) @call)])

(using_directive [(identifier) (qualified_name) (generic_name)] @import.module .) @import.statement
(using_directive name: (_) @import.alias)

(namespace_declaration name: (_) @def.namespace body: (_) @body) @extent
(file_scoped_namespace_declaration name: (_) @def.namespace ";" @body) @extent

(class_declaration name: (_) @def.class @section.private) @extent
(struct_declaration name: (_) @def.struct @section.private) @extent
(record_declaration name: (_) @def.class @section.private) @extent
(record_declaration "struct" name: (_) @def.struct)
(interface_declaration name: (_) @def.interface @section.public) @extent
(enum_declaration name: (_) @def.enum @section.public body: (_) @body) @extent
(delegate_declaration name: (_) @def.type) @extent
(base_list [(identifier) @base (qualified_name) @base (generic_name) @base (primary_constructor_base_type type: (_) @base)])
[(declaration_list) (accessor_list) (arrow_expression_clause) (constructor_initializer)] @body

(method_declaration name: (_) @def.method body: (_)? @body) @extent
(constructor_declaration name: (_) @def.method body: (_)? @body) @extent
(destructor_declaration "~" @def.method name: (_) @name.end body: (_)? @body) @extent
(operator_declaration "operator" @def.method operator: _ @name.end body: (_)? @body) @extent
(conversion_operator_declaration "operator" @def.method type: (_) @name.end body: (_)? @body) @extent
(indexer_declaration "this" @def.method) @extent
(local_function_statement name: (_) @def.function body: (_)? @body) @extent

(property_declaration name: (_) @def.field) @extent
(event_declaration name: (_) @def.field) @extent
(enum_member_declaration name: (_) @def.constant) @extent
(field_declaration (variable_declaration (variable_declarator name: (_) @def.field))) @extent
(field_declaration (modifier "const") @static (variable_declaration (variable_declarator name: (_) @def.constant)))
(event_field_declaration (variable_declaration (variable_declarator name: (_) @def.field))) @extent
(record_declaration (parameter_list (parameter name: (_) @def.field @public) @extent))
