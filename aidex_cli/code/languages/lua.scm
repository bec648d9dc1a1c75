; grammar: lua
; extensions: lua
; interpreters: lua luajit
; visibility: public

(identifier) @ref
(comment) @comment

(function_call name: [
  (identifier) @call
  (dot_index_expression field: (_) @call)
  (method_index_expression method: (_) @call)
])

(variable_declaration) @wrapper
(function_definition body: (_) @locals)

(function_declaration
  name: [
    (identifier) @def.function
    (dot_index_expression table: (_) @owner field: (_) @def.function @static)
    (method_index_expression table: (_) @owner method: (_) @def.function)
  ]
  "end" @body) @extent
(function_declaration body: (_) @body)
(function_declaration "local" @private)

(variable_declaration (variable_list (identifier) @def.variable @private) @extent)
(variable_declaration (assignment_statement (variable_list (identifier) @def.variable @private)) @extent)
(chunk (assignment_statement (variable_list . (identifier) @def.variable)) @extent)
(chunk (assignment_statement (variable_list . (dot_index_expression table: (_) @owner field: (_) @def.variable) .)) @extent)
(assignment_statement
  (variable_list . [
    (identifier) @def.function
    (dot_index_expression table: (_) @owner field: (_) @def.function)
  ] .)
  (expression_list . [
    (function_definition body: (_)? @body "end" @body)
    (binary_expression "or" right: (function_definition body: (_)? @body "end" @body))
  ] .)) @extent
(field
  name: [(identifier) @def.method (string content: (_) @def.method)]
  value: [
    (function_definition body: (_)? @body "end" @body)
    (binary_expression "or" right: (function_definition body: (_)? @body "end" @body))
  ]) @extent
(field name: (identifier) @def.scope value: (table_constructor)) @extent

((function_call name: (identifier) @_require arguments: (arguments . (string content: (_) @import.module))) @import.statement
  (#eq? @_require "require"))
((assignment_statement
  (variable_list . (identifier) @import.alias .)
  (expression_list . (function_call name: (identifier) @_require) .)) @import.statement
  (#eq? @_require "require"))
((assignment_statement
  (variable_list . (identifier) .)
  (expression_list . (dot_index_expression table: (function_call name: (identifier) @_require) field: (_) @import.name) .)) @import.statement
  (#eq? @_require "require"))
((assignment_statement
  (variable_list . (identifier) @import.alias .)
  (expression_list . (dot_index_expression table: (function_call name: (identifier) @_require)) .))
  (#eq? @_require "require"))
