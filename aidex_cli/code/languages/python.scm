; grammar: python
; extensions: py pyw pyi
; interpreters: python pypy uv
; visibility: public

(identifier) @ref
(comment) @comment

; A string alone on its line documents what it stands in or after.
(module (string) @comment)
(block (string) @comment)

(call function: [(identifier) @call (attribute attribute: (identifier) @call)])
(decorator [(identifier) @call (attribute attribute: (identifier) @call)])

(decorator) @attached

(class_definition name: (identifier) @def.class body: (_) @body) @extent
(class_definition superclasses: (argument_list [(identifier) @base (attribute) @base (subscript value: (_) @base)]))
(function_definition name: (identifier) @def.function body: (_) @body) @extent
(type_alias_statement left: (type [(identifier) @def.type (generic_type (identifier) @def.type)])) @extent

(class_definition body: (block . (string) @doc))
(function_definition body: (block . (string) @doc))

(assignment left: [
  (identifier) @def.variable
  (pattern_list (identifier) @def.variable)
  (tuple_pattern (identifier) @def.variable)
]) @extent

((assignment left: (attribute object: (identifier) @_self attribute: (identifier) @def.member)) @extent
  (#any-of? @_self "self" "cls"))

((decorated_definition (decorator (identifier) @_decorator) definition: (function_definition name: (_) @static))
  (#any-of? @_decorator "staticmethod" "classmethod"))

((function_definition name: (_) @private) (#match? @private "^_(.*[^_]_?)?$"))
((class_definition name: (_) @private) (#match? @private "^_"))
((assignment left: [(identifier) @private (attribute attribute: (_) @private)]) (#match? @private "^_(.*[^_]_?)?$"))

[(import_statement) (import_from_statement) (future_import_statement)] @import.statement
(import_statement name: [(dotted_name) @import.module (aliased_import name: (_) @import.module)])
(import_from_statement module_name: (_) @import.module)
(import_from_statement name: [(dotted_name) @import.name (aliased_import name: (_) @import.name)])
(wildcard_import) @import.name
(aliased_import alias: (_) @import.alias)
