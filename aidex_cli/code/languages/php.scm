; grammar: php
; extensions: php phtml
; interpreters: php
; visibility: public

(name) @ref
(comment) @comment

(function_call_expression function: [(name) @call (qualified_name (name) @call)])
(member_call_expression name: (name) @call)
(nullsafe_member_call_expression name: (name) @call)
(scoped_call_expression name: (name) @call)
(object_creation_expression [(name) @call (qualified_name (name) @call)])
(attribute [(name) @call (qualified_name (name) @call)])

(attribute_list) @attached
(anonymous_function body: (_) @locals)
(anonymous_class) @locals

(namespace_definition name: (_) @def.namespace) @extent
(namespace_definition body: (_) @body)
(class_declaration name: (_) @def.class body: (_) @body) @extent
(interface_declaration name: (_) @def.interface body: (_) @body) @extent
(trait_declaration name: (_) @def.interface body: (_) @body) @extent
(enum_declaration name: (_) @def.enum body: (_) @body) @extent
(base_clause [(name) (qualified_name)] @base)
(class_interface_clause [(name) (qualified_name)] @base)
(use_declaration [(name) (qualified_name)] @base)

(function_definition name: (_) @def.function body: (_) @body) @extent
(method_declaration name: (_) @def.method) @extent
(method_declaration body: (_) @body)
(enum_case name: (_) @def.constant) @extent
(const_declaration (const_element . (name) @def.constant)) @extent
(property_declaration (property_element name: (variable_name (name) @def.field))) @extent
(property_hook_list) @body
(property_promotion_parameter name: (variable_name (name) @def.member)) @extent

(program (expression_statement (assignment_expression left: (variable_name (name) @def.variable)) @extent))
(assignment_expression
  left: (variable_name (name) @def.function)
  right: [(anonymous_function body: (_) @body) (arrow_function body: (_) @body)]) @extent
((function_call_expression
  function: (name) @_define
  arguments: (arguments . (argument [(string . (string_content) @def.constant .) (encapsed_string . (string_content) @def.constant .)]))) @extent
  (#eq? @_define "define"))

(namespace_use_declaration) @import.statement
(namespace_use_declaration (namespace_name) @import.prefix)
(namespace_use_clause . [(name) @import.name (qualified_name (name) @import.name)])
(namespace_use_clause (qualified_name (namespace_name) @import.prefix))
(namespace_use_clause alias: (_) @import.alias)
[
  (require_expression [(string) (encapsed_string)] @import.module)
  (require_once_expression [(string) (encapsed_string)] @import.module)
  (include_expression [(string) (encapsed_string)] @import.module)
  (include_once_expression [(string) (encapsed_string)] @import.module)
  (require_expression (_ [(string) (encapsed_string)] @import.module .))
  (require_once_expression (_ [(string) (encapsed_string)] @import.module .))
  (include_expression (_ [(string) (encapsed_string)] @import.module .))
  (include_once_expression (_ [(string) (encapsed_string)] @import.module .))
] @import.statement
